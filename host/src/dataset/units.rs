//! Chooses the units of a table's columns and of a recording's channels.
//!
//! A file may hold what neither number type can: fractions for `i16`, or a small signal on a huge
//! offset for `f32`. Such a column gets a unit. Every other one is left as it is, so a device can
//! feed the model the very readings that it logged.

use mfld::model::Unit;
use mfld::{MAX_READING, Number, NumberKind};

use super::recordings::set::Recordings;
use super::table::rows::Table;

/// An `f32` must tell this many values apart between a column's median and the edge of its bulk.
const FLOAT_LEVELS: f64 = 64.0;
/// The bulk reaches at most this many counts, which leaves an `i16` 16 times as much for the tails.
const BULK_COUNTS: f64 = 2048.0;
/// A regressor's farthest row reaches at most this many, which leaves it half as much again.
const FARTHEST_COUNTS: f64 = 21_845.0;
/// Features are rounded to whole counts, which would blur a channel that spans fewer than this.
const FEWEST_COUNTS: f64 = 64.0;
/// Some features take a reading's fourth power, so an `f32` channel must span from 2⁻²⁰ to 2²⁰.
const FLOAT_OCTAVES: f64 = 20.0;
/// Where all but the glitches of a channel end up once it is coarsened: a quarter of the range.
const COARSE_COUNTS: f64 = 8192.0;

/// A unit for each of the `columns` in row-major `values`.
pub fn for_columns(number: NumberKind, values: &[f64], columns: usize) -> Vec<Unit> {
    let column = |index| {
        values
            .iter()
            .skip(index)
            .step_by(columns)
            .copied()
            .collect()
    };
    (0..columns)
        .map(|index| for_column(number, column(index)))
        .collect()
}

/// The same for a table, with room for each of its classes.
pub fn for_table(number: NumberKind, table: &Table) -> Vec<Unit> {
    let columns = table.schema.columns.len();
    let rows = table
        .values
        .chunks(columns)
        .zip(table.labels.iter().copied());
    let units = for_columns(number, &table.values, columns);
    if number == NumberKind::I16 && !table.targets.is_empty() {
        return refined(units, &table.values);
    }
    with_room_for_classes(number, units, rows)
}

/// A quantity may lie in a small difference of columns, so a regressor spends the room for tails that a column lacks.
fn refined(mut units: Vec<Unit>, values: &[f64]) -> Vec<Unit> {
    let columns = units.len();
    for (column, unit) in units.iter_mut().enumerate() {
        let own = values[column..].iter().step_by(columns);
        let counts = own.map(|value| ((value - unit.origin()) / unit.step()).abs());
        let spare = FARTHEST_COUNTS / counts.fold(BULK_COUNTS, f64::max);
        if *unit != Unit::IDENTITY && spare > 1.0 {
            let step = unit.step() / spare.log2().floor().exp2();
            *unit = Unit::new(unit.origin(), step.max(f64::MIN_POSITIVE));
        }
    }
    units
}

/// A rare class may lie far outside the bulk, where an `i16` would saturate and merge it with the next.
fn with_room_for_classes<'a>(
    number: NumberKind,
    mut units: Vec<Unit>,
    rows: impl Iterator<Item = (&'a [f64], u8)> + Clone,
) -> Vec<Unit> {
    let unsure = units
        .iter_mut()
        .enumerate()
        .filter(|(_, unit)| number == NumberKind::I16 && **unit != Unit::IDENTITY);
    for (column, unit) in unsure {
        let mut classes = vec![Vec::new(); 256];
        for (row, label) in rows.clone() {
            classes[usize::from(label)].push(((row[column] - unit.origin()) / unit.step()).abs());
        }
        // An upper quartile, below any lone glitch.
        let reaches = classes
            .iter_mut()
            .filter(|counts| counts.len() > 1)
            .map(|counts| {
                let rank = 3 * (counts.len() - 1) / 4;
                *counts.select_nth_unstable_by(rank, f64::total_cmp).1
            });
        let excess = reaches.fold(0.0, f64::max) / (2.0 * COARSE_COUNTS);
        *unit = Unit::new(
            unit.origin(),
            unit.step() * excess.max(1.0).log2().ceil().exp2(),
        );
    }
    units
}

