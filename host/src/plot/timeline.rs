//! A long signal in strips, with labelled stretches drawn over it.

use std::ops::Range;

use anyhow::Result;
use plotters::prelude::*;

use super::panels::outline;
use super::{COLOURS, FONT, printable, span, tick};

const STRIP: (u32, u32) = (1200, 190);
const LEGEND_HEIGHT: u32 = 30;
/// A strip has about this many stretches, and a plot at most this many strips.
const STRETCHES_PER_STRIP: usize = 12;
const MOST_STRIPS: usize = 12;
const PIECES: usize = 1000;

pub struct Timeline<'a> {
    pub classes: &'a [String],
    /// Each channel's values.
    pub channels: Vec<Vec<f64>>,
    /// Rows and their classes, as a bar under the signal.
    pub labelled: Vec<(Range<usize>, u8)>,
    /// The same, as shading over it.
    pub found: Vec<(Range<usize>, u8)>,
}

pub fn timeline(
    Timeline {
        classes,
        channels,
        labelled,
        found,
    }: &Timeline<'_>,
) -> Result<String> {
    let strips = labelled
        .len()
        .max(found.len())
        .div_ceil(STRETCHES_PER_STRIP)
        .clamp(1, MOST_STRIPS);
    let (total, colour) = (channels[0].len(), |class: u8| {
        COLOURS[usize::from(class) % COLOURS.len()]
    });
    let (len, spans): (_, Vec<_>) = (
        total.div_ceil(strips),
        channels
            .iter()
            .map(|values| span(values.iter().copied(), 0.05))
            .collect(),
    );
    let mut svg = String::new();
    {
        let size = (STRIP.0, LEGEND_HEIGHT + STRIP.1 * strips as u32);
        let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        area.fill(&WHITE)?;
        let (legend, body) = area.split_vertically(LEGEND_HEIGHT);
        legend.draw_text(
            "Events are shaded over the signal. Bars under it are its labels.",
            &(FONT, 16).into(),
            (12, 8),
        )?;
        for (place, start) in body
            .split_evenly((strips, 1))
            .iter()
            .zip((0..total).step_by(len))
        {
            let shown = start..total.min(start + len);
            let mut chart = ChartBuilder::on(place)
                .margin(8)
                .margin_right(24)
                .x_label_area_size(20)
                .build_cartesian_2d(start as f64..(start + len) as f64, -0.16..1.14)?;
            chart
                .configure_mesh()
                .disable_mesh()
                .disable_y_axis()
                .x_label_formatter(&tick)
                .draw()?;
            for (stretches, heights, shade) in
                [(found, [0.0, 1.14], 0.25), (labelled, [-0.15, -0.02], 0.5)]
            {
                for (rows, class) in stretches
                    .iter()
                    .filter(|(rows, _)| rows.start < shown.end && rows.end > start)
                {
                    let [left, right] =
                        [rows.start.max(start), rows.end.min(shown.end)].map(|row| row as f64);
                    let corners = [(left, heights[1]), (right, heights[0])];
                    chart.draw_series([Rectangle::new(
                        corners,
                        colour(*class).mix(shade).filled(),
                    )])?;
                    chart.draw_series([Text::new(
                        printable(&classes[usize::from(*class)]),
                        corners[0],
                        (FONT, 14),
                    )])?;
                }
            }
            // Each channel has a lane of its own, since their units may differ.
            for (lane, (values, range)) in channels.iter().zip(&spans).rev().enumerate() {
                let height = |value: f64| {
                    (lane as f64 + (value - range.start) / (range.end - range.start))
                        / channels.len() as f64
                };
                let points = outline(&values[shown.clone()], PIECES)
                    .into_iter()
                    .map(|(row, value)| (start as f64 + row, height(value)));
                chart.draw_series(LineSeries::new(points, BLACK.mix(0.7)))?;
            }
        }
        area.present()?;
    }
    Ok(svg)
}
