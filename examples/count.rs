//! Counts a board, with progress: `cargo run --release --example count 18`.

use queencount::Counter;
use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let n = std::env::args().nth(1).map_or(Ok(14), |n| n.parse())?;
    let count = Counter::new(n)
        .progress(|progress| eprint!("\r{:3.0}%", 100.0 * progress.fraction))
        .run()?;
    eprintln!();
    println!("{} solutions for n = {n}", count.solutions);
    Ok(())
}
