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
        (
            "list 4 --unique --format json",
            "{\"n\":4,\"columns\":[2,4,1,3],\"class_size\":2}\n",
        ),
        (
            "list 4 --block 1:2 --marks X0",
            "Solution 1\n0 # X 0\nX 0 0 0\n0 0 0 X\n0 X 0 0\n\n1 solution\n",
        ),
        (
            "list 4 --block 1:2 --marks Q+* --limit 1",
            "Solution 1\n+ * Q +\nQ + + +\n+ + + Q\n+ Q + +\n\n1 solution shown\n",
        ),
        ("list 4 --zero-based", "1 3 0 2\n2 0 3 1\n"),
        (
            "solve 4 --zero-based --format json",
            "{\"n\":4,\"columns\":[1,3,0,2]}\n",
        ),
        ("list 3 --format board", "0 solutions\n"),
    ];
    cases
        .into_iter()
        .for_each(|(line, expected)| assert_eq!(run(line).exits(0), expected, "{line}"));
    assert_eq!(
        run("list 8 --format svg")
            .exits(0)
            .matches("Solution ")
            .count(),
        92
    );
}

#[test]
fn steps_follow_piped_lines() {
    assert_eq!(
        piped("\nx\nq\n\n", "list 8 --step --format columns")
            .exits(0)
            .lines()
            .count(),
        3
    );
    assert!(
        piped("\n", "list 8 --step")
            .exits(0)
            .ends_with("2 solutions shown\n")
    );
    assert!(
        piped("\n\nQ\n", "trace 4 --step")
            .exits(0)
            .ends_with("3 tried, 1 placement, 0 solutions so far\n")
    );
}

#[test]
fn a_key_runs_the_trace_on_to_each_solution_and_then_to_its_end() {
    for (keys, end) in [
        ("s\nq\n", " 1 solution so far\n"),
        ("s\ns\nq\n", " 2 solutions so far\n"),
        ("s\ns\ns\n", " 2 solutions\n"),
    ] {
        let shown = piped(keys, "trace 4 --step").exits(0);
        assert!(shown.ends_with(end), "{shown}");
    }
}

#[test]
fn what_cannot_be_shown_is_refused() {
    run("solve 3").fails(1, "no solution");
    run("solve 10000001").fails(2, "10000000");
    run("solve 1000 --format board").fails(2, "256");
    run("solve 27 --format algebraic").fails(2, "26");
    run("list 4 --zero-based --format fen").fails(2, "--zero-based");
    run("list 4 --marks Q# --block 1:1").fails(2, "third character");
    run("count 4 --marks Q+").fails(2, "--board");
    run("list 33").fails(2, "too large");
    run("list 8 --unique --place a1").fails(2, "symmetry");
    run("list 12 --format svg").fails(2, "--limit");
    run("trace 8 --format svg").fails(2, "--limit");
}

#[test]
fn trees_and_pictures_hold_the_whole_search() {
    let tree = run("tree 8 --format json").json();
    assert!(
        tree["nodes"] == "2057"
            && tree["exhaustive_nodes"] == "109601"
            && tree["levels"][8] == "92"
    );
    let sampled = run("tree 32 --samples 20 --seed 1 --format json").json();
    assert!(
        sampled["estimate"].is_f64()
            && sampled["standard_error"].is_f64()
            && sampled["paths"][19].is_object()
    );
    assert_eq!(
        run("trace 4 --format svg")
            .exits(0)
            .matches("<circle")
            .count(),
        17
    );
    assert!(
        run("attacks 8 a1 --format svg")
            .exits(0)
            .contains("21 squares attacked, 42 safe")
    );
}

#[test]
fn trace_takes_a_board_and_shows_attacks_and_masks() {
    let log = run("trace 4 --place 3:1 --block 1:2").exits(0);
    assert!(
        log.starts_with("try 1:1: clash, same column as the queen on 3:1\ntry 1:2: blocked\n"),
        "{log}"
    );
    assert!(
        log.ends_with("8 tried, 1 placement, 0 solutions\n"),
        "{log}"
    );
    assert!(
        piped("1Q2/4/4/4", "trace --board -")
            .exits(0)
            .contains("solution 1: 2 4 1 3")
    );
    let shown = run("trace 4 --limit 1 --attacks --masks").exits(0);
    assert!(
        shown.contains("1 Q x x x\n2 x x . .\n") && shown.contains("  0 1 0 0  rising  = 0b0010\n"),
        "{shown}"
    );
    let picture = run("trace 4 --place 2:4 --block 1:1 --format svg").exits(0);
    assert_eq!(
        (
            picture.matches("<circle").count(),
            picture.matches(">#<").count()
        ),
        (5, 1)
    );
    run("trace 4 --masks --format svg").fails(2, "--masks");
    run("trace").fails(2, "give the size");
}
