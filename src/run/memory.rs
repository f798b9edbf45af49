//! Divides a memory limit among the workers, or refuses a run that cannot fit.

use crate::{Engine, Error};
use std::fs::read_to_string;
use std::path::Path;

const MIB: u64 = 1 << 20;

/// A worker's stack, kernel buffers and tables.
const WORKER_OVERHEAD: u64 = MIB / 2;

/// The bytes that each worker may hold in lists, under `limit` or else what is free.
pub(super) fn per_worker(
    limit: Option<u64>,
    engine: Engine,
    n: usize,
    threads: usize,
) -> Result<usize, Error> {
    // The program and the plan, whose column patterns grow as 2^(n/2).
    let shared = if n <= 26 { 8 * MIB } else { 32 * MIB };
    // With less than the least, a count would crawl; more than the most gains nothing.
    let (least, most) = match n {
        _ if engine != Engine::Halves => (0, 0),
        ..=18 => (MIB / 4, 52 * MIB),
        19..=22 => (2 * MIB, 52 * MIB),
        _ => (8 * MIB, 416 * MIB),
    };
    let Some(limit) = limit.or_else(|| if most == 0 { None } else { free() }) else {
        return Ok(most as usize);
    };
    let needed = shared + threads as u64 * (WORKER_OVERHEAD + least);
    if limit < needed {
        return Err(Error::NotEnoughMemory { needed, limit, threads });
    }
    Ok(((limit - shared) / threads as u64 - WORKER_OVERHEAD).min(most) as usize)
}

/// What the machine, and each control group around this process, has free; if that is known.
fn free() -> Option<u64> {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let machine = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    let memberships = read_to_string("/proc/self/cgroup").unwrap_or_default();
    free_in_control_groups(Path::new("/sys/fs/cgroup"), &memberships).into_iter().chain(machine).min()
}

/// `sysinfo` reads only the root group, which misses the limits that Slurm and systemd set.
fn free_in_control_groups(root: &Path, memberships: &str) -> Option<u64> {
    let in_hierarchy = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (mount, limit_file, used_key) = match controllers {
            "" => (root.to_owned(), "memory.max", "anon "),
            "memory" => (root.join("memory"), "memory.limit_in_bytes", "total_rss "),
            _ => return None,
        };
        let free_in = |group: &Path| {
            let read = |file| read_to_string(mount.join(group).join(file)).unwrap_or_default();
            let limit: u64 = read(limit_file).trim().parse().ok()?;
            // Cached files give way, so only anonymous memory counts as used.
            let used = read("memory.stat").lines().find_map(|line| line.strip_prefix(used_key)?.parse().ok());
            Some(limit.saturating_sub(used.unwrap_or(0)))
        };
        Path::new(group.trim_start_matches('/')).ancestors().filter_map(free_in).min()
    };
    memberships.lines().filter_map(in_hierarchy).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_enclosing_group_counts() {
        let root = tempfile::tempdir().unwrap();
        let write = |path: &str, text| {
            let path = root.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        };
        write("job/memory.max", "1000\n");
        write("job/memory.stat", "anon 300\nfile 600\n");
        write("job/step/memory.max", "max\n");
        write("memory/old/memory.limit_in_bytes", "500\n");
        assert_eq!(free_in_control_groups(root.path(), "0::/job/step\n"), Some(700));
        assert_eq!(free_in_control_groups(root.path(), "3:cpu:/\n4:memory:/old\n"), Some(500));
        assert_eq!(free_in_control_groups(root.path(), "0::/\n"), None);
    }
}
