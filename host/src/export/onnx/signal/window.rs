//! A window's readings in the forms that several families start from.

use std::f64::consts::LOG2_E;

use crate::export::onnx::graph::Value;

pub const CHANNELS: usize = 1;
pub const ROWS: usize = 2;

/// What the families share. [`Graph::finish`](crate::export::onnx::graph::Graph::finish) drops whatever none of them uses.
#[derive(Clone, Copy)]
pub struct Window<'g> {
    pub rows: Value<'g>,
    pub readings: Value<'g>,
    /// The first row.
    pub origin: Value<'g>,
    /// The readings less the origin, so that a large level costs their sums no precision.
    pub offsets: Value<'g>,
    /// The size of the largest offset.
    pub swing: Value<'g>,
    /// The offsets over the swing, whose powers neither overflow nor vanish.
    pub normalized: Value<'g>,
    /// The standard deviation.
    pub deviation: Value<'g>,
    /// The readings with a mean of 0 and a deviation of 1. A constant channel is all zeros.
    pub standardized: Value<'g>,
    /// The least size of which the number type takes a logarithm.
    pub least_size: f64,
}

impl<'g> Window<'g> {
    pub fn new(readings: Value<'g>, least_size: f64) -> Self {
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
    pub fn log_size(self, size: Value<'g>) -> Value<'g> {
        octaves(size.at_least(self.least_size))
    }
}

/// log₂, in 256ths.
pub fn octaves(value: Value<'_>) -> Value<'_> {
    value.apply("Log") * (256.0 * LOG2_E)
}
