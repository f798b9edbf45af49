use crate::seeded;
use proptest::prelude::*;
use queencount::{Board, Error, Square};

const GRID: &str = "....\nQ...\n..#.\n....\n";
const PARAM: &str = "letting n = 4\nletting init = [[1, 0]]\nletting blocks = [[3, 3]]\n";

fn expected() -> Board {
    let mut board = Board::new(4).unwrap();
    board.place(Square::new(1, 0)).unwrap();
    board.block(Square::new(2, 2)).unwrap();
    board
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    let retyped = [
        GRID,
        PARAM,
        "Mine\n----\n....\nQ...\n..#.\n....\n",
        "0.0,0.0,0.0,0.0\n1.0 0.0 0.0 0.0\n..#.\n....\n",
        ". . . .  \nq . . .\t\n\n. . # .\n. . . . $ the last row\n",
        "My board\n--------\n\n0,0,0,0,\n1,0,0,0,\n0,0,#,0,\n0,0,0,0,\nby me, 2026\n",
        "n = 4\n-;-;-;-\nX;-;-;-\n-;-;#;-\n-;-;-;-",
        "Title,,,\n,,,\n\"Q\",,,\n,,#,\n,,,\n",
        "\t\t\t\nQ\t\t\t\n\t\t#\t\n\t\t\t\n",
        "Title,,,\n,,,\n.,.,.,.\nQ,.,.,.\n,,,\n.,.,#,.\n.,.,.,.\n,,,\n",
        "language ESSENCE' 1.0\n$ note\nN = 4\nLETTING init be [[1,0],]\nblocks = [\n[3,3],\n]\nnumdiags = 0 diags = []",
    ];
    for text in retyped {
        let utf16 =
            |order: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(order).collect();
        let saved: [Vec<u8>; 5] = [
            text.into(),
            format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
            text.replace('\n', "\r").into(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
        ];
        for bytes in saved {
            assert_eq!(Board::parse(bytes).map_err(|error| error.to_string()), Ok(expected()), "{text:?}");
        }
    }
}

#[test]
fn diagonals_are_blocked_in_the_csplib_numbering() {
    let board = Board::parse("n = 3\nnumdiags = 2\ndiags = [[1, 1], [0, 0]]").unwrap();
    assert_eq!(board, Board::parse(".##\n#..\n...").unwrap());
}

#[test]
fn mistakes_are_named_with_their_line_and_column() {
    let cases = [
        ("....\n...\n....\n....", "line 2, column 4: the grid is ragged"),
        ("....\n....\n....", "line 1, column 4: the grid is not square"),
        ("....\n.?..\n....\n....", "line 2, column 2: unknown character '?'"),
        ("..K.\n....\n....\n....", "line 1, column 3: unknown character 'K'"),
        ("Q...\n..X.\n....\n....", "line 2, column 3: the grid has both Q and X"),
        (",,\n,,\n,Q,\n,,\n,,", "line 1, column 1: empty rows both above and below"),
        ("", "line 1, column 1: no board here"),
        ("n = 8\n...\n...\n...", "line 1, column 1: this says n = 8"),
        ("NaN,0,0\n0,0,0\n0,0,0", "line 1, column 1: unknown character 'N'"),
        ("Q\0.\0", "line 1, column 2: a NUL byte"),
        ("n = 4\ninit = [[0, 4]]", "line 2, column 13: expected a square on the board"),
        ("n = 4\nblocks = [[0, 1]]", "line 2, column 12: expected a square on the board"),
        ("n = 4\nnumdiags = 2\ndiags = [[1, 1]]", "line 2, column 12: numdiags is 2, but diags lists 1"),
        ("n = 4\nblocks = [[1, 1]", "line 2, column 17: expected `[`, but the file ends"),
        ("leting init = [[0, 0]]\nletting n = 4", "line 1, column 1: expected one of n,"),
        ("n = 4\nn = 5", "line 2, column 1: n is given twice"),
        ("n = 65", "line 1, column 5: expected a size from 0 to 64"),
    ];
    for (text, message) in cases {
        let error = Board::parse(text).unwrap_err().to_string();
        assert!(error.starts_with(message), "{text:?}: {error}");
    }
    assert!(matches!(Board::parse_sized(GRID, 5), Err(Error::Parse { line: 1, .. })));
    assert!(Board::parse(vec![b'.'; Board::MAX_FILE_BYTES + 1]).unwrap_err().to_string().contains("1 MB"));
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn any_written_grid_reads_back(
        cells in (1..7usize).prop_flat_map(|n| prop::collection::vec(prop::collection::vec(0..3usize, n), n)),
        (separator, open) in prop::sample::select(vec![("", "."), (" ", "-"), (", ", "0"), (";", ""), ("\t", "")]),
    ) {
        prop_assume!(cells.len() > 1 || !open.is_empty());
        let mut board = Board::new(cells.len()).unwrap();
        for (row, column) in (0..cells.len()).flat_map(|row| (0..cells.len()).map(move |column| (row, column))) {
            [|_: &mut Board, _| Ok(()), Board::place, Board::block][cells[row][column]](&mut board, Square::new(row, column)).unwrap();
        }
        let line = |row: &Vec<usize>| row.iter().map(|&cell| [open, "Q", "#"][cell]).collect::<Vec<_>>().join(separator) + "\n";
        let text = format!("A title\n{}", cells.iter().map(line).collect::<String>());
        prop_assert_eq!(Board::parse(&text).map_err(|error| error.to_string()), Ok(board), "{}", text);
    }

    #[test]
    fn damaged_files_give_a_board_or_an_error_on_one_of_their_lines(
        original in prop::sample::select(vec![GRID, PARAM, ",,,\nQ,,,\n,,#,\n,,,\n"]),
        edits in prop::collection::vec((0..200usize, prop::sample::select(b"Q.#,;\t\n\r []=$019-n\xff".to_vec())), 1..6),
    ) {
        let mut bytes = original.as_bytes().to_vec();
        edits.into_iter().for_each(|(at, byte)| bytes[at % original.len()] = byte);
        match Board::parse(&bytes) {
            Ok(board) => prop_assert!(board.n() <= Board::MAX_N),
            Err(Error::Parse { line, column, .. }) => prop_assert!((1..=10).contains(&line) && column >= 1),
            Err(other) => prop_assert!(false, "{other}"),
        }
    }
}
