//! How many placements of a fixed arm are extended at a time.
//!
//! Short lists cost more to set up than to filter, and long ones make levels that leave the cache.
//! The arms of one part are much alike, so each batch is judged from the one before it.

/// Lines of the cache that the largest level is to have.
const LINES_IN_A_LEVEL: usize = (6 << 20) / 64;
/// However many lists that level has, they are to be no shorter on average, as they would then be
/// mostly padding.
const FEWEST_LINES_IN_A_LIST: usize = 24;
/// Longer lists gain nothing.
const MOST_LINES_IN_A_LIST: usize = 96;
const FIRST_BATCH: usize = 1024;

pub struct Batches {
    /// The lines of the cache that the largest level is to have.
    lines: usize,
    /// The length of a batch that would give it those.
    ideal: usize,
    /// Longer batches may pass the memory limit.
    largest: usize,
}

impl Batches {
    /// For levels of at most so many `lists`.
    pub fn new(lists: usize) -> Batches {
        Batches {
            lines: LINES_IN_A_LEVEL
                .clamp(FEWEST_LINES_IN_A_LIST * lists, MOST_LINES_IN_A_LIST * lists),
            ideal: FIRST_BATCH,
            largest: usize::MAX,
        }
    }

    /// The length of the next batch, when so many placements are `left`.
    pub fn next(&self, left: usize) -> usize {
        let batches = (left / self.ideal).max(left.div_ceil(self.largest));
        left.div_ceil(batches.max(1))
    }

    /// Learns that a batch of this `len` had so many `lines` in its largest level.
    pub fn note(&mut self, len: usize, lines: usize) {
        self.ideal = (len * self.lines / lines.max(1)).max(1);
    }

    /// Learns that a batch of this `len` passed the memory limit. Says whether a smaller one can be
    /// tried.
    pub fn shrink_below(&mut self, len: usize) -> bool {
        self.largest = (len / 2).max(1);
        len > 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_that_passed_the_memory_limit_is_never_tried_again() {
        let mut batches = Batches::new(1000);
        assert!(batches.shrink_below(600));
        batches.note(300, 1);
        assert_eq!(batches.next(900), 300);
        assert!(!batches.shrink_below(1));
    }

    #[test]
    fn batches_grow_and_shrink_until_a_level_has_its_lines() {
        let mut batches = Batches::new(2000);
        batches.note(100, LINES_IN_A_LEVEL / 4);
        assert_eq!(batches.next(4000), 400);
        batches.note(400, 2 * LINES_IN_A_LEVEL);
        assert_eq!(batches.next(4000), 200);
    }
}
