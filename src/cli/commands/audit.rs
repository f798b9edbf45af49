//! `audit`.

use crate::cli::options::{self, GlobalOptions, SeedOption};
use crate::cli::{Exit, console, progress::Meter};
use anyhow::{Result, ensure};
use queencount::Campaign;
use std::{path::PathBuf, time::Duration};

#[derive(clap::Args)]
pub struct Args {
    /// Folders of checkpoints; those below them are read too
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,

    /// How long to recount, unless every piece is done sooner
    #[arg(long, value_name = "S", default_value = "30", value_parser = options::duration, allow_negative_numbers = true)]
    seconds: Duration,

    #[command(flatten)]
    seed: SeedOption,
}

pub fn run(args: &Args, global: &GlobalOptions) -> Result<Exit> {
    ensure!(
        global.chosen_isa()?.is_none(),
        "audit takes no --isa: it picks one that the saved count did not use"
    );
    let seed = args.seed.value();
    let audit = Campaign::open(&args.folders)?.audit_with_progress(
        args.seconds,
        seed,
        Meter::for_counter("auditing".into()),
    )?;
    if audit.checked == 0 {
        console::note(match audit.saved {
            0 => "nothing was audited: no piece is finished yet",
            _ => "nothing was audited: one piece takes longer than that; give more --seconds",
        });
        return Ok(Exit::Unfinished);
    }
    if audit.on_same_isa > 0 {
        console::warning(format_args!(
            "{} pieces were recounted by the same machine code, as this CPU or engine has no other",
            audit.on_same_isa
        ));
    }
    let isas: Vec<_> = audit.isas.iter().map(|isa| isa.name()).collect();
    console::print_line(format_args!(
        "{} of {} saved pieces recounted on {}, and all agree (seed {seed})",
        audit.checked,
        audit.saved,
        isas.join(" and ")
    ))?;
    Ok(Exit::Done)
}
