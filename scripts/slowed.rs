//! Stands in for a queencount that is slower by a known share, for `scripts/calibrate-gate`.
//!
//! Copied to the name `slowed-PERCENT`, it runs the binary in `$QUEENCOUNT` and then keeps a core
//! busy for that much longer.

use std::process::{Command, ExitCode};
use std::{env, error::Error, time::Instant};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let started = Instant::now();
    let mut arguments = env::args();
    let name = arguments.next().unwrap_or_default();
    let percent: f64 = name.rsplit('-').next().unwrap_or_default().parse()?;
    let status = Command::new(env::var("QUEENCOUNT")?).args(arguments).status()?;
    let end = started.elapsed().mul_f64(1.0 + percent / 100.0);
    while started.elapsed() < end {
        std::hint::spin_loop();
    }
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
