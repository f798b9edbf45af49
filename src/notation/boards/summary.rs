//! What was read, in one line.

use super::claim::{Claim, Notation};
use std::fmt;

/// What a [`Reader`](crate::Reader) took a text to be. It displays as one line, such as
/// `8x8 grid, 2 queens, 1 blocked, 2 lines of text skipped`.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// Each notation met, and how often.
    pub(crate) notations: Vec<(Notation, u64)>,
    /// The least and the greatest size.
    pub(crate) sizes: Option<(usize, usize)>,
    /// Of the last board.
    pub(crate) queens: usize,
    pub(crate) blocked: usize,
    /// The number of the first row and column, once a list has shown it.
    pub(crate) base: Option<u32>,
    pub(crate) skipped_lines: usize,
    pub(crate) comments: usize,
    /// The line and the number of a total that is neither the number of boards nor their true
    /// count.
    pub(crate) other_total: Option<(usize, u128)>,
    /// How many diagonals of a parameter file were used, if it lists more.
    pub(crate) diagonals: Option<(usize, usize)>,
}

impl Summary {
    /// Whether the text held more than was read, be it only a title or a comment, or says that it
    /// does.
    pub fn left_something_out(&self) -> bool {
        self.skipped_lines + self.comments > 0
            || self.other_total.is_some()
            || self.diagonals.is_some()
    }

    /// The line and the number of a stated total that is neither the number of solutions read nor
    /// the board's true count. It is known once the text has been read to its end.
    pub fn wrong_total(&self) -> Option<(usize, u128)> {
        self.other_total
    }

    pub(crate) fn add(&mut self, claim: &Claim) {
        match self
            .notations
            .iter_mut()
            .find(|(notation, _)| *notation == claim.notation)
        {
            Some((_, count)) => *count += 1,
            None => self.notations.push((claim.notation, 1)),
        }
        let (least, greatest) = self.sizes.unwrap_or((claim.n, claim.n));
        self.sizes = Some((least.min(claim.n), greatest.max(claim.n)));
        self.queens = claim.queens.len();
        self.blocked = claim.blocked.len();
    }

    pub(crate) fn boards(&self) -> u64 {
        self.notations.iter().map(|(_, count)| count).sum()
    }

    fn name(&self, notation: Notation, count: u64) -> String {
        let base = self
            .base
            .map(|base| format!(" from {base}"))
            .unwrap_or_default();
        let plural = if count == 1 { "" } else { "s" };
        match notation {
            Notation::Grid => format!("grid{plural}"),
            Notation::Columns => format!("list{plural} of columns{base}"),
            Notation::Squares => format!("list{plural} of squares{base}"),
            Notation::Facts => format!("set{plural} of facts{base}"),
            Notation::Fen => format!("FEN position{plural}"),
            Notation::Parameters => format!("parameter file{plural}"),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut parts = Vec::new();
        match (&self.notations[..], self.sizes) {
            (_, None) => parts.push("no board".to_owned()),
            (&[(notation, 1)], Some((n, _))) => {
                parts.push(format!(
                    "{n}x{n} {}, {}",
                    self.name(notation, 1),
                    counted(self.queens, "queen")
                ));
                parts.extend((self.blocked > 0).then(|| format!("{} blocked", self.blocked)));
            }
            (notations, Some((least, greatest))) => {
                let kinds = notations
                    .iter()
                    .map(|&(kind, count)| format!("{count} {}", self.name(kind, count)));
                parts.extend(kinds);
                let others = if least < greatest {
                    &format!(" to {greatest}x{greatest}")
                } else {
                    ""
                };
                parts.push(format!("{least}x{least}{others}"));
            }
        }
        let Summary {
            skipped_lines: lines,
            comments,
            ..
        } = *self;
        parts.extend(
            self.diagonals
                .map(|(used, all)| format!("the first {used} of {}", counted(all, "diagonal"))),
        );
        parts.extend((lines > 0).then(|| format!("{} of text skipped", counted(lines, "line"))));
        parts.extend((comments > 0).then(|| format!("{} skipped", counted(comments, "comment"))));
        parts.extend(
            self.other_total
                .map(|(line, total)| format!("but line {line} gives a total of {total}")),
        );
        f.write_str(&parts.join(", "))
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
