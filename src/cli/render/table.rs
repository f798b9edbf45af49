//! Tables for a terminal and for Markdown.

use crate::cli::console::one_line;

pub struct Table {
    /// The header, then the body.
    rows: Vec<Vec<String>>,
    /// Columns from this one on hold words, not numbers.
    first_of_words: usize,
}

impl Table {
    pub fn new(header: &[&str]) -> Table {
        let titles = header.iter().map(|&title| title.to_owned()).collect();
        Table {
            rows: vec![titles],
            first_of_words: header.len(),
        }
    }

    /// To be filled by columns.
    pub fn with_rows(count: usize) -> Table {
        Table {
            rows: vec![Vec::new(); count + 1],
            first_of_words: usize::MAX,
        }
    }

    pub fn add_column(&mut self, title: &str, cells: impl Iterator<Item = String>) {
        for (row, cell) in self
            .rows
            .iter_mut()
            .zip([title.to_owned()].into_iter().chain(cells))
        {
            row.push(cell);
        }
    }

    pub fn add(&mut self, row: impl IntoIterator<Item = String>) {
        self.rows.push(row.into_iter().collect());
    }

    pub fn with_words_from(self, column: usize) -> Table {
        Table {
            first_of_words: column,
            ..self
        }
    }

    /// Numbers are aligned on the right, and words on the left.
    pub fn text(&self) -> String {
        let width = |column: usize| {
            self.rows
                .iter()
                .map(|row| row[column].chars().count())
                .max()
                .unwrap_or(0)
        };
        let widths: Vec<_> = (0..self.rows[0].len()).map(width).collect();
        let padded = |(column, cell): (usize, &String)| match widths[column] {
            width if column < self.first_of_words => format!("{cell:>width$}"),
            width => format!("{cell:<width$}"),
        };
        let line =
            |row: &Vec<String>| Vec::from_iter(row.iter().enumerate().map(padded)).join("  ");
        self.rows
            .iter()
            .map(|row| line(row).trim_end().to_owned() + "\n")
            .collect()
    }

    /// The cells are our own words and numbers; other people's text needs [`markdown_cell`].
    pub fn markdown(&self) -> String {
        let mut lines: Vec<_> = self
            .rows
            .iter()
            .map(|row| format!("| {} |\n", row.join(" | ")))
            .collect();
        let alignment = |column| {
            if column < self.first_of_words {
                "--:|"
            } else {
                ":--|"
            }
        };
        lines.insert(
            1,
            format!(
                "|{}\n",
                (0..self.rows[0].len()).map(alignment).collect::<String>()
            ),
        );
        lines.concat()
    }
}

/// A code span, inside which nothing is markup, a link or a mention.
pub fn markdown_text(text: &str) -> String {
    let longest_run = longest_run_of_backticks(text);
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 || text.is_empty() {
        " "
    } else {
        ""
    };
    format!("{fence}{padding}{}{padding}{fence}", one_line(text))
}

/// A bar would end a table's cell even inside a code span, unless it is escaped; and a backslash
/// before it could undo that.
pub fn markdown_cell(text: &str) -> String {
    markdown_text(&text.replace("\\|", "\\ |")).replace('|', "\\|")
}

/// After a blank line, unless there are no items.
pub fn markdown_list(items: &[String]) -> String {
    let lines: String = items
        .iter()
        .map(|item| format!("- {}\n", markdown_text(item)))
        .collect();
    if lines.is_empty() {
        lines
    } else {
        format!("\n{lines}")
    }
}

/// A code block that nothing in `text` can end.
pub fn markdown_block(language: &str, text: &str) -> String {
    let fence = "`".repeat(longest_run_of_backticks(text).max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}\n")
}

fn longest_run_of_backticks(text: &str) -> usize {
    text.split(|character| character != '`')
        .map(str::len)
        .max()
        .unwrap_or(0)
}

pub fn csv<const N: usize>(header: &str, rows: impl IntoIterator<Item = [String; N]>) -> String {
    let mut writer = csv::Writer::from_writer(format!("{header}\n").into_bytes());
    rows.into_iter()
        .try_for_each(|row| writer.write_record(row))
        .expect("the rows are alike");
    String::from_utf8(writer.into_inner().expect("it writes to memory")).expect("it was given text")
}

/// A cell that no spreadsheet takes for a formula.
pub fn csv_text(text: &str) -> String {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) {
        "'"
    } else {
        ""
    };
    format!("{guard}{}", one_line(text))
}

pub fn csv_optional(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hostile_text_stays_text() {
        assert_eq!(markdown_text("a`<b>\n@c"), "`` a`<b> @c ``");
        assert_eq!(markdown_cell(r"a|b\|c"), r"`a\|b\ \|c`");
        assert_eq!(markdown_block("sh", "```"), "````sh\n```\n````\n");
        assert_eq!(
            csv("a,b", [["0.2.0", "=1,\"x\""].map(csv_text)]),
            "a,b\n0.2.0,\"'=1,\"\"x\"\"\"\n"
        );
    }
}
