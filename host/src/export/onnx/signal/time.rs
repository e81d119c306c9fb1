//! The families that work on the rows themselves. The core's file of each name defines it.

use super::stretches::{Stretches, divisor};
use super::window::{CHANNELS, ROWS, Window, octaves};
use crate::export::onnx::graph::Value;

/// What stands for 1 in the features that have no unit.
const SIGN_ONE: f64 = 4096.0;
const CORRELATION_ONE: f64 = 4096.0;
const SKEW_ONE: f64 = 1024.0;

/// Mean, deviation, least, most and mean step, and then the mean and the mean step of each quarter.
pub fn statistics(window: Window<'_>) -> Value<'_> {
    let (rows, readings) = (window.rows, window.readings);
    // The first row stands before itself, and its step of 0 is not counted.
    let previous = readings.gather(ROWS, (rows.range() - 1.0).at_least(0.0));
    let steps = (readings - previous).abs();
    let quarters = Stretches::quarters(rows);
    let by_quarter = [
        window.origin + quarters.means(window.offsets),
        quarters.after_first().means(steps),
    ];
    let features = [
        window.origin + window.offsets.mean(ROWS),
        window.deviation,
        readings.min(ROWS),
        readings.max(ROWS),
        steps.sum(ROWS) / divisor(rows - 1.0),
        interleaved(by_quarter, 4),
    ];
    Value::join(ROWS, &features)
}

/// For each rung, the log mean size and the mean sign of its slopes, and the same of its bends.
///
/// Each rung hands the next its signal, added to itself at its own lag. From the second rung on, only
/// every other sum is handed on.
pub fn ladder(window: Window<'_>, features: usize) -> Value<'_> {
    let (mut sizes, mut signs, mut counts, mut gains) = (vec![], vec![], vec![], vec![]);
    let (mut samples, mut lag, mut gain) = (window.offsets, 1, 1.0);
    for _rung in 0..features / 4 {
        let mut differences = samples;
        for _ in ["slopes", "bends"] {
            let [earlier, later] = lagged(differences, lag, 1);
            differences = later - earlier;
            sizes.push(differences.abs().sum(ROWS));
            signs.push(differences.sign().sum(ROWS));
            counts.push(differences.shape());
            gains.push(gain);
        }
        let [earlier, later] = lagged(samples, lag, lag);
        (samples, lag, gain) = (later + earlier, 2, gain / 2.0);
    }
    let orders = gains.len();
    let counts = divisor(Value::join(0, &counts).pick(0, (ROWS..3 * orders).step_by(3)));
    let [sizes, signs] = [sizes, signs].map(|sums| Value::join(ROWS, &sums) / counts);
    let features = [window.log_size(sizes * gains), signs * SIGN_ONE];
    interleaved(features, orders).round()
}

/// Every `stride`th of the rows that have one `lag` rows later, and those later rows.
fn lagged(samples: Value<'_>, lag: i32, stride: i32) -> [Value<'_>; 2] {
    [0..-lag, lag..i32::MAX].map(|rows| samples.slice(ROWS, rows, stride))
}

/// The mean of each of a few even stretches.
pub fn shape(window: Window<'_>, points: usize) -> Value<'_> {
    window.origin + Stretches::even(points as u32, window.rows).means(window.offsets)
}

/// Examples × pairs × 1: the correlation of each channel with each one before it.
pub fn pairs(window: Window<'_>, channels: usize) -> Value<'_> {
    let pairs = (0..channels).flat_map(|own| (0..own).map(move |other| [own, other]));
    let [own, other] = [0, 1].map(|side| {
        let channels = pairs.clone().map(|pair| pair[side]);
        window.standardized.pick(CHANNELS, channels)
    });
    ((own * other).mean(ROWS) * CORRELATION_ONE).round()
}

/// Skew and log kurtosis.
pub fn moments(window: Window<'_>) -> Value<'_> {
    let (x, largest) = (window.standardized, f64::from(i16::MAX));
    let square = x * x;
    let skew = ((square * x).mean(ROWS) * SKEW_ONE).clamp(-largest, largest);
    let kurtosis = octaves((square * square).mean(ROWS).at_least(1.0));
    Value::join(ROWS, &[skew, kurtosis]).round()
}

/// The first feature of each, then the second of each, and so on. Each has `count` features.
fn interleaved(pair: [Value<'_>; 2], count: usize) -> Value<'_> {
    Value::join(ROWS, &pair).pick(ROWS, (0..count).flat_map(|index| [index, count + index]))
}
