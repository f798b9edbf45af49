//! Describes the machine that a result came from.

mod files;
mod sensors;
mod signature;
mod topology;

pub use sensors::{Reading, Sensors};
pub use topology::{CoreKind, Cpu};

use files::SystemFiles;
use serde::{Deserialize, Serialize};
use signature::Signature;
use sysinfo::{CpuRefreshKind, System};
use topology::Cache;

/// What the system does not say is `None`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    pub model: String,
    pub os: String,
    pub kernel: String,
    pub arch: String,
    pub logical_cores: usize,
    pub physical_cores: Option<usize>,
    /// The CPUs that this process may run on.
    pub affinity: Vec<usize>,
    /// Whole CPUs that a container's quota allows, if that is the tighter limit.
    pub quota: Option<usize>,
    pub usable_threads: usize,
    #[serde(flatten)]
    pub signature: Signature,
    pub memory_bytes: Option<u64>,
    pub caches: Option<Vec<Cache>>,
    /// Those of `affinity`.
    pub cpus: Option<Vec<Cpu>>,
}

impl Machine {
    /// Call it before pinning any thread.
    pub fn describe() -> Machine {
        let mut system = System::new();
        system.refresh_cpu_list(CpuRefreshKind::nothing());
        system.refresh_memory();
        let root = SystemFiles::real();
        let affinity = queencount::run::allowed_cpus();
        let usable_threads = queencount::run::available_threads();
        Machine {
            model: queencount::run::cpu_model().unwrap_or_else(|| "unknown CPU".into()),
            os: std::env::consts::OS.to_owned(),
            kernel: System::kernel_version().unwrap_or_default(),
            arch: std::env::consts::ARCH.to_owned(),
            logical_cores: system.cpus().len().max(affinity.len()),
            physical_cores: physical_cores(&root),
            quota: (usable_threads < affinity.len().min(queencount::run::MAX_THREADS))
                .then_some(usable_threads),
            signature: Signature::read(&root),
            memory_bytes: Some(system.total_memory()).filter(|&bytes| bytes > 0),
            caches: topology::caches(&root),
            cpus: Some(topology::cpus(&root, &affinity)).filter(|cpus| !cpus.is_empty()),
            affinity,
            usable_threads,
        }
    }

    pub fn cpu(&self, id: usize) -> Option<&Cpu> {
        self.cpus.as_ref()?.iter().find(|cpu| cpu.id == id)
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

fn physical_cores(root: &SystemFiles) -> Option<usize> {
    // Under Linux `num_cpus` reads lines that only x86 has, and otherwise gives the usable CPUs.
    let library_knows = cfg!(any(
        target_arch = "x86_64",
        target_os = "macos",
        target_os = "windows"
    ));
    topology::physical_cores(root).or_else(|| library_knows.then(num_cpus::get_physical))
}

impl std::fmt::Display for Machine {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Machine {
            model,
            logical_cores,
            physical_cores,
            usable_threads,
            ..
        } = self;
        let physical = physical_cores.map_or(String::new(), |cores| format!("{cores} physical, "));
        let limit = self.thread_limit();
        write!(
            f,
            "{model}; {logical_cores} logical, {physical}{usable_threads} usable ({limit})"
        )
    }
}
