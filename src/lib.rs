//! Counts solutions of the N-queens puzzle, fast.
//!
//! ```
//! assert_eq!(queencount::count(12)?, 14_200);
//! # Ok::<(), queencount::Error>(())
//! ```
//!
//! A debug build runs its vector code hundreds of times slower. These two lines in your
//! `Cargo.toml` mend that:
//!
//! ```toml
//! [profile.dev.package.queencount]
//! opt-level = 3
//! ```
//!
//! | To | Use | Feature |
//! |---|---|---|
//! | choose threads, engine or instruction set; follow or cancel a count | [`Counter`] | |
//! | count with placed queens or blocked squares | [`Board`], [`Counter::for_board`] | |
//! | size a long count, and split it | [`Counter::estimate`], [`Shard`] | |
//! | see solutions | [`Solutions`], [`solve`], [`construct`] | |
//! | watch or measure the textbook search | [`Trace`], [`TreeSize`], [`TreeEstimate`] | |
//! | save a count, add it up and recheck it | `Counter::checkpoint`, `Campaign`, `Auditor` | `records` |
//! | read boards and solutions as others write them | `Reader`, or `str::parse` | `notation` |
//!
//! The default feature, `cli`, has both of those and the command.
//!
//! Parallel work runs in the caller's [rayon] pool when called from inside one, and otherwise in
//! rayon's global pool. Rows and columns count from 0. The library never prints, exits or
//! installs a signal handler.

// The counting code has hooks that only the two features use.
#![cfg_attr(
    not(all(feature = "notation", feature = "records")),
    allow(dead_code, unused_imports)
)]

pub mod board;
mod engine;
mod error;
pub mod explore;
mod names;
#[cfg(feature = "notation")]
pub mod notation;
#[cfg(feature = "records")]
pub mod record;
pub mod run;
mod simd;

pub use board::{Board, Solution, Square, published_count};
pub use error::Error;
pub use explore::{Event, Solutions, Trace, TreeEstimate, TreeSize, construct, solve};
pub use names::{Engine, Isa};
#[cfg(feature = "notation")]
pub use notation::Reader;
#[cfg(feature = "records")]
pub use record::{Auditor, Campaign};
pub use run::{Count, Counter, Progress, Sampling, Shard};

/// This program, as records name it: its version and, if the build knew it, its commit, as in
/// `0.3.0+1a2b3c4d5e`. It ends in `.modified` if the source differed from that commit.
pub const BUILD: &str = env!("QUEENCOUNT_BUILD");

/// The number of ways to put `n` queens on an `n` x `n` board so that none attacks another, for
/// `n` up to 32.
///
/// ```
/// assert_eq!(queencount::count(8)?, 92);
/// # Ok::<(), queencount::Error>(())
/// ```
pub fn count(n: usize) -> Result<u128, Error> {
    Ok(Counter::new(n).run()?.solutions)
}

/// The Rust examples in the guides run as tests.
#[cfg(all(doctest, feature = "cli"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/tutorial.md")]
struct Guides;
