//! Heat maps.

use std::ops::Range;

use anyhow::{Result, ensure};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{Curve, FONT, SIZE, printable, span, tick};

#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub x: f64,
    pub y: f64,
    pub value: f64,
}

#[derive(Clone, Debug, Default)]
pub struct HeatMap {
    pub title: String,
    /// The captions of the axes and of the colour bar.
    pub x: String,
    pub y: String,
    pub value: String,
    /// The values at the ends of the colour bar, if not the smallest and the largest.
    pub range: Option<Range<f64>>,
    pub cells: Vec<Cell>,
    /// Drawn over the cells, and continued to the edge.
    pub line: Option<Curve>,
}

/// The pixels of the cells, from the first value to the last, and those of the colour bar.
const ACROSS: Range<i32> = 84..680;
const UP: Range<i32> = Range {
    start: 412,
    end: 72,
};
const BAR: Range<i32> = 700..718;
/// The smallest cell that has room for its value, and the most values that an axis names.
const LABELLED_CELL: (i32, i32) = (52, 20);
const MAX_TICKS: usize = 12;

/// Five even stops of the viridis colour map, whose lightness rises steadily.
const VIRIDIS: [[f64; 3]; 5] = [
    [68.0, 1.0, 84.0],
    [59.0, 82.0, 139.0],
    [33.0, 145.0, 140.0],
    [94.0, 201.0, 98.0],
    [253.0, 231.0, 37.0],
];
const LINE: RGBColor = RGBColor(228, 26, 28);

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// An axis that is logarithmic if its values are all positive, and otherwise spaces them evenly.
struct Axis {
    values: Vec<f64>,
    /// Where each cell starts, and where the last one ends, before they are turned to pixels.
    edges: Vec<f64>,
    pixels: Range<i32>,
}

impl Axis {
    fn new(values: impl Iterator<Item = f64>, pixels: Range<i32>) -> Self {
        let mut axis = Self {
            values: values.collect(),
            edges: Vec::new(),
            pixels,
        };
        axis.values.sort_by(f64::total_cmp);
        axis.values.dedup();
        let centres: Vec<f64> = axis.values.iter().map(|&v| axis.place(v)).collect();
        let (first, last) = (centres[0], centres[centres.len() - 1]);
        let inner: Vec<f64> = (centres.array_windows().map(|[a, b]| (a + b) / 2.0)).collect();
        let start = inner.first().map_or(first - 0.5, |edge| 2.0 * first - edge);
        let end = inner.last().map_or(last + 0.5, |edge| 2.0 * last - edge);
        axis.edges = [&[start], &inner[..], &[end]].concat();
        axis
    }

    fn index(&self, value: f64) -> usize {
        self.values.partition_point(|&known| known < value)
    }

    fn place(&self, value: f64) -> f64 {
        if self.values[0] > 0.0 {
            value.ln()
        } else {
            self.index(value) as f64
        }
    }

    /// From 0 at the first edge to 1 at the last.
    fn share(&self, place: f64) -> f64 {
        (place - self.edges[0]) / (self.edges[self.values.len()] - self.edges[0])
    }

    fn pixel(&self, share: f64) -> i32 {
        between(&self.pixels, share)
    }

    fn centre(&self, value: f64) -> i32 {
        self.pixel(self.share(self.place(value)))
    }

    fn sides(&self, value: f64) -> [i32; 2] {
        [0, 1].map(|side| self.pixel(self.share(self.edges[self.index(value) + side])))
    }

    fn ticks(&self) -> impl Iterator<Item = (String, i32)> {
        let stride = self.values.len().div_ceil(MAX_TICKS);
        let values = self.values.iter().step_by(stride);
        values.map(|&value| (tick(&rounded(value, 5)), self.centre(value)))
    }
}

fn between(pixels: &Range<i32>, share: f64) -> i32 {
    pixels.start + (share * f64::from(pixels.end - pixels.start)).round() as i32
}

/// Draws the map. Cells that are not finite are left blank.
pub fn heat_map(map: &HeatMap) -> Result<String> {
    let is_shown = |cell: &&Cell| [cell.x, cell.y, cell.value].iter().all(|n| n.abs() < 1e300);
    let cells = || map.cells.iter().filter(is_shown);
    ensure!(cells().next().is_some(), "there are no cells to plot");
    let x = Axis::new(cells().map(|cell| cell.x), ACROSS);
    let y = Axis::new(cells().map(|cell| cell.y), UP);
    let range = (map.range.clone()).unwrap_or_else(|| span(cells().map(|cell| cell.value), 0.0));
    let shade = |cell: &Cell| (cell.value - range.start) / (range.end - range.start);

    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        area.fill(&WHITE)?;
        for cell in cells() {
            let ([left, right], [bottom, top]) = (x.sides(cell.x), y.sides(cell.y));
            let style = colour(shade(cell)).filled();
            area.draw(&Rectangle::new([(left, top), (right, bottom)], style))?;
        }
        if let Some(line) = &map.line {
            draw_line(&area, line, &x, &y)?;
        }
        for cell in cells() {
            let ([left, right], [bottom, top]) = (x.sides(cell.x), y.sides(cell.y));
            if right - left >= LABELLED_CELL.0 && bottom - top >= LABELLED_CELL.1 {
                let ink = if shade(cell) < 0.5 { &WHITE } else { &BLACK };
                let centre = (x.centre(cell.x), y.centre(cell.y));
                // The line passes behind the number.
                let patch = [(centre.0 - 18, centre.1 - 8), (centre.0 + 18, centre.1 + 8)];
                area.draw(&Rectangle::new(patch, colour(shade(cell)).filled()))?;
                let style = text(16, HPos::Center).color(ink);
                area.draw_text(&tick(&rounded(cell.value, 2)), &style, centre)?;
            }
        }
        draw_captions(&area, map, &x, &y)?;
        draw_bar(&area, &range)?;
        area.present()?;
    }
    Ok(svg)
}

