//! Which CPUs this process may use, what they are, and how to keep a thread on one. The crates for
//! affinity, and the standard library, stop at 1,024 CPUs on Linux, and at one group of 64 on
//! Windows.
#![allow(unsafe_code)]

/// The numbers of the CPUs that the calling thread may run on. Only Linux can leave any out.
///
/// ```
/// assert!(queencount::run::allowed_cpus().len() >= queencount::run::available_threads());
/// ```
pub fn allowed_cpus() -> Vec<usize> {
    system::allowed().unwrap_or_else(|| (0..num_cpus::get()).collect())
}

/// Keeps the calling thread on one of the [`allowed_cpus`], and says whether the system let it.
pub fn pin_thread(cpu: usize) -> bool {
    system::pin(cpu)
}

/// The model of this machine's first CPU, if the system says anything of it.
pub fn cpu_model() -> Option<String> {
    let mut system = sysinfo::System::new();
    system.refresh_cpu_list(sysinfo::CpuRefreshKind::nothing());
    let cpu = system.cpus().first()?;
    let midr = std::fs::read_to_string("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1");
    let midr = midr
        .ok()
        .and_then(|midr| u64::from_str_radix(midr.trim().trim_start_matches("0x"), 16).ok());
    model(cpu.vendor_id(), cpu.brand().trim(), midr)
}

/// An Arm CPU has no name, only the numbers of its maker and its part in a register, and `sysinfo`
/// lacks some servers'. These are as util-linux has them.
fn model(vendor: &str, brand: &str, midr: Option<u64>) -> Option<String> {
    Some(
        match (
            midr.map(|midr| (midr >> 24 & 0xff, midr >> 4 & 0xfff)),
            vendor,
            brand,
        ) {
            (None, _, "") => return None,
            (None, _, brand) => brand.into(),
            (Some((0xc0, 0xac3)), ..) => "Ampere-1".into(),
            (Some((0xc0, 0xac4)), ..) => "Ampere-1a".into(),
            (Some((0x6d, 0xd49)), ..) => "Microsoft Azure Cobalt 100".into(),
            (Some((maker, part)), "", "") => format!("Arm implementer {maker:#x} part {part:#x}"),
            (Some((_, part)), vendor, "") => format!("{vendor} part {part:#x}"),
            (_, vendor, brand) => format!("{vendor} {brand}").trim().into(),
        },
    )
}

#[cfg(target_os = "linux")]
mod system {
    use libc::c_ulong;

    /// The most that a kernel can be built for.
    const MAX_CPUS: usize = 8192;
    const WORD: usize = c_ulong::BITS as usize;
    type Mask = [c_ulong; MAX_CPUS / WORD];

    pub fn allowed() -> Option<Vec<usize>> {
        let mut mask: Mask = [0; _];
        // SAFETY: the call writes no more than the size that it is given.
        let is_known =
            unsafe { libc::sched_getaffinity(0, size_of::<Mask>(), mask.as_mut_ptr().cast()) } == 0;
        is_known.then(|| {
            (0..MAX_CPUS)
                .filter(|cpu| mask[cpu / WORD] >> (cpu % WORD) & 1 == 1)
                .collect()
        })
    }

    pub fn pin(cpu: usize) -> bool {
        let mask: Mask =
            std::array::from_fn(|word| c_ulong::from(word == cpu / WORD) << (cpu % WORD));
        // SAFETY: the call reads no more than the size that it is given.
        unsafe { libc::sched_setaffinity(0, size_of::<Mask>(), mask.as_ptr().cast()) == 0 }
    }
}

#[cfg(windows)]
mod system {
    use windows_sys::Win32::System::SystemInformation::GROUP_AFFINITY;
    use windows_sys::Win32::System::Threading::{
        GetActiveProcessorCount, GetActiveProcessorGroupCount, GetCurrentThread,
        SetThreadGroupAffinity,
    };

    /// Each CPU's group, and its number in that. Groups may differ in size.
    fn cpus() -> impl Iterator<Item = (u16, u32)> {
        // SAFETY: these calls take no pointers.
        let groups = 0..unsafe { GetActiveProcessorGroupCount() };
        groups.flat_map(|group| {
            (0..unsafe { GetActiveProcessorCount(group) }).map(move |cpu| (group, cpu))
        })
    }

    pub fn allowed() -> Option<Vec<usize>> {
        Some((0..cpus().count()).collect())
    }

    pub fn pin(cpu: usize) -> bool {
        cpus().nth(cpu).is_some_and(|(group, cpu)| {
            let affinity = GROUP_AFFINITY {
                Mask: 1 << cpu,
                Group: group,
                Reserved: [0; 3],
            };
            // SAFETY: the handle is this thread's own, and the last argument may be null.
            unsafe {
                SetThreadGroupAffinity(GetCurrentThread(), &affinity, std::ptr::null_mut()) != 0
            }
        })
    }
}

#[cfg(not(any(target_os = "linux", windows)))]
mod system {
    pub fn allowed() -> Option<Vec<usize>> {
        None
    }

    pub fn pin(_cpu: usize) -> bool {
        false
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn an_arm_server_has_a_name() {
        let arm = |vendor, brand, midr| model(vendor, brand, Some(midr)).unwrap();
        assert_eq!(arm("Ampere", "", 0xc00f_ac30), "Ampere-1");
        assert_eq!(arm("Ampere", "", 0xc00f_ac70), "Ampere part 0xac7");
        assert_eq!(arm("ARM", "Neoverse-N1", 0x413f_d0c1), "ARM Neoverse-N1");
        assert_eq!(arm("", "", 0x990f_1230), "Arm implementer 0x99 part 0x123");
        assert_eq!(model("AuthenticAMD", "EPYC", None).unwrap(), "EPYC");
    }

    #[test]
    fn a_thread_is_pinned_only_to_a_cpu_that_exists() {
        let last = *allowed_cpus().last().unwrap();
        let pinned =
            std::thread::spawn(move || (pin_thread(last + 1024), pin_thread(last), allowed_cpus()));
        assert_eq!(pinned.join().unwrap(), (false, true, vec![last]));
    }
}
