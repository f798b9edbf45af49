//! Counts a tile by extending only the placements that fit. Plan 2 counts by it.
//!
//! The join tests every pair of two arms' placements, and on a large board the pairs outnumber
//! those that fit by thousands. Here the arm in even columns is *fixed*: its placements are listed
//! once. The rows of the other arm are then added one at a time, and a placement that does not fit
//! is gone for good. The *last two rows* are never listed, only counted.
//!
//! For example, let dark have rows 0, 3, 4 and 7 and columns 0, 2, 3 and 5 of the 8 x 8 board. The
//! fixed arm has two placements, A = {0:0, 4:2} and B = {0:2, 4:0}. Rows 3 and 7 are the last two.
//! For each of their squares, note which placements leave it free:
//!
//! | | Column 3 | Column 5 |
//! |---|---|---|
//! | Row 3 | B | A |
//! | Row 7 | A | B |
//!
//! Queens on 3:3 and 7:5 both fit B, and queens on 3:5 and 7:3 both fit A. So dark has 2
//! placements. Another line of that table would serve row 5 as well, and so the rows {3, 5} and {5,
//! 7}. Sets of rows that differ only in their last two are a *family*: they share all the lists,
//! and each takes a lane of a vector.
//!
//! Each file uses only those before it:
//!
//! | File | Job |
//! |---|---|
//! | `transposed` | The tile with its rows and columns exchanged, which is what all the others see |
//! | `cover/` | Groups the tile's sets of rows into families |
//! | `subsets` | The sets of odd columns that lead to those of the tile |
//! | `pages` | The memory of lists and tables |
//! | `lists` | A list of placements for each of those sets, and how a row is added to them |
//! | `placing` | Lists the fixed arm, by plain backtracking |
//! | `last_rows` | Counts the last two rows, for a whole family at once |
//! | `batches` | How many placements of the fixed arm are extended at a time |
//! | `counter` | Puts those together, to count one colour with one fixed arm |
//! | `table` | Keeps one colour's counts |
//! | `balancing` | Adds up their balance |
//! | `product` | Multiplies both colours' counts, with their weights |

mod balancing;
mod batches;
mod counter;
mod cover;
#[cfg(test)]
pub mod flips;
mod last_rows;
mod lists;
mod pages;
mod placing;
mod product;
mod subsets;
mod table;
mod transposed;

use super::cell::{BalanceRule, Squares, Tile};
use crate::engine::{Abandoned, Context, CoreClock, Stopped, Tally};
use crate::simd::with_simd;
use product::{Buffers, Part, Product};
use std::cell::RefCell;
use thread_local::ThreadLocal;
use transposed::TransposedTile;

/// All that the families need to count tiles of one board.
pub struct Families {
    pub squares: Squares,
    /// A count that reaches this may have stopped short, and is counted again. Tests lower it.
    pub full_count: u16,
    pub balance: Option<BalanceRule>,
    buffers: ThreadLocal<RefCell<Buffers>>,
}

/// Some of the parts of a tile: one in so many, from the `first`.
#[derive(Clone, Copy)]
pub struct Share {
    pub first: usize,
    pub one_in: usize,
}

impl Share {
    pub const ALL: Share = Share {
        first: 0,
        one_in: 1,
    };
}

impl Families {
    pub fn new(squares: Squares) -> Families {
        Families {
            balance: BalanceRule::of(&squares),
            squares,
            full_count: u16::MAX,
            buffers: ThreadLocal::new(),
        }
    }

    /// The tile's patterns must all be dark, and have the same even rows.
    pub fn count(&self, tile: &Tile, share: Share, context: &Context) -> Result<Tally, Stopped> {
        let tile = TransposedTile::of(tile, &self.squares);
        // Every share needs this, but a count of the whole tile pays for it only once.
        let product = CoreClock::charge_one_in(share.one_in as u32, || {
            Product::new(tile, self.full_count, self.balance)
        });
        self.count_parts(&product, share, context)
    }

    fn count_parts(
        &self,
        product: &Product,
        share: Share,
        context: &Context,
    ) -> Result<Tally, Stopped> {
        let parts = product.parts(context.worker_memory).into_iter();
        let parts: Vec<_> = parts.skip(share.first).step_by(share.one_in).collect();
        let tallies = context.share(&parts, |&part| self.count_part(product, part, context));
        tallies.into_iter().sum()
    }

    fn count_part(
        &self,
        product: &Product,
        part: Part,
        context: &Context,
    ) -> Result<Tally, Stopped> {
        let mut buffers = self.buffers.get_or_default().borrow_mut();
        let counted = with_simd!(context.backend, |simd| product.count(
            simd,
            part,
            &mut buffers,
            context
        ));
        match counted {
            Ok(tally) => Ok(tally),
            Err(Abandoned::Stopped) => Err(Stopped),
            Err(Abandoned::TooLong) => {
                *buffers = Buffers::default();
                drop(buffers);
                product
                    .in_less_memory(part)
                    .map(|smaller| self.count_parts(&smaller, Share::ALL, context))
                    .sum()
            }
        }
    }
}
