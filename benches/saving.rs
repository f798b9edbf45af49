//! What saving costs a long count: `cargo bench --bench saving`. It fails at half a percent.
//!
//! Two runs of one count differ by more than that, so this times the saves themselves, on a real
//! shard.

use queencount::{Counter, Error, Shard};
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

const SAVES: u32 = 200;
const USUAL_INTERVAL: Duration = Duration::from_secs(30);
const TARGET_PERCENT: f64 = 0.5;

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    // Beside the build, as the temporary folder may be in memory.
    let folder = tempfile::tempdir_in(Path::new(env!("CARGO_TARGET_TMPDIR")))?;
    let counter = Counter::new(24).threads(1).shard(Shard::new(1, 4)?);
    let stop_at_once = |counter: &Counter| {
        let started = Instant::now();
        for _ in 0..SAVES {
            assert!(matches!(
                counter.clone().time_limit(Duration::ZERO).run(),
                Err(Error::TimeLimit)
            ));
        }
        started.elapsed() / SAVES
    };
    // Each such run also reads the folder, and saves twice, so this is an upper bound.
    let save = stop_at_once(&counter.clone().checkpoint(folder.path()))
        .saturating_sub(stop_at_once(&counter));
    let percent = 100.0 * save.div_duration_f64(USUAL_INTERVAL);
    println!(
        "a save takes at most {save:.1?}, which is {percent:.3}% of the {USUAL_INTERVAL:?} \
         between two"
    );
    Ok(if percent < TARGET_PERCENT {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
