//! The prose that may share a line with a solution: a label before it, and a remark after it.

use super::terms::{Kind, Term, count, is_number, terms};
use super::{FEWEST_QUEENS, has_board, has_digits_of_solution, is_prose};
use crate::notation::{facts, list};

/// A label is shorter than this, and this much of what follows shows whether it is data.
const LABEL_BYTES: usize = 200;

/// The length of the label, if the line is one that a solution follows: `q =`, `Solution 2:` or `3)`.
pub(in crate::notation) fn label_length(text: &str) -> Option<usize> {
    if let Some(length) = ordinal_length(text) {
        return Some(length);
    }
    // Digits, for `8-queens:`.
    let start = text.trim_start_matches(['#', '%', '*', '>', ' ', '\t']).trim_start_matches(char::is_numeric);
    if !start.trim_start_matches('-').trim_start().starts_with(char::is_alphabetic) {
        return None;
    }
    for (at, character) in head(text).char_indices() {
        let length = match character {
            ':' | '=' => at + 1,
            '[' | '(' | '{' if text[..at].ends_with(' ') => at,
            _ => continue,
        };
        let (label, rest) = (&text[..length], head(text[length..].trim_start()));
        let label_terms = terms(label);
        let is_plain_label = count(&label_terms, Kind::Value) <= 1 && !has_board(label);
        if !is_plain_label && !is_prose(label) {
            return None;
        }
        let is_square = matches!(label_terms[..], [Term { kind: Kind::Value, .. }]);
        let is_bare_variable =
            rest.is_empty() && matches!(label_terms[..], [Term { kind: Kind::Letters, .. }]);
        let opens_list = length > at && (rest.starts_with(['[', '{']) || is_bare_variable);
        let holds_solution =
            opens_list || is_solution(rest) || has_digits_of_solution(head(text), &terms(head(text)));
        if !is_square && holds_solution && has_no_words(rest) {
            // As in `n=4: [2, 4, 1, 3]`.
            return Some(length + ordinal_length(&text[length..]).unwrap_or(0));
        }
    }
    None
}

/// Of `3:`, `3.`, `3)`, `#3` or `[3]`, before a solution.
fn ordinal_length(text: &str) -> Option<usize> {
    let (first, rest) = text.trim_start().split_once([' ', '\t'])?;
    let number = first.trim_start_matches(['#', '[']).trim_end_matches([':', '.', ')', ']']);
    if number.len() == first.len() || !is_number(number) {
        return None;
    }
    let rest_head = head(rest.trim_start());
    let is_first_entry = (first.starts_with('[') && !first.ends_with(']'))
        || (first.ends_with(':') && rest_head.contains(':'))
        || (first.ends_with('.') && rest_head.split(' ').next().is_some_and(|next| next.ends_with('.')))
        || (first.ends_with(']') && rest_head.starts_with('['));
    let holds_solution = is_solution(rest_head) || list::is_unseparated(rest_head.trim_end());
    let is_mistyped_solution = |next: &str| list::is_unseparated(next) && number.len() + 1 >= next.len();
    if rest_head.split(' ').next().is_some_and(is_mistyped_solution) {
        return None;
    }
    (holds_solution && !is_first_entry && has_no_words(rest_head)).then_some(text.len() - rest.len())
}

fn is_solution(text: &str) -> bool {
    let terms = terms(text);
    count(&terms, Kind::Value) >= FEWEST_QUEENS
        || has_board(text)
        || terms.iter().any(|term| term.is("false"))
}

/// None but those of a notation: `array(...)`, `queen(...)`, `true` and `false`.
fn has_no_words(text: &str) -> bool {
    let is_notation = |term: &Term| {
        let is_cut_short = text.len() >= LABEL_BYTES - 3 && term.end() == text.len();
        text[term.end()..].starts_with(['(', '.', '='])
            || text[..term.start].ends_with('=')
            || term.is("true")
            || term.is("false")
            || is_cut_short
    };
    terms(text).iter().all(|term| term.kind != Kind::Word || is_notation(term))
}

fn head(text: &str) -> &str {
    let mut ends = (0..=text.len().min(LABEL_BYTES)).rev();
    &text[..ends.find(|&end| text.is_char_boundary(end)).unwrap_or(0)]
}

/// The length of a line without the remark at its end: ` (2)` as `list --unique` writes it, or some
/// words in brackets, after a list's `]`, or after `%` or `//`.
pub(in crate::notation) fn length_without_remark(text: &str) -> Option<usize> {
    if let Some((data, comment)) = text.split_once('%').filter(|(data, _)| !data.ends_with(char::is_numeric))
    {
        let is_comment = comment.trim().is_empty() || is_prose(comment) || facts::starts_fact(comment);
        // `%*` opens a comment of several lines.
        let is_in_quotes = data.matches('"').count() % 2 == 1;
        return (is_comment && !is_in_quotes && !comment.starts_with('*')).then_some(data.len());
    }
    let is_worded_remark = |length: &usize| {
        is_prose(&text[*length..]) && !is_prose(text) && !text[*length..].contains(['"', '}'])
    };
    let after_list = text.rfind("] ").map(|at| at + 1).filter(|&at| !text[at..].contains([']', ')', ':']));
    if let Some(length) = text.find(" // ").or(after_list).filter(is_worded_remark) {
        return Some(length);
    }
    let (data, remark) = text.trim_end_matches([',', ';', ' ', '\t']).strip_suffix(')')?.rsplit_once('(')?;
    let is_class_size = matches!(remark, "1" | "2" | "4" | "8");
    let follows_data = data.ends_with([' ', '\t', ',', ';']) && !data.trim().is_empty() && !is_prose(data);
    (follows_data && (is_class_size || is_prose(remark))).then_some(data.len())
}
