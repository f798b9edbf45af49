//! Which machines counted and audited.

use super::{Evidence, bullets, name_shards};
use crate::cli::render::numbers::{date, duration};
use crate::cli::render::table::markdown_text;
use queencount::Shard;
use queencount::record::{Contribution, Origin};
use std::collections::BTreeMap;

impl Evidence<'_> {
    pub(super) fn machines(&self) -> String {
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
}

fn describe(origin: &Origin) -> String {
    let [host, cpu, version] = [&origin.host, &origin.cpu, &origin.version].map(|name| markdown_text(name));
    format!(
        "Host {host}, CPU {cpu}, queencount {version}, from {} to {}",
        date(origin.began),
        date(origin.saved)
    )
}
