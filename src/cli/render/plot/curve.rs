//! Measured points joined by a line, each with its spread and its value.

use super::axis::{Axis, tick_label};
use super::page::{Area, CHARACTER_WIDTH, FONT, MARGIN, MEASURED, MUTED};
use crate::cli::render::numbers::significant;
use crate::measure::score::Speed;
use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

pub const HEIGHT: u32 = 400;
/// The share of the height that a label needs.
const LABEL_ROOM: f64 = 0.08;

pub struct Curve {
    pub x: Axis,
    pub y: Axis,
    pub x_title: &'static str,
    pub y_title: &'static str,
    pub points: Vec<(f64, Speed)>,
    /// The corners of the ideal line, if there is one.
    pub ideal: Option<[(f64, f64); 3]>,
}

impl Curve {
    pub fn draw(self, area: &Area) -> Result<()> {
        let mut builder = ChartBuilder::on(area);
        builder
            .margin(MARGIN)
            .x_label_area_size(44)
            .y_label_area_size(80);
        let mut chart = builder.build_cartesian_2d(self.x, self.y.clone())?;
        let mut mesh = chart.configure_mesh();
        mesh.x_desc(self.x_title)
            .y_desc(self.y_title)
            .label_style(FONT);
        mesh.x_label_formatter(&tick_label)
            .y_label_formatter(&tick_label);
        mesh.light_line_style(TRANSPARENT)
            .bold_line_style(BLACK.mix(0.08))
            .draw()?;

        let key = |colour: RGBColor| {
            move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2))
        };
        if let Some(corners) = self.ideal {
            let line = LineSeries::new(corners, MUTED.stroke_width(2));
            chart.draw_series(line)?.label("ideal").legend(key(MUTED));
        }
        let medians = self.points.iter().map(|&(x, speed)| (x, speed.median));
        let line = LineSeries::new(medians, MEASURED.filled().stroke_width(2)).point_size(4);
        chart
            .draw_series(line)?
            .label("measured")
            .legend(key(MEASURED));

        // From the right, so that the last point is among those with room for a label.
        let mut taken_from = i32::MAX;
        for &(
            x,
            Speed {
                median,
                middle_half,
            },
        ) in self.points.iter().rev()
        {
            if let Some([low, high]) = middle_half {
                chart.draw_series([ErrorBar::new_vertical(x, low, median, high, MEASURED, 8)])?;
            }
            let [low, high] = middle_half.unwrap_or([median; 2]);
            // The ideal line runs above the points.
            let goes_below = self.ideal.is_some() && self.y.share(low) > LABEL_ROOM;
            let (anchor, side, offset) = if goes_below {
                ((x, low), VPos::Top, 10)
            } else {
                ((x, high), VPos::Bottom, -8)
            };
            let label = significant(median);
            let (centre, _) = chart.backend_coord(&anchor);
            let half_width = (label.len() as u32 * CHARACTER_WIDTH / 2 + 2) as i32;
            if centre + half_width <= taken_from {
                taken_from = centre - half_width;
                let style = FONT
                    .into_font()
                    .color(&MEASURED)
                    .pos(Pos::new(HPos::Center, side));
                chart.draw_series([
                    EmptyElement::at(anchor) + Text::new(label, (0, offset), style)
                ])?;
            }
        }
        if self.ideal.is_some() {
            let corner = SeriesLabelPosition::UpperLeft;
            chart
                .configure_series_labels()
                .position(corner)
                .label_font(FONT)
                .draw()?;
        }
        Ok(())
    }
}
