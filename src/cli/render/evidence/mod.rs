//! The record of a finished count, in Markdown, for a reader who has to be convinced.
//!
//! It names no host and no path. Text from the files appears only in code spans, and never in a
//! table, where a bar would end one.

mod checks;
mod faults;
mod machines;
mod repeating;

pub use repeating::FOR_THE_READER;

use super::campaign::by_cut;
use super::numbers::{counted, grouped, time};
use super::table::Table;
use queencount::record::{Coverage, ExamplePiece, Fault, HostNumbers, SavedShard};
use queencount::run::{Estimate, Symmetry};
use queencount::{Campaign, Shard};
pub struct Evidence<'a> {
    pub campaign: &'a Campaign,
    pub total: u128,
    pub fingerprint: String,
    /// For an empty board.
    pub symmetry: Option<Symmetry>,
    pub coverage: &'a Coverage,
    pub second_opinion: Option<SecondOpinion>,
    /// Those of its second counts too.
    pub faults: Vec<Fault>,
    pub example: Option<ExamplePiece>,
    pub hosts: HostNumbers,
}

/// An estimate by another engine.
pub struct SecondOpinion {
    pub estimate: Estimate,
    pub seed: u64,
}

impl SecondOpinion {
    pub fn admits(&self, total: u128) -> bool {
        let Estimate { exact, count, .. } = &self.estimate;
        *exact == Some(total) || (count.low..=count.high).contains(&(total as f64))
    }
}

impl Evidence<'_> {
    pub fn markdown(&self) -> String {
        let checks = format!("## Checks\n\n{}", bullets(self.checks()));
        let limits = format!(
            "## What this does and does not prove\n\n{}",
            bullets(self.limits())
        );
        [
            self.result(),
            checks,
            self.fault_list(),
            limits,
            self.machines(),
            self.commands(),
            self.shards(),
        ]
        .join("\n")
    }

    fn result(&self) -> String {
        let Evidence {
            campaign,
            total,
            fingerprint,
            ..
        } = self;
        let n = campaign.board().n();
        let engine = campaign.engine();
        let plan = campaign.plan();
        let mut text = match self.symmetry {
            Some(Symmetry { unique, .. }) => format!(
                "# Q({n}) = {total}\n\nThere are {total} ways to put {n} queens on the {n} x {n} \
                 board so that none attacks another \
                 (OEIS A000170), and {unique} unique ones, up to rotation and reflection \
                 (OEIS A002562).\n"
            ),
            None => format!(
                "# {total} solutions of a constrained {n} x {n} board\n\nIts placed queens and \
                 blocked squares are in the \
                 commands below. They break its symmetry, so it has no unique count.\n"
            ),
        };
        text += &format!(
            "\nqueencount's `{engine}` engine counted them, by its plan {plan}, whose fingerprint \
             is `{fingerprint}`. The plan cuts \
             the count into *units*, here {}. They were dealt out in *shards*, and \
             each was saved as *pieces* that can be \
             recounted one by one.\n",
            grouped(campaign.units())
        );
        text
    }

    fn shards(&self) -> String {
        let mut table = Table::new(&["Shard", "Solutions", "Pieces", "Core time"]);
        let (in_use, replaced): (Vec<_>, Vec<_>) = self
            .campaign
            .shards()
            .iter()
            .partition(|saved| saved.is_in_use);
        for SavedShard {
            shard,
            count,
            finished_pieces,
            core_time,
            ..
        } in in_use
        {
            let count = count.expect("the count is finished").to_string();
            table.add([
                shard.to_string(),
                count,
                finished_pieces.to_string(),
                time(*core_time),
            ]);
        }
        let mut text = format!("## Shards\n\n{}", table.markdown());
        if !replaced.is_empty() {
            let shards = name_shards(&Vec::from_iter(replaced.iter().map(|saved| saved.shard)));
            text += &format!("\nNot in the total, as another cut has the same units: {shards}.\n");
        }
        text
    }
}

fn bullets(items: impl IntoIterator<Item = String>) -> String {
    items
        .into_iter()
        .map(|item| format!("- {item}\n"))
        .collect()
}

/// As in `5 shards (1-3 of 4; 7-8 of 8)`.
fn name_shards(shards: &[Shard]) -> String {
    let cuts: Vec<_> = by_cut(shards)
        .map(|(cut, indexes)| format!("{indexes} of {cut}"))
        .collect();
    format!(
        "{} ({})",
        counted(shards.len() as u64, "shard"),
        cuts.join("; ")
    )
}
