//! Measures what bounds the default engine's speed-up, where no machine with many cores is at hand.
//!
//!     cargo run --release --example scaling_bounds -- N

use queencount::run::thread_time;
use queencount::{Counter, published_count};
use std::{error::Error, time::Duration};

const MANY_THREADS: usize = 64;
const ROUNDS: usize = 5;

fn main() -> Result<(), Box<dyn Error>> {
    let n = std::env::args()
        .nth(1)
        .ok_or("usage: scaling_bounds N")?
        .parse()?;
    // Starts the pool's threads, which are no part of the serial start.
    rayon::ThreadPoolBuilder::new().build_global()?;
    let times = Counter::new(n).unit_times()?;
    assert_eq!(Some(times.solutions), published_count(n));
    let whole = times.setup + times.units.iter().map(|unit| unit.total).sum();
    let unstealable = times.units.iter().flat_map(|unit| {
        let parts = unit.stages.iter().flatten().copied();
        parts
            .clone()
            .chain([unit.total.saturating_sub(parts.sum())])
    });
    let share = |part: Duration| format!("1/{:.0} of the whole", whole.div_duration_f64(part));
    println!("serial start: {}", share(times.setup));
    println!(
        "longest part that cannot be stolen: {}",
        share(unstealable.max().unwrap_or_default())
    );

    let cpu_time = |threads| -> Result<Duration, Box<dyn Error>> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()?;
        assert_eq!(
            pool.install(|| Counter::new(n).run())?.solutions,
            times.solutions
        );
        Ok(pool.broadcast(|_| thread_time()).into_iter().sum())
    };
    // Against a thread for each CPU, so that siblings of one core slow both sides alike.
    let few = queencount::run::available_threads();
    let round = |_| Ok(cpu_time(MANY_THREADS)?.div_duration_f64(cpu_time(few)?));
    let mut ratios = (0..ROUNDS)
        .map(round)
        .collect::<Result<Vec<_>, Box<dyn Error>>>()?;
    ratios.sort_by(f64::total_cmp);
    println!(
        "CPU time that {MANY_THREADS} threads add to {few}: {:.0}%",
        100.0 * (ratios[ROUNDS / 2] - 1.0)
    );
    Ok(())
}
