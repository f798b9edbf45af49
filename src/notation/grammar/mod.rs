//! Decides what each line is, by the first rule that reads all of it: a line of a grid, a
//! statement, or a list, which may follow a label. What no rule reads is prose if nothing in it
//! could be data, and otherwise an error.

mod facts;
mod fen;
mod fields;
mod json;
mod labels;
mod list;
mod listed;
mod mentions;
mod param;
mod prose;
mod row;
mod surroundings;
mod terms;

use super::boards::{Boards, Claim, Heading, Summary, Total};
use super::marks::Alphabet;
use super::text::{Cursor, is_number};
use crate::Error;
use list::ListReader;
use mentions::Mentions;
use surroundings::Surroundings;

#[derive(Default)]
pub struct Grammar<'a> {
    cursor: Cursor<'a>,
    out: Boards,
    list: ListReader,
    /// Whether the list is part of the way through a line.
    is_in_list: bool,
    stage: Stage,
    mentions: Mentions,
    pub surroundings: Surroundings,
}

#[derive(Default)]
enum Stage {
    #[default]
    Reading,
    /// With an error that is still to be given.
    Failed(Error),
    Ended,
}

impl<'a> Grammar<'a> {
    pub fn new(cursor: Cursor<'a>, out: Boards) -> Grammar<'a> {
        Grammar {
            cursor,
            out,
            ..Grammar::default()
        }
    }

    /// The claims before an error come first.
    pub fn next_claim(&mut self) -> Option<Result<Claim, Error>> {
        while self.out.claims.is_empty() && matches!(self.stage, Stage::Reading) {
            self.stage = match self.step() {
                Ok(true) => Stage::Reading,
                Ok(false) => Stage::Ended,
                Err(error) => Stage::Failed(error),
            };
        }
        let claim = self.checked_claim();
        if claim.is_err() {
            self.out.claims.clear();
            self.mentions = Mentions::default();
            self.stage = Stage::Ended;
        }
        claim.transpose()
    }

    /// The next claim that has been read, if the text around it agrees with it.
    fn checked_claim(&mut self) -> Result<Option<Claim>, Error> {
        let claim = self.out.claims.pop_front();
        self.surroundings.check_caption(claim.as_ref())?;
        if let Some(claim) = claim {
            self.mentions.check_before(&claim)?;
            return Ok(Some(claim));
        }
        match std::mem::replace(&mut self.stage, Stage::Ended) {
            Stage::Failed(error) => Err(error),
            _ => self.mentions.check_rest().map(|()| None),
        }
    }

    pub fn summary(&self) -> Summary {
        Summary {
            comments: self.cursor.comments,
            ..self.out.summary.clone()
        }
    }

    /// Returns false at the end of the text.
    fn step(&mut self) -> Result<bool, Error> {
        if self.is_in_list {
            self.is_in_list = self.list.step(&mut self.cursor, &mut self.out)?;
        } else if !self.cursor.next_line()? {
            self.list.finish()?;
            return self.out.finish().map(|()| false);
        } else if self.list.is_inside_brackets() {
            self.drop_remark()?;
            self.is_in_list = true;
        } else if self.cursor.is_cut || !self.whole_line()? {
            self.list_or_prose()?;
        }
        Ok(true)
    }

    /// The rules that need all of a line in view. Each returns whether it has read it.
    fn whole_line(&mut self) -> Result<bool, Error> {
        if listed::read(self.cursor.rest(), self.cursor.place, &mut self.out)?
            || self.numbered_heading()?
            || self.line_of_grid()?
        {
            return Ok(true);
        }
        // What is left without its remark may be a row, or nothing.
        if self.drop_remark()? && (self.cursor.rest().trim().is_empty() || self.line_of_grid()?) {
            return Ok(true);
        }
        self.statement()
    }

    fn line_of_grid(&mut self) -> Result<bool, Error> {
        row::line_of_grid(self.cursor.rest(), self.cursor.place, &mut self.out)
    }

    /// The number of the next solution: `#100` is then no row, and `Answer: 1234` no list.
    fn numbered_heading(&mut self) -> Result<bool, Error> {
        let may_be_one = !self.out.is_puzzle()
            && !self.out.block.has_rows()
            && self.out.alphabet == Alphabet::Usual;
        let next_number = self.out.summary.boards() + 1;
        if !may_be_one || !prose::is_heading_numbered(self.cursor.rest(), next_number) {
            return Ok(false);
        }
        self.skip_prose()?;
        Ok(true)
    }

    /// Returns whether the line ended in one.
    fn drop_remark(&mut self) -> Result<bool, Error> {
        let length = labels::length_without_remark(self.cursor.rest());
        let Some(length) = length.filter(|_| !self.cursor.is_cut) else {
            return Ok(false);
        };
        let (data, remark) = self.cursor.rest().split_at(length);
        let place = self.cursor.place.after(data);
        let is_comment = remark.starts_with('%');
        self.surroundings.note(place, remark);
        if !is_comment {
            self.surroundings.note_prose(place, remark, false)?;
            self.mentions.note(place, remark, false)?;
        }
        self.cursor.comments += usize::from(is_comment || remark.contains(char::is_alphabetic));
        self.cursor.shorten(length);
        Ok(true)
    }

    /// A size, a bare number, or a parameter file.
    fn statement(&mut self) -> Result<bool, Error> {
        let text = self.cursor.rest();
        let place = self.cursor.place;
        let bare = text.trim_matches(|character: char| {
            character.is_whitespace() || ",;\"".contains(character)
        });
        if is_number(bare) {
            self.out.bare_digits(place, bare)?;
        } else if let Some(size) = param::size(place, text) {
            self.out.size(size)?;
        } else if param::starts(text, self.out.is_puzzle()) {
            param::read(&mut self.cursor, &mut self.out)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Tries a list after each start of the line that could be a label.
    fn list_or_prose(&mut self) -> Result<(), Error> {
        let text = self.cursor.rest();
        let place = self.cursor.place;
        // The length of the last label after which a solution seemed to begin, but could not be
        // read.
        let mut before_faulty_list = 0;
        if text.split_whitespace().nth(1).is_some() {
            self.out.end_lone_square()?;
        }
        for labels::Label { length, vouches } in labels::candidates(text) {
            let (label, rest) = text.split_at(length);
            // The answer that was typed is not echoed into a pipe, and neither is its line end.
            if length > 0 && !self.cursor.is_cut && row::starts_solution(rest, self.out.alphabet) {
                self.surroundings.note(place, label);
                if row::line_of_grid(rest, place.after(label), &mut self.out)? {
                    return self.mentions.note(place, label, true);
                }
            }
            let trial = ListReader::trial(rest, &self.out);
            if trial.is_sound && (trial.has_solution || vouches) {
                self.surroundings.note(place, label);
                self.mentions.note(place, label, true)?;
                return self.begin_list_after(length);
            }
            if trial.has_solution {
                before_faulty_list = length;
            }
        }

        let could_be_prose = !self.cursor.is_cut && !facts::starts_fact(text);
        if could_be_prose && prose::is_caption(text) {
            self.surroundings.caption.get_or_insert(place);
            self.skip_prose()
        } else if could_be_prose && prose::is_prose(text) {
            self.skip_prose()
        } else {
            // A short list, or a faulty one that will now say why.
            self.begin_list_after(before_faulty_list)
        }
    }

    fn begin_list_after(&mut self, label_length: usize) -> Result<(), Error> {
        self.is_in_list = true;
        self.cursor.advance(label_length)
    }

    fn skip_prose(&mut self) -> Result<(), Error> {
        let text = self.cursor.rest();
        let place = self.cursor.place;
        self.out.end_board()?;
        if prose::is_heading_of_list(text) {
            self.out.block.heading = Heading::OfList;
        }
        self.out.summary.skipped_lines += 1;
        self.out.numbers.is_total_due |= terms::terms(text)
            .iter()
            .any(|term| term.is("solutions total count"));
        if let Some((count, size)) = prose::stated_total(text) {
            self.out.state_total(
                Total {
                    place,
                    count,
                    is_bare: false,
                },
                size,
            )?;
        }
        self.surroundings.note(place, text);
        self.mentions.note(place, text, prose::is_caption(text))?;
        self.surroundings
            .note_prose(place, text, self.out.numbers.size.is_some())
    }
}
