//! Published and reported counts. They only ever check a computed count; no answer is taken from
//! here.

use super::Board;

/// OEIS A000170 (<https://oeis.org/A000170>, CC BY-SA 4.0), from n = 0.
const SOLUTIONS: [u128; 28] = [
    1,
    1,
    0,
    0,
    2,
    10,
    4,
    40,
    92,
    352,
    724,
    2_680,
    14_200,
    73_712,
    365_596,
    2_279_184,
    14_772_512,
    95_815_104,
    666_090_624,
    4_968_057_848,
    39_029_188_884,
    314_666_222_712,
    2_691_008_701_644,
    24_233_937_684_440,
    227_514_171_973_736,
    2_207_893_435_808_352,
    22_317_699_616_364_044,
    234_907_967_154_122_528,
];

/// The published number of solutions on the empty `n` board, to check a computed one against.
///
/// ```
/// assert_eq!(queencount::published_count(8), Some(queencount::count(8)?));
/// assert_eq!(queencount::published_count(28), None);
/// # Ok::<(), queencount::Error>(())
/// ```
pub fn published_count(n: usize) -> Option<u128> {
    SOLUTIONS.get(n).copied()
}

/// A count that others have reported, but that is not established as those of [`published_count`]
/// are. If a computed count differs from it, either could be the wrong one.
///
/// ```
/// use queencount::{Board, board::ReportedCount};
/// let reported = ReportedCount::of(&Board::new(28)?).unwrap();
/// assert!(reported.dispute(8).is_some_and(|dispute| dispute.contains("pnqueens")));
/// assert!(ReportedCount::of(&Board::new(30)?).is_none());
/// # Ok::<(), queencount::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReportedCount {
    /// The size of the empty board.
    pub n: usize,
    /// What was reported.
    pub solutions: u128,
    /// Who reported it.
    pub source: &'static str,
}

const REPORTED: [ReportedCount; 2] = [
    ReportedCount {
        n: 28,
        solutions: 2_564_269_152_506_723_832,
        source: "github.com/peterallenwebb/pnqueens and github.com/SergeyChere/colorsplit-nqueens",
    },
    ReportedCount {
        n: 29,
        solutions: 28_898_919_943_828_158_328,
        source: "github.com/peterallenwebb/pnqueens, from a single computation",
    },
];

impl ReportedCount {
    /// The one for this board, if there is one.
    pub fn of(board: &Board) -> Option<ReportedCount> {
        REPORTED
            .into_iter()
            .find(|reported| board.is_empty() && reported.n == board.n())
    }

    /// If `total` differs from it, a sentence that gives both numbers.
    pub fn dispute(&self, total: u128) -> Option<String> {
        let ReportedCount {
            n,
            solutions,
            source,
        } = *self;
        (total != solutions).then(|| {
            format!(
                "this count gives Q({n}) = {total}, but {solutions} was reported by {source}; \
                 either could be the wrong one"
            )
        })
    }
}
