//! The size of the textbook search tree: walked whole, or estimated from random paths.

use crate::board::{low_bits, ones};
use crate::run::estimate::variance;
use crate::{Board, Error};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The subtrees below this many rows are the pool's pieces.
const SPLIT_ROWS: usize = 4;

/// A node: the unused columns, and the diagonals attacked in the next row.
#[derive(Clone, Copy)]
struct Node {
    free: u64,
    rising: u64,
    falling: u64,
}

impl Node {
    fn root(n: usize) -> Result<Node, Error> {
        Board::new(n)?.check_searchable()?;
        Ok(Node {
            free: low_bits(n),
            rising: 0,
            falling: 0,
        })
    }

    fn open(self) -> u64 {
        self.free & !(self.rising | self.falling)
    }

    fn children(self) -> impl Iterator<Item = Node> {
        let Node {
            free,
            rising,
            falling,
        } = self;
        let child = move |bit| Node {
            free: free ^ bit,
            rising: (rising | bit) << 1,
            falling: (falling | bit) >> 1,
        };
        ones(self.open()).map(move |column| child(1u64 << column))
    }

    /// Adds the nodes below this one to `levels`, whose first entry is for its children.
    fn walk(self, levels: &mut [u64]) {
        let Some((level, below)) = levels.split_first_mut() else {
            return;
        };
        for child in self.children() {
            *level += 1;
            if child.open() != 0 {
                child.walk(below);
            }
        }
    }
}

/// The nodes of the row-by-row search tree, whose level `k` holds the safe ways to fill `k` rows.
///
/// ```
/// use queencount::TreeSize;
/// let tree = TreeSize::backtracking(8)?;
/// assert_eq!(tree.levels, [1, 8, 42, 140, 344, 568, 550, 312, 92]);
/// assert_eq!((tree.nodes(), TreeSize::exhaustive(8)?.nodes()), (2_057, 109_601));
/// # Ok::<(), queencount::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TreeSize {
    /// Nodes at each level, from the root to level n.
    pub levels: Vec<u128>,
}

impl TreeSize {
    /// Walks the whole tree on the rayon pool.
    pub fn backtracking(n: usize) -> Result<TreeSize, Error> {
        TreeSize::backtracking_with_progress(n, |_| {})
    }

    /// As [`TreeSize::backtracking`]; the workers report the share done, from 0 to 1.
    pub fn backtracking_with_progress(
        n: usize,
        report: impl Fn(f64) + Sync,
    ) -> Result<TreeSize, Error> {
        let mut nodes = vec![Node::root(n)?];
        let mut levels = vec![1];
        let split = n.min(SPLIT_ROWS);
        for _ in 0..split {
            nodes = nodes.into_iter().flat_map(Node::children).collect();
            levels.push(nodes.len() as u128);
        }
        // Mirroring reverses the order of the nodes, so the second half repeats the first.
        let half = &nodes[..nodes.len() / 2];
        let done = AtomicUsize::new(0);
        let walk = |node: &Node| {
            let mut below = vec![0; n - split];
            node.walk(&mut below);
            report((done.fetch_add(1, Relaxed) + 1) as f64 / half.len() as f64);
            below
                .into_iter()
                .map(|count| 2 * u128::from(count))
                .collect()
        };
        let add = |a: Vec<u128>, b: Vec<u128>| a.iter().zip(b).map(|(a, b)| a + b).collect();
        levels.extend(half.par_iter().map(walk).reduce(|| vec![0; n - split], add));
        Ok(TreeSize { levels })
    }

    /// The tree of all permutations, which checks columns but no diagonals.
    pub fn exhaustive(n: usize) -> Result<TreeSize, Error> {
        Node::root(n)?;
        Ok(TreeSize {
            levels: products((1..=n as u32).rev()).collect(),
        })
    }

    /// Nodes in all, the root included.
    pub fn nodes(&self) -> u128 {
        self.levels.iter().sum()
    }
}

/// The level sizes of a tree in which every node of a level has the same number of children.
fn products(branching: impl Iterator<Item = u32>) -> impl Iterator<Item = u128> {
    std::iter::once(1)
        .chain(branching)
        .scan(1, |product, children| {
            *product *= u128::from(children);
            Some(*product)
        })
}

/// A walk from the root to a leaf that picks among the safe squares at random.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RandomPath {
    /// The safe squares that it met in each row; a dead end's last entry is 0.
    pub branching: Vec<u32>,
}

impl RandomPath {
    /// The size of the tree if every node branched as this path's did.
    pub fn nodes(&self) -> u128 {
        products(self.branching.iter().copied()).sum()
    }
}

/// Knuth's unbiased estimate of the size of the search tree.
///
/// ```
/// let estimate = queencount::TreeEstimate::sample(8, 10_000, 1)?;
/// assert!((estimate.nodes - 2_057.0).abs() < 4.0 * estimate.standard_error.unwrap());
/// # Ok::<(), queencount::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TreeEstimate {
    /// The paths sampled.
    pub paths: Vec<RandomPath>,
    /// Estimated nodes at each level.
    pub levels: Vec<f64>,
    /// Estimated nodes in all: the mean of the paths' estimates.
    pub nodes: f64,
    /// The standard error of `nodes`, given two paths or more.
    pub standard_error: Option<f64>,
}

impl TreeEstimate {
    /// The most paths in one estimate.
    pub const MAX_SAMPLES: usize = 1_000_000;

    /// Follows `samples` random paths. The same seed gives the same paths.
    pub fn sample(n: usize, samples: usize, seed: u64) -> Result<TreeEstimate, Error> {
        let root = Node::root(n)?;
        let most = TreeEstimate::MAX_SAMPLES;
        if !(1..=most).contains(&samples) {
            return Err(Error::Invalid(format!(
                "cannot take {samples} samples; choose from 1 to {most}"
            )));
        }
        let mut random = Pcg64::seed_from_u64(seed);
        let walk = |_| {
            let mut node = Some(root);
            let mut branching = Vec::new();
            while let Some(parent) = node.filter(|node| node.free != 0) {
                let children = parent.open().count_ones();
                branching.push(children);
                node = parent
                    .children()
                    .nth(random.random_range(0..children.max(1)) as usize);
            }
            RandomPath { branching }
        };
        let paths: Vec<_> = (0..samples).map(walk).collect();
        let mut levels = vec![0.0; n + 1];
        for (level, nodes) in paths
            .iter()
            .flat_map(|path| products(path.branching.iter().copied()).enumerate())
        {
            levels[level] += nodes as f64;
        }
        levels.iter_mut().for_each(|sum| *sum /= samples as f64);
        let variance = variance(
            &paths
                .iter()
                .map(|path| path.nodes() as f64)
                .collect::<Vec<_>>(),
        );
        let standard_error = (samples > 1).then(|| (variance / samples as f64).sqrt());
        Ok(TreeEstimate {
            nodes: levels.iter().sum(),
            paths,
            levels,
            standard_error,
        })
    }
}
