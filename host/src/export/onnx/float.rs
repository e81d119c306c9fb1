//! An `f32` network: the scaler, and two dense layers.

use super::arithmetic::{Arithmetic, bend, each, first_layer, heads, offsets};
use super::graph::Value;
use super::proto::Kind;
use crate::export::subject::Subject;

impl Arithmetic for f32 {
    const LEAST_SIZE_LOG2: f64 = -40.0;

    fn readings(exact: Value<'_>) -> Value<'_> {
        let largest = f64::from(mfld::MAX_READING);
        exact.clamp(-largest, largest).cast(Kind::Float)
    }

    fn nearest(exact: Value<'_>) -> Value<'_> {
        exact
    }

    fn square(gap: Value<'_>) -> Value<'_> {
        gap * gap
    }

    fn scores<'g>(subject: &Subject<'_, Self>, readings: Value<'g>) -> Value<'g> {
        let (network, particles) = (&subject.model.network, subject.particles);
        let columns = subject.model.scaler.columns;
        let centered = readings - each(columns, |column| column.center.into());
        let knees = each(columns, |column| column.knee.into());
        let limits = each(columns, |column| column.limit.into());
        let scaled =
            bend(centered, &knees, |exact| exact) * each(columns, |column| column.gain.into());
        let inputs = mix(
            scaled.clamp_columns(&limits),
            subject.model.scaler.mixing,
            columns.len(),
        );

        let activations = first_layer(subject, inputs, 1.0, particles).apply("Tanh");
        let heads = each(&heads(subject, particles), |head| {
            head * f64::from(network.share())
        });
        let heads = inputs.constant(&[particles, subject.model.classes()], &heads);
        activations.with("MatMul", heads) + offsets(subject)
    }

    fn probabilities<'g>(subject: &Subject<'_, Self>, scores: Value<'g>) -> Value<'g> {
        (scores * f64::from(subject.model.network.gain)).apply("Softmax")
    }
}

/// Multiplies each row by the matrix whose upper `triangle` is given, if there is one.
fn mix<'g>(inputs: Value<'g>, triangle: &[f32], width: usize) -> Value<'g> {
    if triangle.is_empty() {
        return inputs;
    }
    let mut transposed = vec![0.0; width * width];
    let places = (0..width).flat_map(|row| (row..width).map(move |column| column * width + row));
    for (place, &entry) in places.zip(triangle) {
        transposed[place] = entry.into();
    }
    inputs.with("MatMul", inputs.constant(&[width, width], &transposed))
}
