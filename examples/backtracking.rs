//! Measures how much backtracking it takes to reach the first solution.

use queencount::{Error, Event, Trace};

fn main() -> Result<(), Error> {
    for n in 4..=14 {
        let until_solved = Trace::new(n)?.take_while(|event| !matches!(event, Event::Solution(_)));
        let steps_back = until_solved
            .filter(|event| matches!(event, Event::StepBack(_)))
            .count();
        println!("n = {n:2}: {steps_back:4} steps back");
    }
    Ok(())
}
