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

use super::arm::with_bins;
use super::matrix::{At, GROUP, Matrix};
use crate::board::reversed;
use crate::engine::parity::cell::{ByParity, ColumnMask, Columns, Parity};
use crate::engine::parity::plans::one::necklaces::least_rotation;
use std::cmp::Ordering;

/// More steps than any set of columns can take.
const MAX_STEPS: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Left,
    Right,
}

/// One join: its sets of even columns and of odd ones, with their bins, and where its cells begin
/// in each line.
pub struct Pass {
    pub sets: ByParity<Vec<u32>>,
    pub first_cell: usize,
}

impl Pass {
    pub fn of_all(masks: &ByParity<Vec<ColumnMask>>) -> Pass {
        Pass {
            sets: ByParity::from_fn(|parity| with_bins(masks[parity].iter().copied())),
            first_cell: 0,
        }
    }
}

/// Where a set of columns gets to, in one direction.
#[derive(Clone, Copy)]
struct Track {
    direction: Direction,
    /// The steps to the edge.
    room: usize,
    /// For each number of steps, the line or the cell that the join then counts it in.
    places: [u16; MAX_STEPS],
}

/// The steps that the even columns of a line can take each way.
#[derive(Clone, Copy, PartialEq)]
struct Room {
    left: usize,
    right: usize,
}

/// Where the count of a cell is: in a line that depends on the cell's own, and a place in it.
#[derive(Clone, Copy)]
struct Source {
    /// The steps, plus [`MAX_STEPS`] if they go right.
    shift: u8,
    cell: u16,
}

impl Source {
    /// For a cell whose odd columns have this `track`, in a line that has this `room`.
    fn new(track: &Track, room: Room) -> Source {
        let (most_steps, first_shift) = match track.direction {
            Direction::Left => (room.left, 0),
            Direction::Right => (room.right, MAX_STEPS),
        };
        let steps = track.room.min(most_steps);
        Source {
            shift: (first_shift + steps) as u8,
            cell: track.places[steps],
        }
    }
}

struct ShiftedLine {
    /// For each shift.
    sources: [u16; 2 * MAX_STEPS],
    /// Lines with the same room on each side are of a kind.
    kind: usize,
}

pub struct Shifts {
    /// The cells in a line of the joins' matrix.
    pub joined_width: usize,
    lines: Vec<ShiftedLine>,
    /// For each kind of line, and each cell.
    sources: Vec<Vec<Source>>,
}

impl Shifts {
    /// The joins to make for one colour's `masks` on an even `n` board, and the way from their
    /// matrix to that of all cells. `None` if a shift leads out of those masks.
    pub fn new(n: usize, masks: &ByParity<Vec<ColumnMask>>) -> Option<([Pass; 2], Shifts)> {
        let length = n / 2;
        let going = |wanted| {
            masks
                .odd
                .iter()
                .copied()
                .filter(move |&mask| direction(mask, length) == wanted)
        };
        let with_last: Vec<_> = going(Direction::Right)
            .filter(|&mask| has_last(mask, length))
            .collect();
        let leftward: Vec<_> = going(Direction::Left).collect();
        let first_cell = with_last.len().next_multiple_of(GROUP);

        let mut line_of = vec![None; 1 << length];
        note_places(&mut line_of, &masks.even, 0);
        let mut cell_of = vec![None; 1 << length];
        note_places(&mut cell_of, &with_last, 0);
        note_places(&mut cell_of, &leftward, first_cell);
        let cell =
            |&mask: &ColumnMask| track(n, mask, Parity::Odd, direction(mask, length), &cell_of);
        let cells: Vec<_> = masks.odd.iter().map(cell).collect::<Option<_>>()?;

        let mut shifts = Shifts {
            joined_width: first_cell + leftward.len(),
            lines: Vec::new(),
            sources: Vec::new(),
        };
        let mut kinds = Vec::new();
        for &mask in &masks.even {
            let left = track(n, mask, Parity::Even, Direction::Left, &line_of)?;
            let right = track(n, mask, Parity::Even, Direction::Right, &line_of)?;
            let room = Room {
                left: left.room,
                right: right.room,
            };
            let kind = kinds
                .iter()
                .position(|&kind| kind == room)
                .unwrap_or(kinds.len());
            if kind == kinds.len() {
                kinds.push(room);
                shifts
                    .sources
                    .push(cells.iter().map(|track| Source::new(track, room)).collect());
            }
            shifts.lines.push(ShiftedLine {
                sources: bytemuck::cast([left.places, right.places]),
                kind,
            });
        }

        let all = with_bins(masks.even.iter().copied());
        let with_first = all.iter().copied().filter(|set| set & 1 == 1).collect();
        let passes = [
            Pass {
                sets: ByParity {
                    even: all,
                    odd: with_bins(with_last),
                },
                first_cell: 0,
            },
            Pass {
                sets: ByParity {
                    even: with_first,
                    odd: with_bins(leftward),
                },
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
                    *count = joined.cell(At {
                        line: source_line.into(),
                        cell: source.cell.into(),
                    });
                }
            }
        }
    }
}

fn has_last(mask: ColumnMask, length: usize) -> bool {
    mask.bits() >> (length - 1) == 1
}

/// That in which the cells with these odd columns are shifted, by the table above.
fn direction(mask: ColumnMask, length: usize) -> Direction {
    let necklace = least_rotation(mask.bits(), length);
    match necklace.cmp(&least_rotation(reversed(mask.bits(), length), length)) {
        Ordering::Less => Direction::Left,
        Ordering::Equal if !has_last(mask, length) => Direction::Left,
        Ordering::Equal | Ordering::Greater => Direction::Right,
    }
}

/// Gives some `masks` the places from `first` on.
fn note_places(place_of: &mut [Option<u16>], masks: &[ColumnMask], first: usize) {
    for (mask, place) in masks.iter().zip(first as u16..) {
        place_of[mask.bits() as usize] = Some(place);
    }
}

fn track(
    n: usize,
    mask: ColumnMask,
    parity: Parity,
    direction: Direction,
    place_of: &[Option<u16>],
) -> Option<Track> {
    let columns = mask.lines(parity).bits();
    let room = match direction {
        Direction::Left => columns.trailing_zeros() as usize,
        Direction::Right => reversed(columns, n).trailing_zeros() as usize,
    };
    let mut places = [0; MAX_STEPS];
    for (steps, place) in places.get_mut(..=room)?.iter_mut().enumerate() {
        let moved = match direction {
            Direction::Left => columns >> steps,
            Direction::Right => columns << steps,
        };
        let is_even_step = steps % 2 == 0;
        let moved = if is_even_step {
            moved
        } else {
            reversed(moved, n)
        };
        // Odd columns stop short of their edge only where even ones reach it.
        let even_ones_can_reach = is_even_step == (direction == Direction::Left);
        if parity == Parity::Even || steps == room || even_ones_can_reach {
            *place = place_of[Columns::new(moved).mask(parity).bits() as usize]?;
        }
    }
    Some(Track {
        direction,
        room,
        places,
    })
}
