//! Checks every count: against the published one, or else against those of the other runs.

use crate::measure::report::{Fault, Slot};
use crate::measure::workload::Work;
use std::collections::BTreeMap;

/// A broken CPU could give a new count every time.
const MAX_VALUES_KEPT: usize = 16;

pub struct Counts {
    published: Option<u128>,
    by_slot: BTreeMap<Slot, SlotCounts>,
    first: Option<u128>,
    has_fault: bool,
}

#[derive(Default)]
struct SlotCounts {
    runs: u64,
    /// The first run that gave each count, and how many did.
    values: Vec<(Work, u64)>,
}

impl Counts {
    pub fn new(published: Option<u128>) -> Counts {
        Counts {
            published,
            by_slot: BTreeMap::new(),
            first: None,
            has_fault: false,
        }
    }

    pub fn add(&mut self, slot: Slot, work: Work) {
        let first = *self.first.get_or_insert(work.solutions);
        self.has_fault |= work.solutions != self.published.unwrap_or(first);
        let found = self.by_slot.entry(slot).or_default();
        found.runs += 1;
        let has_room =
            found.values.len() < MAX_VALUES_KEPT || Some(work.solutions) == self.published;
        match found
            .values
            .iter_mut()
            .find(|(known, _)| known.solutions == work.solutions)
        {
            Some((_, runs)) => *runs += 1,
            None if has_room => found.values.push((work, 1)),
            None => {}
        }
    }

    pub fn has_fault(&self) -> bool {
        self.has_fault
    }

    /// A lone count of a shard has nothing to be checked against.
    pub fn is_unchecked(&self) -> bool {
        self.published.is_none() && self.by_slot.values().map(|found| found.runs).sum::<u64>() == 1
    }

    /// That of a run with the right count, if there was one.
    pub fn work(&self) -> Option<Work> {
        let right = self.right_count();
        let mut all = self
            .by_slot
            .values()
            .flat_map(|found| &found.values)
            .map(|&(work, _)| work);
        all.clone()
            .find(|work| Some(work.solutions) == right)
            .or_else(|| all.next())
    }

    pub fn faults(&self) -> Vec<Fault> {
        let right = self.right_count();
        let is_right = |(work, _): &&(Work, u64)| Some(work.solutions) == right;
        let fault = |(&slot, &SlotCounts { runs, ref values }): (&Slot, &SlotCounts)| {
            let counted = values
                .iter()
                .find(|value| !is_right(value))?
                .0
                .solutions
                .to_string();
            let wrong_runs = runs - values.iter().find(is_right).map_or(0, |(_, runs)| *runs);
            Some(Fault {
                slot,
                counted,
                expected: right.map(|count| count.to_string()),
                wrong_runs,
                runs,
            })
        };
        self.by_slot.iter().filter_map(fault).collect()
    }

    /// The published one, or the one that the most slots found. Runs do not vote: a broken CPU may
    /// be fast, and always wrong in the same way.
    fn right_count(&self) -> Option<u128> {
        if self.published.is_some() {
            return self.published;
        }
        let mut votes = BTreeMap::<u128, usize>::new();
        for (work, _) in self.by_slot.values().flat_map(|found| &found.values) {
            *votes.entry(work.solutions).or_default() += 1;
        }
        let most = *votes.values().max()?;
        votes.retain(|_, votes| *votes == most);
        if votes.len() == 1 {
            votes.into_keys().next()
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For each fault: its CPU, what it should have counted, and its wrong runs.
    fn faults(published: Option<u128>, by_cpu: &[&[u128]]) -> Vec<(usize, Option<String>, u64)> {
        let mut counts = Counts::new(published);
        for (cpu, found) in by_cpu.iter().enumerate() {
            for &solutions in *found {
                let work = Work {
                    solutions,
                    placements: 1,
                    engine: None,
                };
                counts.add(
                    Slot {
                        isa: None,
                        threads: 1,
                        cpu: Some(cpu),
                    },
                    work,
                );
            }
        }
        assert_eq!(counts.has_fault(), !counts.faults().is_empty());
        let summary = |fault: Fault| (fault.slot.cpu.unwrap(), fault.expected, fault.wrong_runs);
        counts.faults().into_iter().map(summary).collect()
    }

    #[test]
    fn the_published_count_outweighs_any_majority() {
        let right = Some("92".to_owned());
        let found = faults(Some(92), &[&[91], &[91, 92], &[92]]);
        assert_eq!(found, [(0, right.clone(), 1), (1, right.clone(), 1)]);
        assert_eq!(
            faults(Some(92), &[&(0..100).collect::<Vec<_>>()]),
            [(0, right, 99)]
        );
    }

    #[test]
    fn without_one_the_cpus_vote_and_a_tie_clears_none() {
        assert_eq!(faults(None, &[&[5, 5], &[5]]), []);
        assert_eq!(
            faults(None, &[&[6, 6, 6], &[5], &[5]]),
            [(0, Some("5".into()), 3)]
        );
        assert_eq!(faults(None, &[&[5], &[6, 5]]), [(1, Some("5".into()), 1)]);
        assert_eq!(faults(None, &[&[5, 5], &[6]]), [(0, None, 2), (1, None, 1)]);
        assert_eq!(faults(None, &[&[5, 5, 6]]).len(), 1);
    }
}
