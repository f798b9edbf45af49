//! Counts a tile by *joining* the two arms of each colour: it lists the placements of each arm, and
//! counts the pairs that share no diagonal. Plan 1 counts by it, and audits of plan 2 recount by
//! it.
//!
//! For example, let dark have rows 0, 3, 4 and 7 and columns 0, 2, 3 and 5 of the 8 x 8 board. Its
//! arm in even columns has two placements, {0:0, 4:2} and {0:2, 4:0}. Its arm in odd columns has
//! {3:3, 7:5} and {3:5, 7:3}. Of the four pairs, 0:0 attacks 3:3 in one and 0:2 attacks 3:5 in
//! another, so dark has 2 placements. Light has 1 in the other lines, so the cell has 2 solutions.
//!
//! Each file uses only those before it:
//!
//! | File | Job |
//! |---|---|
//! | `arm`, `tuning` | How an arm is numbered; where the join changes its ways |
//! | `matrix` | One colour's counts in all the cells of one pattern |
//! | `pairs/` | Fills a matrix from the lists of two arms, hundreds of pairs at a time |
//! | `shifts`, `crowded` | Two short cuts: copying cells that are moved sideways, and searching a crowded colour |
//! | `sides` | Chooses among those three ways, for each colour of a tile |
//! | `lists` | The lists of arms that a tile's patterns share |
//! | `chain` | Makes both matrices of one pattern after another, and multiplies them |
//! | `balancing` | Adds up the balance of a matrix, for audits of plan 2 |
//! | `joiner` | Counts a tile on the pool, in halves if memory is short |
//! | `openings` | Another sum of the same matrices: by the first two queens |

mod arm;
mod balancing;
mod chain;
mod crowded;
mod joiner;
mod lists;
mod matrix;
pub mod openings;
mod pairs;
mod shifts;
mod sides;
mod tuning;

pub use joiner::Joiner;
#[cfg(test)]
pub use tuning::Tuning;
