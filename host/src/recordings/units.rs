//! The unit of each channel. A board applies it to every reading, before the window.

use mfld::NumberKind;

use crate::table::recording::Recordings;
use crate::units::Unit;

/// Features are rounded to whole counts, which would blur a channel that spans fewer than this.
const FEWEST_COUNTS: f64 = 64.0;
/// Where all but the glitches of a channel end up once it is coarsened: a quarter of the range.
const COARSE_COUNTS: f64 = 8192.0;

pub fn for_channels(number: NumberKind, recordings: &Recordings) -> Vec<Unit> {
    let units = Unit::for_columns(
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
            Unit {
                origin,
                step: 1.0 / 32.0,
            }
        } else {
            unit
        }
    };
    units.into_iter().enumerate().map(refine).collect()
}

/// `units`, with a larger step for each channel that would overflow an `i16` in `recordings`.
///
/// A board may be taught a quiet class first, and a violent one later.
pub fn coarsened(units: &[Unit], recordings: &Recordings) -> Vec<Unit> {
    let coarsen = |(channel, &unit): (usize, &Unit)| {
        let mut counts: Vec<f64> = values(recordings, channel)
            .map(|value| ((value - unit.origin) / unit.step).abs())
            .collect();
        counts.sort_by(|a, b| b.total_cmp(a));
        match counts.get(1 + counts.len() / 512).or(counts.first()) {
            Some(&largest) if largest > -f64::from(i16::MIN) => Unit {
                step: unit.step * (largest / COARSE_COUNTS).log2().ceil().exp2(),
                ..unit
            },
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
