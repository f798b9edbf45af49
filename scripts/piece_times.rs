//! Prints how long each piece of a count takes, as JSON, for `scripts/simulate-scaling`.
//!
//!     cargo run --release --example piece_times -- ENGINE N

use queencount::{Counter, published_count};
use serde_json::{Value, json};
use std::{error::Error, time::Duration};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [engine, n] = &arguments[..] else {
        return Err("usage: piece_times ENGINE N".into());
    };
    // Starts the pool's threads, which are no part of the serial set-up.
    rayon::ThreadPoolBuilder::new().build_global()?;
    let times = Counter::new(n.parse()?).engine(engine.parse()?).piece_times()?;
    if published_count(n.parse()?).is_some_and(|published| published != times.solutions) {
        return Err(format!("wrong count: {}", times.solutions).into());
    }
    let seconds = |parts: &Vec<Duration>| parts.iter().map(Duration::as_secs_f64).collect::<Value>();
    let units = times.units.iter().map(|unit| json!({ "total": unit.total.as_secs_f64(), "stages": unit.stages.iter().map(seconds).collect::<Value>() }));
    println!("{}", json!({ "setup": times.setup.as_secs_f64(), "units": units.collect::<Value>() }));
    Ok(())
}
