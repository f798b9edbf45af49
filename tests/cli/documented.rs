//! Runs the `console` blocks of the documentation: after `$ ` comes a command, or a pipeline of
//! them, and then exactly what it prints.

use crate::{command, finish};

fn check(page: &str) {
    let folder = tempfile::tempdir().unwrap();
    let page = page.replace("\r\n", "\n");
    let blocks = page
        .split("```console")
        .skip(1)
        .map(|rest| rest.split_once("\n```").unwrap().0);
    let examples: Vec<_> = blocks
        .flat_map(|block| block.split("\n$ ").skip(1))
        .collect();
    assert!(!examples.is_empty());
    for example in examples {
        let (pipeline, expected) = example.split_once('\n').unwrap_or((example, ""));
        let printed = pipeline.split(" | ").fold(String::new(), |input, stage| {
            let arguments = stage
                .strip_prefix("queencount ")
                .expect("only queencount is run");
            finish(command(folder.path(), arguments), &input).exits(0)
        });
        assert_eq!(printed.trim_end(), expected.trim_end(), "$ {pipeline}");
    }
}

#[test]
fn the_tutorial_is_true() {
    check(include_str!("../../docs/tutorial.md"));
}

#[test]
fn the_usage_page_is_true() {
    check(include_str!("../../docs/usage.md"));
}

#[test]
fn the_reading_page_is_true() {
    check(include_str!("../../docs/reading.md"));
}
