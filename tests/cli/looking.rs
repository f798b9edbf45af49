use crate::{piped, run};

#[test]
fn listings_print_exactly_as_promised() {
    let cases = [
        ("list 4", "2 4 1 3\n3 1 4 2\n"),
        ("list 8 --limit 1", "1 5 8 6 3 7 2 4\n"),
        ("list 12 --last", "12 10 8 5 3 1 7 2 11 6 4 9\n"),
        ("list 4 --unique", "2 4 1 3 (2)\n"),
        ("list 4 --limit 1 --format algebraic", "b4 d3 a2 c1\n"),
        ("list 4 --limit 1 --format fen", "1Q2/3Q/Q3/2Q1\n"),
        ("list 4 --unique --format json", "{\"n\":4,\"columns\":[2,4,1,3],\"class_size\":2}\n"),
        ("list 4 --block 1:2 --marks X0", "Solution 1\n0 # X 0\nX 0 0 0\n0 0 0 X\n0 X 0 0\n\n1 solution\n"),
        ("list 3 --format board", "0 solutions\n"),
    ];
    cases.into_iter().for_each(|(line, expected)| assert_eq!(run(line).exits(0), expected, "{line}"));
    assert_eq!(run("list 8 --format svg").exits(0).matches("Solution ").count(), 92);
}

#[test]
fn check_reads_back_every_text_format() {
    let formats = [
        "columns",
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
            let resaved = format!("\u{feff}My results\r\n\r\n{}", listed.replace('\n', " \r\n"));
            for text in [listed, resaved] {
                assert_eq!(piped(&text, "check").exits(0).trim(), count, "{list} {format}");
            }
        }
    }
    assert_eq!(piped(&run("solve 5000").exits(0), "check -").exits(0), "1 valid solution\n");
}

#[test]
fn check_names_what_is_wrong() {
    piped("2 4 1 3\n1 3 4 2\n", "check").fails(1, "line 2: the queens on 2:3 and 3:4 attack each other");
    piped("[1, 2, 3, 4]\n2 4 1 3", "check").fails(1, "line 1");
    piped("1-2-3-4\n2 4 1 3", "check").fails(2, "line 1");
    piped("2,,4,1,3", "check").fails(2, "entry 2 is empty");
    piped("1 1 1 1", "check").fails(1, "1:1 and 2:1");
    piped("2 4 1 5", "check").fails(1, "off the board");
    piped(".Q..\n...Q\n....\n..Q.\n", "check").fails(1, "row 3 has no queen");
    piped("Solution 1\n. Q . .\n. . . Q\n. . . .\n. . Q .\n", "check").fails(1, "row 3 has no queen");
    piped("2 4 1 3\n3 one 4 2\n", "check").fails(2, "line 2");
    piped(".Q..\n...Q\n", "check").fails(2, "not square");
    piped("", "check").fails(2, "no solutions found");
}

#[test]
fn a_listed_board_reads_back_as_a_board() {
    for marks in ["Q.", "Q0", "X."] {
        let board = run(&format!("list 8 --block a8 --format board --limit 1 --marks {marks}")).exits(0);
        assert_eq!(piped(&board, "list --board -").exits(0), "2 4 6 8 3 1 7 5\n");
    }
}

#[test]
fn steps_follow_piped_lines() {
    assert_eq!(piped("\nx\nq\n\n", "list 8 --step --format columns").exits(0).lines().count(), 3);
    assert!(piped("\n", "list 8 --step").exits(0).ends_with("2 solutions shown\n"));
    assert!(
        piped("\n\nQ\n", "trace 4 --step").exits(0).ends_with("3 tried, 1 placement, 0 solutions so far\n")
    );
}

#[test]
fn what_cannot_be_shown_is_refused() {
    run("solve 3").fails(1, "no solution");
    run("solve 10000001").fails(2, "10000000");
    run("solve 1000 --format board").fails(2, "256");
    run("solve 27 --format algebraic").fails(2, "26");
    run("list 33").fails(2, "too large");
    run("list 8 --unique --place a1").fails(2, "symmetry");
    run("list 12 --format svg").fails(2, "--limit");
    run("trace 8 --format svg").fails(2, "--limit");
}

#[test]
fn trees_and_pictures_hold_the_whole_search() {
    let tree = run("tree 8 --format json").json();
    assert!(tree["nodes"] == "2057" && tree["exhaustive_nodes"] == "109601" && tree["levels"][8] == "92");
    let sampled = run("tree 32 --samples 20 --seed 1 --format json").json();
    assert!(
        sampled["estimate"].is_f64()
            && sampled["standard_error"].is_f64()
            && sampled["paths"][19].is_object()
    );
    assert_eq!(run("trace 4 --format svg").exits(0).matches("<circle").count(), 17);
    assert!(run("attacks 8 a1 --format svg").exits(0).contains("21 squares attacked, 42 safe"));
}
