//! No text makes the reader panic, and what it reads is written and read back the same.
#![no_main]

use queencount::{Board, Reader};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    for reader in [
        Reader::new(),
        Reader::new().marks("Q+|".parse().unwrap()).size(4),
    ] {
        if let Ok((board, _)) = reader.board(text) {
            assert_eq!(board.to_string().parse::<Board>().unwrap(), board);
        }
        let mut claims = reader.claims(text);
        for solution in claims
            .by_ref()
            .flatten()
            .filter(|claim| claim.n() < 100)
            .flat_map(|claim| claim.solution())
        {
            assert_eq!(
                solution
                    .to_string()
                    .parse::<queencount::Solution>()
                    .unwrap(),
                solution
            );
        }
        assert!(!claims.summary().to_string().is_empty());
    }
});
