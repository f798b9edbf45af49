//! Named bars, one below the other, each with its spread and its value.

use super::axis::{Axis, tick_label};
use super::page::{ALARMING, Area, CHARACTER_WIDTH, FONT, MARGIN, MEASURED, xml_safe};
use super::top_of;
use crate::cli::render::numbers::significant;
use crate::measure::score::Speed;
use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

const BAR_HEIGHT: u32 = 26;
const AXIS_HEIGHT: u32 = 44;
const MAX_NAME: usize = 48;

pub struct Bar {
    pub name: String,
    pub speed: Option<Speed>,
    /// It follows the value.
    pub note: Option<String>,
    pub is_alarming: bool,
}

pub struct Bars {
    pub title: String,
    pub bars: Vec<Bar>,
}

impl Bars {
    pub fn height(&self) -> u32 {
        self.bars.len() as u32 * BAR_HEIGHT + AXIS_HEIGHT + 2 * MARGIN
    }

    pub fn draw(&self, area: &Area) -> Result<()> {
        let names: Vec<_> = self.bars.iter().map(|bar| shortened(&bar.name)).collect();
        let labels: Vec<_> = self.bars.iter().map(Bar::label).collect();
        let width_of = |texts: &[String]| {
            texts
                .iter()
                .map(|text| text.chars().count())
                .max()
                .unwrap_or(0) as u32
                * CHARACTER_WIDTH
                + MARGIN
        };
        let x = Axis::up_to(1.02 * top_of(self.bars.iter().filter_map(|bar| bar.speed))?);
        // The first bar is at the top.
        let count = self.bars.len() as f64;
        let ticks = (0..self.bars.len()).map(|index| index as f64).collect();
        let y = Axis {
            range: count - 0.5..-0.5,
            ticks,
            is_logarithmic: false,
        };
        let mut builder = ChartBuilder::on(area);
        builder.margin(MARGIN).margin_right(width_of(&labels));
        builder
            .x_label_area_size(AXIS_HEIGHT)
            .y_label_area_size(width_of(&names) + MARGIN);
        let mut chart = builder.build_cartesian_2d(x, y)?;
        let name_at = |index: &f64| names[*index as usize].clone();
        let mut mesh = chart.configure_mesh();
        mesh.x_desc(&self.title)
            .label_style(FONT)
            .x_label_formatter(&tick_label)
            .y_label_formatter(&name_at);
        mesh.disable_y_mesh()
            .light_line_style(TRANSPARENT)
            .bold_line_style(BLACK.mix(0.08))
            .draw()?;

        for (index, (bar, label)) in self.bars.iter().zip(labels).enumerate() {
            let y = index as f64;
            let colour = if bar.is_alarming { ALARMING } else { MEASURED };
            let mut end = 0.0;
            if let Some(Speed {
                median,
                middle_half,
            }) = bar.speed
            {
                let corners = [(0.0, y - 0.36), (median, y + 0.36)];
                chart.draw_series([Rectangle::new(corners, colour.mix(0.6).filled())])?;
                end = median;
                if let Some([low, high]) = middle_half {
                    chart
                        .draw_series([ErrorBar::new_horizontal(y, low, median, high, BLACK, 8)])?;
                    end = high;
                }
            }
            // On the whole area, as it may reach past the axis.
            let (left, middle) = chart.backend_coord(&(end, y));
            let (area_left, area_top) = area.get_base_pixel();
            let style = FONT
                .into_font()
                .color(&colour)
                .pos(Pos::new(HPos::Left, VPos::Center));
            area.draw_text(&label, &style, (left - area_left + 8, middle - area_top))?;
        }
        Ok(())
    }
}

impl Bar {
    fn label(&self) -> String {
        let value = self.speed.map(|speed| significant(speed.median));
        value
            .into_iter()
            .chain(self.note.clone())
            .collect::<Vec<_>>()
            .join(" ")
    }
}

fn shortened(name: &str) -> String {
    let name = xml_safe(name);
    if name.chars().count() <= MAX_NAME {
        return name;
    }
    name.chars().take(MAX_NAME - 1).chain(['…']).collect()
}
