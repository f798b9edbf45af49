//! Completes Nauck's puzzle of 1850, which has two queens placed.

use queencount::{Board, Error, Solutions};

const PUZZLE: &str = "
    . . . . . . . .
    . . . . . . . .
    . . . . . . . .
    . . . Q . . . .
    . Q . . . . . .
    . . . . . . . .
    . . . . . . . .
    . . . . . . . .
";

fn main() -> Result<(), Error> {
    let puzzle: Board = PUZZLE.parse()?;
    for solution in Solutions::new(&puzzle)? {
        let mut board = puzzle.clone();
        for queen in solution.queens() {
            board.place(queen)?;
        }
        println!("Columns {solution}\n{board}\n");
    }
    Ok(())
}