fn draw_captions(area: &Area, map: &HeatMap, x: &Axis, y: &Axis) -> Result<()> {
    let centred = text(16, HPos::Center);
    for (label, pixel) in x.ticks() {
        area.draw_text(&label, &centred, (pixel, UP.start + 16))?;
    }
    for (label, pixel) in y.ticks() {
        area.draw_text(&label, &text(16, HPos::Right), (ACROSS.start - 8, pixel))?;
    }
    let (across, up) = (between(&ACROSS, 0.5), between(&UP, 0.5));
    let upright = centred.transform(FontTransform::Rotate270);
    let captions = [
        (&map.title, &text(22, HPos::Center), (SIZE.0 as i32 / 2, 24)),
        (&map.x, &centred, (across, UP.start + 44)),
        (&map.y, &upright, (20, up)),
        (&map.value, &upright, (SIZE.0 as i32 - 14, up)),
    ];
    for (caption, style, place) in captions {
        area.draw_text(&printable(caption), style, place)?;
    }
    Ok(())
}

fn draw_bar(area: &Area, range: &Range<f64>) -> Result<()> {
    const BANDS: u8 = 50;
    const BANDS_A_TICK: usize = 10;
    let share = |band: u8| f64::from(band) / f64::from(BANDS);
    for band in 0..BANDS {
        // Each band is drawn to the top, so that no seam shows between two.
        let corners = [(BAR.start, UP.end), (BAR.end, between(&UP, share(band)))];
        let style = colour((share(band) + share(band + 1)) / 2.0).filled();
        area.draw(&Rectangle::new(corners, style))?;
    }
    for share in (0..=BANDS).step_by(BANDS_A_TICK).map(share) {
        let value = rounded(range.start + share * (range.end - range.start), 3);
        let place = (BAR.end + 6, between(&UP, share));
        area.draw_text(&tick(&value), &text(16, HPos::Left), place)?;
    }
    Ok(())
}

fn draw_line(area: &Area, line: &Curve, x: &Axis, y: &Axis) -> Result<()> {
    let style = LINE.stroke_width(3);
    let shares = |&(across, up): &(f64, f64)| [x.share(x.place(across)), y.share(y.place(up))];
    let points: Vec<[f64; 2]> = (line.points.iter().map(shares))
        .filter(|point| point.iter().all(|share| share.is_finite()))
        .collect();
    for (index, &[from, to]) in points.array_windows().enumerate() {
        let start = if index == 0 { f64::MIN } else { 0.0 };
        let is_last = index + 2 == points.len();
        let end = if is_last { f64::MAX } else { 1.0 };
        if let Some(ends) = clip(from, to, start..end) {
            let pixels = ends.map(|[across, up]| (x.pixel(across), y.pixel(up)));
            area.draw(&PathElement::new(pixels, style))?;
        }
    }
    let (left, height) = (ACROSS.start, UP.end - 16);
    let sample = [(left, height), (left + 28, height)];
    area.draw(&PathElement::new(sample, style))?;
    let name = printable(&line.name);
    Ok(area.draw_text(&name, &text(16, HPos::Left), (left + 36, height))?)
}

/// The ends of the part of from + t·(to − from), for t in `stretch`, that is in the unit square.
fn clip(from: [f64; 2], to: [f64; 2], mut stretch: Range<f64>) -> Option<[[f64; 2]; 2]> {
    for (from, to) in from.into_iter().zip(to) {
        let [a, b] = [0.0, 1.0].map(|edge| (edge - from) / (to - from));
        stretch = stretch.start.max(a.min(b))..stretch.end.min(a.max(b));
    }
    let point = |t: f64| [0, 1].map(|axis| from[axis] + t * (to[axis] - from[axis]));
    (!stretch.is_empty()).then(|| [stretch.start, stretch.end].map(point))
}

fn text(size: u32, alignment: HPos) -> TextStyle<'static> {
    TextStyle::from((FONT, size)).pos(Pos::new(alignment, VPos::Center))
}

/// `shade` runs from 0 to 1.
fn colour(shade: f64) -> RGBColor {
    let place = shade.clamp(0.0, 1.0) * (VIRIDIS.len() - 1) as f64;
    let (low, high) = (place.floor() as usize, place.ceil() as usize);
    let [red, green, blue] = [0, 1, 2].map(|channel| {
        let (low, high) = (VIRIDIS[low][channel], VIRIDIS[high][channel]);
        (low + place.fract() * (high - low)).round() as u8
    });
    RGBColor(red, green, blue)
}

fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}
