//! A benchmark result as an SVG chart.

use crate::cli::console::one_line;
use crate::measure::report::{Mode, Report, Row};
use anyhow::Result;
use plotters::prelude::*;

const MEASURED: RGBColor = RGBColor(31, 97, 141);
const IDEAL: RGBColor = RGBColor(150, 150, 150);
const FONT: (&str, u32) = ("sans-serif", 17);

/// Speed-up against the ideal line, a bar per core, or throughput over time.
pub fn chart(report: &Report) -> Result<String> {
    let millions = |row: &Row| row.solutions_per_second / 1e6;
    let point = |row: &Row| match report.mode {
        Mode::Scaling => (row.threads as f64, row.speedup),
        Mode::PerCore => (row.cpu.unwrap_or(0) as f64, millions(row)),
        Mode::Soak => (row.at_seconds.unwrap_or(0.0), millions(row)),
    };
    let points: Vec<_> = report.results.iter().map(point).collect();
    let (last, highest) =
        (points[points.len() - 1].0, points.iter().map(|point| point.1).fold(0.0, f64::max));
    let (x_range, top, x_title, y_title) = match report.mode {
        Mode::Scaling => (0.0..1.05 * last, highest.max(last), "threads", "speed-up"),
        Mode::PerCore => (points[0].0 - 0.6..last + 0.6, highest, "CPU", "million solutions per second"),
        Mode::Soak => (0.0..1.02 * last, highest, "seconds", "million solutions per second"),
    };
    let x_label = |x: &f64| match report.mode {
        Mode::Soak => format!("{}", (x * 1e3).round() / 1e3),
        _ if (x - x.round()).abs() < 1e-6 => format!("{:.0}", x.abs()),
        _ => String::new(),
    };

    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (720, 420)).into_drawing_area();
        area.fill(&WHITE)?;
        let title =
            one_line(&format!("{} on {}: {}", report.title(), report.workload.isa, report.machine.model));
        let mut builder = ChartBuilder::on(&area);
        builder.caption(title, ("sans-serif", 20)).margin(16).x_label_area_size(44).y_label_area_size(64);
        let mut chart = builder.build_cartesian_2d(x_range, 0.0..1.1 * top)?;
        let mut mesh = chart.configure_mesh();
        mesh.x_desc(x_title).y_desc(y_title).x_label_formatter(&x_label).label_style(FONT);
        mesh.max_light_lines(0).bold_line_style(BLACK.mix(0.08)).draw()?;

        let key =
            |colour: RGBColor| move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2));
        if report.mode == Mode::Scaling {
            chart
                .draw_series(LineSeries::new([(0.0, 0.0), (last, last)], IDEAL.stroke_width(2)))?
                .label("ideal")
                .legend(key(IDEAL));
        }
        if report.mode == Mode::PerCore {
            chart.draw_series(
                points
                    .iter()
                    .map(|&(x, y)| Rectangle::new([(x - 0.4, 0.0), (x + 0.4, y)], MEASURED.filled())),
            )?;
        } else {
            let line = LineSeries::new(points, MEASURED.filled().stroke_width(2)).point_size(4);
            chart.draw_series(line)?.label("measured").legend(key(MEASURED));
        }
        if report.mode == Mode::Scaling {
            chart
                .configure_series_labels()
                .position(SeriesLabelPosition::UpperLeft)
                .label_font(FONT)
                .draw()?;
        }
        area.present()?;
    }
    Ok(svg)
}
