//! What `merge --report` and `merge --publish` gather and write.

use super::estimate::usual_sampling;
use crate::cli::render::evidence::{Evidence, FOR_THE_READER, SecondOpinion};
use crate::cli::{console, progress::Meter};
use anyhow::{Result, bail};
use queencount::record::Coverage;
use queencount::run::Symmetry;
use queencount::{Campaign, Counter, Error, Isa, Sampling};
use std::fs;
use std::path::Path;
use std::time::Duration;

/// From this size, the steps that make a record are long enough to mention.
const SLOW_N: usize = 20;

/// How the report's estimate is made.
pub struct EstimateOptions {
    pub time: Option<Duration>,
    pub isa: Isa,
}

/// Says what is about to take a while.
fn announce(campaign: &Campaign, step: impl std::fmt::Display) {
    if campaign.board().n() >= SLOW_N {
        console::status(step);
    }
}

pub fn find_symmetry(campaign: &Campaign) -> Result<Option<Symmetry>, Error> {
    if campaign.board().is_empty() {
        announce(
            campaign,
            "counting the symmetric solutions, for the unique count",
        );
    }
    let meter = Meter::new("symmetric solutions").starting_early();
    campaign.symmetry_with_progress(meter.into_callback())
}

pub fn gather<'a>(
    campaign: &'a Campaign,
    total: u128,
    coverage: &'a Coverage,
    symmetry: Option<Symmetry>,
    estimate: EstimateOptions,
) -> Result<Evidence<'a>> {
    let second_opinion = sample(campaign, total, estimate)?;
    announce(campaign, "choosing a piece for the reader to recount");
    let evidence = Evidence {
        campaign,
        total,
        fingerprint: campaign.fingerprint()?,
        symmetry,
        coverage,
        second_opinion,
        faults: campaign.faults()?,
        example: campaign.example_piece()?,
        hosts: campaign.host_numbers()?,
    };
    let hosts = &evidence.hosts;
    if hosts.hosts().len() > 1 {
        let names = hosts
            .hosts()
            .iter()
            .map(|host| format!("{} is {host}", hosts.alias(host)));
        console::status(format!(
            "in the record, {}",
            Vec::from_iter(names).join(", ")
        ));
    }
    Ok(evidence)
}

pub fn publish(evidence: &Evidence, folder: &Path) -> Result<()> {
    announce(
        evidence.campaign,
        format_args!("copying the files to {}", folder.display()),
    );
    evidence.campaign.publish(folder)?;
    let mut counts = std::iter::once(evidence.campaign).chain(evidence.campaign.second_counts());
    if counts.any(|count| count.engine() == queencount::Engine::Parity) {
        for (name, text) in FOR_THE_READER {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(path, text)?;
        }
    }
    let report = folder.join("report.md");
    fs::write(&report, evidence.markdown())?;
    console::status(format_args!("the record is {}", report.display()));
    Ok(())
}

/// An estimate by another engine; `None` if too little of it was finished to say anything.
fn sample(
    count: &Campaign,
    total: u128,
    options: EstimateOptions,
) -> Result<Option<SecondOpinion>> {
    let board = count.board();
    let (engine, plan) = count.second_opinion();
    // Fixed, so that nobody can try seeds until one flatters the total.
    let seed = u64::from_str_radix(&count.fingerprint()?, 16)?;
    let sampling = match options.time {
        Some(time) => Sampling::For(time),
        None => usual_sampling(board, engine),
    };
    announce(
        count,
        format_args!("estimating the total by {engine} with plan {plan}; --seconds limits that"),
    );
    let meter = Meter::new(format!("sampling {engine}")).starting_early();
    let estimate = Counter::for_board(board.clone())
        .engine(engine)
        .plan(plan)
        .isa(options.isa)
        .progress(meter.into_callback())
        .estimate(sampling, seed);
    if let Err(Error::TimeLimit) = estimate {
        console::warning(format!(
            "{engine} finished too little for an estimate; give more --seconds"
        ));
        return Ok(None);
    }
    let opinion = SecondOpinion {
        estimate: estimate?,
        seed,
    };
    if let Some(exact) = opinion.estimate.exact.filter(|&exact| exact != total) {
        bail!(count.refute(&format!(
            "the shards add up to {total}, but {engine} counts {exact}"
        )));
    } else if !opinion.admits(total) {
        console::warning(format!(
            "the total is outside the 95% interval that {engine} estimates, as one right total in \
             twenty is; give more --seconds, and audit"
        ));
    }
    Ok(Some(opinion))
}
