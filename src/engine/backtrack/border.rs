//! Uses the eight symmetries of the empty board through the queens on its four edges.
//!
//! A symmetry maps the solutions with one border arrangement one-to-one onto those with its image.
//! So only one arrangement of each class is searched, weighted by the size of the class.

use crate::Square;
use crate::board::Partial;

/// Where the queen of each edge stands: the columns of the top and bottom queens, then the rows
/// of the left and right ones. A corner queen serves two edges.
type Edges = [u8; 4];

#[derive(Clone, Copy)]
pub(super) struct Border {
    edges: Edges,
    /// Distinct images of this arrangement.
    pub weight: u8,
}

impl Border {
    /// Adds the border's queens to a board whose top rows hold `opening`, if they all fit.
    pub fn complete(self, board: &mut Partial, opening: &[usize], n: usize) -> Option<()> {
        let queens = queens(self.edges, n);
        let fits = queens.iter().enumerate().all(|(index, queen)| {
            queens[..index].contains(queen)
                || opening.get(queen.row) == Some(&queen.column)
                || board.try_place(queen.row, queen.column)
        });
        fits.then_some(())
    }
}

/// One arrangement of each class, grouped by the column of the top queen.
pub(super) fn representatives(n: usize) -> Vec<Vec<Border>> {
    let last = n as u8 - 1;
    let with_top = |top| {
        let mut borders = Vec::new();
        // Mirroring changes no cost, so the first of equals always has its top queen on the left.
        for bottom in (0..=last).filter(|_| 2 * top <= last) {
            for left in 0..=last {
                for right in 0..=last {
                    borders.extend(representative([top, bottom, left, right], last));
                }
            }
        }
        borders
    };
    (0..=last).map(with_top).collect()
}

fn representative(edges: Edges, last: u8) -> Option<Border> {
    let own = (cost(edges, last), edges);
    let mut unchanged = 0;
    for symmetry in (0..8).rev() {
        let image = image(edges, symmetry, last);
        if (cost(image, last), image) < own {
            return None;
        }
        unchanged += u8::from(image == edges);
    }
    let queens = queens(edges, usize::from(last) + 1);
    let legal = queens.iter().all(|a| queens.iter().all(|b| !a.attacks(*b)));
    legal.then_some(Border {
        edges,
        weight: 8 / unchanged,
    })
}

/// Ranks the images of an arrangement by the size of their search trees. The search runs from the
/// top, so it prunes soonest when the top and side queens are central and the bottom one is not.
/// The weights were fitted to placement counts at n = 15, where this choice saves a third.
fn cost(edges: Edges, last: u8) -> i32 {
    let [top, bottom, left, right] = edges.map(|at| (2 * i32::from(at) - i32::from(last)).abs());
    2 * (top - bottom) + left + right
}

fn image([top, bottom, left, right]: Edges, symmetry: u8, last: u8) -> Edges {
    let transposed = if symmetry & 4 == 0 {
        [top, bottom, left, right]
    } else {
        [left, right, top, bottom]
    };
    let [t, b, l, r] = transposed;
    let [t, b, l, r] = if symmetry & 1 == 0 {
        transposed
    } else {
        [b, t, last - l, last - r]
    };
    if symmetry & 2 == 0 {
        [t, b, l, r]
    } else {
        [last - t, last - b, r, l]
    }
}

fn queens(edges: Edges, n: usize) -> [Square; 4] {
    let [top, bottom, left, right] = edges.map(usize::from);
    [
        Square::new(0, top),
        Square::new(n - 1, bottom),
        Square::new(left, 0),
        Square::new(right, n - 1),
    ]
}
