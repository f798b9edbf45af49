//! What a check of a count's files finds, if it finds anything.

use crate::record::formats::refutation::Refutation;
use std::ops::Range;

/// Two things that cannot both be right. It is a finding and not an error: the files were read, and
/// this is what they say.
#[derive(Clone, Debug)]
pub(crate) struct Contradiction {
    /// What they are, and what to do about it.
    pub message: String,
    pub lead: Lead,
    /// What would keep it on record, once the work is mended; `None` if a file does so already.
    pub note: Option<Refutation>,
}

/// Where an audit should look for the fault.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Lead {
    /// Two results for these positions differ.
    Positions(Range<u64>),
    /// In any piece. Recounting its balance will show it.
    Balance,
    Nowhere,
}
