//! Which cells each unit holds, and what they weigh. Nothing here counts.
//!
//! Checkpoints refer to units by number, and the referee mirrors these definitions from the docs.
//! So a plan is frozen once it is released: a better cut is a new plan.

pub mod one;
pub mod room;
pub mod two;
