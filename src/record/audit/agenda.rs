//! Which pieces an audit recounts, and in what order.

use super::pieces::{Piece, Pieces};
use crate::record::campaign::Findings;
use crate::record::formats::audit_log::Method;
use crate::record::formats::{Origin, checkpoint};
use crate::record::{Coverage, SavedShard};
use crate::run::order::Shuffle;
use crate::{Campaign, Error, Shard};
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

/// Each is loaded as it comes, as an audit may be given millions.
pub(super) struct Agenda<'a> {
    pub len: u64,
    pub pieces: Box<dyn Iterator<Item = Result<Piece<'a>, Error>> + 'a>,
}

impl<'a> Agenda<'a> {
    pub fn of(pieces: Vec<Piece<'a>>) -> Self {
        Agenda {
            len: pieces.len() as u64,
            pieces: Box::new(pieces.into_iter().map(Ok)),
        }
    }

    /// All of them at random, but those that `earlier` audits have recounted by this `method` or a
    /// better one come last.
    pub fn sample(pieces: Pieces<'a>, earlier: Coverage, method: Method, seed: u64) -> Self {
        let len = pieces.len;
        let new = Shuffle::new(len, seed).map(|number| (number, false));
        let again = Shuffle::new(len, seed).map(|number| (number, true));
        let wanted = new.chain(again).filter_map(move |(number, wants_audited)| {
            let (saved, index) = pieces.locate(number);
            let is_audited = earlier.method_of(saved.shard, index) >= Some(method);
            (is_audited == wants_audited).then(|| pieces.load(number))
        });
        Agenda {
            len,
            pieces: Box::new(wanted),
        }
    }

    /// Those that have a part of some disputed `positions`, in every cut.
    pub fn disputed(campaign: &'a Campaign, positions: &Range<u64>) -> Result<Self, Error> {
        let mut pieces = Vec::new();
        for saved in campaign.holding(positions) {
            let checkpoint = checkpoint::load(&saved.path)?;
            for index in checkpoint.ledger.finished_pieces() {
                let piece = checkpoint.ledger.piece(index);
                if piece.start < positions.end && positions.start < piece.end {
                    pieces.push(Piece {
                        saved,
                        checkpoint: checkpoint.clone(),
                        index,
                    });
                }
            }
        }
        Ok(Agenda::of(pieces))
    }

    /// Those that no hunt has cleared. It takes one from each machine in turn, so that a machine
    /// which errs often is soon found, however little it counted.
    pub fn hunt(pieces: Pieces<'a>, findings: &Findings, seed: u64) -> Result<Self, Error> {
        let hunters = Hunters::of(findings);
        let mut by_machine = BTreeMap::<Option<[String; 2]>, Vec<u32>>::new();
        for (saved, first_number) in pieces.shards() {
            let checkpoint = checkpoint::load(&saved.path)?;
            for (number, index) in (first_number..).zip(checkpoint.ledger.finished_pieces()) {
                let counters = checkpoint.history.origins_of(index);
                if !hunters.have_cleared(saved, index, &counters) {
                    let machine = counters
                        .last()
                        .map(|origin| origin.machine().map(str::to_owned));
                    by_machine.entry(machine).or_default().push(number as u32);
                }
            }
        }
        let len = by_machine
            .values()
            .map(|numbers| numbers.len() as u64)
            .sum();
        let shuffled = |numbers: Vec<u32>| {
            Shuffle::new(numbers.len() as u64, seed).map(move |place| numbers[place as usize])
        };
        let mut queues: Vec<_> = by_machine.into_values().map(shuffled).collect();
        let rounds = std::iter::from_fn(move || {
            let round: Vec<_> = queues.iter_mut().filter_map(Iterator::next).collect();
            (!round.is_empty()).then_some(round)
        });
        Ok(Agenda {
            len,
            pieces: Box::new(
                rounds
                    .flatten()
                    .map(move |number| pieces.load(number.into())),
            ),
        })
    }
}

/// The machines that have recounted the balance of each piece.
struct Hunters<'a> {
    by_piece: HashMap<(Shard, usize), Vec<&'a Origin>>,
    here: Origin,
}

impl<'a> Hunters<'a> {
    fn of(findings: &'a Findings) -> Self {
        let mut by_piece = HashMap::<_, Vec<_>>::new();
        for log in findings.audits.iter().map(|log| &log.content) {
            for recount in log
                .recounts
                .iter()
                .filter(|recount| recount.sums.balance.is_some())
            {
                by_piece
                    .entry((log.shard, recount.piece))
                    .or_default()
                    .push(&log.origin);
            }
        }
        Hunters {
            by_piece,
            here: Origin::here(),
        }
    }

    /// A machine may repeat its own fault, so another one goes through its pieces again.
    fn have_cleared(&self, saved: &SavedShard, index: usize, counters: &[&Origin]) -> bool {
        let hunters = self.by_piece.get(&(saved.shard, index));
        hunters.into_iter().flatten().any(|hunter| {
            let is_the_hunter = |origin: &Origin| origin.machine() == hunter.machine();
            is_the_hunter(&self.here) || !counters.iter().copied().any(is_the_hunter)
        })
    }
}
