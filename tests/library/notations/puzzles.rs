//! Files of one board to count.

use super::marked;
use queencount::{Board, Error, Reader, Square};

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
        "4\n....\nQ...\n..#.\n....\n0\n",
        "4,,,\n,,,\nQ,,,\n,,#,\n,,,\n2,,,\n",
        "4x4\n____\nQ___\n__#_\n____\nn = 4\n92\n",
        "# Queen on a3\n#\n----\n....\n----\nQ...\n----\n..#.\n----\n....\n----\n",
        "#const n=4.\n% block(1,1).\nblock(3,3). % this one\n\nqueen(2, 1).",
        "row(0..3). col(0..3). blocked(2,2). q(1,0).",
        "n = 4; init = [[1, 0]]; blocks = [[3, 3]];",
        "language ESSENCE' 1.0\n$ note\nN = 4\nLETTING init be [[1,0],]\nblocks = \
         [\n[3,3],\n]\nnumdiags = 0 diags = []",
    ];
    for text in retyped {
        let utf16 = |order: fn(u16) -> [u8; 2]| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(order)
                .collect()
        };
        let saved: [Vec<u8>; 5] = [
            text.into(),
            format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
            text.replace('\n', "\r").into(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
        ];
        for bytes in saved {
            assert_eq!(
                Board::parse(bytes).map_err(|error| error.to_string()),
                Ok(expected()),
                "{text:?}"
            );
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
        (
            "....\n...\n....\n....",
            "line 2, column 4: the grid is ragged",
        ),
        (
            "....\n....\n....",
            "line 1, column 4: the grid is not square",
        ),
        (
            "....\n.?..\n....\n....",
            "line 2, column 2: unknown character '?'",
        ),
        (
            "..K.\n....\n....\n....",
            "line 1, column 3: unknown character 'K'",
        ),
        (
            "Q...\n..X.\n....\n....",
            "line 2, column 3: the grid has both Q and X",
        ),
        (
            ",,\n,,\n,Q,\n,,\n,,",
            "line 1, column 1: empty rows both above and below",
        ),
        ("", "line 1, column 1: no board here"),
        ("n = 8\n...\n...\n...", "line 1, column 1: this says n = 8"),
        (
            "NaN,0,0\n0,0,0\n0,0,0",
            "line 1, column 1: unknown character 'N'",
        ),
        ("Q\0.\0", "line 1, column 2: a NUL byte"),
        (
            "n = 4\ninit = [[0, 4]]",
            "line 2, column 13: expected a square on the board",
        ),
        (
            "n = 4\nblocks = [[0, 1]]",
            "line 2, column 12: expected a square on the board",
        ),
        (
            "n = 4\nnumdiags = 2\ndiags = [[1, 1]]",
            "line 2, column 12: numdiags is 2, but diags lists 1",
        ),
        (
            "n = 4\nblocks = [[1, 1]",
            "line 2, column 17: expected `[`, but the file ends",
        ),
        (
            "leting init = [[0, 0]]\nletting n = 4",
            "line 1, column 1: expected one of n,",
        ),
        ("n = 4\nn = 5", "line 2, column 1: n is given twice"),
        ("..*.\n....\n....\n....", "line 1, column 3: * is ambiguous"),
        (
            "+Q++\n++++\n++++\n++++",
            "line 1, column 1: unknown character '+' in \"+Q++\"; --marks",
        ),
        ("some\n.\nwords", "line 1, column 1: no board here"),
        ("5\n...\n...\n...", "line 1, column 1: 5 is neither"),
        (
            "...\n...\n...\nand\n...\n...\n...",
            "line 5, column 1: a second board",
        ),
        (
            "queens at b4 and d5\nn = 8",
            "line 1, column 1: this text leaves open",
        ),
        (
            "placed: (0,0)\nn = 8",
            "line 1, column 1: this text leaves open",
        ),
        (
            "n = 8\nthe corners are blocked",
            "line 2, column 1: this text leaves open",
        ),
        (
            "n = 8\nBlocked\nb4 d5",
            "line 2, column 1: this text leaves open whether the squares are queens",
        ),
        (
            "n = 8\n[(1, 2), (3, 5)]",
            "line 2, column 3: these squares could count from 0 or from 1",
        ),
        (
            "block(1,2). block(3,4).",
            "line 1, column 1: the size is missing",
        ),
        (
            "num(1). num(2). num(4).",
            "line 1, column 1: the facts that number the rows leave out 3",
        ),
        ("num(1..4).\nblok(1,2).", "line 2, column 1: unknown fact"),
        (
            "num(1..4).\nblock(1,5).",
            "line 1, column 1: 1:5 is off the board",
        ),
        (
            "num(1..4).\n%*\nblock(1,2).\n*%",
            "line 2, column 1: unknown character '%'",
        ),
        (
            "0,0,\n#\n0,0,0\n0,0,0",
            "line 2, column 2: the grid is ragged",
        ),
        (
            "n = 4\nWall(1,4)",
            "line 2, column 1: this text leaves open",
        ),
        ("num(1..4). Wall(1,4).", "line 1, column 12: unknown fact"),
        (
            "num(1..4).\n(1,2).",
            "line 2, column 2: facts and bare squares are mixed",
        ),
        (
            "n = 4\nblocked = [(0,0),(1,1),(2,2),(3,3)]",
            "line 2, column 1: this text leaves open",
        ),
        (
            "Blocked: b4 d3 a2 c1",
            "line 1, column 1: this text leaves open",
        ),
        (
            "n = 8\nd4 % blocked",
            "line 2, column 4: this text leaves open",
        ),
        (
            "Queen on D10\nn = 10",
            "line 1, column 1: this text leaves open",
        ),
        (
            "Queen: 10:3\nn = 12",
            "line 1, column 1: this text leaves open",
        ),
        (
            "n = 8 (queen at d4)",
            "line 1, column 7: this text leaves open",
        ),
        (
            "n = 8\n8 2\n1 8\n3 5",
            "line 2, column 1: this could be a size or a queen",
        ),
        (
            "{\"n\":4,\"columns\":[2,4,1,3],\"blocked\":[[1,2]]}",
            "line 1, column 1: JSON holds only whole",
        ),
        (
            "row(1..8). col(1..6).",
            "line 1, column 1: the facts give the board two sizes",
        ),
        (
            "size(8). size(6).",
            "line 1, column 10: the facts give the board two sizes",
        ),
        ("0 2 0 0", "line 1, column 1: entry 1 is 0"),
        ("n = 65", "line 1, column 5: expected a size from 0 to 64"),
    ];
    for (text, message) in cases {
        let error = Board::parse(text).unwrap_err().to_string();
        assert!(error.starts_with(message), "{text:?}: {error}");
    }
    assert!(matches!(
        Reader::new().size(5).board(GRID.as_bytes()),
        Err(Error::Parse { line: 1, .. })
    ));
    assert!(
        Board::parse(vec![b'.'; Board::MAX_FILE_BYTES + 1])
            .unwrap_err()
            .to_string()
            .contains("1 MB")
    );
}

