//! Judges each solution on stdin: `echo '((2 4 1 3) (1 2 3 4))' | cargo run --example check_list`.

use queencount::{Error, Reader};

fn main() -> Result<(), Error> {
    let mut claims = Reader::new().claims(std::io::stdin());
    for claim in claims.by_ref() {
        let claim = claim?;
        match claim.solution() {
            Ok(solution) => println!("line {}: {solution} is right", claim.line()),
            Err(conflict) => println!("line {}: {conflict}", claim.line()),
        }
    }
    println!("Read {}", claims.summary());
    Ok(())
}