fn for_column(number: NumberKind, mut values: Vec<f64>) -> Unit {
    if values.iter().all(|&value| f64::from(value as i16) == value) {
        return Unit::IDENTITY;
    }
    let middle = values.len() / 2;
    let median = *values.select_nth_unstable_by(middle, f64::total_cmp).1;
    let reach = reach(values, median).unwrap_or(median.abs());
    let step = (reach / BULK_COUNTS)
        .max(f64::MIN_POSITIVE)
        .log2()
        .ceil()
        .exp2();
    match number {
        NumberKind::F32 if median.abs() * f64::from(f32::EPSILON) * FLOAT_LEVELS > reach => {
            Unit::new(median, 1.0)
        }
        NumberKind::F32 => Unit::IDENTITY,
        NumberKind::I16 if median.abs() <= 2.0 * reach => Unit::new(0.0, step),
        NumberKind::I16 => Unit::new((median / step).round() * step, step),
    }
}

/// The readings for row-major `values`, with one unit for each column.
pub fn readings<N: Number>(units: &[Unit], values: &[f64]) -> Vec<N> {
    values
        .iter()
        .zip(units.iter().cycle())
        .map(|(&value, unit)| reading(unit, value))
        .collect()
}

/// The bits of [`Unit::reading`]. That spares a chip the routines for doubles, and a PC has them.
fn reading<N: Number>(unit: &Unit, value: f64) -> N {
    let reading = ((value - unit.origin()) / unit.step()) as f32;
    match reading.is_normal() && reading.abs() < MAX_READING {
        true => N::from_f32(reading, 0),
        false => unit.reading(value),
    }
}

/// How far from the median the values lie, but for the farthest few, which may be glitches.
fn reach(mut values: Vec<f64>, median: f64) -> Option<f64> {
    values
        .iter_mut()
        .for_each(|value| *value = (*value - median).abs());
    values.retain(|&distance| distance > 0.0);
    let outliers = if values.len() < 4 {
        0
    } else {
        1 + values.len() / 32
    };
    let rank = values.len().checked_sub(1 + outliers)?;
    Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}

/// A board applies these to every reading, before the window.
pub fn for_channels(number: NumberKind, recordings: &Recordings) -> Vec<Unit> {
    let units = for_columns(
        number,
        &recordings.examples.concat(),
        recordings.schema.columns.len(),
    );
    let refine = |(channel, unit): (usize, Unit)| {
        let values = || values(recordings, channel);
        let (low, high) = (
            values().fold(f64::MAX, f64::min),
            values().fold(f64::MIN, f64::max),
        );
        if number == NumberKind::I16
            && unit == Unit::IDENTITY
            && low < high
            && high - low < FEWEST_COUNTS
        {
            let origin = if low.abs() > FEWEST_COUNTS { low } else { 0.0 };
            Unit::new(origin, 1.0 / 32.0)
        } else if number == NumberKind::F32
            && (high - low).is_normal()
            && (high - low).log2().abs() > FLOAT_OCTAVES
        {
            // A vast span may be a glitch's, so it shrinks no further than it must.
            let octaves = (high - low).log2().ceil();
            Unit::new(
                unit.origin(),
                (octaves - FLOAT_OCTAVES * f64::from(octaves > 0.0)).exp2(),
            )
        } else {
            unit
        }
    };
    let channels = units.len();
    let examples = recordings.examples.iter().zip(&recordings.labels);
    let rows = examples
        .flat_map(|(example, &label)| example.chunks(channels).map(move |row| (row, label)));
    with_room_for_classes(number, units, rows)
        .into_iter()
        .enumerate()
        .map(refine)
        .collect()
}

/// `units`, with a larger step for each channel that would overflow an `i16` in `recordings`.
///
/// A board may be taught a quiet class first, and a violent one later.
pub fn coarsened(units: &[Unit], recordings: &Recordings) -> Vec<Unit> {
    let coarsen = |(channel, &unit): (usize, &Unit)| {
        let mut counts: Vec<f64> = values(recordings, channel)
            .map(|value| ((value - unit.origin()) / unit.step()).abs())
            .collect();
        counts.sort_by(|a, b| b.total_cmp(a));
        match counts.get(1 + counts.len() / 512).or(counts.first()) {
            Some(&largest) if largest > -f64::from(i16::MIN) => Unit::new(
                unit.origin(),
                unit.step() * (largest / COARSE_COUNTS).log2().ceil().exp2(),
            ),
            _ => unit,
        }
    };
    units.iter().enumerate().map(coarsen).collect()
}

fn values(recordings: &Recordings, channel: usize) -> impl Iterator<Item = f64> {
    let channels = recordings.schema.columns.len();
    recordings
        .examples
        .iter()
        .flatten()
        .copied()
        .skip(channel)
        .step_by(channels)
}
