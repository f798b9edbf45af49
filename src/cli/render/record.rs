//! The record of a finished count, in Markdown, for a reader who has to be convinced.
//!
//! Names and paths appear only in code spans and blocks, and never in a table, where a bar would end one.

use super::campaign::ranges;
use super::commands::{count_options, path_argument};
use super::numbers::{counted, date, duration, grouped, significant};
use super::table::{Table, markdown_block, markdown_text};
use queencount::{Campaign, Contribution, Coverage, Engine, Estimate, Origin, Shard, Symmetry};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

pub struct Record<'a> {
    pub campaign: &'a Campaign,
    /// Where its files are, as the user named them.
    pub places: &'a [PathBuf],
    pub total: u128,
    /// It equals the total.
    pub published: Option<u128>,
    pub fingerprint: String,
    /// For an empty board.
    pub symmetry: Option<Symmetry>,
    pub coverage: &'a Coverage,
    pub second_opinion: Option<SecondOpinion>,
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

impl Record<'_> {
    pub fn markdown(&self) -> String {
        let sections = [
            self.result(),
            format!("## Checks\n\n{}", bullets(self.checks())),
            format!("## What this does and does not prove\n\n{}", bullets(self.limits())),
            self.machines(),
            self.commands(),
            self.shards(),
        ];
        sections.join("\n")
    }

    fn has_referee(&self) -> bool {
        let (campaign, board) = (self.campaign, self.campaign.board());
        campaign.engine() == Engine::Parity && campaign.plan() == 1 && board.is_empty() && board.n() >= 2
    }

    fn result(&self) -> String {
        let Record { campaign, total, fingerprint, .. } = self;
        let (n, engine, plan) = (campaign.board().n(), campaign.engine(), campaign.plan());
        let mut text = match self.symmetry {
            Some(Symmetry { unique, .. }) => format!(
                "# Q({n}) = {total}\n\nThere are {total} ways to put {n} queens on a {n} x {n} board so that none attacks another \
                 (OEIS A000170), and {unique} unique ones, up to rotation and reflection (OEIS A002562).\n"
            ),
            None => format!(
                "# {total} solutions of a constrained {n} x {n} board\n\nIts placed queens and blocked squares are in the \
                 commands below. They break its symmetry, so it has no unique count.\n"
            ),
        };
        text += &format!(
            "\nqueencount's `{engine}` engine counted them, by its plan {plan}, whose fingerprint is `{fingerprint}`. The plan cuts \
             the count into *units*, here {}. Each job counted a *shard* of those, and saved it as *pieces* that can be \
             recounted one by one.\n",
            grouped(campaign.units())
        );
        text
    }

    fn checks(&self) -> Vec<String> {
        let published = match self.published {
            Some(_) => "**Published count:** the total matches it.",
            None => "**Published count:** there is none to compare with.",
        };
        let mut checks = vec![
            "**Cover:** the shards hold every unit once, and any that were counted twice agree.".to_owned(),
            published.to_owned(),
        ];
        if let Some(Symmetry { unique, half_turn, quarter_turn, .. }) = self.symmetry
            && self.campaign.board().n() >= 2
        {
            checks.push(format!(
                "**Divisibility by 8:** passed. A separate search finds {half_turn} solutions that a half turn leaves unchanged \
                 (OEIS A032522), and {quarter_turn} for a quarter turn (OEIS A033148). As Burnside's lemma requires, \
                 {} + {half_turn} + 2 x {quarter_turn} = 8 x {unique}.",
                self.total
            ));
        }
        checks.push(format!("**Audits:** {}", self.audits()));
        checks.push(format!("**Independent estimate:** {}", self.estimate()));
        checks
    }

    fn audits(&self) -> String {
        let Coverage { saved, audited, independent, on_same_isa, solutions, .. } = *self.coverage;
        if audited == 0 {
            return format!("none. 0 of {saved} pieces were recounted.");
        }
        let ways = [
            (independent, "by a second algorithm"),
            (audited - independent - on_same_isa, "by the same algorithm on another instruction set"),
            (on_same_isa, "by the same machine code"),
        ];
        let ways: Vec<_> =
            ways.iter().filter(|way| way.0 > 0).map(|(pieces, how)| format!("{pieces} {how}")).collect();
        format!(
            "{audited} of {saved} pieces ({}%) were recounted, and all agree: {}. They hold {solutions} solutions.",
            significant(100.0 * audited as f64 / saved as f64),
            ways.join(", ")
        )
    }

    fn estimate(&self) -> String {
        let Some(opinion @ SecondOpinion { estimate, .. }) = &self.second_opinion else {
            return format!("none, as `{}` finished too little in its time.", self.campaign.other_engine());
        };
        let Estimate { engine, count, sampled, units, .. } = estimate;
        if let Some(exact) = estimate.exact {
            return format!(
                "`{engine}` counted every unit of its own, so its 95% interval is one number, {exact}: the same total."
            );
        }
        format!(
            "from {} of its own {} units, `{engine}` estimates {:.3e} (95% interval: {:.3e} to {:.3e}). The total is {} that interval.{}",
            grouped(sampled),
            grouped(units),
            count.value,
            count.low,
            count.high,
            if opinion.admits(self.total) { "inside" } else { "**outside**" },
            if estimate.reliable { "" } else { " The sample is too small to trust." },
        )
    }

    fn limits(&self) -> Vec<String> {
        let Coverage { saved, audited, independent, .. } = *self.coverage;
        let mut limits = Vec::new();
        if audited == 0 {
            limits.push("No piece was audited, so nothing here would show a small fault in one.".to_owned());
        } else if audited < saved {
            limits.push(format!(
                "An audit proves only the pieces that it recounted; the other {} are unchecked. If those were drawn at random, \
                 a fault in more than {}% of all pieces had a 95% chance of showing. A fault in just one had a chance of {audited} in {saved}.",
                saved - audited,
                significant(100.0 * (1.0 - 0.05f64.powf(1.0 / audited as f64)))
            ));
        }
        if independent > 0 {
            limits.push(
                "The second algorithm shares no search with the engine, but takes from it which solutions a unit holds and how they are \
                 weighted. That the units add up to the whole rests on the argument in queencount's `docs/parity.md`, and on the \
                 published counts of smaller boards."
                    .to_owned(),
            );
        }
        if audited > independent {
            limits.push(
                "A recount by the same algorithm finds faults in hardware, but not in the algorithm."
                    .to_owned(),
            );
        }
        if self.symmetry.is_some() {
            limits.push(
                "The divisibility check is weak. Symmetry weights make most units' sums multiples of 4 or 8, so many wrong totals would pass."
                    .to_owned(),
            );
        }
        if self.second_opinion.as_ref().is_some_and(|opinion| opinion.estimate.exact.is_none()) {
            limits.push(
                "The estimate would show only an error as large as its interval. A right total falls outside about one time in twenty."
                    .to_owned(),
            );
        }
        limits.push(
            "Machines, dates and audits are as the files state them. Their checksums show damage, not forgery: to trust nobody, \
             recount pieces of your own choice."
                .to_owned(),
        );
        limits
    }

    fn machines(&self) -> String {
        let core_seconds = self.campaign.core_time().as_secs_f64();
        let mut text = format!(
            "## Machines and core time\n\nThe saved work took {} of core time ({core_seconds:.0} s).\n\n",
            duration(core_seconds)
        );
        for (number, (contribution, shards)) in (1..).zip(self.shards_by_machine()) {
            let Contribution { origin, isa, core_time, .. } = contribution;
            text += &format!(
                "{number}. {}: {} on {}, in {}.\n",
                origin.as_ref().map_or("Not recorded".to_owned(), describe),
                duration(core_time.as_secs_f64()),
                markdown_text(&isa),
                name_shards(&shards),
            );
        }
        if !self.coverage.origins.is_empty() {
            text +=
                &format!("\nThe audits ran on:\n\n{}", bullets(self.coverage.origins.iter().map(describe)));
        }
        text
    }

    fn shards_by_machine(&self) -> Vec<(Contribution, Vec<Shard>)> {
        let source = |Contribution { origin, isa, .. }: &Contribution| {
            let names = origin.clone().map(|Origin { host, cpu, version, .. }| [host, cpu, version]);
            (names, isa.clone())
        };
        let mut shards = BTreeMap::<_, Vec<Shard>>::new();
        for saved in self.campaign.shards() {
            for contribution in &saved.contributions {
                shards.entry(source(contribution)).or_default().push(saved.shard);
            }
        }
        let with_shards = |contribution| {
            let shards = shards.remove(&source(&contribution)).unwrap_or_default();
            (contribution, shards)
        };
        self.campaign.contributions().into_iter().map(with_shards).collect()
    }

    fn commands(&self) -> String {
        let (campaign, n) = (self.campaign, self.campaign.board().n());
        let places = self.places.iter().map(|place| path_argument(place)).collect::<Vec<_>>().join(" ");
        let mut lines = vec![format!(
            "# Add the shards up again, and audit more of them.\nqueencount merge {places}\nqueencount audit {places}"
        )];
        if let Some(saved) =
            campaign.shards().iter().find(|saved| saved.is_in_use && saved.finished_pieces > 0)
        {
            let (file, options) =
                (path_argument(&saved.path), count_options(campaign.board(), campaign.engine()));
            lines.push(format!("# Recount piece 1 of a shard; any other file and piece will do.\nqueencount audit {file} --piece 1"));
            if self.has_referee() {
                lines.push(format!(
                    "# The same by a short program in queencount's source, which shares no code with it.\nrustc -O scripts/referee.rs\n./referee {file} 1"
                ));
            }
            lines.push(format!(
                "# Count a whole shard again, and compare its pieces.\nqueencount count {n} {options} --shard {} --checkpoint again\nqueencount merge {places} again",
                saved.shard
            ));
        }
        if let Some(SecondOpinion { estimate, seed }) = &self.second_opinion {
            let (options, units) =
                (count_options(campaign.board(), estimate.engine), estimate.sampled.clamp(2, 1_000_000));
            lines.push(format!(
                "# Repeat the estimate.\nqueencount estimate {n} {options} --units {units} --seed {seed}"
            ));
        }
        format!("## Repeat any piece\n\n{}", markdown_block("sh", &lines.join("\n\n")))
    }

    fn shards(&self) -> String {
        let mut table = Table::new(&["Shard", "Solutions", "Pieces", "Core time"]);
        let (in_use, replaced): (Vec<_>, Vec<_>) =
            self.campaign.shards().iter().partition(|saved| saved.is_in_use);
        for saved in in_use {
            let count = saved.count.expect("the count is finished");
            let core_time = duration(saved.core_time.as_secs_f64());
            table.add([
                saved.shard.to_string(),
                count.to_string(),
                saved.finished_pieces.to_string(),
                core_time,
            ]);
        }
        let mut text = format!("## Shards\n\n{}", table.markdown());
        if !replaced.is_empty() {
            let shards: Vec<_> = replaced.iter().map(|saved| saved.shard).collect();
            text += &format!(
                "\nNot in the total, as another cut has the same units: {}.\n",
                name_shards(&shards)
            );
        }
        text
    }
}

fn bullets(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().map(|item| format!("- {item}\n")).collect()
}

fn describe(origin: &Origin) -> String {
    let [host, cpu, version] = [&origin.host, &origin.cpu, &origin.version].map(|name| markdown_text(name));
    format!(
        "Host {host}, CPU {cpu}, queencount {version}, from {} to {}",
        date(origin.began),
        date(origin.saved)
    )
}

/// As in `5 shards (1-3 of 4; 7-8 of 8)`.
fn name_shards(shards: &[Shard]) -> String {
    let cuts: BTreeSet<_> = shards.iter().map(|shard| shard.count()).collect();
    let of_cut = |cut| {
        let indexes: Vec<_> =
            shards.iter().filter(|shard| shard.count() == cut).map(|shard| shard.index()).collect();
        format!("{} of {cut}", ranges(&indexes))
    };
    format!(
        "{} ({})",
        counted(shards.len() as u64, "shard"),
        cuts.into_iter().map(of_cut).collect::<Vec<_>>().join("; ")
    )
}
