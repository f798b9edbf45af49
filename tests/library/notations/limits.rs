//! Lines of any length: what is within the limits reads, and the rest is refused early.

use super::check;
use queencount::{Error, Reader};
use std::io::{self, Read};

/// `start`, and then `unit` for ever. It counts what has been taken.
struct Endless {
    start: &'static str,
    unit: &'static str,
    taken: usize,
}

impl Read for Endless {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.start.as_bytes();
        let unit = self.unit.as_bytes();
        for byte in buffer.iter_mut() {
            *byte = start
                .get(self.taken)
                .copied()
                .unwrap_or_else(|| unit[(self.taken - start.len()) % unit.len()]);
            self.taken += 1;
        }
        Ok(buffer.len())
    }
}

#[test]
fn endless_input_is_refused_once_it_passes_a_limit() {
    const MB: usize = 1 << 20;
    let cases = [
        ("{\"columns\":[", "1,", 22 * MB, "at most 10000000 queens"),
        ("", "2 ", 22 * MB, "at most 10000000 queens"),
        ("", "Q/", MB, "not square"),
        ("Q9999999/", "Q", 12 * MB, "at most 10000000 queens"),
        ("", "Q", MB, "too long"),
        ("", "7", MB, "too long"),
        ("", "[", MB, "nested at most"),
        ("", "\0", MB, "NUL"),
        ("", "words ", MB, "unexpected word"),
        ("", "a1 ", MB, "ends at n = 26"),
        ("", ",,,,\n", MB, "at most 4096 rows"),
        ("letting init = [\n", "[1, 1],\n", 2 * MB, "over 1 MB"),
    ];
    for (start, unit, most, message) in cases {
        let mut input = Endless {
            start,
            unit,
            taken: 0,
        };
        let error = Reader::new()
            .claims(&mut input)
            .next()
            .unwrap()
            .unwrap_err()
            .to_string();
        assert!(
            error.contains(message) && input.taken < most,
            "{unit:?}: {error}, after {}",
            input.taken
        );
        assert!(
            error.len() < 300,
            "{unit:?}: the message has {} bytes",
            error.len()
        );
    }
}

#[test]
fn a_message_quotes_only_the_start_of_a_long_word() {
    for start in [
        "2 4 1 3 z",
        "2 4 1 3 .",
        "2 4 1 3 ?",
        "letting n = z",
        "b4 d3 a2 c",
    ] {
        for filling in ["1", "z", "."] {
            let error =
                check(Reader::new(), start.to_owned() + &filling.repeat(10_000)).unwrap_err();
            assert!(
                error.len() < 300,
                "{start} {filling}: the message has {} bytes",
                error.len()
            );
        }
    }
}

#[test]
fn an_endless_list_of_one_square_is_soon_found_wrong() {
    for unit in ["1 2\n", "(1, 2)\n", "1:2 ", "queen(1,2).\n", "9999 2\n"] {
        let mut input = Endless {
            start: "",
            unit,
            taken: 0,
        };
        let claim = Reader::new().claims(&mut input).next().unwrap().unwrap();
        assert!(
            matches!(
                claim.solution(),
                Err(queencount::board::Conflict::Attack(..))
            ),
            "{unit:?}"
        );
        assert!(input.taken < 1 << 20);
    }
}

#[test]
fn the_solutions_on_an_endless_line_come_one_at_a_time() {
    let mut input = Endless {
        start: "solutions = [",
        unit: "⟨2, 4, 1, 3⟩, ",
        taken: 0,
    };
    let claims = Reader::new().claims(&mut input).take(100_000);
    assert_eq!(
        claims
            .filter(|claim| claim.as_ref().unwrap().solution().is_ok())
            .count(),
        100_000
    );
    assert!(input.taken < 3 << 20);
}

#[test]
fn a_solution_longer_than_the_window_reads_whole() {
    let solution = queencount::construct(150_000).unwrap().to_string();
    let json = format!("{{\"columns\":[{}]}}", solution.replace(' ', ","));
    let (read, _) = check(
        Reader::new(),
        format!("{solution}\r{json}\r\n{solution} $ {solution}"),
    )
    .unwrap();
    assert!(read == vec![solution; 3]);
}

#[test]
fn a_failing_input_is_an_error_and_not_an_end() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::TimedOut.into())
        }
    }
    let claims: Vec<_> = Reader::new()
        .claims("2 4 1 3\n3 1".as_bytes().chain(Broken))
        .collect();
    assert!(matches!(claims[..], [Ok(_), Err(Error::Read(_))]));
    assert!(matches!(Reader::new().board(Broken), Err(Error::Read(_))));
}
