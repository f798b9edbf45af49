//! The fixed pieces of work that `bench` times.

use queencount::{Counter, Engine, Error, Isa};
use rayon::prelude::*;

/// Both workloads run the two-row split on the current pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Workload {
    /// The vector backtracker
    Simd,
    /// Plain bitmask recursion: the same work on every CPU
    Scalar,
}

/// What one run found, and the queens that it placed on the way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    pub solutions: u128,
    pub placements: u64,
}

impl Workload {
    pub fn name(self) -> &'static str {
        match self {
            Workload::Simd => "simd",
            Workload::Scalar => "scalar",
        }
    }

    /// Results of different versions cannot be compared. Raise it whenever the work changes.
    pub fn version(self) -> u32 {
        match self {
            Workload::Simd | Workload::Scalar => 1,
        }
    }

    /// A size that takes one core a few tenths of a second.
    pub fn default_n(self) -> usize {
        match self {
            Workload::Simd => 17,
            Workload::Scalar => 14,
        }
    }

    pub fn run(self, n: usize, isa: Isa) -> Result<Work, Error> {
        match self {
            Workload::Simd => {
                let count = Counter::new(n).engine(Engine::Backtrack).isa(isa).run()?;
                Ok(Work { solutions: count.solutions, placements: count.placements })
            }
            Workload::Scalar => Ok(Node { free: (1 << n) - 1, rising: 0, falling: 0 }.split(SPLIT_ROWS)),
        }
    }
}

/// The two rows that make the subtrees, and two more so that n = 14 has some 10,000 pieces.
const SPLIT_ROWS: usize = 4;

/// The scalar workload is frozen by its version, so it shares no code with the engines.
#[derive(Clone, Copy)]
struct Node {
    free: u32,
    rising: u32,
    falling: u32,
}

impl Node {
    fn open(self) -> u32 {
        self.free & !(self.rising | self.falling)
    }

    fn child(self, queen: u32) -> Node {
        Node {
            free: self.free ^ queen,
            rising: (self.rising | queen) << 1,
            falling: (self.falling | queen) >> 1,
        }
    }

    fn split(self, rows: usize) -> Work {
        if rows == 0 || self.free == 0 {
            let mut placements = 0;
            return Work { solutions: self.search(&mut placements).into(), placements };
        }
        let queens: Vec<_> =
            (0..32).map(|column| 1 << column).filter(|queen| self.open() & queen != 0).collect();
        let add = |a: Work, b: Work| Work {
            solutions: a.solutions + b.solutions,
            placements: a.placements + b.placements,
        };
        let below = queens.par_iter().with_max_len(1).map(|&queen| self.child(queen).split(rows - 1));
        add(below.reduce(Work::default, add), Work { solutions: 0, placements: queens.len() as u64 })
    }

    fn search(self, placements: &mut u64) -> u64 {
        let (mut untried, mut solutions) = (self.open(), u64::from(self.free == 0));
        while untried != 0 {
            let queen = untried & untried.wrapping_neg();
            untried ^= queen;
            *placements += 1;
            solutions += self.child(queen).search(placements);
        }
        solutions
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// If this fails, the work has changed: raise the version and add its line. Never edit one.
    #[test]
    fn each_version_does_exactly_its_own_work() {
        let pinned = [
            ("simd", 1, 14, 3_259_248),
            ("simd", 1, 15, 19_424_547),
            ("scalar", 1, 12, 856_188),
            ("scalar", 1, 14, 27_358_552),
        ];
        for workload in [Workload::Simd, Workload::Scalar] {
            let current: Vec<_> =
                pinned.iter().filter(|pin| (pin.0, pin.1) == (workload.name(), workload.version())).collect();
            assert!(!current.is_empty(), "{workload:?} has a version with no pinned work");
            for (&&(.., n, placements), isa) in
                current.iter().flat_map(|pin| Isa::available().into_iter().map(move |isa| (pin, isa)))
            {
                let solutions = queencount::published_count(n).unwrap();
                assert_eq!(
                    workload.run(n, isa).unwrap(),
                    Work { solutions, placements },
                    "{workload:?} {n} {isa}"
                );
            }
        }
    }
}
