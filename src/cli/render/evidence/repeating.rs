//! The commands with which a reader can repeat any part of a count.

use super::{Evidence, SecondOpinion};
use crate::cli::render::commands::count_options;
use crate::cli::render::numbers::{grouped, time};
use crate::cli::render::table::markdown_block;
use queencount::Engine;
use queencount::record::ExamplePiece;

/// A short program that recounts a piece and shares no code with queencount, and the pages that it
/// and the report go by. Each is a path in a published folder, and its text.
pub const FOR_THE_READER: [(&str, &str); 6] = [
    ("referee.rs", include_str!("../../../../scripts/referee.rs")),
    (
        "referee_plan_1.rs",
        include_str!("../../../../scripts/referee_plan_1.rs"),
    ),
    ("docs/parity.md", include_str!("../../../../docs/parity.md")),
    (
        "docs/parity-plan-1.md",
        include_str!("../../../../docs/parity-plan-1.md"),
    ),
    (
        "docs/formats.md",
        include_str!("../../../../docs/formats.md"),
    ),
    (
        "docs/images/parity.svg",
        include_str!("../../../../docs/images/parity.svg"),
    ),
];

impl Evidence<'_> {
    pub(super) fn commands(&self) -> String {
        let campaign = self.campaign;
        let n = campaign.board().n();
        let mut text = "## Repeat any piece\n\nRun these in the folder that has the count's \
                        files, as `queencount merge --publish` writes it.\n\n"
            .to_owned();
        let mut steps = vec![
            "# Add the shards up again, and audit more of them.\n\
             queencount merge .\nqueencount audit ."
                .to_owned(),
        ];
        if let Some(example) = &self.example {
            text += &cost_of(example);
            let ExamplePiece { shard, piece, .. } = example;
            let file = format!("shard-{}-of-{}.checkpoint", shard.index(), shard.count());
            steps.push(format!(
                "# Recount that piece; any other file and piece will do.\n\
                 queencount audit {file} --piece {piece}"
            ));
            if self.has_a_referee() {
                steps.push(format!(
                    "# The same by the referee, a short program that shares no code with \
                     queencount.\nrustc -O referee.rs -o referee\n./referee {file} {piece}"
                ));
            }
            let options = count_options(campaign.board(), campaign.engine(), campaign.plan());
            steps.push(format!(
                "# Count a whole shard again, and compare its pieces.\n\
                 queencount count {n} {options} --shard {shard} --checkpoint ../again\n\
                 queencount merge . ../again"
            ));
        }
        if let Some(SecondOpinion { estimate, seed }) = &self.second_opinion {
            let options = count_options(campaign.board(), estimate.engine, estimate.plan);
            let units = estimate.sampled.clamp(2, 1_000_000);
            steps.push(format!(
                "# Repeat the estimate.\n\
                 queencount estimate {n} {options} --units {units} --seed {seed}"
            ));
        }
        text + &markdown_block("sh", &steps.join("\n\n"))
    }

    pub fn has_a_referee(&self) -> bool {
        let board = self.campaign.board();
        self.campaign.engine() == Engine::Parity && board.is_empty() && board.n() >= 2
    }
}

fn cost_of(example: &ExamplePiece) -> String {
    let ExamplePiece { shard, piece, .. } = example;
    let solutions = grouped(example.solutions);
    let audit = time(example.audit_time);
    let referee = match example.referee_time {
        Some(referee) => format!(", and the referee roughly {}", time(referee)),
        None => String::new(),
    };
    format!(
        "Piece {piece} of shard {shard} holds {solutions} solutions, and is about the cheapest \
         that holds many. By projection, an audit of it takes {audit} of core time{referee}.\n\n"
    )
}
