//! `audit`.

use super::status::note_and_report_trouble;
use crate::cli::options::{self, GlobalOptions, SeedOption, TextOrJson};
use crate::cli::render::campaign::percent_done;
use crate::cli::render::numbers::{counted, time};
use crate::cli::signals::Deferral;
use crate::cli::{Exit, console, progress::Meter};
use anyhow::Result;
use queencount::record::{Aim, Audit, Coverage, PieceProgress, Verdict};
use queencount::{Auditor, Campaign, Error, Progress};
use std::{path::PathBuf, time::Duration};

const USUAL_BUDGET: Duration = Duration::from_secs(30);
/// A second algorithm is far slower than the first, so the usual budget stretches this far for a
/// piece.
const LONGEST_USUAL_BUDGET: Duration = Duration::from_secs(600);
/// A budget of this many times a piece's projected time is sure to finish it.
const MARGIN: u32 = 2;
/// A piece that has taken this long shows a progress of its own.
const LONG_PIECE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Args {
    /// Folders of checkpoints, and those below them; or single files
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,

    /// How long to recount, unless every piece is done sooner [default: 30 s; for parity, up to 10
    /// min if a piece needs it; no limit in a hunt for a wrong piece]
    #[arg(long, value_name = "S", value_parser = options::duration, allow_negative_numbers = true)]
    seconds: Option<Duration>,

    /// Recount only this piece, from 1, of one shard's file, however long it takes
    #[arg(
        long,
        value_name = "P",
        value_parser = options::whole_number(1..=1024),
        allow_negative_numbers = true
    )]
    piece: Option<usize>,

    #[command(flatten)]
    seed: SeedOption,

    /// How to write the result
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
}

pub fn run(args: &Args, global: &GlobalOptions) -> Result<Exit> {
    let campaign = Campaign::read(&args.folders)?;
    let seed = args.seed.value();
    let mut auditor = Auditor::new(&campaign).seed(seed).record(true);
    let is_independent = auditor.is_independent()?;
    if let Some(piece) = args.piece {
        auditor = auditor.piece(piece);
    }
    if let Some(isa) = global.chosen_isa()? {
        auditor = auditor.isa(isa);
        if is_independent && campaign.plan() == 1 {
            console::note("note: --isa plays no part, as the second algorithm has no vector code");
        }
    }
    if let Some(budget) = args.budget(&auditor)? {
        auditor = auditor.budget(budget);
    }
    // The files themselves go on refuting the count, even if no note can be written.
    let _ = campaign.note_refutation();
    announce(&campaign, &auditor)?;
    let aim = auditor.aim();
    let deferral = Deferral::new();
    let outcome = auditor
        .cancel_flag(deferral.flag().clone())
        .progress(meter())
        .run();
    drop(deferral);
    let audit = match outcome {
        Err(Error::TimeLimit) => {
            Err("one piece takes longer than that; give more --seconds".to_owned())
        }
        Err(Error::Unfinished(why)) => Err(why),
        audit => Ok(audit?),
    };
    // Another audit may have refuted something meanwhile.
    let campaign = Campaign::read(&args.folders)?;
    let exit = note_and_report_trouble(&campaign);
    if let Verdict::Refuted(_) = campaign.verdict() {
        return Ok(exit);
    }
    if aim == Aim::Decide {
        console::note("the saved sum stands, as more machines bear it out than contradict it");
    }
    let coverage = campaign.coverage()?;
    warn_of_skipped_records(&coverage);
    match &audit {
        Ok(audit) => remark(audit, &campaign, &coverage, global.chosen_isa()?.is_some()),
        Err(why) => console::note(format_args!("nothing was audited: {why}")),
    }

    let audit = audit.ok();
    let line = match (args.format, &audit) {
        (TextOrJson::Json, audit) => {
            json(audit.as_ref(), &coverage, is_independent, seed).to_string()
        }
        (TextOrJson::Text, Some(audit)) => summary(audit, seed),
        (TextOrJson::Text, None) => return Ok(Exit::Unfinished),
    };
    let exit = if audit.is_some() {
        exit
    } else {
        Exit::Unfinished
    };
    Ok(exit.after(console::print_line(line)))
}

/// Says what an audit of a refuted count is about to do.
fn announce(campaign: &Campaign, auditor: &Auditor) -> Result<()> {
    let Verdict::Refuted(reason) = campaign.verdict() else {
        return Ok(());
    };
    console::status(match auditor.aim() {
        Aim::Hunt => format!(
            "the balance is not zero, so this hunts for the wrong piece among {}, by the fastest \
             method; it can be stopped, and the same command goes on",
            counted(auditor.pieces_left()?, "piece")
        ),
        Aim::Decide => format!(
            "recounting {}, for which two results differ",
            counted(auditor.pieces_left()?, "piece")
        ),
        _ => format!("looking for the wrong piece, as the count is refuted: {reason}"),
    });
    Ok(())
}