#[test]
fn dashes_with_padding_are_rows() {
    assert_eq!(
        Board::parse("-,-,-,\nQ,#,#,\n-,-,-,").unwrap(),
        Board::parse("...\nQ##\n...").unwrap()
    );
}

#[test]
fn a_closing_number_is_no_board_of_its_own() {
    for text in [
        "###\n---\n---",
        "|#|#|#|\n| | | |\n| | | |",
        "0: ###\n1: ...\n2: ...",
        "#,#,#\n.,.,.\n.,.,.",
    ] {
        for number in ["0", "1", "10"] {
            assert_eq!(
                Board::parse(format!("{text}\n{number}"))
                    .unwrap()
                    .to_string(),
                "# # #\n. . .\n. . ."
            );
        }
    }
}

#[test]
fn a_size_of_ten_is_no_row() {
    let board = Board::parse(format!("10\n{}Q---------\n", "----------\n".repeat(9))).unwrap();
    assert_eq!(board.queens().collect::<Vec<_>>(), [Square::new(9, 0)]);
}

#[test]
fn a_damaged_sheet_is_no_smaller_board() {
    let dashes = "- - - -\n- - - -\n- - - -\n- - --\n";
    for text in [
        "_;q;;\n;;q;q\n;;;\n;;;\n",
        "q;;';\n;;;\n;;;\n;;;\n",
        ";;;\n;;|;q\n;;;\n;;;\n",
        ";;;\n;;;\n;;;\n;;1\n",
        dashes,
    ] {
        assert!(
            Board::parse(text).ok().is_none_or(|board| board.n() == 4),
            "{text}"
        );
    }
}

