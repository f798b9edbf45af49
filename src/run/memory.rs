//! Divides a memory limit among the workers, or refuses a run that cannot fit.

use crate::Error;
use crate::engine::{MIB, MemoryNeeds};
use std::fs::read_to_string;
use std::path::Path;

/// A worker's stack, kernel buffers and tables.
const WORKER_OVERHEAD: u64 = MIB / 2;

/// The program and the plan, whose column patterns grow as 2^(n/2).
fn shared_bytes(n: usize) -> u64 {
    if n <= 26 { 8 * MIB } else { 32 * MIB }
}

/// The limit beyond which a run gains nothing; `None` if its engine holds no lists.
pub(crate) fn most_needed(
    MemoryNeeds { most, .. }: MemoryNeeds,
    n: usize,
    threads: usize,
) -> Option<u64> {
    (most > 0).then(|| {
        (threads as u64)
            .saturating_mul(WORKER_OVERHEAD + most)
            .saturating_add(shared_bytes(n))
    })
}

/// The bytes that each worker may hold in lists, under `limit` or else what is free.
pub(crate) fn per_worker(
    limit: Option<u64>,
    needs: MemoryNeeds,
    n: usize,
    threads: usize,
) -> Result<usize, Error> {
    let MemoryNeeds { least, most } = needs;
    let shared = shared_bytes(n);
    // An engine without lists is not worth the time that it takes to ask the system.
    let limit = if limit.is_none() && most > 0 {
        available_memory()
    } else {
        limit
    };
    // Passing the process's own limits aborts it, so they hold whatever the caller allows.
    let own_limit = if most > 0 {
        free_in_process().map(|free| free + shared)
    } else {
        None
    };
    let Some(limit) = limit.into_iter().chain(own_limit).min() else {
        return Ok(most as usize);
    };
    let needed = shared + threads as u64 * (WORKER_OVERHEAD + least);
    if limit < needed {
        return Err(Error::NotEnoughMemory {
            needed,
            limit,
            threads,
        });
    }
    Ok(((limit - shared) / threads as u64 - WORKER_OVERHEAD).min(most) as usize)
}

/// The bytes that the machine, and each control group around this process, has free; if that is
/// known. It is what a count takes for its limit, unless
/// [`Counter::memory`](crate::Counter::memory) sets one.
///
/// ```
/// if let Some(bytes) = queencount::run::available_memory() {
///     assert_eq!(queencount::Counter::new(12).memory(bytes / 2).run()?.solutions, 14_200);
/// }
/// # Ok::<(), queencount::Error>(())
/// ```
pub fn available_memory() -> Option<u64> {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let machine = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    let memberships = read_to_string("/proc/self/cgroup").unwrap_or_default();
    free_in_control_groups(Path::new("/sys/fs/cgroup"), &memberships)
        .into_iter()
        .chain(machine)
        .min()
}

/// What `ulimit -v` and `ulimit -d` leave for lists, if either is set.
fn free_in_process() -> Option<u64> {
    let limits = read_to_string("/proc/self/limits").ok()?;
    free_under_limits(&limits, || {
        read_to_string("/proc/self/status").unwrap_or_default()
    })
}

fn free_under_limits(limits: &str, status: impl Fn() -> String) -> Option<u64> {
    let number_after = |text: &str, label: &str| -> Option<u64> {
        text.lines()
            .find_map(|line| line.strip_prefix(label))?
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    };
    let free_under = |(limit_label, used_label)| {
        let limit = number_after(limits, limit_label)?;
        let used_kib = number_after(&status(), used_label).unwrap_or(0);
        // These limits count what the allocator reserves, which can be twice what it is asked for.
        Some(limit.saturating_sub(used_kib << 10) / 2)
    };
    [
        ("Max address space", "VmSize:"),
        ("Max data size", "VmData:"),
    ]
    .into_iter()
    .filter_map(free_under)
    .min()
}

