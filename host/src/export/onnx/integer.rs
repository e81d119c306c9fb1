//! An `i16` network, rounding for rounding, so that the graph gives what the device gives.
//!
//! The numbers are whole, but are held in doubles: those are exact at these sizes, and ONNX has no
//! right shift for signed integers. Inputs are in Q8, weights in Q11, scores in Q10, and tanh and
//! probabilities in Q13.

use mfld::model::TANH;
use mfld::strip::LANES;

use super::arithmetic::{Arithmetic, bend, each, first_layer, heads, offsets};
use super::graph::Value;
use super::proto::Kind;
use crate::export::subject::Subject;

impl Arithmetic for i16 {
    const LEAST_SIZE_LOG2: f64 = -4.0;

    /// Rounds to a float and then to a count, with halves away from zero, as `mfld predict` does.
    fn readings(readings: Value<'_>) -> Value<'_> {
        let readings = saturate(saturate(readings).cast(Kind::Float)).cast(Kind::Double);
        readings.abs().round() * readings.sign()
    }

    fn nearest(exact: Value<'_>) -> Value<'_> {
        exact.round()
    }

    fn square(gap: Value<'_>) -> Value<'_> {
        let gap = (gap / q(8)).floor().clamp(-q(15), q(15));
        gap * gap
    }

    fn scores<'g>(subject: &Subject<'_, Self>, readings: Value<'g>) -> Value<'g> {
        let network = &subject.model.network;
        let strips = network.strips;
        let inputs = scale(subject, readings);
        let sums = first_layer(subject, inputs, q(8), strips * LANES);
        let activations = tanh(saturate((sums / q(8)).round()));

        // ONNX Runtime 1.20 would fuse a transpose or a scale into the product, and then lack it for doubles.
        let classes = subject.model.classes();
        let heads = each(&heads(subject, strips * LANES), |head| head / q(13));
        let heads = inputs.constant(&[strips, LANES, classes], &heads);
        let dots = activations
            .reshape(&[0, strips, 1, LANES])
            .with("MatMul", heads)
            .floor();
        let parts = (dots * (f64::from(network.share()) / q(16))).round();
        parts.sum(1).reshape(&[0, classes]) + offsets(subject)
    }

    fn probabilities<'g>(subject: &Subject<'_, Self>, scores: Value<'g>) -> Value<'g> {
        softmax(scores, subject.model.network.gain)
    }
}

/// 1, with `bits` after the point.
fn q(bits: u8) -> f64 {
    f64::from(bits).exp2()
}

fn saturate(value: Value<'_>) -> Value<'_> {
    value.clamp(f64::from(i16::MIN), f64::from(i16::MAX))
}

fn scale<'g>(subject: &Subject<'_, i16>, counts: Value<'g>) -> Value<'g> {
    let columns = subject.model.scaler.columns;
    let centers = each(columns, |column| {
        f64::from(column.center) * q(6) + f64::from(column.fraction)
    });
    let knees = each(columns, |column| {
        if column.knee == 0 {
            0.0
        } else {
            q(column.knee)
        }
    });
    let gains = each(columns, |column| f64::from(column.gain) / q(column.shift));
    let limits = each(columns, |column| column.limit.into());
    let scaled = (bend(counts * q(6) - centers, &knees, Value::floor) * gains).round();
    scaled.clamp_columns(&limits)
}

fn tanh(sums: Value<'_>) -> Value<'_> {
    let place = (sums + q(15)) / q(7);
    let index = place.floor();
    let rises = TANH.windows(2).map(|pair| f64::from(pair[1] - pair[0]));
    index.look_up(each(&TANH, |&entry| entry.into()))
        + (index.look_up(rises.collect()) * (place - index)).round()
}

/// Powers of ½ by a cubic in Q15, each over their sum.
fn softmax(scores: Value<'_>, gain: u32) -> Value<'_> {
    let times = ((scores.max(1) - scores) * (f64::from(gain) / q(26))).at_most(32.0);
    let whole = times.floor();
    let x = ((times - whole) * q(15)).floor() / q(15);
    let cubic = (x * -1305.0).floor() + 7589.0;
    let cubic = (cubic * x).floor() - 22_669.0;
    let cubic = (cubic * x).floor() + 32_767.0;
    let powers = (cubic / (whole + 1.0).exp2()).floor();
    (powers * q(13) / powers.sum(1)).floor()
}
