//! Files of solutions: what reads, what is wrong, and what is refused.

use super::{check, marked};
use queencount::{Reader, Solution};

/// `3 1 4 2`.
const GRID: &str = "..Q.\nQ...\n...Q\n.Q..\n";

#[test]
fn layouts_of_several_boards_read_in_order_and_a_wrong_board_in_them_is_found() {
    let read = |text: &str| check(Reader::new(), text).map(|(solutions, _)| solutions.join(", "));
    for (text, expected) in [
        ("Board size? . Q . .\n. . . Q\nQ . . .\n. . Q .", "2 4 1 3"),
        ("Enter n: 0 1 0 0\n0 0 0 1\n1 0 0 0\n0 0 1 0", "2 4 1 3"),
        (
            "Enter the number of queens: .Q..\n...Q\nQ...\n..Q.",
            "2 4 1 3",
        ),
        (",Q,,,\n,,,Q,\nQ,,,,\n,,Q,,", "2 4 1 3"),
        ("0;1;0;0;\n0;0;0;1;\n1;0;0;0;\n0;0;1;0;", "2 4 1 3"),
        (
            ". Q . .    . . Q .\n. . . Q    Q . . .\nQ . . .    . . . Q\n. . Q .    . Q . .",
            "2 4 1 3, 3 1 4 2",
        ),
        (
            ".Q.. ..Q. .Q..\n...Q Q... ...Q\nQ... ...Q Q...\n..Q. .Q.. ..Q.",
            "2 4 1 3, 3 1 4 2, 2 4 1 3",
        ),
        (
            ". Q . .\t. . Q .\n. . . Q\tQ . . .\nQ . . .\t. . . Q\n. . Q .\t. Q . .",
            "2 4 1 3, 3 1 4 2",
        ),
        (
            "| |Q| | |  | | |Q| |\n| | | |Q|  |Q| | | |\n|Q| | | |  | | | |Q|\n| | |Q| |  | |Q| | \
             |",
            "2 4 1 3, 3 1 4 2",
        ),
        (
            "Size? .Q.. | ..Q.\n...Q | Q...\nQ... | ...Q\n..Q. | .Q..",
            "2 4 1 3, 3 1 4 2",
        ),
        (
            "[[[0]], [], [], [[1, 3, 0, 2], [2, 0, 3, 1]]]",
            "1, 2 4 1 3, 3 1 4 2",
        ),
        ("2 4 6 1 3 5\n3 6 2 5 1 4\n4", "2 4 6 1 3 5, 3 6 2 5 1 4"),
    ] {
        assert_eq!(read(text).as_deref(), Ok(expected), "{text}");
    }
    for text in [
        "Board size? Q . . .\n. . . Q\nQ . . .\n. . Q .",
        ",Q,,,\n,,Q,,\nQ,,,,\n,,Q,,",
        ". Q . .    . . Q .\n. . . Q    Q . . .\nQ . . .    . Q . .\n. . Q .    . . . Q",
        "[[[0]], [], [], [[1, 3, 0, 2], [2, 0, 1, 3]]]",
    ] {
        assert!(
            read(text).is_err_and(|fault| fault.starts_with("wrong:")),
            "{text}"
        );
    }
    assert!(
        read(",Q,,,Q\n,,,Q,\nQ,,,,\n,,Q,,").is_err(),
        "a queen in the spare cell is no separator"
    );
}

