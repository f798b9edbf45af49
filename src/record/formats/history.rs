//! Which machines counted which pieces of a shard.

use super::{Fields, Origin, Wrong, list, runs};
use crate::run::ledger::Ledger;
use std::collections::BTreeSet;
use std::time::Duration;

/// Beyond this many, the oldest lose their origin and are merged, so that the file stays readable.
const MAX_ORIGINS: usize = 200;

/// The saved work of one machine, with one version of the program on one instruction set.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contribution {
    /// `None` if it was not recorded, as in the first release's checkpoints.
    pub origin: Option<Origin>,
    /// The instruction set. A name, as a later release may know more of them.
    pub isa: String,
    /// The CPU time of the work.
    pub core_time: Duration,
}

impl Contribution {
    /// What two contributions must share to be merged.
    pub(crate) fn source(&self) -> (Option<[&str; 3]>, &str) {
        (self.origin.as_ref().map(Origin::names), &self.isa)
    }

    pub(crate) fn include(&mut self, other: &Contribution) {
        self.core_time = self.core_time.saturating_add(other.core_time);
        if let (Some(ours), Some(theirs)) = (&mut self.origin, &other.origin) {
            ours.include(theirs);
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Stint {
    contribution: Contribution,
    /// Those that it added to, from 0.
    pieces: BTreeSet<usize>,
}

/// The latest to save comes last.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct History(Vec<Stint>);

impl History {
    /// For a file that may say only which instruction sets have counted in it. Any may have counted
    /// any piece.
    pub fn or_unrecorded(mut self, isas: Vec<String>, ledger: &Ledger) -> History {
        let is_recorded = !self.0.is_empty();
        let mut core_time = ledger.core_time;
        for isa in isas.into_iter().filter(|_| !is_recorded) {
            let pieces = ledger.pieces_changed_since(&Ledger::new(ledger.positions.clone()));
            let contribution = Contribution {
                origin: None,
                isa,
                core_time: std::mem::take(&mut core_time),
            };
            self.add(
                Stint {
                    contribution,
                    pieces,
                },
                usize::MAX,
            );
        }
        self
    }

    /// This history, after `origin` has taken the ledger from `before` to `now`.
    pub fn continued(&self, origin: Origin, isa: &str, before: &Ledger, now: &Ledger) -> History {
        let mut history = self.clone();
        // A machine that only opened the file is of interest only until the next one does.
        history.0.retain(|entry| !entry.pieces.is_empty());
        let core_time = now.core_time.saturating_sub(before.core_time);
        let contribution = Contribution {
            origin: Some(origin),
            isa: isa.to_owned(),
            core_time,
        };
        history.add(
            Stint {
                contribution,
                pieces: now.pieces_changed_since(before),
            },
            usize::MAX,
        );
        let has_origin = |entry: &Stint| entry.contribution.origin.is_some();
        while history.0.iter().filter(|entry| has_origin(entry)).count() > MAX_ORIGINS {
            let mut oldest = history.0.remove(
                history
                    .0
                    .iter()
                    .position(has_origin)
                    .expect("there are many"),
            );
            oldest.contribution.origin = None;
            history.add(oldest, 0);
        }
        history
    }

    /// Puts it at this place, or else at the end, together with any earlier one of the same source.
    fn add(&mut self, mut entry: Stint, place: usize) {
        let source = entry.contribution.source();
        if let Some(index) = self
            .0
            .iter()
            .position(|ours| ours.contribution.source() == source)
        {
            let earlier = self.0.remove(index);
            entry.contribution.include(&earlier.contribution);
            entry.pieces.extend(earlier.pieces);
        }
        self.0.insert(place.min(self.0.len()), entry);
    }

    /// Those that counted something.
    pub fn contributions(&self) -> Vec<Contribution> {
        let counted = self.0.iter().filter(|entry| !entry.pieces.is_empty());
        counted.map(|entry| entry.contribution.clone()).collect()
    }

    pub fn origins_mut(&mut self) -> impl Iterator<Item = &mut Origin> {
        self.0
            .iter_mut()
            .filter_map(|entry| entry.contribution.origin.as_mut())
    }

    pub fn last_to_save(&self) -> Option<&Origin> {
        self.0.last()?.contribution.origin.as_ref()
    }

    /// The recorded machines that added to a piece, the latest last.
    pub fn origins_of(&self, piece: usize) -> Vec<&Origin> {
        let adding = self.0.iter().filter(|entry| entry.pieces.contains(&piece));
        adding
            .filter_map(|entry| entry.contribution.origin.as_ref())
            .collect()
    }

    /// The pieces that the machine of `origin` added to.
    pub fn pieces_of(&self, origin: &Origin) -> BTreeSet<usize> {
        let is_its = |entry: &&Stint| {
            entry.contribution.origin.as_ref().map(Origin::machine) == Some(origin.machine())
        };
        self.0
            .iter()
            .filter(is_its)
            .flat_map(|entry| &entry.pieces)
            .copied()
            .collect()
    }

    /// The instruction sets that added to a piece.
    pub fn isas_of(&self, piece: usize) -> Vec<&str> {
        let adding = self.0.iter().filter(|entry| entry.pieces.contains(&piece));
        adding
            .map(|entry| entry.contribution.isa.as_str())
            .collect()
    }

    pub(crate) fn isas(&self) -> BTreeSet<&str> {
        self.0
            .iter()
            .map(|entry| entry.contribution.isa.as_str())
            .collect()
    }

    pub(crate) fn fields(&self) -> Vec<String> {
        let mut fields = Vec::new();
        for Stint {
            contribution:
                Contribution {
                    origin,
                    isa,
                    core_time,
                },
            pieces,
        } in &self.0
        {
            fields.extend(origin.iter().flat_map(Origin::fields));
            let numbers: Vec<_> = pieces.iter().map(|&piece| piece as u32 + 1).collect();
            fields.push(format!(
                "work {isa} {:.3} {}",
                core_time.as_secs_f64(),
                list(runs(&numbers))
            ));
        }
        fields
    }

    /// Reads what [`History::fields`] wrote, which may be nothing.
    pub(crate) fn read(fields: &mut Fields) -> Result<History, Wrong> {
        let mut history = History::default();
        while fields.is_next("host") || fields.is_next("work") {
            let origin = if fields.is_next("host") {
                Some(Origin::read(fields)?)
            } else {
                None
            };
            history
                .0
                .push(Stint::parse(origin, fields.text("work")?).ok_or("work")?);
        }
        Ok(history)
    }
}

impl Stint {
    fn parse(origin: Option<Origin>, work: &str) -> Option<Stint> {
        let mut words = work.split(' ');
        let isa = words.next()?.to_owned();
        let core_time = Duration::try_from_secs_f64(words.next()?.parse().ok()?).ok()?;
        let mut pieces = BTreeSet::new();
        let mut previous = 0;
        for range in words.filter(|&word| word != "none") {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let first: usize = first.parse().ok()?;
            let last: usize = last.parse().ok()?;
            if first <= previous || last < first || last > Ledger::MAX_PIECES as usize {
                return None;
            }
            pieces.extend(first - 1..last);
            previous = last;
        }
        Some(Stint {
            contribution: Contribution {
                origin,
                isa,
                core_time,
            },
            pieces,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Has `host` count the next `positions`, in a second each.
    fn work(history: &mut History, ledger: &mut Ledger, host: &str, isa: &str, positions: u64) {
        let before = ledger.clone();
        for _ in 0..positions {
            let run = ledger.hand_out(1).unwrap();
            ledger.record(run, crate::run::sums::Sums::NOTHING);
            ledger.core_time += Duration::from_secs(1);
        }
        *history = history.continued(
            Origin {
                host: host.into(),
                ..Origin::here()
            },
            isa,
            &before,
            ledger,
        );
    }

    #[test]
    fn each_piece_knows_all_that_added_to_it_and_an_idle_visit_leaves_no_trace() {
        // Pieces are two positions long.
        let mut history = History::default();
        let mut ledger = Ledger::new(0..2048);
        let stints = [
            ("a", "avx2", 3),
            ("login", "neon", 0),
            ("b", "portable", 3),
            ("a", "avx2", 2),
        ];
        for (host, isa, positions) in stints {
            work(&mut history, &mut ledger, host, isa, positions);
            assert_eq!(history.last_to_save().unwrap().host, host);
        }
        let isas = [0, 1, 2, 3, 4].map(|piece| history.isas_of(piece).join(" "));
        assert_eq!(isas, ["avx2", "portable avx2", "portable", "avx2", ""]);
        let work: Vec<_> = history
            .fields()
            .into_iter()
            .filter(|field| field.starts_with("work"))
            .collect();
        assert_eq!(work, ["work portable 3.000 2-3", "work avx2 5.000 1-2 4"]);
    }

    #[test]
    fn the_oldest_of_too_many_machines_lose_their_names_and_nothing_else() {
        let mut history = History::default();
        let mut ledger = Ledger::new(0..1024);
        for host in 0..MAX_ORIGINS + 10 {
            work(&mut history, &mut ledger, &host.to_string(), "avx2", 1);
        }
        assert_eq!(history.contributions().len(), MAX_ORIGINS + 1);
        assert_eq!(history.fields()[..2], ["work avx2 10.000 1-10", "host 10"]);
    }

    #[test]
    fn pieces_out_of_order_or_range_are_refused() {
        assert!(Stint::parse(None, "avx2 1.0 1-5 7 1024").is_some());
        for work in [
            "avx2",
            "avx2 -1 1",
            "avx2 1 0",
            "avx2 1 1-1025",
            "avx2 1 5-4",
            "avx2 1 1-5 5",
        ] {
            assert!(Stint::parse(None, work).is_none(), "{work}");
        }
    }
}
