//! The memory that the lists of one tile share.

use crate::engine::parity::Abandoned;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// What each placement of the longest list can cost a worker besides the list itself: five fields
/// while it is listed, in arrays that grow by doubling, and four in each filtered copy. A filter's
/// room is the length of its input; as each drops most probes, four lists' worth covers them all.
const SCRATCH_PER_PLACEMENT: usize = 4 * (2 * 5 + 4 * 4);

pub(in crate::engine::parity) struct Budget {
    bytes: usize,
    spent: AtomicUsize,
}

impl Budget {
    /// Two thirds of `bytes` go to the lists, and the rest to a worker's scratch.
    pub fn new(bytes: usize) -> Budget {
        Budget { bytes, spent: AtomicUsize::new(0) }
    }

    pub fn longest_list(&self) -> usize {
        self.bytes / 3 / SCRATCH_PER_PLACEMENT
    }

    pub(super) fn give_up(&self) {
        self.spent.fetch_max(self.bytes + 1, Relaxed);
    }

    /// Once this fails it always does, so that the other lists give up at once.
    pub(super) fn spend(&self, bytes: usize) -> Result<(), Abandoned> {
        let spent = self.spent.fetch_add(bytes, Relaxed) + bytes;
        if spent > self.bytes / 3 * 2 { Err(Abandoned::TooLong) } else { Ok(()) }
    }
}
