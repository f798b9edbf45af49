//! Spares the join the cells whose columns are those of another cell, moved sideways.
//!
//! On an empty board, moving all of a colour's columns sideways leaves its count the same. An odd
//! step exchanges even columns with odd ones, and on an even board mirroring changes them back. So
//! of the cells that differ by such *shifts*, the join counts only one that touches an edge:
//!
//! | Odd columns | Shifted | The join meets them with |
//! |---|---|---|
//! | A necklace below its reversal's | left | the even columns that include the first |
//! | A necklace above it | right | all even columns if they include the last, and else with none |
//! | Equal to it | right if they include the last, else left | as above |

use super::arm::{arm_lines, board_lines, with_bins};
use super::matrix::{GROUP, Matrix};
use super::units::least_rotation;
use crate::board::reversed;
use std::cmp::Ordering;

const LEFT: usize = 0;
const RIGHT: usize = 1;
const EVEN: u32 = 0;
const ODD: u32 = 1;
/// More steps than any set of columns can take.
const MAX_STEPS: usize = 32;

/// One join: its sets of even columns and of odd ones, and where its cells begin in each line.
pub(super) struct Pass {
    pub sets: [Vec<u32>; 2],
    pub first_cell: usize,
}

impl Pass {
    pub fn of_all(masks: [Vec<u32>; 2]) -> Pass {
        Pass {
            sets: masks.map(|masks| with_bins(masks.into_iter())),
            first_cell: 0,
        }
    }
}

/// Where a set of columns gets to, in one direction.
#[derive(Clone, Copy)]
struct Track {
    /// The steps to the edge.
    room: usize,
    /// For each number of steps, the line or the cell that the join then counts it in.
    places: [u16; MAX_STEPS],
}

/// Where the count of a cell is: in a line that depends on the cell's own, and a place in it.
#[derive(Clone, Copy)]
struct Source {
    /// The direction times [`MAX_STEPS`], plus the steps.
    shift: u8,
    cell: u16,
}

struct ShiftedLine {
    /// For each shift.
    sources: [u16; 2 * MAX_STEPS],
    /// Lines with the same room on each side are of a kind.
    kind: usize,
}

pub(super) struct Shifts {
    /// The cells in a line of the joins' matrix.
    pub joined_width: usize,
    lines: Vec<ShiftedLine>,
    /// For each kind of line, and each cell.
    sources: Vec<Vec<Source>>,
}

impl Shifts {
    /// The joins to make for one colour's `masks` of even and odd columns on an even `n` board, and
    /// the way from their matrix to that of all cells. `None` if a shift leads out of those masks.
    pub fn new(n: usize, [even, odd]: &[Vec<u32>; 2]) -> Option<([Pass; 2], Shifts)> {
        let length = n / 2;
        let has_last = |mask: u32| mask >> (length - 1) == 1;
        let direction = |mask| match least_rotation(mask, length)
            .cmp(&least_rotation(reversed(mask, length), length))
        {
            Ordering::Less => LEFT,
            Ordering::Equal if !has_last(mask) => LEFT,
            _ => RIGHT,
        };
        let with_last: Vec<_> = odd
            .iter()
            .copied()
            .filter(|&mask| direction(mask) == RIGHT && has_last(mask))
            .collect();
        let leftward: Vec<_> = odd
            .iter()
            .copied()
            .filter(|&mask| direction(mask) == LEFT)
            .collect();
        let first_cell = with_last.len().next_multiple_of(GROUP);

        let line_of = places(length, even.iter().zip(0..));
        let cell_of = places(
            length,
            with_last
                .iter()
                .zip(0..)
                .chain(leftward.iter().zip(first_cell as u16..)),
        );
        let cell = |&mask| {
            Some((
                direction(mask),
                track(n, mask, ODD, direction(mask), &cell_of)?,
            ))
        };
        let cells: Vec<_> = odd.iter().map(cell).collect::<Option<_>>()?;
        let mut shifts = Shifts {
            joined_width: first_cell + leftward.len(),
            lines: Vec::new(),
            sources: Vec::new(),
        };
        let mut kinds = Vec::new();
        for &mask in even {
            let tracks = [
                track(n, mask, EVEN, LEFT, &line_of)?,
                track(n, mask, EVEN, RIGHT, &line_of)?,
            ];
            let room = tracks.map(|track| track.room);
            let kind = kinds
                .iter()
                .position(|&kind| kind == room)
                .unwrap_or(kinds.len());
            if kind == kinds.len() {
                kinds.push(room);
                let source = |&(direction, track): &(usize, Track)| {
                    let steps = track.room.min(room[direction]);
                    Source {
                        shift: (direction * MAX_STEPS + steps) as u8,
                        cell: track.places[steps],
                    }
                };
                shifts.sources.push(cells.iter().map(source).collect());
            }
            let sources = bytemuck::cast(tracks.map(|track| track.places));
            shifts.lines.push(ShiftedLine { sources, kind });
        }
        let all = with_bins(even.iter().copied());
        let with_first = all.iter().copied().filter(|set| set & 1 == 1).collect();
        let passes = [
            Pass {
                sets: [all, with_bins(with_last.into_iter())],
                first_cell: 0,
            },
            Pass {
                sets: [with_first, with_bins(leftward.into_iter())],
                first_cell,
            },
        ];
        Some((passes, shifts))
    }

    /// Gives each cell of `matrix` the count of the one that it shifts to in `joined`.
    #[inline(never)]
    pub fn spread(&self, joined: &Matrix, matrix: &mut Matrix) {
        for (group, lines) in matrix.groups_from(0).enumerate() {
            for (counts, line) in lines.iter_mut().zip(&self.lines) {
                for (count, source) in counts
                    .0
                    .iter_mut()
                    .zip(&self.sources[line.kind][group * GROUP..])
                {
                    let source_line = line.sources[usize::from(source.shift) % (2 * MAX_STEPS)];
                    *count = joined.cell([source_line.into(), source.cell.into()]);
                }
            }
        }
    }
}

/// For each mask of `length` bits, its place among some.
fn places<'a>(length: usize, masks: impl Iterator<Item = (&'a u32, u16)>) -> Vec<Option<u16>> {
    let mut places = vec![None; 1 << length];
    for (&mask, place) in masks {
        places[mask as usize] = Some(place);
    }
    places
}

fn track(
    n: usize,
    mask: u32,
    parity: u32,
    direction: usize,
    place_of: &[Option<u16>],
) -> Option<Track> {
    let columns = board_lines(mask, parity);
    let room = if direction == LEFT {
        columns
    } else {
        reversed(columns, n)
    }
    .trailing_zeros() as usize;
    let mut places = [0; MAX_STEPS];
    for (steps, place) in places.get_mut(..=room)?.iter_mut().enumerate() {
        let moved = if direction == LEFT {
            columns >> steps
        } else {
            columns << steps
        };
        let moved = if steps % 2 == 0 {
            moved
        } else {
            reversed(moved, n)
        };
        // Odd columns stop short of their edge only where even ones reach it.
        let even_ones_can_reach = steps % 2 == direction;
        if parity == EVEN || steps == room || even_ones_can_reach {
            *place = place_of[arm_lines(moved.into(), parity) as usize]?;
        }
    }
    Some(Track { room, places })
}
