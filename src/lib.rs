//! Counts solutions of the N-queens puzzle, fast.
//!
//! ```
//! assert_eq!(queencount::count(12)?, 14_200);
//! # Ok::<(), queencount::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | choose threads, engine or instruction set; follow or cancel a count | [`Counter`] |
//! | count with placed queens or blocked squares | [`Board`], [`Counter::for_board`] |
//! | size a long count, split it, save it, add it up and recheck it | [`Counter::estimate`], [`Shard`], [`Counter::checkpoint`], [`Campaign`], [`Auditor`] |
//! | read boards and solutions as others write them | [`Reader`], or `str::parse` |
//! | see solutions | [`Solutions`], [`solve`], [`construct`] |
//! | watch or measure the textbook search | [`Trace`], [`TreeSize`], [`TreeEstimate`] |
//!
//! Parallel work runs in the caller's [rayon] pool when called from inside one, and otherwise in
//! rayon's global pool. Rows and columns count from 0. The library never prints, exits or
//! installs a signal handler. Turn off the default `cli` feature to leave out the command.

mod board;
mod engine;
mod error;
mod explore;
mod notation;
mod run;
mod simd;

pub use board::{Board, Conflict, Solution, Square, published_count};
pub use engine::Engine;
pub use error::Error;
pub use explore::{Event, RandomPath, Solutions, Trace, TreeEstimate, TreeSize, construct, solve};
pub use notation::{Claim, Claims, Marks, Reader, Summary};
pub use run::{
    Audit, Auditor, Campaign, Contribution, Count, Counter, Coverage, Estimate, Interval, MAX_THREADS,
    Origin, PieceProgress, PieceTimes, Progress, Sampling, SavedShard, SelfCheck, Shard, Sizing, Subtree,
    Symmetry, UnitTimes, available_memory, available_threads, is_file_of_a_count, self_test,
    threads_worth_starting,
};
pub use simd::Isa;

/// The number of ways to put `n` queens on an `n` x `n` board so that none attacks another, for
/// `n` up to 32.
pub fn count(n: usize) -> Result<u128, Error> {
    Ok(Counter::new(n).run()?.solutions)
}

/// The Rust examples in the guides run as tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/tutorial.md")]
struct Guides;
