//! A recording's sampling rate, from its clock.

use std::ops::Range;

use super::ids;
use crate::read::rate::Rate;
use crate::read::sheet::Sheet;

/// Words that name a clock's unit, and that unit in seconds.
const UNITS: [(&[&str], f64); 4] = [
    (&["ns", "nanos", "nanoseconds"], 1e-9),
    (&["us", "µs", "micros", "microseconds"], 1e-6),
    (&["ms", "msec", "millis", "milliseconds"], 1e-3),
    (&["s", "sec", "secs", "seconds"], 1.0),
];

/// What a clock's cell says, in the clock's own unit.
pub fn time(sheet: &Sheet, cell: &str) -> Option<f64> {
    sheet.value(cell).or_else(|| time_of_day(cell))
}

/// The seconds since midnight of a cell such as 12:30:05.125 or 2024-01-31T12:30:05Z.
fn time_of_day(cell: &str) -> Option<f64> {
    let time = cell.split([' ', 'T']).find(|word| word.contains(':'))?;
    let mut parts = time.split(['Z', '+', '-']).next()?.split(':');
    parts.try_fold(0.0, |sum, part| {
        Some(60.0 * sum + part.replace(',', ".").parse::<f64>().ok()?)
    })
}

/// The median over `examples`, by the clock in `column`.
pub fn rate(sheet: &Sheet, column: usize, examples: &[Range<usize>]) -> Option<Rate> {
    let cell = |row: usize| sheet.grid.cell(sheet.rows[row], column);
    let at = |row| time(sheet, cell(row));
    let step =
        |rows: &Range<usize>| Some((at(rows.end - 1)? - at(rows.start)?) / (rows.len() - 1) as f64);
    let mut steps: Vec<f64> = examples.iter().filter_map(step).collect();
    steps.sort_by(f64::total_cmp);
    // Whole seconds beside fast rows give spans too coarse to tell a rate by.
    let ticks = examples
        .first()?
        .clone()
        .filter(|&row| row > 0 && cell(row) != cell(row - 1))
        .count();
    let step = steps
        .get(steps.len() / 2)
        .filter(|&&step| step > 0.0 && ticks >= 8.min(examples[0].len() - 1))?;
    let words = ids::words(&sheet.names[column]);
    let named = UNITS
        .iter()
        .find(|(names, _)| words.iter().any(|word| names.contains(&word.as_str())));
    let unit = named
        .map(|unit| unit.1)
        .or(time_of_day(cell(0)).map(|_| 1.0));
    let guess = match step {
        ..0.5 => 1.0,
        ..2e3 => 1e-3,
        ..2e6 => 1e-6,
        _ => 1e-9,
    };
    let hertz = 1.0 / (step * unit.unwrap_or(guess));
    (hertz as f32).is_normal().then_some(Rate {
        hertz,
        is_guess: unit.is_none(),
    })
}