fn isa_names(audit: &Audit) -> Vec<&'static str> {
    audit.isas.iter().map(|isa| isa.name()).collect()
}

fn json(
    audit: Option<&Audit>,
    coverage: &Coverage,
    is_independent: bool,
    seed: u64,
) -> serde_json::Value {
    serde_json::json!({
        "checked": audit.map_or(0, |audit| audit.checked),
        "saved": coverage.saved,
        "independent": is_independent,
        "isas": audit.map(isa_names).unwrap_or_default(),
        "on_same_isa": audit.map_or(0, |audit| audit.on_same_isa),
        "seed": seed.to_string(),
        "recorded": audit.is_none_or(|audit| audit.not_recorded.is_none()),
        "audited_pieces": coverage.audited,
        "solutions": audit.map_or(0, |audit| audit.solutions).to_string(),
    })
}

fn summary(audit: &Audit, seed: u64) -> String {
    let Audit { checked, saved, .. } = audit;
    let isas = isa_names(audit).join(" and ");
    let how = if audit.independent {
        " by a second algorithm"
    } else {
        ""
    };
    let finding = if audit.solutions == 0 {
        "but they hold no solution, so that shows little"
    } else {
        "and all agree"
    };
    format!("{checked} of {saved} saved pieces recounted on {isas}{how}, {finding} (seed {seed})")
}

impl Args {
    /// Says so at once if it looks too short for the first piece.
    fn budget(&self, auditor: &Auditor) -> Result<Option<Duration>> {
        let has_a_target = self.piece.is_some() || auditor.aim() != Aim::Recheck;
        if has_a_target && self.seconds.is_none() {
            return Ok(None);
        }
        let budget = self.seconds.unwrap_or(USUAL_BUDGET);
        let piece_time = auditor.first_piece_time()?.unwrap_or_default();
        let projected = time(piece_time);
        let enough = piece_time.saturating_mul(MARGIN);
        let may_stretch = self.seconds.is_none() && auditor.is_independent()?;
        if may_stretch && budget < enough && enough <= LONGEST_USUAL_BUDGET {
            let why = format!("as the first piece should take about {projected}");
            console::status(format!("auditing for {}, {why}", time(enough)));
            return Ok(Some(enough));
        }
        if budget < piece_time {
            let fault =
                format!("is too short for one piece, which should take about {projected} here");
            let given = time(budget);
            let enough = enough.as_secs().saturating_add(1);
            console::warning(format!(
                "the budget of {given} {fault}; give --seconds {enough}"
            ));
        }
        Ok(Some(budget))
    }
}

fn meter() -> impl Fn(Progress, Option<PieceProgress>) + Send + Sync {
    let meter = Meter::new("auditing").starting_early();
    let detail = |progress: PieceProgress| {
        let PieceProgress {
            shard,
            piece,
            fraction,
            remaining,
            ..
        } = progress;
        let to_go = remaining.map_or(String::new(), |left| format!(", {} to go", time(left)));
        format!(
            "piece {piece} of shard {shard}: {:.0}%{to_go}",
            (100.0 * fraction).floor()
        )
    };
    move |progress, piece| {
        let detail = piece
            .filter(|piece| piece.elapsed >= LONG_PIECE)
            .map(detail);
        meter.show(progress.fraction, progress.remaining, detail.as_slice());
    }
}

fn remark(audit: &Audit, campaign: &Campaign, coverage: &Coverage, was_isa_chosen: bool) {
    let Coverage { audited, saved, .. } = coverage;
    let pieces = audit.on_same_isa;
    if pieces > 0 {
        let why = if was_isa_chosen {
            " that had counted them"
        } else {
            ", as this CPU or engine has no other"
        };
        console::warning(format!(
            "{pieces} pieces were recounted by the same machine code{why}"
        ));
    }
    if campaign.total().is_none() {
        let done = percent_done(campaign.fraction_done());
        console::status(format!(
            "the count is unfinished: {done} of it is saved, and only that could be audited"
        ));
    }
    if let Some(why) = &audit.not_recorded {
        console::warning(format_args!(
            "this audit is not kept beside the shards: {why}"
        ));
    } else if coverage.audited > audit.checked {
        console::status(format!(
            "with earlier audits, {audited} of {saved} pieces are recounted"
        ));
    }
}

pub(super) fn warn_of_skipped_records(coverage: &Coverage) {
    if let Some(first) = coverage.skipped.first() {
        console::warning(format_args!(
            "{} audit record(s) left out: {first}",
            coverage.skipped.len()
        ));
    }
}
