//! One file per command: its arguments, and a `run` that prints its result.

mod attacks;
mod audit;
mod bench;
mod check;
mod compare;
mod count;
mod estimate;
mod gate;
mod info;
mod list;
mod manual;
mod merge;
mod record;
mod selftest;
mod solve;
mod status;
mod trace;
mod tree;

use super::{Exit, options::GlobalOptions};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Count the solutions for a size, a range of sizes, or a constrained board
    Count(count::Args),
    /// Project a count and its running time from a sample of real work
    Estimate(estimate::Args),
    /// Add up the checkpoints of a sharded count, and write its record
    Merge(merge::Args),
    /// Show how far a checkpointed count has come
    Status(status::Args),
    /// Recount random saved pieces by another algorithm or instruction set
    Audit(audit::Args),
    /// Print the solutions, in lexicographic order
    List(list::Args),
    /// Print one solution
    Solve(solve::Args),
    /// Verify solutions
    Check(check::Args),
    /// Show the squares that some queens attack
    Attacks(attacks::Args),
    /// Show the backtracking search, step by step
    Trace(trace::Args),
    /// Measure or estimate the size of the search tree
    Tree(tree::Args),
    /// Benchmark this machine's cores
    Bench(bench::Args),
    /// Judge two stored benchmark results
    Compare(compare::Args),
    /// Fail if a new build of queencount, or any new command, is slower than an old one
    Gate(gate::Args),
    /// Show the version, the CPU and the usable threads
    Info(info::Args),
    /// Check every engine on every usable instruction set against published counts
    Selftest,
    /// Print shell completions
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
    /// Print the manual page, in roff
    Man,
}

impl Command {
    pub(super) fn run(self, global: &GlobalOptions) -> anyhow::Result<Exit> {
        use Command::*;
        if !matches!(self, Bench(_)) {
            global.chosen_isa()?;
        }
        let is_of_a_count = matches!(
            self,
            Count(_) | Estimate(_) | Merge(_) | Status(_) | Audit(_)
        );
        if is_of_a_count || matches!(self, List(_) | Solve(_) | Tree(_) | Selftest) {
            global.start_pool()?;
        }
        match self {
            Count(args) => count::run(&args, global),
            Estimate(args) => estimate::run(&args, global),
            Merge(args) => merge::run(&args, global),
            Status(args) => status::run(&args),
            Audit(args) => audit::run(&args, global),
            List(args) => list::run(&args),
            Solve(args) => solve::run(&args),
            Check(args) => check::run(&args),
            Attacks(args) => attacks::run(&args),
            Trace(args) => trace::run(&args),
            Tree(args) => tree::run(&args),
            Bench(args) => bench::run(&args, global),
            Compare(args) => compare::run(&args),
            Gate(args) => gate::run(&args, global),
            Info(args) => info::run(&args, global),
            Selftest => selftest::run(),
            Completions { shell } => manual::completions(shell),
            Man => manual::man_page(),
        }
    }
}
