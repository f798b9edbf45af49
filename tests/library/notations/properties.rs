//! What holds for every board in every notation, and after any damage.

use super::writers::{self, Position};
use super::{check, marked};
use crate::seeded;
use proptest::prelude::*;
use queencount::{Board, Error, Reader, Solution, Solutions, Square};

/// What a slip of the hand might put into a file.
const SLIPS: &[u8] = b"QqXx.-_#*0123456789 ,;:|/=+()[]{}\"'\n\t\rabenlz%$?\xff";

fn boards(sizes: std::ops::Range<usize>) -> impl Strategy<Value = Board> {
    // From nearly empty to crowded.
    let cells = (sizes, 3..20u8).prop_flat_map(|(n, kinds)| prop::collection::vec(0..kinds, n * n));
    cells.prop_map(|cells| {
        let n = cells.len().isqrt();
        let mut board = Board::new(n).unwrap();
        for (index, cell) in cells.into_iter().enumerate() {
            let square = Square::new(index / n, index % n);
            match cell {
                0 => board.place(square).unwrap(),
                1 => board.block(square).unwrap(),
                _ => {}
            }
        }
        board
    })
}

/// Two or three solutions of one size.
fn solutions() -> impl Strategy<Value = Vec<Solution>> {
    let all = |n| {
        Solutions::new(&Board::new(n).unwrap())
            .unwrap()
            .collect::<Vec<_>>()
    };
    (4..=9usize).prop_flat_map(move |n| prop::collection::vec(prop::sample::select(all(n)), 2..=3))
}

fn files(solutions: &[Solution]) -> Vec<String> {
    writers::files(
        &solutions
            .iter()
            .map(|solution| solution.columns().to_vec())
            .collect::<Vec<_>>(),
    )
}

/// Changes, adds or drops one byte.
fn damaged(mut bytes: Vec<u8>, (at, kind, byte): (prop::sample::Index, u8, u8)) -> Vec<u8> {
    let at = at.index(bytes.len());
    match kind {
        0 => bytes[at] = byte,
        1 => bytes.insert(at, byte),
        _ => drop(bytes.remove(at)),
    }
    bytes
}

