//! `check` and `--board`. The notations themselves are tested with the library.

use crate::{piped, run};

#[test]
fn check_reads_back_every_text_format() {
    let formats = [
        "columns",
        "columns --zero-based",
        "json --zero-based",
        "algebraic",
        "fen",
        "json",
        "board",
        "board --marks Q0",
        "board --marks 10",
        "board --marks 01",
        "board --marks *_",
    ];
    for format in formats {
        for (list, count) in [
            ("1", "1 valid solution"),
            ("6 --block a6", "4 valid solutions"),
            ("10 --unique", "92 valid solutions"),
            ("10 --last", "1 valid solution"),
        ] {
            let listed = run(&format!("list {list} --format {format}")).exits(0);
            let resaved = format!(
                "\u{feff}My results\r\n\r\n{}",
                listed.replace('\n', " \r\n")
            );
            for text in [listed, resaved] {
                assert_eq!(
                    piped(&text, "check").exits(0).trim(),
                    count,
                    "{list} {format}"
                );
            }
        }
    }
    assert_eq!(
        piped(&run("list 11 --format board").exits(0), "check").exits(0),
        "2680 valid solutions\n"
    );
    assert_eq!(
        piped(&run("solve 5000").exits(0), "check -").exits(0),
        "1 valid solution\n"
    );
}

#[test]
fn check_names_what_is_wrong() {
    for (text, words) in [
        ("[1, 2, 3, 4]\n2 4 1 3", "line 1"),
        ("1 1 1 1", "1:1 and 2:1"),
    ] {
        let checked = piped(text, "check");
        assert!(checked.stderr.contains(words), "{checked:?}");
        checked.exits(1);
    }
    piped("Number of solutions:\n0\n", "check").fails(2, "no solutions found");
    run("check 8").fails(2, "use `queencount 8`");
    piped("1-2-3-4\n2 4 1 3", "check").fails(2, "line 1");
    piped("2,,4,1,3", "check").fails(2, "entry 2 is empty");
    piped("2 4 1 5", "check").fails(1, "off the board");
    piped(".Q..\n...Q\n....\n..Q.\n", "check").fails(1, "row 3 has no queen");
    piped("Solution 1\n. Q . .\n. . . Q\n. . . .\n. . Q .\n", "check")
        .fails(1, "row 3 has no queen");
    piped("2 4 1 3\n3 one 4 2\n", "check").fails(2, "line 2");
    piped(".Q..\n...Q\n", "check").fails(2, "not square");
    piped("", "check").fails(2, "no solutions found");
}

#[test]
fn a_clash_is_told_and_drawn_in_the_file_s_own_numbering() {
    let said = |text| {
        let checked = piped(text, "check");
        let said = checked.stderr.clone();
        checked.exits(1);
        said
    };
    assert_eq!(
        said("2 4 1 3\n1 3 4 2\n"),
        "error: stdin: line 2: the queens on 2:3 and 3:4 attack each other (c3 and d2)\n  \
         1 2 3 4\n1 Q . . .\n2 . . X .\n3 . . . X\n4 . Q . .\n"
    );
    assert_eq!(
        said("[0, 2, 3, 1]"),
        "error: stdin: line 1: the queens on 1:2 and 2:3 attack each other (counted from 0)\n  \
         0 1 2 3\n0 Q . . .\n1 . . X .\n2 . . . X\n3 . Q . .\n"
    );
    let too_large_to_draw: Vec<_> = (0..27).map(|column| column.to_string()).collect();
    piped(&too_large_to_draw.join(" "), "check").fails(1, "0:0 and 1:1");
    piped("1 3 0 2", "check --complete").fails(1, "2 0 3 1 (columns from 0) is missing");
}

#[test]
fn a_stated_total_is_the_number_read_or_the_true_count() {
    let [all, three] = ["list 6", "list 6 --limit 3"].map(|line| run(line).exits(0));
    for total in [
        "@",
        "Total: @",
        "Total solutions: @",
        "Found @ solutions",
        "count = @",
        "Solutions for n = 6: @",
    ] {
        let stating = |number: &str| total.replace('@', number) + "\n";
        for (solutions, number, code) in [
            (&all, "4", 0),
            (&three, "3", 0),
            (&three, "4", 0),
            (&all, "5", 1),
            (&all, "3", 1),
        ] {
            piped(&(solutions.clone() + &stating(number)), "check").exits(code);
            piped(&(stating(number) + solutions), "check").exits(code);
        }
    }
    piped(&format!("{all}Total: 5"), "check").fails(1, "line 5: the total of 5 is neither");
    piped(&format!("0 solutions\n{all}"), "check").exits(1);
    piped(
        &format!("n = 3: 0 solutions\n2 4 1 3\n1 solution\n{all}4 solutions\nTotal time: 7"),
        "check",
    )
    .exits(0);
}

