//! From the total of an empty board to its solutions up to symmetry.

use super::session::Session;
use crate::engine::rotations;
use crate::{Board, Error};

/// How the solutions of an empty board fall into classes under rotation and reflection. From n = 2,
/// Burnside's lemma gives `8 unique = total + half_turn + 2 quarter_turn`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symmetry {
    /// The number of classes.
    pub unique: u128,
    /// The solutions that a half turn leaves unchanged.
    pub half_turn: u128,
    /// Those of them that a quarter turn does.
    pub quarter_turn: u128,
}

/// What the search for symmetric solutions makes of a total.
pub(crate) enum Finding {
    Classes(Symmetry),
    /// The total cannot be right, for this reason.
    Contradiction(String),
}

/// What a session's progress shows during the search.
#[derive(Clone, Copy)]
pub(crate) enum Reporting {
    ItsOwnProgress,
    /// It follows a count, whose progress must not fall back.
    CountFinished,
}

pub(crate) fn refuse_constraints(board: &Board) -> Result<(), Error> {
    if board.is_empty() {
        return Ok(());
    }
    Err(Error::Invalid(
        "unique solutions are defined only on an empty board: placed queens and blocked squares \
         break its symmetry"
            .into(),
    ))
}

/// For the empty `n` board, which has `total` solutions.
pub(crate) fn search(
    session: &Session,
    n: usize,
    total: u128,
    reporting: Reporting,
) -> Result<Finding, Error> {
    // From n = 2 no reflection fixes a solution; below that every symmetry does.
    if n < 2 {
        return Ok(Finding::Classes(Symmetry {
            unique: total,
            half_turn: total,
            quarter_turn: total,
        }));
    }
    let branches = rotations::Branches::default();
    let search = || rotations::unchanged(n, &branches, &session.stop);
    let fraction = || match reporting {
        Reporting::ItsOwnProgress => branches.fraction_done(),
        Reporting::CountFinished => 1.0,
    };
    let [half_turn, quarter_turn] = session.watch(fraction, None, search)?;
    let fixed = total + half_turn + 2 * quarter_turn;
    if !fixed.is_multiple_of(8) {
        return Ok(Finding::Contradiction(format!(
            "{total} solutions cannot form whole symmetry classes"
        )));
    }
    Ok(Finding::Classes(Symmetry {
        unique: fixed / 8,
        half_turn,
        quarter_turn,
    }))
}
