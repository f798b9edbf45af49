//! How the CPUs share cores and caches, and how they differ.

use super::files::{CPU_FOLDER, SystemFiles};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// Where only capacities tell the cores apart, those below this share of the largest are efficiency
/// cores.
const EFFICIENCY_CAPACITY: f64 = 2.0 / 3.0;

/// One logical CPU.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cpu {
    pub id: usize,
    /// The CPUs of its core, itself among them.
    pub siblings: Option<Vec<usize>>,
    /// `None` unless the system says that it has both kinds.
    pub kind: Option<CoreKind>,
    /// The scheduler's rating, up to 1024.
    pub capacity: Option<u64>,
    pub max_mhz: Option<u64>,
    pub governor: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CoreKind {
    Performance,
    Efficiency,
}

/// The caches of one level, purpose and size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cache {
    /// As in `L1d` or `L2`.
    pub name: String,
    pub bytes: u64,
    pub instances: usize,
}

pub fn cpus(root: &SystemFiles, ids: &[usize]) -> Vec<Cpu> {
    let kinds = kinds(root);
    let describe = |&id: &usize| Cpu {
        id,
        siblings: siblings(root, id),
        kind: kinds.get(&id).copied(),
        capacity: capacity(root, id),
        max_mhz: root
            .number(format!("{CPU_FOLDER}/cpu{id}/cpufreq/cpuinfo_max_freq"))
            .map(|khz| khz / 1000),
        governor: root.text(format!("{CPU_FOLDER}/cpu{id}/cpufreq/scaling_governor")),
    };
    ids.iter().map(describe).collect()
}

/// Of the whole machine, whatever this process may use.
pub fn physical_cores(root: &SystemFiles) -> Option<usize> {
    let cores: Option<BTreeSet<_>> = online(root)
        .into_iter()
        .map(|id| siblings(root, id))
        .collect();
    cores.map(|cores| cores.len()).filter(|&count| count > 0)
}

pub fn caches(root: &SystemFiles) -> Option<Vec<Cache>> {
    let mut sharers = BTreeMap::<_, BTreeSet<_>>::new();
    for id in online(root) {
        for folder in root.entries(&format!("{CPU_FOLDER}/cpu{id}/cache"), "index") {
            let read = || {
                let purpose = match root.text(folder.join("type"))?.as_str() {
                    "Data" => "d",
                    "Instruction" => "i",
                    _ => "",
                };
                let name = format!("L{}{purpose}", root.number(folder.join("level"))?);
                let kibibytes: u64 = root
                    .text(folder.join("size"))?
                    .strip_suffix('K')?
                    .parse()
                    .ok()?;
                Some((
                    name,
                    kibibytes << 10,
                    root.text(folder.join("shared_cpu_list"))?,
                ))
            };
            if let Some((name, bytes, shared_by)) = read() {
                sharers.entry((name, bytes)).or_default().insert(shared_by);
            }
        }
    }
    let caches = sharers.into_iter().map(|((name, bytes), sets)| Cache {
        name,
        bytes,
        instances: sets.len(),
    });
    Some(caches.collect::<Vec<_>>()).filter(|caches| !caches.is_empty())
}

fn online(root: &SystemFiles) -> Vec<usize> {
    root.cpus(format!("{CPU_FOLDER}/online"))
        .unwrap_or_default()
}

fn siblings(root: &SystemFiles, id: usize) -> Option<Vec<usize>> {
    root.cpus(format!(
        "{CPU_FOLDER}/cpu{id}/topology/thread_siblings_list"
    ))
}

fn capacity(root: &SystemFiles, id: usize) -> Option<u64> {
    root.number(format!("{CPU_FOLDER}/cpu{id}/cpu_capacity"))
}