#[test]
fn a_listed_board_reads_back_as_a_board() {
    for marks in ["Q.", "Q0", "X."] {
        let board = run(&format!(
            "list 8 --block a8 --format board --limit 1 --marks {marks}"
        ))
        .exits(0);
        assert_eq!(
            piped(&board, "list --board -").exits(0),
            "2 4 6 8 3 1 7 5\n"
        );
    }
}

#[test]
fn whatever_list_draws_reads_back_with_the_same_marks() {
    for marks in [
        "Q+", ".Q", "01", "23", "|-", "[]", "%=", "Qq", "So", "♛·", "Q#", "Q.*", "#.Q", "'/:",
    ] {
        let block = if marks == "Q#" { "" } else { "--block 1:1,3:3" };
        for (list, count) in [
            ("1".to_owned(), "1 valid solution\n"),
            (format!("6 {block}"), "4 valid solutions\n"),
        ] {
            let drawn = run(&format!("list {list} --marks {marks}")).exits(0);
            assert_eq!(
                piped(&drawn, &format!("check --marks {marks}")).exits(0),
                count,
                "{drawn}"
            );
        }
        let drawn = run(&format!("list 6 {block} --limit 1 --marks {marks}")).exits(0);
        assert_eq!(
            piped(&drawn, &format!("count --board - --marks {marks}")).exits(0),
            "1\n",
            "{drawn}"
        );
        assert_eq!(
            piped(&drawn, &format!("list --board - --limit 1 --marks {marks}")).exits(0),
            drawn
        );
    }
}

#[test]
fn marks_for_drawing_leave_a_usual_file_alone() {
    let drawn = piped("0100\n0000\n0000\n0000", "solve --board - --marks 01").exits(0);
    assert!(drawn.starts_with("Solution 1\n1 0 1 1\n"), "{drawn}");
}

#[test]
fn stderr_says_what_was_read() {
    let said = |text, line| {
        piped(text, line)
            .stderr
            .lines()
            .next()
            .unwrap_or_default()
            .to_owned()
    };
    let titled = "Mine\n.Q..\n....\n....\n...#\nby me";
    assert_eq!(
        said(titled, "count --board - --quiet"),
        "stdin: 4x4 grid, 1 queen, 1 blocked, 2 lines of text skipped"
    );
    assert_eq!(
        said("2413\n3142", "check"),
        "stdin: 2 lists of columns from 1, 4x4"
    );
    assert_eq!(said("2413\n3142", "check --quiet"), "");
    piped(".*\n..", "count --board -").fails(2, "line 1, column 2: * is ambiguous");
    piped("only words", "check").fails(2, "1 line of text skipped");
}

#[test]
fn complete_wants_every_solution_once() {
    let listed = run("list 8").exits(0);
    let mut lines: Vec<_> = listed.lines().collect();
    let check = |lines: &[&str]| piped(&lines.join("\n"), "check --complete");
    assert_eq!(
        check(&lines).exits(0),
        "92 valid solutions, with none missing or repeated\n"
    );
    lines.sort_by_key(|line| &line[6..]);
    assert!(
        check(&[&lines[..], &["3 1 4 2", "2 4 1 3"]].concat())
            .exits(0)
            .starts_with("94 ")
    );
    check(&[&lines[..], &["3 1 4 2"]].concat()).fails(1, "2 4 1 3 (columns from 1) is missing");
    for index in [0, 50, 91] {
        let others = [&lines[..index], &lines[index + 1..]].concat();
        check(&others).fails(1, &format!("{} (columns from 1) is missing", lines[index]));
        let twice = [&lines[..=index], &lines[index..]].concat();
        check(&twice).fails(
            1,
            &format!(
                "line {}: the solution {} (columns from 1) is repeated",
                index + 2,
                lines[index]
            ),
        );
    }
    check(&[&lines[..], &lines[..1]].concat()).fails(1, "line 93");
    piped(&run("solve 33").exits(0), "check --complete").fails(2, "n = 32");
}
