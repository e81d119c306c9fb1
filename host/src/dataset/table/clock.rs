//! Clocks: which column is one, when each row was taken, and the sampling rate that follows.
//!
//! One test serves every format, since it needs only a column's name and its values.

use std::ops::Range;

use crate::read::heading::positional_name;
use crate::read::names::words;
use crate::read::number::{is_date_or_time, is_missing};
use crate::read::rate::Rate;
use crate::read::sheet::Sheet;

/// Words that name a clock's unit, and that unit in seconds.
const UNITS: [(&[&str], f64); 4] = [
    (&["ns", "nanos", "nanoseconds"], 1e-9),
    (&["us", "µs", "micros", "microseconds"], 1e-6),
    (&["ms", "msec", "millis", "milliseconds"], 1e-3),
    (&["s", "sec", "secs", "seconds"], 1.0),
];

/// Words that name a moment and nothing else.
const STAMPS: [&str; 7] = [
    "timestamp",
    "datetime",
    "date",
    "unixtime",
    "uptime",
    "millis",
    "micros",
];
/// Words that name a clock, or a measured duration.
const CLOCKS: [&str; 7] = ["time", "stamp", "elapsed", "epoch", "clock", "ticks", "ts"];
/// So many steps show whether a column ticks.
const JUDGED_STEPS: usize = 10_000;

/// Whether the `column` of this `name` is a clock. It must rise, though it may start again. Then its
/// name says so, or it holds Unix times, or it ticks evenly and comes first or has no name.
pub fn is_clock(name: &str, column: usize, values: impl Iterator<Item = f64>) -> bool {
    let values: Vec<f64> = values
        .filter(|value| !value.is_nan())
        .take(JUDGED_STEPS)
        .collect();
    let mut steps: Vec<f64> = values.array_windows().map(|[a, b]| b - a).collect();
    let count = |steps: &[f64], test: &dyn Fn(f64) -> bool| {
        steps.iter().filter(|&&step| test(step)).count()
    };
    if count(&steps, &|step| step > 0.0) <= 5 * count(&steps, &|step| step < 0.0) {
        return false;
    }
    steps.sort_by(f64::total_cmp);
    let usual = steps[steps.len() / 2];
    // Steps of 1 count rows.
    let ticks = usual > 0.0
        && usual != 1.0
        && 10 * count(&steps, &|step| (step - usual).abs() <= 0.3 * usual) >= 9 * steps.len();
    let is_placed = (column == 0 || name == positional_name(column)) && steps.len() >= 19;
    mentions_time(name)
        || names_only_time(name)
        || is_unix(&values)
        || (ticks && (is_placed || name == "t"))
}

fn has_word(name: &str, list: &[&str]) -> bool {
    words(name).iter().any(|word| list.contains(&word.as_str()))
}

/// Whether a name has a word for time in it, as a measured duration's may too.
pub fn mentions_time(name: &str) -> bool {
    has_word(name, &STAMPS) || has_word(name, &CLOCKS)
}

/// Whether a name has only words for time and its units. A bare t may be a temperature.
fn names_only_time(name: &str) -> bool {
    let is_time = |word: &String| {
        let mut lists = UNITS
            .iter()
            .map(|unit| unit.0)
            .chain([&STAMPS[..], &CLOCKS, &["t"]]);
        lists.any(|list| list.contains(&word.as_str()))
    };
    let words = words(name);
    !words.is_empty() && words != ["t"] && words.iter().all(is_time)
}

/// Whether all are times from 2008 to 2039, in seconds or in thousandths of them.
fn is_unix(values: &[f64]) -> bool {
    let within = |unit: &f64| {
        values
            .iter()
            .all(|value| (1.2e9..2.2e9).contains(&(value / unit)))
    };
    [1.0, 1e3, 1e6, 1e9].iter().any(within)
}

/// Whether a column can be nothing but a clock.
pub fn is_certain(sheet: &Sheet, column: usize) -> bool {
    let name = &sheet.names[column];
    let first = sheet.cells(column).find_map(|cell| sheet.value(cell));
    let is_marked = has_word(name, &STAMPS)
        || names_only_time(name)
        || first.is_some_and(|first| is_unix(&[first]));
    // A timestamp is one in a shuffled table too, and in any form of text.
    (names_only_time(name) && (has_word(name, &STAMPS) || (first.is_none() && mentions_time(name))))
        || holds_dates(sheet, column)
        || (is_marked && holds_clock(sheet, column))
}

/// [`is_clock`] for a sheet, whose clock may also be written as dates or times of day.
pub fn holds_clock(sheet: &Sheet, column: usize) -> bool {
    let values = sheet
        .cells(column)
        .map(|cell| sheet.value(cell).unwrap_or(f64::NAN));
    holds_dates(sheet, column) || is_clock(&sheet.names[column], column, values)
}

fn holds_dates(sheet: &Sheet, column: usize) -> bool {
    let mut cells = sheet
        .cells(column)
        .filter(|cell| !is_missing(cell))
        .peekable();
    cells.peek().is_some() && cells.all(is_date_or_time)
}

/// When each row of a table was taken, by the first column beside its `outputs` that says it for every row.
pub fn times(sheet: &Sheet, outputs: &[usize]) -> Vec<f64> {
    let of_column = |column: usize| {
        let cells = sheet.cells(column);
        if holds_dates(sheet, column) {
            // Only a date that starts with its year has one reading.
            return cells
                .map(|cell| Some(day(cell)? * 86_400.0 + time_of_day(cell).unwrap_or(0.0)))
                .collect();
        }
        // A timestamp is one in a shuffled table too.
        let is_stamp = has_word(&sheet.names[column], &STAMPS);
        (is_stamp || holds_clock(sheet, column))
            .then(|| cells.map(|cell| sheet.value(cell)).collect())?
    };
    let mut others = (0..sheet.names.len()).filter(|column| !outputs.contains(column));
    others.find_map(of_column).unwrap_or_default()
}

/// A number that rises with a date such as 2024-01-31.
fn day(cell: &str) -> Option<f64> {
    let mut parts = cell
        .split(['-', '/', '.', ' ', 'T'])
        .map(|part| part.parse::<f64>().ok());
    let (year, month, day) = (parts.next()??, parts.next()??, parts.next()??);
    (year > 31.0).then_some((12.0 * year + month) * 31.0 + day)
}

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
    rate_of_step(&sheet.names[column], *step, time_of_day(cell(0)).is_some())
}

/// The rate of a clock of this `name` that moves by `step` a row. Without a unit, the step suggests one.
pub fn rate_of_step(name: &str, step: f64, is_in_seconds: bool) -> Option<Rate> {
    let words = words(name);
    let named = UNITS
        .iter()
        .find(|(names, _)| words.iter().any(|word| names.contains(&word.as_str())));
    let unit = named.map(|unit| unit.1).or(is_in_seconds.then_some(1.0));
    let guess = match step {
        ..0.5 => 1.0,
        ..2e3 => 1e-3,
        ..2e6 => 1e-6,
        _ => 1e-9,
    };
    let hertz = 1.0 / (step * unit.unwrap_or(guess));
    (hertz > 0.0 && (hertz as f32).is_normal()).then_some(Rate {
        hertz,
        is_guess: unit.is_none(),
    })
}