fn slips(
    count: std::ops::Range<usize>,
) -> impl Strategy<Value = Vec<(prop::sample::Index, u8, u8)>> {
    prop::collection::vec(
        (
            any::<prop::sample::Index>(),
            0..3u8,
            prop::sample::select(SLIPS),
        ),
        count,
    )
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn every_board_reads_back_in_every_notation(board in boards(3..13), has_title: bool) {
        let mut queens_only = Board::new(board.n()).unwrap();
        board.queens().for_each(|queen| queens_only.place(queen).unwrap());
        let position = Position::of(&board);
        let lines = if board.n() >= 4 { writers::on_a_line(&position) } else { Vec::new() };
        let texts = [writers::grids(&position), lines, writers::statements(&board)].concat();
        let texts = texts.into_iter().map(|text| (text, &board));
        for (text, board) in texts.chain([(writers::fen(&Position::of(&queens_only)), &queens_only)]) {
            let text = if has_title { format!("My puzzle\n\n{text}") } else { text };
            let read = text.parse::<Board>().map_err(|error| error.to_string());
            prop_assert!(read.as_ref() == Ok(board), "{}\n{:?}", text, read);
        }
    }

    #[test]
    fn a_displayed_board_parses_back(mut board in boards(0..5), blocks_a_queen: bool) {
        let first = board.queens().next();
        if let Some(queen) = first.filter(|_| blocks_a_queen) {
            board.block(queen).unwrap();
        }
        prop_assert_eq!(board.to_string().parse::<Board>().map_err(|error| error.to_string()), Ok(board));
    }

    #[test]
    fn any_marks_read_back_when_named(board in boards(1..7), marks in "[!#%-+.-:<-~♛é-]{3}", between in "[ ,]?") {
        prop_assume!(marks.parse::<queencount::notation::Marks>().is_ok());
        let named: Vec<_> = marks.chars().collect();
        let mark = |usual: char| "Q.#".find(usual).map_or(usual.to_string(), |index| named[index].to_string());
        let text: String = board.to_string().replace(' ', "\0").chars().map(mark).collect();
        let text = text.replace('\0', &between);
        let read = marked(&marks).board(text.as_bytes()).map(|(board, _)| board).map_err(|error| error.to_string());
        prop_assert!(read.as_ref() == Ok(&board), "{}\n{:?}", text, read);
    }

    #[test]
    fn solutions_read_back_in_every_notation(solutions in solutions()) {
        let expected: Vec<_> = solutions.iter().map(Solution::to_string).collect();
        prop_assert_eq!(&expected[0].parse::<Solution>().unwrap(), &solutions[0]);
        for text in files(&solutions) {
            let read = check(Reader::new(), &text).map(|(read, _)| read);
            prop_assert!(read.as_ref() == Ok(&expected), "{}\n{:?}", text, read);
        }
    }

    #[test]
    fn a_file_in_which_one_queen_was_moved_never_passes(solutions in solutions(), at: [prop::sample::Index; 3]) {
        let mut boards: Vec<_> = solutions.iter().map(|solution| solution.columns().to_vec()).collect();
        let n = solutions[0].n();
        // It then shares a column with another.
        let column = &mut boards[at[0].index(solutions.len())][at[1].index(n)];
        *column = (*column + 1 + at[2].index(n - 1)) % n;
        for text in writers::files(&boards) {
            prop_assert!(check(Reader::new(), &text).is_err(), "{}", text);
        }
    }

    #[test]
    fn after_one_slip_no_solution_is_lost_in_silence(solutions in solutions(), slips in slips(8..9)) {
        for text in files(&solutions) {
            let (_, summary) = check(Reader::new(), &text).unwrap();
            let skipped = |summary: String| summary.split(", ").filter(|part| part.contains("skipped")).collect::<String>();
            for &slip in &slips {
                let bytes = damaged(text.clone().into_bytes(), slip);
                // To find nothing is to fail.
                let Ok((read, now)) = check(Reader::new(), &bytes) else { continue };
                let is_comment = b"$%".contains(&slip.2) && skipped(now.to_string()) != skipped(summary.to_string());
                let is_whole = read.len() >= solutions.len() || read.is_empty();
                prop_assert!(is_whole || is_comment, "{}\n{}", String::from_utf8_lossy(&bytes), now);
            }
        }
    }

    #[test]
    fn after_one_slip_a_puzzle_keeps_its_size_and_nearly_all_its_marks(board in boards(4..9), slips in slips(8..9)) {
        let marks = |board: &Board| board.queens().count() + board.blocked().count();
        for text in writers::grids(&Position::of(&board)) {
            for &slip in &slips {
                let bytes = damaged(text.clone().into_bytes(), slip);
                let Ok((read, summary)) = Reader::new().board(&bytes[..]) else { continue };
                let is_near = read.n() == board.n() && marks(&read) + 1 >= marks(&board);
                prop_assert!(is_near || b"$%".contains(&slip.2), "{}\n{}", String::from_utf8_lossy(&bytes), summary);
            }
        }
    }

    #[test]
    fn much_damage_gives_a_reading_or_an_error_on_one_of_its_lines(solutions in solutions(), board in boards(3..6), slips in slips(2..12)) {
        for text in files(&solutions).into_iter().chain(writers::statements(&board)) {
            let bytes = slips.iter().fold(text.into_bytes(), |bytes, &slip| if bytes.is_empty() { bytes } else { damaged(bytes, slip) });
            let lines = bytes.split(|byte| b"\r\n".contains(byte)).count();
            let last_claim = Reader::new().claims(&bytes[..]).last();
            for error in [Board::parse(&bytes).err(), last_claim.and_then(Result::err)].into_iter().flatten() {
                let is_placed = matches!(error, Error::Parse { line, column, .. } if (1..=lines).contains(&line) && column >= 1);
                prop_assert!(is_placed, "{}\n{}", String::from_utf8_lossy(&bytes), error);
            }
        }
    }
}
