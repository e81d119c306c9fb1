//! The family for spoken words: mel bands less their noise, in stretches of equal loudness.

use std::f64::consts::{LOG2_E, PI};

use crate::export::onnx::graph::Value;
use crate::export::onnx::proto::Kind;

const SLOTS: f64 = 48.0;
const STRETCHES: usize = 8;
const COSINES: usize = 12;
/// Each power gains this share of their mean.
const FLOOR: f64 = 1.0 / 64.0;
const BANDS_AXIS: usize = 2;
const TIME_AXIS: usize = 3;

/// The core's cubic for 256 log₂. In a steady sound, a slot's loudness is a few of these steps, so they must be the same.
fn octaves<'g>(value: Value<'g>) -> Value<'g> {
    let whole = (value.apply("Log") * LOG2_E).floor();
    let part = ((value / whole.exp2() - 1.0) * 16384.0).floor();
    let scaled = |product: Value<'g>| (product / 16384.0).floor();
    let bulge =
        scaled(scaled(part * (part * -1.0 + 16384.0)) * (scaled(part * 2561.0) * -1.0 + 6929.0));
    whole * 256.0 + ((part + bulge + 32.0) / 64.0).floor()
}

/// From examples × channels × `frames` × `bands` of `powers`.
pub fn features<'g>(powers: Value<'g>, frames: Value<'g>, bands: usize) -> Value<'g> {
    let swapped = |value: Value<'g>| value.transpose(&[0, 1, 3, 2]);
    let count = frames.cast(Kind::Float);
    // A slot has the least power of two of frames, from 2, with which all of them fit.
    let each = ((((count - 0.5) / SLOTS).apply("Log") * LOG2_E).floor() + 1.0)
        .at_least(1.0)
        .exp2()
        .round();
    let slots = (count / each)
        .floor()
        .at_least(1.0)
        .cast(Kind::Int64)
        .range()
        .cast(Kind::Float);
    let own = (frames.range().cast(Kind::Float) / each)
        .floor()
        .unsqueeze(1);
    let members = ((own - slots).abs() * -1.0 + 1.0).at_least(0.0);
    let powers = swapped(powers.pick(1, [0])).with("MatMul", members);
    // A slot keeps 8 bits, and what stands above a steady noise depends on them.
    let step = ((powers.at_least(1e-30).apply("Log") * LOG2_E).floor() - 7.0).exp2();
    let powers = (powers / step).round() * step;

    let clear = (powers - powers.min(TIME_AXIS) * 2.0).at_least(0.0);
    let floor = (clear.mean(TIME_AXIS).mean(BANDS_AXIS) * FLOOR)
        .with("Max", step.max(TIME_AXIS).max(BANDS_AXIS) / 128.0);
    let logs = octaves(clear + floor) - octaves(floor);
    let loudness = logs.mean(BANDS_AXIS).floor();
    let loudness = loudness - loudness.min(TIME_AXIS) + 1.0;
    let shares = loudness / loudness.sum(TIME_AXIS) * STRETCHES as f64;
    let is_earlier = (slots - slots.unsqueeze(1) + 1.0).clamp(0.0, 1.0);
    let ends = swapped(shares.with("MatMul", is_earlier));
    let stretches: Vec<f64> = (0..STRETCHES).map(|stretch| stretch as f64).collect();
    let reached = |edges: Value<'g>| (edges - stretches.clone()).clamp(0.0, 1.0);
    let means = logs.with("MatMul", reached(ends) - reached(ends - swapped(shares)));

    let cosine = |band: usize, order: usize| {
        (PI * (order * (2 * band + 1)) as f64 / (2 * bands) as f64).cos() / 16.0
    };
    let cosines = (0..bands).flat_map(|band| (1..=COSINES).map(move |order| cosine(band, order)));
    let cosines = means.constant(&[bands, COSINES], &cosines.collect::<Vec<_>>());
    // A whole number must not fall short by a rounding error.
    swapped((means + 0.01).floor())
        .with("MatMul", cosines)
        .floor()
}
