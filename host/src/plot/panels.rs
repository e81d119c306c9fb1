//! Small charts in rows, all on one scale.

use anyhow::Result;
use plotters::prelude::*;

use super::{COLOURS, FONT, printable, span, tick};

const PANEL: (u32, u32) = (320, 150);
const LEGEND_HEIGHT: u32 = 30;
/// A longer line is drawn by the extremes of this many pieces.
const MOST_PIECES: usize = 300;

pub struct Panels {
    /// What each panel's lines are.
    pub names: Vec<String>,
    /// Each row's title and its panels. A panel has the values of each line.
    pub rows: Vec<(String, Vec<Vec<Vec<f64>>>)>,
}

pub fn panels(Panels { names, rows }: &Panels) -> Result<String> {
    let across = rows.iter().map(|row| row.1.len()).max().unwrap_or(1);
    let size = (
        PANEL.0 * across as u32,
        LEGEND_HEIGHT + PANEL.1 * rows.len() as u32,
    );
    let range = span(
        rows.iter()
            .flat_map(|row| &row.1)
            .flatten()
            .flatten()
            .copied(),
        0.05,
    );
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        area.fill(&WHITE)?;
        let (legend, body) = area.split_vertically(LEGEND_HEIGHT);
        for (place, (name, colour)) in legend
            .split_evenly((1, names.len()))
            .iter()
            .zip(names.iter().zip(&COLOURS))
        {
            place.draw_text(
                &printable(name),
                &(FONT, 16).into_font().color(colour),
                (12, 8),
            )?;
        }
        for (places, (title, panels)) in body
            .split_evenly((rows.len(), across))
            .chunks(across)
            .zip(rows)
        {
            for (place, lines) in places.iter().zip(panels) {
                let mut chart = ChartBuilder::on(place)
                    .caption(printable(title), (FONT, 16))
                    .margin(6)
                    .x_label_area_size(20)
                    .y_label_area_size(52)
                    .build_cartesian_2d(0.0..lines[0].len() as f64, range.clone())?;
                chart
                    .configure_mesh()
                    .disable_mesh()
                    .x_labels(4)
                    .y_labels(4)
                    .x_label_formatter(&tick)
                    .y_label_formatter(&tick)
                    .draw()?;
                for (line, colour) in lines.iter().zip(&COLOURS) {
                    chart.draw_series(LineSeries::new(outline(line, MOST_PIECES), colour))?;
                }
            }
        }
        area.present()?;
    }
    Ok(svg)
}

/// A line by the extremes of at most this many `pieces`.
pub(super) fn outline(values: &[f64], pieces: usize) -> Vec<(f64, f64)> {
    let length = values.len().div_ceil(pieces);
    let extremes = values
        .chunks(length)
        .enumerate()
        .flat_map(|(index, piece)| {
            let (low, high) = piece
                .iter()
                .fold((f64::MAX, f64::MIN), |(low, high), &value| {
                    (low.min(value), high.max(value))
                });
            [low, high].map(|value| ((index * length) as f64, value))
        });
    let mut points: Vec<_> = extremes.collect();
    points.dedup();
    points
}
