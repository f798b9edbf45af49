//! The commands with which a reader can repeat any part of a count.

use super::{Evidence, SecondOpinion, Whereabouts};
use crate::cli::render::commands::{count_options, path_argument};
use crate::cli::render::table::markdown_block;
use queencount::Engine;
use std::path::PathBuf;

/// The files of a short program that recounts a piece, and shares no code with queencount.
pub const REFEREE: [(&str, &str); 2] = [
    ("referee.rs", include_str!("../../../../scripts/referee.rs")),
    (
        "referee_plan_1.rs",
        include_str!("../../../../scripts/referee_plan_1.rs"),
    ),
];

impl Evidence<'_> {
    pub(super) fn commands(&self) -> String {
        let campaign = self.campaign;
        let n = self.campaign.board().n();
        let quoted = |places: &[PathBuf]| {
            Vec::from_iter(places.iter().map(|place| path_argument(place))).join(" ")
        };
        let (places, scripts, again, hint) = match self.places {
            Whereabouts::AsNamed(places) => (quoted(places), "scripts/", "again", ""),
            Whereabouts::BesideTheReport => (
                ".".into(),
                "",
                "../again",
                "Run these in this report's folder.\n\n",
            ),
        };
        let mut lines = vec![format!(
            "# Add the shards up again, and audit more of them.\nqueencount merge {places}\nqueencount audit {places}"
        )];
        let mut in_use = campaign.shards().iter().filter(|saved| saved.is_in_use);
        if let Some(saved) = in_use.find(|saved| saved.finished_pieces > 0) {
            let file = path_argument(match self.places {
                Whereabouts::AsNamed(_) => &saved.path,
                Whereabouts::BesideTheReport => saved.path.file_name().unwrap_or_default().as_ref(),
            });
            let options = count_options(campaign.board(), campaign.engine(), campaign.plan());
            lines.push(format!("# Recount piece 1 of a shard; any other file and piece will do.\nqueencount audit {file} --piece 1"));
            if self.has_a_referee() {
                lines.push(format!(
                    "# The same by a short program which shares no code with queencount.\nrustc -O {scripts}referee.rs -o referee\n./referee {file} 1"
                ));
            }
            lines.push(format!(
                "# Count a whole shard again, and compare its pieces.\nqueencount count {n} {options} --shard {} --checkpoint {again}\nqueencount merge {places} {again}",
                saved.shard
            ));
        }
        if let Some(SecondOpinion { estimate, seed }) = &self.second_opinion {
            let options = count_options(campaign.board(), estimate.engine, estimate.plan);
            let sample = format!(
                "--units {} --seed {seed}",
                estimate.sampled.clamp(2, 1_000_000)
            );
            lines.push(format!(
                "# Repeat the estimate.\nqueencount estimate {n} {options} {sample}"
            ));
        }
        format!(
            "## Repeat any piece\n\n{hint}{}",
            markdown_block("sh", &lines.join("\n\n"))
        )
    }

    pub fn has_a_referee(&self) -> bool {
        let board = self.campaign.board();
        self.campaign.engine() == Engine::Parity && board.is_empty() && board.n() >= 2
    }
}
