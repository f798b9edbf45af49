//! Describes the machine that a result came from.

use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, System};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    pub model: String,
    pub os: String,
    pub kernel: String,
    pub arch: String,
    pub logical_cores: usize,
    pub physical_cores: usize,
    /// The CPUs that this process may run on.
    pub affinity: Vec<usize>,
    /// Whole CPUs that a container's quota allows, if that is the tighter limit.
    pub quota: Option<usize>,
    pub usable_threads: usize,
}

impl Machine {
    /// Call it before pinning any thread.
    pub fn describe() -> Machine {
        let mut system = System::new();
        system.refresh_cpu_list(CpuRefreshKind::nothing());
        let model = system.cpus().first().map(|cpu| cpu.brand().trim()).filter(|brand| !brand.is_empty());
        let affinity: Vec<_> =
            core_affinity::get_core_ids().into_iter().flatten().map(|core| core.id).collect();
        let usable_threads = queencount::available_threads();
        Machine {
            model: model.unwrap_or("unknown CPU").to_owned(),
            os: std::env::consts::OS.to_owned(),
            kernel: System::kernel_version().unwrap_or_default(),
            arch: std::env::consts::ARCH.to_owned(),
            logical_cores: system.cpus().len().max(affinity.len()),
            physical_cores: num_cpus::get_physical(),
            quota: (usable_threads < affinity.len().min(queencount::MAX_THREADS)).then_some(usable_threads),
            affinity,
            usable_threads,
        }
    }

    /// What sets the number of usable threads.
    pub fn thread_limit(&self) -> &'static str {
        match self.quota {
            Some(_) => "limited by a CPU quota",
            None if self.usable_threads < self.logical_cores => "limited by the affinity mask",
            None => "all logical cores",
        }
    }
}

impl std::fmt::Display for Machine {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Machine { model, logical_cores, physical_cores, usable_threads, .. } = self;
        write!(
            f,
            "{model}; {logical_cores} logical, {physical_cores} physical, {usable_threads} usable ({})",
            self.thread_limit()
        )
    }
}
