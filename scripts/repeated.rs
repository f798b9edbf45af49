//! `repeated N TIMES` counts one board TIMES times on one thread. For `scripts/calibrate-gate`, 110
//! times against 100 is a program that does a tenth more work.

use queencount::{Counter, Engine};
use std::{env, error::Error};

fn main() -> Result<(), Box<dyn Error>> {
    let numbers: Vec<usize> = env::args()
        .skip(1)
        .map(|word| word.parse())
        .collect::<Result<_, _>>()?;
    let [n, times] = numbers[..] else {
        return Err("usage: repeated N TIMES".into());
    };
    let counter = Counter::new(n).engine(Engine::Backtrack);
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .use_current_thread()
        .build()?;
    let mut solutions = 0;
    for _ in 0..times {
        solutions = pool.install(|| counter.run())?.solutions;
    }
    println!("{solutions}");
    Ok(())
}
