//! `merge`.

use crate::cli::{Exit, console};
use anyhow::Result;
use queencount::{Campaign, Error, published_count};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// Folders of checkpoints; those below them are read too
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let campaign = Campaign::open(&args.folders)?;
    let Some(total) = campaign.total() else {
        let unfinished = campaign.unfinished();
        console::note(format_args!(
            "no total yet: {} of {} shards are unfinished",
            unfinished.len(),
            campaign.shard_count()
        ));
        return Ok(
            Exit::Unfinished.after(console::print_line(format_args!("--array={}", ranges(&unfinished))))
        );
    };
    let n = campaign.board().n();
    match published_count(n).filter(|_| campaign.board().is_empty()) {
        Some(published) if published != total => {
            let message = format!(
                "the shards add up to {total}, which does not match the published Q({n}) = {published}; run `queencount audit`"
            );
            return Err(Error::Mismatch(message).into());
        }
        Some(_) => console::note(format_args!("the total matches the published Q({n})")),
        None => console::note(
            "there is no published count to check the total against; `queencount audit` can recheck it",
        ),
    }
    console::print_line(total)?;
    Ok(Exit::Done)
}

/// Ascending numbers as Slurm writes them: `3,7-9`.
fn ranges(numbers: &[u32]) -> String {
    let range = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(",")
}
