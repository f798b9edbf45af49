//! Which machines counted and audited.

use super::{Evidence, bullets, name_shards};
use crate::cli::render::numbers::{date, time};
use crate::cli::render::table::markdown_text;
use queencount::record::{Contribution, Origin};

impl Evidence<'_> {
    pub(super) fn machines(&self) -> String {
        let all = time(self.campaign.core_time());
        let seconds = self.campaign.core_time().as_secs_f64();
        let mut text = format!(
            "## Machines and core time\n\nThe saved work took {all} of core time ({seconds:.0} s).\n\n"
        );
        for (number, sum) in (1..).zip(self.campaign.contributions()) {
            let has_a_part =
                |parts: &[Contribution]| parts.iter().any(|part| source(part) == source(&sum));
            let saved = self
                .campaign
                .shards()
                .iter()
                .filter(|saved| has_a_part(&saved.contributions));
            let shards = name_shards(&Vec::from_iter(saved.map(|saved| saved.shard)));
            let machine = sum
                .origin
                .as_ref()
                .map_or("Not recorded".to_owned(), describe);
            let spent = time(sum.core_time);
            let isa = markdown_text(&sum.isa);
            text += &format!("{number}. {machine}: {spent} on {isa}, in {shards}.\n");
        }
        if !self.coverage.origins.is_empty() {
            text += &format!(
                "\nThe audits ran on:\n\n{}",
                bullets(self.coverage.origins.iter().map(describe))
            );
        }
        text
    }
}

fn source(Contribution { origin, isa, .. }: &Contribution) -> (Option<[&String; 3]>, &String) {
    (
        origin.as_ref().map(
            |Origin {
                 host, cpu, version, ..
             }| [host, cpu, version],
        ),
        isa,
    )
}

fn describe(origin: &Origin) -> String {
    let [host, cpu, version] =
        [&origin.host, &origin.cpu, &origin.version].map(|name| markdown_text(name));
    let [began, saved] = [origin.began, origin.saved].map(date);
    format!("Host {host}, CPU {cpu}, queencount {version}, from {began} to {saved}")
}