#[test]
fn labels_with_no_cells_are_refused() {
    for text in ["00;;;\n;23\n`", "|7| |\n| |23|", "a,b\n7,,\n,,23"] {
        assert!(
            matches!(
                marked("Q+*").board(text.as_bytes()),
                Err(Error::Parse { .. })
            ),
            "{text}"
        );
    }
}

#[test]
fn a_smaller_numdiags_takes_the_first_diagonals() {
    let text = "n = 3\nnumdiags = 1\ndiags = [[1, 1], [0, 0]]";
    let (board, summary) = Reader::new().board(text.as_bytes()).unwrap();
    assert_eq!(board, Board::parse(".#.\n#..\n...").unwrap());
    assert_eq!(
        summary.to_string(),
        "3x3 parameter file, 0 queens, 2 blocked, the first 1 of 2 diagonals"
    );
}

#[test]
fn lists_and_named_marks_make_boards_too() {
    let queens = |board: Board| {
        board
            .queens()
            .map(|queen| queen.to_string())
            .collect::<Vec<_>>()
            .join(" ")
    };
    for text in [
        "8/8/8/3Q4/1Q6/8/8/8 w - - 0 1",
        "n = 8\nb4, d5",
        "n = 8\nb4\nd5",
        "8\n5:2 4:4",
        "size(8). queen(5,2). queen(4,4).",
    ] {
        assert_eq!(queens(text.parse().unwrap()), "4:4 5:2", "{text}");
    }
    assert_eq!(
        queens(
            Reader::new()
                .size(8)
                .board(&b"[(0, 1), (3, 5)]"[..])
                .unwrap()
                .0
        ),
        "1:2 4:6"
    );
    for text in ["2 4 1 3", "1302", "b4 d3 a2 c1", "XQXX\nXXXQ\nQXXX\nXXQX"] {
        assert_eq!(queens(text.parse().unwrap()), "1:2 2:4 3:1 4:3", "{text}");
    }
    for (marks, text) in [
        ("Q.*", "....\nQ...\n..*.\n...."),
        ("x+", "+-+-+\n++++\nX+++\n++#+\n++++"),
    ] {
        assert_eq!(marked(marks).board(text.as_bytes()).unwrap().0, expected());
    }
}

#[test]
fn text_that_names_a_square_must_agree_with_the_drawing() {
    const GRID: &str = ". Q . .\n. . . Q\nQ . . .\n# . Q .\n";
    let agreeing = [
        "Blocked: a1",
        "Queen on b4, blocked square a1",
        "The square at row 4, column 1 is blocked",
        "Blocked squares (3, 0)",
        "First queen at 1:2",
        "Solved on an i7 at 12:30",
        "Blocked N-queens, case 1: 4 queens",
        "$ Blocked: b2",
    ];
    let differing = [
        "Blocked: a1, b2",
        "Blocked: b4",
        "Blocked: 2:2",
        "Blocked: h8",
        "Blocked squares are 2 2",
        "b2 is forbidden",
        "Queen on a1",
        "Place a queen at (2, 2) first",
        "There is one more in row 2, column 2",
    ];
    for (lines, is_read) in [(&agreeing[..], true), (&differing[..], false)] {
        for text in lines
            .iter()
            .flat_map(|line| [format!("{line}\n{GRID}"), format!("{GRID}\n{line}\n")])
        {
            let as_puzzle = text
                .parse::<Board>()
                .map(drop)
                .map_err(|error| error.to_string());
            let as_solution = super::check(Reader::new(), &text).map(drop);
            for outcome in [as_puzzle, as_solution] {
                let is_refused = outcome
                    .as_ref()
                    .is_err_and(|error| error.contains("names squares"));
                assert!(
                    if is_read { outcome.is_ok() } else { is_refused },
                    "{text}{outcome:?}"
                );
            }
        }
    }
    assert!(super::check(Reader::new(), "Blocked: b4\n2 4 1 3").is_err());
    let captioned = |columns| {
        super::check(
            Reader::new(),
            format!("Solution 1 (columns {columns})\n{GRID}"),
        )
    };
    assert!(captioned("2 4 1 3").is_ok() && captioned("3 1 4 2").is_err());
}