#[test]
fn what_textbooks_judges_and_solvers_print_reads() {
    let texts = [
        "X X Q X\nQ X X X\nX X X Q\nX Q X X",
        ". . * .\n* . . .\n. . . *\n. * . .",
        "- - * -\n* - - -\n- - - *\n- * - -",
        "* * Q *\nQ * * *\n* * * Q\n* Q * *",
        "# # Q #\nQ # # #\n# # # Q\n# Q # #",
        "YES\n0 0 1 0\n1 0 0 0\n0 0 0 1\n0 1 0 0\n1\n",
        "4 4\n..Q.\nQ...\n...Q\n.Q..",
        "Title\n----\n--Q-\nQ---\n---Q\n-Q--\n----\n",
        "-*-*-*-*-*-\n..Q.\nQ...\n...Q\n.Q..\n-*-*-*-*-*-",
        "```\n..Q.\n\nQ...\n\n...Q\n\n.Q..\n```",
        " _______________\n|___|___|_Q_|___|\n|_Q_|___|___|___|\n|___|___|___|_Q_|\n|___|_Q_|___|___|",
        "  a b c d\n4 . . ♛\u{fe0e} . 4\n3 ♛ . . . 3\n2 . . . ♛ 2\n1 . ♛ . . 1\n  a b c d",
        "\"\",\"V1\",\"V2\",\"V3\",\"V4\"\n\"1\",0,0,1,0\n\"2\",1,0,0,0\n\"3\",0,0,0,1\n\"4\",0,1,0,0",
        "0,1,2,3\n0,0,1,0\n1,0,0,0\n0,0,0,1\n0,1,0,0",
        "Row 1: . . Q .\nRow 2: Q . . .\nRow 3: . . . Q\nRow 4: . Q . .",
        "0.0e+00 -0.0 1.000e+00 0.0\n1.0 0.0 0.0 0.0\n0.0 0.0 0.0 1.0\n0.0 1.0 0.0 0.0",
        "array([[0., 0., 1., 0.],\n       [1., 0., 0., 0.],\n       [0., 0., 0., 1.],\n       \
         [0., 1., 0., 0.]])",
        "[False, False, True, False]\n[True, False, False, False]\n[False, False, False, \
         True]\n[False, True, False, False]",
        "[' ', ' ', 'Q', ' ']\n['Q', ' ', ' ', ' ']\n[' ', ' ', ' ', 'Q']\n[' ', 'Q', ' ', ' ']",
        "board = [0 0 1 0; 1 0 0 0; 0 0 0 1; 0 1 0 0]",
        "x = \n[| 0, 0, 1, 0\n | 1, 0, 0, 0\n | 0, 0, 0, 1\n | 0, 1, 0, 0\n |];\n----------",
        "\"..Q.\",\"Q...\",\"...Q\",\".Q..\"",
        "[..Q., Q..., ...Q, .Q..]",
        "[\"0010\", \"1000\", \"0001\", \"0100\"]",
        "Solution 1\n) ) ( )\n( ) ) )\n) ) ) (\n) ( ) )\n",
        "Solution 1\n1 1 0 1\n0 1 1 1\n1 1 1 0\n1 0 1 1\n",
        "4\n3 1 4 2",
        "3 1 4 2 (2)",
        "3.0, 1.0, 4.0, 2.0",
        "\"3 1 4 2\"",
        ",,\"3\",\"1\",\"4\",\"2\",,\n,,,,,,,",
        "03 01 04 02",
        "[1] 3 1 4 2",
        "Solution: 3142",
        "<2, 0, 3, 1>",
        "Exported 2026-12-25 10:30:00\n25/12/2026\n8 x 8 board? No.\n3 1 4 2 $ 1 2 3 4",
        "Queens on b4 and d5, say\n3 1 4 2",
        "% q = first\nq = array1d(1..4, [3, 1, 4, 2]); % found\n%%%mzn-stat: nodes=2413",
        "q = [1: 3, 2: 1, 3: 4, 4: 2];",
        "N = 4,\nQs = [3, 1, 4, 2] ? ;\nno",
        "queens([3,1,4,2]).",
        "[1-3, 2-1, 3-4, 4-2]",
        "clingo version 5.4.1\nAnswer: 1\nrow(1) row(2) row(3) row(4) queen(4,2) queen(1,3) \
         queen(2,1) queen(3,4)\nModels : 1+\nTime : 0.001s (Solving: 0.00s 1st Model: 0.00s \
         Unsat: 0.00s)",
        "(1, 3)\n(2, 1)\n(3, 4)\n(4, 2)",
        "{\"tool\": {\"rows\": [1, 2, 3, 4]}, \"columns\": [3, 1, 4, 2], \"note\": \"é % (2)\"}",
        "#1\n4 x 4\n50% done\nQ(4) results\nsolve(4)\n..Q.\nQ...\n...Q\n.Q..",
        "# N = 4\n// n=4\nN-Queens, March 12, 2024\nVersion 1.2.3.4\n1.\nSolution 1 (3, 1, 4, \
         2):\n..Q.\nQ...\n...Q\n.Q..",
        "Solution 1 (columns 3 1 4 2)\n..Q.\nQ...\n...Q\n.Q..",
        "     [,1] [,2] [,3] [,4]\n[1,]    0    0    1    0\n[2,]    1    0    0    0\n[3,]    \
         0    0    0    1\n[4,]    0    1    0    0",
        ",0,1,2,3\n0,2,0,3,1",
        "q1,q2,q3,q4\n3,1,4,2",
        "SOLN  COLUMN\n #   1 2 3 4\n\n 1   3 1 4 2",
        "[\n [\"..Q.\",  // Solution 1\n  \"Q...\",\n  \"...Q\",\n  \".Q..\"]\n]",
        "array([2, 0, 3, 1], dtype=int32)",
        "[np.int64(2), np.int64(0), np.int64(3), np.int64(1)]",
        "{\"q\" : [3, 1, 4, 2]}",
        "n=4: [3,1,4,2]",
        "4-queens: [3,1,4,2] found in 0.1s",
        "c4\na3\nd2\nb1",
        ",0.0,1.0,2.0,3.0\n\n0.0,0,0,1E+00,0\n1.0,1,0,0,0\n2.0,0,0,0,1\n3.0,0,1,0,0",
        "3E+00,1E+00,4E+00,2E+00",
        "八皇后\n3 1 4 2",
    ];
    let unread: Vec<_> = texts
        .iter()
        .map(|text| (text, check(Reader::new(), text).map(|(read, _)| read)))
        .filter(|(_, read)| *read != Ok(vec!["3 1 4 2".to_owned()]))
        .collect();
    assert!(unread.is_empty(), "{unread:#?}");
}

