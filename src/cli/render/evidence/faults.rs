//! Every fault that a check has found, and what else the machines at fault did.

use super::{Evidence, name_shards};
use crate::cli::render::numbers::{counted, date};
use crate::cli::render::table::markdown_text;
use queencount::record::{Fault, Outcome, Suspect};

impl Evidence<'_> {
    pub(super) fn fault_list(&self) -> String {
        let mut text = "## Faults\n\n".to_owned();
        if self.faults.is_empty() {
            text += "The files tell of no fault that any check has found.\n";
        }
        for (number, fault) in (1..).zip(&self.faults) {
            text += &format!("{number}. {}\n", self.tell_of(fault));
        }
        text
    }

    fn tell_of(&self, fault: &Fault) -> String {
        let when = date(fault.found_by.saved);
        let finder = self.host(&fault.found_by);
        let finding = markdown_text(&fault.finding);
        let outcome = match fault.outcome {
            Outcome::Mended => "The piece has been counted again, and the total has its new sum.",
            Outcome::Overruled => {
                "More machines have since borne the saved sum out, so the recount was the wrong \
                 one."
            }
            Outcome::Replaced => {
                "The piece has been counted again in another cut, so it is not known which was \
                 wrong."
            }
            _ => "The files no longer fail that check.",
        };
        let mut text = format!("At {when}, a check on {finder} found that {finding}. {outcome}");
        let role = match fault.outcome {
            Outcome::Mended => "counted the wrong sum",
            Outcome::Overruled => "made the wrong recount",
            _ => "counted one of those results",
        };
        for suspect in &fault.suspects {
            let cpu = markdown_text(&suspect.origin.cpu);
            let host = self.host(&suspect.origin);
            text += &format!(" Host {host}, CPU {cpu}, {role}. {}", other_work(suspect));
        }
        if fault.suspects.is_empty() && fault.outcome == Outcome::Mended {
            text += " The machine that counted the wrong sum was not recorded.";
        }
        text
    }
}

fn other_work(suspect: &Suspect) -> String {
    if suspect.pieces == 0 {
        return "It counted nothing that is in the total.".to_owned();
    }
    format!(
        "It counted {} of the total, in {}, and recounts have confirmed {} of them.",
        counted(suspect.pieces, "piece"),
        name_shards(&suspect.shards),
        suspect.audited
    )
}
