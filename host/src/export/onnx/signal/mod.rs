//! A window's features, each from its definition, in floats and ordinary operators.
//!
//! The core sums a row at a time in its own arithmetic, so the two differ in the last places.
//! `docs/export.md` states by how much.
//!
//! A tensor here is examples × channels × rows, and a family's result has its features in place of the
//! rows. The number of rows is not known until the graph runs, so counts and indices are tensors too.

mod spectra;
mod stretches;
mod time;

use std::f64::consts::LOG2_E;

use anyhow::{Result, bail};
use mfld::field::{Family, WindowShape};

use super::graph::Value;
use crate::error::{Parameter, Problem};
use crate::export::features::{self, Block};
use spectra::Spectra;

const CHANNELS: usize = 1;
const ROWS: usize = 2;

/// What the families share. [`Graph::finish`](super::graph::Graph::finish) drops whatever none of them uses.
#[derive(Clone, Copy)]
struct Window<'g> {
    rows: Value<'g>,
    readings: Value<'g>,
    /// The first row.
    origin: Value<'g>,
    /// The readings less the origin, so that a large level costs their sums no precision.
    offsets: Value<'g>,
    /// The size of the largest offset.
    swing: Value<'g>,
    /// The offsets over the swing, whose powers neither overflow nor vanish.
    normalized: Value<'g>,
    /// The standard deviation.
    deviation: Value<'g>,
    /// The readings with a mean of 0 and a deviation of 1. A constant channel is all zeros.
    standardized: Value<'g>,
    /// The least size of which the number type takes a logarithm.
    least_size: f64,
}

impl<'g> Window<'g> {
    fn new(readings: Value<'g>, least_size: f64) -> Self {
        let divisor = |size: Value<'g>| size.at_least(f32::MIN_POSITIVE.into());
        let origin = readings.pick(ROWS, [0]);
        let offsets = readings - origin;
        let swing = offsets.abs().max(ROWS);
        let normalized = offsets / divisor(swing);
        let centered = normalized - normalized.mean(ROWS);
        let deviation = (centered * centered).mean(ROWS).sqrt();
        Self {
            rows: readings.size(ROWS),
            readings,
            origin,
            offsets,
            swing,
            normalized,
            deviation: deviation * swing,
            standardized: centered / divisor(deviation),
            least_size,
        }
    }

    /// The logarithm of a size in readings.
    fn log_size(self, size: Value<'g>) -> Value<'g> {
        octaves(size.at_least(self.least_size))
    }
}

/// Examples × features, of `readings` that are floats.
pub fn features(shape: WindowShape, readings: Value<'_>, least_size: f64) -> Result<Value<'_>> {
    let window = Window::new(readings, least_size);
    let spectra = Spectra::new(window, 1 << features::frame_log2(shape));
    let family = |block: &Block| {
        let per_channel = block.features / shape.channels;
        let features = match block.family {
            Family::Statistics => time::statistics(window),
            Family::Bands => spectra.bands(&block.edges),
            Family::Spectrogram => spectra.spectrogram(&block.edges, per_channel),
            Family::Ladder => time::ladder(window, per_channel),
            Family::Shape => time::shape(window, per_channel),
            Family::Pairs => time::pairs(window, shape.channels),
            Family::Moments => time::moments(window),
            family => {
                let name = family.name();
                let what =
                    format!("the model has features of the family {name}, which ONNX export lacks");
                bail!(Problem::new(what).give(Parameter::Format.is("rust")))
            }
        };
        Ok(features.reshape(&[0, block.features]))
    };
    let families: Result<Vec<_>> = features::blocks(shape).iter().map(family).collect();
    Ok(Value::join(1, &families?))
}

/// log₂, in 256ths.
fn octaves(value: Value<'_>) -> Value<'_> {
    value.apply("Log") * (256.0 * LOG2_E)
}
