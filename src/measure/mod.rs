//! Benchmarks and the statistics that judge them. Part of the command, not of the library; like
//! the library, it prints nothing.

pub mod bench;
pub mod compare;
pub mod gate;
pub mod machine;
pub mod ranking;
pub mod report;
pub mod score;
pub mod statistics;
pub mod workload;
