//! The prose that may share a line with a solution: a label or a prompt before it, and a remark
//! after it.

use super::facts;
use super::prose::{self, is_prose};
use super::terms::{Kind, count, terms};
use crate::notation::text::{is_number, is_unseparated};

/// A label is shorter than this.
const LABEL_BYTES: usize = 200;

pub struct Label {
    pub length: usize,
    /// Whether what follows is a solution, however little of it there is.
    pub vouches: bool,
}

/// The starts of a line that could be a label, in the order in which to try them. One of them is
/// empty.
pub fn candidates(text: &str) -> impl Iterator<Item = Label> + use<> {
    let text = &text[..(0..=text.len().min(LABEL_BYTES))
        .rfind(|&end| text.is_char_boundary(end))
        .unwrap_or(0)];
    let none = Label {
        length: 0,
        vouches: false,
    };
    ordinal(text).into_iter().chain([none]).chain(worded(text))
}

/// As in `q =`, `Solution 2:` or `Board size?`.
fn worded(text: &str) -> Vec<Label> {
    // Digits, for `8-queens:`.
    let start = text
        .trim_start_matches(['#', '%', '*', '>', ' ', '\t'])
        .trim_start_matches(char::is_numeric);
    if !start
        .trim_start_matches('-')
        .trim_start()
        .starts_with(char::is_alphabetic)
    {
        return Vec::new();
    }
    let ends = text
        .char_indices()
        .filter_map(|(at, character)| match character {
            ':' | '=' | '?' | '>' => Some(at + 1),
            '[' | '(' | '{' => text[..at].ends_with(' ').then_some(at),
            _ => None,
        });
    let label = |length: usize| {
        let label = &text[..length];
        let rest = text[length..].trim_start();
        let terms = terms(&text[..length]);
        let is_lone = |kind| terms.len() == 1 && terms[0].kind == kind;
        let opens_list = label.ends_with([':', '='])
            && (rest.starts_with(['[', '{']) || (rest.is_empty() && is_lone(Kind::Letters)));
        let is_plain =
            count(&terms, Kind::Value) <= 1 && !is_lone(Kind::Value) && !prose::has_board(label);
        (is_plain || is_prose(label)).then(|| Label {
            length,
            vouches: opens_list || prose::has_digits_of_solution(text),
        })
    };
    ends.filter_map(label).collect()
}

/// As in `3:`, `3.`, `3)`, `#3` or `[3]`.
fn ordinal(text: &str) -> Option<Label> {
    let (first, rest) = text.trim_start().split_once([' ', '\t'])?;
    let number = first
        .trim_start_matches(['#', '['])
        .trim_end_matches([':', '.', ')', ']']);
    let next = rest.split_whitespace().next()?;
    let is_first_entry = (first.starts_with('[')
        && (!first.ends_with(']') || next.starts_with('[')))
        || (first.ends_with('.') && next.ends_with('.'));
    let is_mistyped_solution = is_unseparated(next) && number.len() + 1 >= next.len();
    let is_one =
        number.len() < first.len() && is_number(number) && !is_first_entry && !is_mistyped_solution;
    let vouches = is_unseparated(rest.trim()) || next.starts_with('[');
    is_one.then_some(Label {
        length: text.len() - rest.len(),
        vouches,
    })
}

/// The length of a line without the remark at its end: ` (2)` as `list --unique` writes it, or some
/// words in brackets, after a list's `]`, or after `%` or `//`.
pub fn length_without_remark(text: &str) -> Option<usize> {
    if text.starts_with("{\"") && text.ends_with('}') {
        return None;
    }
    if let Some((data, comment)) = text
        .split_once('%')
        .filter(|(data, _)| !data.ends_with(char::is_numeric))
    {
        let is_comment =
            comment.trim().is_empty() || is_prose(comment) || facts::starts_fact(comment);
        // `%*` opens a comment of several lines.
        let is_in_quotes = data.matches('"').count() % 2 == 1;
        return (is_comment && !is_in_quotes && !comment.starts_with('*')).then_some(data.len());
    }
    let is_worded_remark = |length: &usize| {
        is_prose(&text[*length..]) && !is_prose(text) && !text[*length..].contains(['"', '}'])
    };
    let after_list = text
        .rfind("] ")
        .map(|at| at + 1)
        .filter(|&at| !text[at..].contains([']', ')', ':']));
    if let Some(length) = text.find(" // ").or(after_list).filter(is_worded_remark) {
        return Some(length);
    }
    let (data, remark) = text
        .trim_end_matches([',', ';', ' ', '\t'])
        .strip_suffix(')')?
        .rsplit_once('(')?;
    let is_class_size = matches!(remark, "1" | "2" | "4" | "8");
    let follows_data =
        data.ends_with([' ', '\t', ',', ';']) && !data.trim().is_empty() && !is_prose(data);
    (follows_data && (is_class_size || is_prose(remark))).then_some(data.len())
}