/// `sysinfo` reads only the root group, which misses the limits that Slurm and systemd set, and the
/// crates that read these files, or /proc, would double the light library.
fn free_in_control_groups(root: &Path, memberships: &str) -> Option<u64> {
    let in_hierarchy = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        // Past `memory.high` a group is not killed, but it crawls. Cached files give way, and are
        // not in use.
        let (mount, limit_files, in_use): (_, &[_], _) = match controllers {
            "" => (
                root.to_owned(),
                &["memory.max", "memory.high"],
                ["anon", "shmem"],
            ),
            "memory" => (
                root.join("memory"),
                &["memory.limit_in_bytes"],
                ["total_rss", "total_shmem"],
            ),
            _ => return None,
        };
        let free_in = |group: &Path| {
            let read = |file| read_to_string(mount.join(group).join(file)).unwrap_or_default();
            let limit: u64 = limit_files
                .iter()
                .filter_map(|file| read(*file).trim().parse().ok())
                .min()?;
            let stat = read("memory.stat");
            let used = stat
                .lines()
                .filter_map(|line| line.split_once(' '))
                .filter(|(key, _)| in_use.contains(key));
            Some(
                limit.saturating_sub(
                    used.filter_map(|(_, bytes)| bytes.parse::<u64>().ok())
                        .sum(),
                ),
            )
        };
        Path::new(group.trim_start_matches('/'))
            .ancestors()
            .filter_map(free_in)
            .min()
    };
    memberships.lines().filter_map(in_hierarchy).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_is_shared_out_or_refused() {
        let needs = MemoryNeeds {
            least: 2 * MIB,
            most: 50 * MIB,
        };
        let share = |limit, n| per_worker(Some(limit), needs, n, 4).map(|bytes| bytes as u64);
        assert_eq!(share(18 * MIB, 26).unwrap(), 2 * MIB);
        assert_eq!(share(74 * MIB, 27).unwrap(), 10 * MIB);
        assert_eq!(share(u64::MAX, 27).unwrap(), 50 * MIB);
        let refusal = share(18 * MIB - 1, 26);
        assert!(
            matches!(refusal, Err(Error::NotEnoughMemory { needed, .. }) if needed == 18 * MIB)
        );
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn without_a_limit_the_free_memory_is_one() {
        let more_than_any_machine = MemoryNeeds {
            least: 1 << 52,
            most: 1 << 53,
        };
        assert!(matches!(
            per_worker(None, more_than_any_machine, 20, 1),
            Err(Error::NotEnoughMemory { .. })
        ));
    }

    #[test]
    fn the_tighter_of_the_process_limits_counts() {
        let free = |data: &str, addresses: &str| {
            let limits = format!(
                "Max data size  {data}  unlimited\nMax address space  {addresses}  unlimited"
            );
            free_under_limits(&limits, || "VmSize:\t  4 kB\nVmData:\t  1 kB\n".into())
        };
        assert_eq!(free("unlimited", "unlimited"), None);
        assert_eq!(free("unlimited", "10096"), Some(3000));
        assert_eq!(free("3024", "10096"), Some(1000));
    }

    #[test]
    fn the_tightest_enclosing_group_counts() {
        let root = tempfile::tempdir().unwrap();
        let write = |path: &str, text| {
            let path = root.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        };
        write("job/memory.max", "1000\n");
        write(
            "job/memory.stat",
            "anon 200\nfile 600\nshmem 100\nshmem_thp 50\n",
        );
        write("job/throttled/memory.high", "400\n");
        write("job/step/memory.max", "max\n");
        write("memory/old/memory.limit_in_bytes", "500\n");
        assert_eq!(
            free_in_control_groups(root.path(), "0::/job/step\n"),
            Some(700)
        );
        assert_eq!(
            free_in_control_groups(root.path(), "0::/job/throttled\n"),
            Some(400)
        );
        assert_eq!(
            free_in_control_groups(root.path(), "3:cpu:/\n4:memory:/old\n"),
            Some(500)
        );
        assert_eq!(free_in_control_groups(root.path(), "0::/\n"), None);
    }
}
