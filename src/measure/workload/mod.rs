//! The fixed pieces of work that `bench` times.

mod scalar;
mod task;

pub use task::{Task, Wishes, Work};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Workload {
    /// The vector backtracker
    Simd,
    /// Plain bitmask recursion: the same work on every CPU
    Scalar,
    /// What `count` runs, which may change between releases; a soak of a minute or more is a part
    /// of n = 28
    Default,
}

/// The version of a workload whose work may change with any release.
pub const UNFIXED: u32 = 0;

impl Workload {
    pub fn name(self) -> &'static str {
        match self {
            Workload::Simd => "simd",
            Workload::Scalar => "scalar",
            Workload::Default => "default",
        }
    }

    /// Results of different versions cannot be compared. Raise it whenever the work changes.
    pub fn version(self) -> u32 {
        match self {
            Workload::Simd | Workload::Scalar => 1,
            Workload::Default => UNFIXED,
        }
    }

    /// A size that takes one core a few tenths of a second.
    pub fn default_n(self) -> usize {
        match self {
            Workload::Simd => 17,
            Workload::Scalar => 14,
            Workload::Default => 18,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use queencount::Isa;

    /// If this fails, the work has changed: raise the version along with its figures.
    #[test]
    fn each_version_does_exactly_its_own_work() {
        let simd = [
            (Workload::Simd, 1, 14, 3_259_248),
            (Workload::Simd, 1, 15, 19_424_547),
        ];
        let scalar = [
            (Workload::Scalar, 1, 12, 856_188),
            (Workload::Scalar, 1, 14, 27_358_552),
        ];
        for (workload, version, n, placements) in [simd, scalar].concat() {
            assert_eq!(workload.version(), version);
            let work = Work {
                solutions: queencount::published_count(n).unwrap(),
                placements,
                engine: None,
            };
            for isa in Isa::available() {
                let task = Task::new(Wishes {
                    n: Some(n),
                    isa,
                    ..Wishes::usual(workload)
                })
                .unwrap();
                assert_eq!(
                    task.run(&Default::default()).unwrap(),
                    work,
                    "{workload:?} {n} {isa}"
                );
            }
        }
    }
}
