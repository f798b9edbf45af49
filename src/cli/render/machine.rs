//! What is known of a machine, beyond its one-line description.

use super::numbers::{bytes, ranges};
use crate::measure::machine::{CoreKind, Cpu, Machine};
use std::collections::BTreeSet;

/// A name and a line for each subject on which the system says anything.
pub fn details(machine: &Machine) -> Vec<(&'static str, String)> {
    let signature = &machine.signature;
    let mut numbers = Vec::from_iter(signature.vendor.clone());
    for (name, number) in [
        ("family", signature.family),
        ("model", signature.model_number),
        ("stepping", signature.stepping),
    ] {
        numbers.extend(number.map(|number| format!("{name} {number}")));
    }
    let caches = machine.caches.iter().flatten();
    let caches = caches.map(|cache| {
        format!(
            "{} {} x {}",
            cache.name,
            cache.instances,
            bytes(cache.bytes)
        )
    });
    let lines = [
        ("chip", numbers),
        ("caches", caches.collect()),
        ("cores", cores(machine.cpus.as_deref().unwrap_or_default())),
        ("memory", Vec::from_iter(machine.memory_bytes.map(bytes))),
    ];
    let known = lines.into_iter().filter(|(_, parts)| !parts.is_empty());
    known
        .map(|(name, parts)| (name, parts.join(", ")))
        .collect()
}

fn cores(cpus: &[Cpu]) -> Vec<String> {
    let mut parts = Vec::new();
    let most_siblings = cpus
        .iter()
        .filter_map(|cpu| cpu.siblings.as_ref())
        .map(Vec::len)
        .max();
    parts.extend(
        most_siblings
            .filter(|&most| most > 1)
            .map(|most| format!("up to {most} threads each")),
    );
    let efficient = cpus
        .iter()
        .filter(|cpu| cpu.kind == Some(CoreKind::Efficiency));
    let efficient: Vec<_> = efficient.filter_map(|cpu| cpu.id.try_into().ok()).collect();
    if !efficient.is_empty() {
        parts.push(format!("efficiency CPUs {}", ranges(&efficient)));
    }
    parts.extend(
        cpus.iter()
            .filter_map(|cpu| cpu.max_mhz)
            .max()
            .map(|mhz| format!("up to {mhz} MHz")),
    );
    let governors: BTreeSet<_> = cpus
        .iter()
        .filter_map(|cpu| cpu.governor.as_deref())
        .collect();
    parts.extend(
        governors
            .iter()
            .map(|governor| format!("governor {governor}")),
    );
    parts
}
