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
            "## Machines and core time\n\nThe saved work took {all} of core time ({seconds:.0} \
             s).\n\n"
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
                .map_or("Not recorded".to_owned(), |origin| self.describe(origin));
            let spent = time(sum.core_time);
            let isa = markdown_text(&sum.isa);
            text += &format!("{number}. {machine}: {spent} on {isa}, in {shards}.\n");
        }
        for second in self.campaign.second_counts() {
            let origins = second
                .contributions()
                .into_iter()
                .filter_map(|work| work.origin);
            let machines = bullets(origins.map(|origin| self.describe(&origin)));
            text += &format!(
                "\nThe second count, by `{}`, ran on:\n\n{machines}",
                second.engine()
            );
        }
        if !self.coverage.origins.is_empty() {
            text += &format!(
                "\nThe audits ran on:\n\n{}",
                bullets(
                    self.coverage
                        .origins
                        .iter()
                        .map(|origin| self.describe(origin))
                )
            );
        }
        text
    }

    /// Its number, in Markdown.
    pub(super) fn host(&self, origin: &Origin) -> String {
        markdown_text(&self.hosts.alias(&origin.host))
    }

    fn describe(&self, origin: &Origin) -> String {
        let host = self.host(origin);
        let cpu = markdown_text(&origin.cpu);
        let version = markdown_text(&origin.version);
        let began = date(origin.began);
        let saved = date(origin.saved);
        format!("Host {host}, CPU {cpu}, queencount {version}, from {began} to {saved}")
    }
}

/// What sets one contribution apart from the others.
fn source(contribution: &Contribution) -> (Option<[&String; 3]>, &String) {
    let origin = contribution.origin.as_ref();
    let names = origin.map(|origin| [&origin.host, &origin.cpu, &origin.version]);
    (names, &contribution.isa)
}
