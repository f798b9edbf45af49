//! Holds a stated total to the boards around it. It must be the number of those above it or below it, or
//! the true count for their size.

use crate::published_count;

#[derive(Default)]
pub struct Totals {
    boards: u64,
    /// Those since the last total.
    since: u64,
    last_size: Option<usize>,
    /// The last total and its line, if only the boards below it can bear it out.
    open: Option<(usize, u128)>,
    /// The first that nothing does, and its line.
    pub wrong: Option<(usize, u128)>,
    /// The line of the last total that was a bare number, up to any that is wrong.
    pub bare_line: Option<usize>,
}

impl Totals {
    pub fn add_board(&mut self, n: usize) {
        (self.boards, self.since, self.last_size) = (self.boards + 1, self.since + 1, Some(n));
        self.open.take_if(|(_, total)| published_count(n) == Some(*total));
    }

    /// The `size` is one that the text has named for it.
    pub fn state(&mut self, line: usize, total: u128, size: Option<usize>) {
        self.finish();
        let is_true = size.or(self.last_size).and_then(published_count) == Some(total);
        self.open = (!is_true && (total == 0 || !self.were_read(total))).then_some((line, total));
        self.since = 0;
    }

    pub fn state_bare(&mut self, line: usize, total: u64) {
        self.state(line, total.into(), None);
        self.bare_line = if self.wrong.is_none() { Some(line) } else { self.bare_line };
    }

    pub fn finish(&mut self) {
        let unmet = self.open.take().filter(|&(_, total)| !self.were_read(total));
        self.wrong = self.wrong.or(unmet);
    }

    fn were_read(&self, total: u128) -> bool {
        total == self.since.into() || total == self.boards.into()
    }
}
