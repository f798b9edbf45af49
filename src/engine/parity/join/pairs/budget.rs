//! The memory that the lists of one tile share.

use super::block::{Block, Blocks};
use crate::engine::Abandoned;
use std::sync::{Mutex, MutexGuard};

/// What each placement of the longest list can cost a worker besides the list itself: five fields
/// while it is listed, in arrays that grow by doubling; six as a tail, sorted and then packed; and
/// four in each filtered copy. A filter's room is the length of its input; as each drops most
/// probes, four lists' worth covers them all.
const SCRATCH_PER_PLACEMENT: usize = 4 * (2 * 5 + 6 + 4 * 4);

pub struct Budget {
    bytes: usize,
    account: Mutex<Account>,
}

struct Account {
    /// `None` once a list has given up, so that the others do at once.
    left: Option<usize>,
    /// Blocks of lists that were freed. Fresh pages from the system would cost more than filling
    /// them.
    spares: Blocks,
}

impl Account {
    fn spend(&mut self, bytes: usize) -> Result<(), Abandoned> {
        self.left = self.left.and_then(|left| left.checked_sub(bytes));
        let left = self.left.ok_or(Abandoned::TooLong)?;
        self.spares.truncate(left / size_of::<Block>());
        Ok(())
    }
}

impl Budget {
    /// Two thirds of `bytes` go to the lists, and the rest to a worker's scratch.
    pub fn new(bytes: usize, spares: Blocks) -> Budget {
        Budget {
            bytes,
            account: Mutex::new(Account {
                left: Some(bytes / 3 * 2),
                spares,
            }),
        }
    }

    pub fn into_spares(self) -> Blocks {
        std::mem::take(&mut self.account().spares)
    }

    pub fn longest_list(&self) -> usize {
        self.bytes / 3 / SCRATCH_PER_PLACEMENT
    }

    fn account(&self) -> MutexGuard<'_, Account> {
        self.account.lock().expect("no worker panicked")
    }

    pub fn give_up(&self) {
        self.account().left = None;
    }

    /// Fails if another list has given up.
    pub fn check(&self) -> Result<(), Abandoned> {
        self.spend(0)
    }

    pub fn spend(&self, bytes: usize) -> Result<(), Abandoned> {
        self.account().spend(bytes)
    }

    /// A block, with anything in it.
    pub fn block(&self) -> Result<Box<Block>, Abandoned> {
        let mut account = self.account();
        let spare = account.spares.pop();
        account.spend(size_of::<Block>())?;
        drop(account);
        Ok(spare.unwrap_or_else(Block::blank))
    }
}
