//! From a file's values to a model's readings.
//!
//! A file may hold what neither number type can: fractions for `i16`, or a small signal on a huge
//! offset for `f32`. Such a column gets a unit. Every other one is left as it is, so a device can
//! feed the model the very readings that it logged.

use mfld::{Number, NumberKind};

/// reading = (value − origin) / step.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Unit {
    pub origin: f64,
    /// A power of two, which scales any float exactly.
    pub step: f64,
}

/// An `f32` must tell this many values apart between a column's median and the edge of its bulk.
const FLOAT_LEVELS: f64 = 64.0;
/// The bulk reaches at most this many counts, which leaves an `i16` 16 times as much for the tails.
const BULK_COUNTS: f64 = 2048.0;

impl Unit {
    pub const IDENTITY: Self = Self {
        origin: 0.0,
        step: 1.0,
    };

    /// A unit for each of the `columns` in row-major `values`.
    pub fn for_columns(number: NumberKind, values: &[f64], columns: usize) -> Vec<Self> {
        let column = |index| {
            values
                .iter()
                .skip(index)
                .step_by(columns)
                .copied()
                .collect()
        };
        (0..columns)
            .map(|index| Self::for_column(number, column(index)))
            .collect()
    }

    fn for_column(number: NumberKind, mut values: Vec<f64>) -> Self {
        let is_count = |value: &f64| f64::from(*value as i16) == *value;
        if values.iter().all(is_count) {
            return Self::IDENTITY;
        }
        let middle = values.len() / 2;
        let median = *values.select_nth_unstable_by(middle, f64::total_cmp).1;
        let reach = reach(values, median).unwrap_or(median.abs());
        match number {
            NumberKind::F32 => {
                let is_too_coarse = median.abs() * f64::from(f32::EPSILON) * FLOAT_LEVELS > reach;
                if is_too_coarse {
                    Self {
                        origin: median,
                        step: 1.0,
                    }
                } else {
                    Self::IDENTITY
                }
            }
            NumberKind::I16 => {
                let step = (reach / BULK_COUNTS)
                    .max(f64::MIN_POSITIVE)
                    .log2()
                    .ceil()
                    .exp2();
                let origin = if median.abs() <= 2.0 * reach {
                    0.0
                } else {
                    (median / step).round() * step
                };
                Self { origin, step }
            }
        }
    }

    /// The nearest reading. An `i16` saturates.
    pub fn reading<N: Number>(&self, value: f64) -> N {
        let reading = (value - self.origin) / self.step;
        let limit = f64::from(mfld::MAX_READING);
        N::from_f32(reading.clamp(-limit, limit) as f32, 0)
    }
}

/// The readings for row-major `values`, with one unit for each column.
pub fn readings<N: Number>(units: &[Unit], values: &[f64]) -> Vec<N> {
    values
        .iter()
        .zip(units.iter().cycle())
        .map(|(&value, unit)| unit.reading(value))
        .collect()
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
