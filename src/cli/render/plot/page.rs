//! The frame of every plot: its title above, and its remarks below.

use crate::cli::console::one_line;
use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub const WIDTH: u32 = 800;
pub const MARGIN: u32 = 16;
pub const MEASURED: RGBColor = RGBColor(31, 97, 141);
pub const ALARMING: RGBColor = RGBColor(176, 58, 46);
pub const MUTED: RGBColor = RGBColor(130, 130, 130);
pub const FONT: (&str, u32) = ("sans-serif", 16);
/// SVG leaves the font to the viewer, so this is generous.
pub const CHARACTER_WIDTH: u32 = 7;

const TITLE_FONT: (&str, u32) = ("sans-serif", 21);
const TITLE_CHARACTERS: usize = 80;
const LINE_HEIGHT: u32 = 20;

pub struct Page {
    pub title: String,
    pub subtitles: Vec<String>,
    pub remarks: Vec<String>,
}

impl Page {
    /// The whole SVG, with `draw` filling a body of this height.
    pub fn around(&self, height: u32, draw: impl FnOnce(&Area) -> Result<()>) -> Result<String> {
        let characters = ((WIDTH - 2 * MARGIN) / CHARACTER_WIDTH) as usize;
        let title = wrapped(std::slice::from_ref(&self.title), TITLE_CHARACTERS);
        let subtitles = wrapped(&self.subtitles, characters);
        let remarks = wrapped(&self.remarks, characters);
        let below_title = MARGIN + height_of(&title) + 4;
        let above_body = below_title + height_of(&subtitles);
        let size = (
            WIDTH,
            above_body + height + height_of(&remarks) + MARGIN / 2,
        );

        let mut svg = String::new();
        {
            let page = SVGBackend::with_string(&mut svg, size).into_drawing_area();
            page.fill(&WHITE)?;
            write(&page, &title, MARGIN, &TITLE_FONT.into_font().color(&BLACK))?;
            write(
                &page,
                &subtitles,
                below_title,
                &FONT.into_font().color(&BLACK),
            )?;
            draw(&page.clone().shrink((0, above_body), (WIDTH, height)))?;
            write(
                &page,
                &remarks,
                above_body + height,
                &FONT.into_font().color(&ALARMING),
            )?;
            page.present()?;
        }
        Ok(svg)
    }
}

/// Without the characters that XML cannot hold; `plotters` escapes the rest.
pub fn xml_safe(text: &str) -> String {
    one_line(text).replace(['\u{fffe}', '\u{ffff}'], " ")
}

fn wrapped(paragraphs: &[String], characters: usize) -> Vec<String> {
    let lines = |text: &String| {
        Vec::from_iter(
            textwrap::wrap(&xml_safe(text), characters)
                .into_iter()
                .map(String::from),
        )
    };
    paragraphs.iter().flat_map(lines).collect()
}

fn height_of(lines: &[String]) -> u32 {
    lines.len() as u32 * LINE_HEIGHT
}

fn write(page: &Area, lines: &[String], top: u32, style: &TextStyle) -> Result<()> {
    for (index, line) in (0..).zip(lines) {
        page.draw_text(
            line,
            style,
            (MARGIN as i32, (top + index * LINE_HEIGHT) as i32),
        )?;
    }
    Ok(())
}