/// Empty unless there are efficiency cores.
fn kinds(root: &SystemFiles) -> BTreeMap<usize, CoreKind> {
    let all = online(root);
    // Intel's hybrid CPUs list theirs; on others, the scheduler rates them lower.
    let listed =
        ["cpu_atom", "cpu_lowpower"].map(|unit| root.cpus(format!("sys/devices/{unit}/cpus")));
    let mut efficient: BTreeSet<_> = listed.into_iter().flatten().flatten().collect();
    if efficient.is_empty() {
        let rated: Vec<_> = all
            .iter()
            .filter_map(|&id| Some((id, capacity(root, id)? as f64)))
            .collect();
        let largest = rated
            .iter()
            .map(|&(_, capacity)| capacity)
            .fold(0.0, f64::max);
        let small = rated
            .iter()
            .filter(|(_, capacity)| *capacity < EFFICIENCY_CAPACITY * largest);
        efficient.extend(small.map(|&(id, _)| id));
    }
    let kind = |id| {
        if efficient.contains(&id) {
            CoreKind::Efficiency
        } else {
            CoreKind::Performance
        }
    };
    all.into_iter()
        .filter(|_| !efficient.is_empty())
        .map(|id| (id, kind(id)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::super::files::fake;
    use super::*;

    /// Four CPUs, each with the given text in each of its files.
    fn four_cpus(files: &[(&str, [&str; 4])]) -> Vec<(String, String)> {
        let mut all = vec![(format!("{CPU_FOLDER}/online"), "0-2,3".to_owned())];
        for (file, texts) in files {
            all.extend(
                (0..4).map(|id| (format!("{CPU_FOLDER}/cpu{id}/{file}"), texts[id].to_owned())),
            );
        }
        all
    }

    #[test]
    fn a_hybrid_cpu_with_siblings() {
        let mut files = four_cpus(&[
            ("topology/thread_siblings_list", ["0-1", "0-1", "2", "3"]),
            (
                "cpufreq/cpuinfo_max_freq",
                ["5000000", "5000000", "3800000", "3800000"],
            ),
            ("cpufreq/scaling_governor", ["powersave"; 4]),
            ("cache/index0/type", ["Data"; 4]),
            ("cache/index0/level", ["1"; 4]),
            ("cache/index0/size", ["48K", "48K", "32K", "32K"]),
            ("cache/index0/shared_cpu_list", ["0-1", "0-1", "2", "3"]),
        ]);
        files.push(("sys/devices/cpu_atom/cpus".into(), "2-3".into()));
        let (_folder, root) = fake(&files);
        assert_eq!(physical_cores(&root), Some(3));
        let cache = |bytes, instances| Cache {
            name: "L1d".into(),
            bytes,
            instances,
        };
        assert_eq!(
            caches(&root).unwrap(),
            [cache(32 << 10, 2), cache(48 << 10, 1)]
        );
        let [large, small] = &cpus(&root, &[1, 2])[..] else {
            panic!()
        };
        assert_eq!(
            (large.kind, &large.siblings),
            (Some(CoreKind::Performance), &Some(vec![0, 1]))
        );
        assert_eq!(
            (small.kind, small.max_mhz),
            (Some(CoreKind::Efficiency), Some(3800))
        );
        assert_eq!(small.governor.as_deref(), Some("powersave"));
    }

    #[test]
    fn arm_cores_are_counted_and_told_apart_without_cpuinfo() {
        let kinds_with = |capacities| {
            let siblings = ("topology/thread_siblings_list", ["0", "1", "2", "3"]);
            let (_folder, root) = fake(&four_cpus(&[siblings, ("cpu_capacity", capacities)]));
            assert_eq!(physical_cores(&root), Some(4));
            cpus(&root, &[0, 2])
                .iter()
                .map(|cpu| cpu.kind)
                .collect::<Vec<_>>()
        };
        assert_eq!(kinds_with(["1024"; 4]), [None, None]);
        let both = [Some(CoreKind::Efficiency), Some(CoreKind::Performance)];
        assert_eq!(kinds_with(["446", "446", "871", "1024"]), both);
    }

    #[test]
    fn what_the_system_does_not_say_is_absent() {
        let (_folder, root) = fake(&four_cpus(&[]));
        assert_eq!((physical_cores(&root), caches(&root)), (None, None));
        assert_eq!(
            cpus(&root, &[3]),
            [Cpu {
                id: 3,
                ..Cpu::default()
            }]
        );
    }
}