#[test]
fn nothing_that_could_be_data_is_skipped() {
    let cases = [
        ("((3 1 4 2) (4 3 2 1))", "wrong: line 1"),
        ("1 2 3 4\n3 1 4 2", "wrong: line 1"),
        (&format!("1 2 3 4\n{GRID}"), "wrong: line 1"),
        (&format!("{GRID}1 2 3 4"), "wrong: line 5"),
        (
            "| | | |Q|\n| | |Q| |\n| |Q| | |\n|Q| | | |\n3 1 4 2",
            "wrong: line 1",
        ),
        (
            "| | | | |\n| | | | |\n| | | | |\n| | | | |\n3 1 4 2",
            "wrong: line 1: row 1 has no queen",
        ),
        (
            "--Q-\n----\n---Q\n-Q--\n\n--Q-\nQ---\n---Q\n-Q--",
            "wrong: line 1: row 2 has no queen",
        ),
        ("First: 4 3 2 1\n3 1 4 2", "wrong: line 1"),
        ("3142 4321", "wrong: line 1"),
        (
            "2 0 3 1\n3 1 4 2",
            "wrong: line 2: the queen on 3:5 is off the board",
        ),
        (
            "block(1,3). queen(1,3). queen(2,1). queen(3,4). queen(4,2).",
            "wrong: line 1: the queen on 1:3 stands",
        ),
        ("3 1 4 2\n2 0 3 1", "unread: line 2, column 1: entry 2 is 0"),
        (
            "c a3 d2 b1\n3 1 4 2",
            "unread: line 1, column 1: unknown character 'c'",
        ),
        (
            "OOQO\nQOOO\nOOOQ\nOQOO\n3 1 4 2",
            "unread: line 1, column 1: unknown character 'O' in \"OOQO\"; --marks",
        ),
        ("no no Q no\n3 1 4 2", "unread: line 1"),
        (
            "  Q\nQ\n   Q\n Q",
            "unread: line 1, column 4: the grid is not square",
        ),
        ("Solution 4 3 2 1\n3 1 4 2", "unread: line 1"),
        ("Qs = [2, four, 1, 3]\n3 1 4 2", "unread: line 1"),
        ("3 1 4 2\n...\n3 1 4 2", "unread: line 2"),
        ("3 1 4 2\n241", "unread: line 2, column 1: 241 is neither"),
        (
            &format!("{GRID}\n3"),
            "unread: line 6, column 1: 3 is neither",
        ),
        (
            &format!("3\n{GRID}{GRID}"),
            "unread: line 1, column 1: 3 is neither",
        ),
        (
            "n = 8\n3 1 4 2",
            "unread: line 1, column 1: this says n = 8",
        ),
        (
            "[[3, 1, 4, 2], [2, 4, 1, 3]",
            "unread: line 1, column 1: this bracket has no closing `]`",
        ),
        (
            "[3, 1, 4, 2)",
            "unread: line 1, column 12: this `)` closes no bracket",
        ),
        (
            "[3, 1, [4, 2]]",
            "unread: line 1, column 8: a bracket among",
        ),
        (
            "3 1 4.5 2",
            "unread: line 1, column 6: unknown character '.'",
        ),
        (
            "1 . . Q .\n2 Q . . .\n4 . . . Q\n3 . Q . .",
            "unread: line 2, column 1: an unknown character at the start",
        ),
        (
            &format!("a b c d e\n{GRID}"),
            "unread: line 1, column 1: these are labels for 5 columns",
        ),
        (
            "2Q1/Q3/3K/1Q2",
            "unread: line 1, column 9: unknown character 'K'",
        ),
        (
            "2Q1/Q3/3Q",
            "unread: line 1, column 1: the FEN is not square",
        ),
        ("2Q1/Q3/3Q/1Q2 1Q2/1Q2/Q3/2Q1", "wrong: line 1"),
        (
            "{\"n\": 4, \"colums\": [3, 1, 4, 2]}",
            "unread: line 1, column 33: not a JSON object with a list of `columns`",
        ),
        ("#302 2031", "unread: line 1"),
        ("1Q2/3QaQ3/2Q1 w - - 0 1\n2Q1/Q3/3Q/1Q2", "unread: line 1"),
        (
            "Row 1: 1\nRow 2: 2\nRow 3: 3\nRow 4: 4",
            "unread: line 1, column 1: these lines seem to list queens",
        ),
        (
            "- - - -\n- - - -\n- - - -\n- - - -\n\n3 1 4 2",
            "wrong: line 1: row 1 has no queen",
        ),
        (
            &format!("____\n____\n____\n____\n{GRID}"),
            "wrong: line 1: row 1 has no queen",
        ),
        ("3 1 4 2\n[1, 2, None, None]", "unread: line 2"),
        ("3 1 4 2\n3,1,NA,NA", "unread: line 2"),
        ("A { {{", "unread: line 1"),
        ("Solution: 3142\nSolution: 3152", "wrong: line 2"),
        ("Board 1: 3142\nBoard 2: 314", "wrong: line 2"),
        ("3 1 4 2\nAnswer: 1234", "wrong: line 2"),
        ("3 1 4 2\nSolution 2: 1.0 2.0 3.0 4.0", "wrong: line 2"),
        ("3 1 4 2\nSolution 2: a b c d", "unread: line 2"),
        (
            "3 1 4 2\nSolution 2: 3 1 4",
            "unread: line 2, column 1: unexpected word",
        ),
        (
            "3 1 4 2\nSolution 2: []",
            "unread: line 2, column 13: an empty list",
        ),
        (
            "3 1 4 2\nrow 1 col 1, row 2 col 2, row 3 col 3, row 4 col 4",
            "unread: line 2",
        ),
        (
            "q(1,3) q(2,1) q(3,4) q(4,2)\nAnswer: 2\nq(1,1)",
            "wrong: line 3: row 2 has no queen",
        ),
        (
            "1 2 3 4\n\n. . Q .\nQ . . .\n. . . Q\n. Q . .",
            "wrong: line 1",
        ),
        ("Try: 1 2 3 4\n3 1 4 2", "wrong: line 1"),
        ("Try 1 2 3 4\n3 1 4 2", "unread: line 1"),
        ("a1 a2 a3 a4\n3 1 4 2", "unread: line 1"),
        (&format!("{GRID}a1 a2 a3 a4"), "unread: line 5"),
        (
            "Try 4 3 2 1:\n3 1 4 2",
            "unread: line 1, column 1: this heading holds",
        ),
        ("b4Qd3 a2 c1\nc4 a3 d2 b1", "unread: line 1"),
        ("aQ2/3Q/Q3/2Q1 w - - 0 1\n2Q1/Q3/3Q/1Q2", "unread: line 1"),
        ("{\"n\":4,\"columns\":[2.4,1,3]}\n3 1 4 2", "unread: line 1"),
        (
            "?- queens(4, Qs). Qs = [1, 2, 3, 4]\n3 1 4 2",
            "unread: line 1",
        ),
        (
            "quen(1,3) queen(2,1)",
            "unread: line 1, column 1: unknown fact",
        ),
    ];
    let verdicts = cases
        .iter()
        .map(|(text, start)| (text, start, check(Reader::new(), text)));
    let missed: Vec<_> = verdicts
        .filter(|(_, start, read)| !read.as_ref().is_err_and(|fault| fault.starts_with(**start)))
        .collect();
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn the_summary_says_what_was_read_and_what_was_not() {
    let cases = [
        ("2 0 3 1", "4x4 list of columns from 0, 4 queens", false),
        (
            "1\n3 1 4 2\n2Q1/Q3/3Q/1Q2",
            "2 lists of columns from 1, 1 FEN position, 1x1 to 4x4",
            false,
        ),
        (
            &format!("2\n{GRID}{GRID}"),
            "2 grids, 4x4, 1 line of text skipped",
            true,
        ),
        (
            "3 1 4 2 $ 1 2 3 4",
            "4x4 list of columns from 1, 4 queens, 1 comment skipped",
            true,
        ),
        (
            &format!("{GRID}Total solutions: 3"),
            "4x4 grid, 4 queens, 1 line of text skipped, but line 5 gives a total of 3",
            true,
        ),
        ("hello", "no board, 1 line of text skipped", true),
    ];
    for (text, words, left_something_out) in cases {
        let (_, summary) = check(Reader::new(), text).unwrap();
        assert_eq!(
            (summary.to_string().as_str(), summary.left_something_out()),
            (words, left_something_out)
        );
    }
}

#[test]
fn the_numbers_of_thousands_of_headings_are_not_data() {
    let forms = [
        "Solution K\n@",
        "Solution K (class of 8)\n@",
        "Solution #K:\n@",
        "Answer: K\n@",
        "#K\n@",
        "K.\n@",
        "K) 3 1 4 2\n",
        "Solution K: 3142\n",
    ];
    for form in forms {
        let text: String = (1..=2500)
            .map(|number| form.replace('K', &number.to_string()).replace('@', GRID))
            .collect();
        let read = check(Reader::new(), text + "2500 solutions").map(|(read, _)| read.len());
        assert_eq!(read, Ok(2500), "{form}");
    }
}

#[test]
fn mixed_sizes_read_apart() {
    assert_eq!(
        check(Reader::new(), "a1\nc4 a3 d2 b1\n1\n3 1 4 2")
            .unwrap()
            .0,
        ["1", "3 1 4 2", "1", "3 1 4 2"]
    );
}

#[test]
fn named_marks_are_the_only_ones() {
    assert_eq!(
        check(marked("QO"), "ooQo\nqOOO\nOOOQ\nOQOO").unwrap().0,
        ["3 1 4 2"]
    );
    assert!(
        check(marked("QO"), GRID)
            .unwrap_err()
            .contains("unknown character '.'")
    );
    for marks in ["Q", "QQ", "Q,", "Q.#*", "Q "] {
        assert!(
            marks.parse::<queencount::notation::Marks>().is_err(),
            "{marks}"
        );
    }
}

#[test]
fn a_string_is_one_valid_solution() {
    assert_eq!(GRID.parse::<Solution>().unwrap().columns(), [2, 0, 3, 1]);
    assert_eq!(
        ["", "1", "0"].map(|text| text.parse::<Solution>().unwrap().n()),
        [0, 1, 1]
    );
    for (text, message) in [
        ("1 2", "attack"),
        ("3142 2413", "a second solution"),
        ("nothing", "no solution here"),
    ] {
        assert!(
            text.parse::<Solution>()
                .unwrap_err()
                .to_string()
                .contains(message),
            "{text}"
        );
    }
}

#[test]
fn a_list_that_lacks_queens_is_described_as_it_is() {
    let cases = [
        (
            "[-1, -1, -1, -1]",
            "unread: line 1, column 2: \"-1\" is no column",
        ),
        ("-1 -1 -1 -1", "\"-1\" is no column"),
        ("1,3,-1,2", "\"-1\" is no column"),
        ("[1, 3, 0]", "wrong: line 1: row 4 has no queen"),
        ("2 4 1", "wrong: line 1: row 4 has no queen"),
        (
            "0 4 7 2 6 1 3",
            "these 7 columns run from 0 to 7: a queen is missing",
        ),
        ("2413 3143", "wrong: line 1"),
    ];
    for (text, words) in cases {
        let fault = check(Reader::new(), text).unwrap_err();
        assert!(fault.contains(words), "{text}: {fault}");
    }
}
