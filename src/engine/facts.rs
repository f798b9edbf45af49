//! What an engine says about itself. Nothing outside its own folder knows more than this.

use super::{Plan, SubtreeSums};
use crate::board::Partial;
use crate::{Board, Engine};
use std::time::Duration;

pub(crate) const MIB: u64 = 1 << 20;

/// Cuts a board into units, given where its search starts.
pub(crate) type Cut = fn(&Board, Partial) -> Box<dyn Plan>;

pub(crate) struct Facts {
    /// Plan version 1 first. Checkpoints and shards refer to units by
    /// index, so a released plan never changes: a better cut is one more entry.
    pub plans: &'static [Cut],
    /// The version that new counts take. Like `is_faster_on`, it may depend only on the board.
    pub fastest_plan: fn(&Board) -> u32,
    /// Why it cannot count a board, and what can.
    pub refusal: fn(&Board) -> Option<&'static str>,
    /// Why it cannot count the subtrees of the first two rows, whatever the board.
    pub subtrees_refusal: Option<&'static str>,
    /// A plan that counts all those subtrees at once and adds them to the sums, if it has one for a
    /// board and so many bytes a worker. Without it they are counted one by one.
    pub all_subtrees: fn(&Board, usize, SubtreeSums) -> Option<Box<dyn Plan>>,
    /// Whether it is faster on a board than the engines before it in the list. The answer may not
    /// depend on the CPU, so that the machines of a mixed cluster agree.
    pub is_faster_on: fn(&Board) -> bool,
    /// The engine and the plan that `--verify` sets against one of its plans.
    pub second_opinion: fn(&Board, u32) -> (Engine, u32),
    /// Whether each instruction set runs machine code of its own, so that one can recheck another.
    pub has_vector_code: bool,
    /// How long an estimate waits for a unit that is still running when its time is up.
    pub unit_patience: Duration,
    /// The largest board that `selftest` gives it.
    pub self_test_n: usize,
    /// Its needs on a board of a given size.
    pub memory: fn(usize) -> MemoryNeeds,
}

impl Facts {
    /// What holds of an engine unless it says otherwise: it takes any board, and is never the
    /// fastest.
    pub const USUAL: Facts = Facts {
        plans: &[],
        fastest_plan: |_| 1,
        refusal: |_| None,
        subtrees_refusal: None,
        all_subtrees: |_, _, _| None,
        is_faster_on: |_| false,
        second_opinion: |_, _| (Engine::Backtrack, 1),
        has_vector_code: true,
        unit_patience: Duration::from_secs(3),
        self_test_n: 14,
        memory: |_| MemoryNeeds { least: 0, most: 0 },
    };
}

/// Bytes that each worker holds in lists. Units are subdivided to fit anything in between.
#[derive(Clone, Copy)]
pub(crate) struct MemoryNeeds {
    /// With less, a count would crawl.
    pub least: u64,
    /// More gains nothing.
    pub most: u64,
}

impl MemoryNeeds {
    /// What the manual promises of the engines that hold lists, for a board of size `n`.
    pub fn for_lists(n: usize) -> MemoryNeeds {
        match n {
            ..=18 => MemoryNeeds {
                least: MIB / 4,
                most: 52 * MIB,
            },
            19..=22 => MemoryNeeds {
                least: 2 * MIB,
                most: 52 * MIB,
            },
            23..=30 => MemoryNeeds {
                least: 8 * MIB,
                most: 200 * MIB,
            },
            _ => MemoryNeeds {
                least: 8 * MIB,
                most: 416 * MIB,
            },
        }
    }
}
