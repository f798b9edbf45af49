//! The commands with which a reader can repeat any part of a count.

use super::{Record, SecondOpinion};
use crate::cli::render::commands::{count_options, path_argument};
use crate::cli::render::table::markdown_block;
use queencount::Engine;

impl Record<'_> {
    pub(super) fn commands(&self) -> String {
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

    fn has_referee(&self) -> bool {
        let (campaign, board) = (self.campaign, self.campaign.board());
        campaign.engine() == Engine::Parity && campaign.plan() == 1 && board.is_empty() && board.n() >= 2
    }
}
