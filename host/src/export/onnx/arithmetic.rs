//! What a number type supplies to a graph, and the pieces that both types are built from.

use std::f64::consts::LOG2_E;

use mfld::Number;
use mfld::model::Head;

use super::graph::{Operand, Value};
use crate::export::subject::Subject;

/// A number type's arithmetic, as nodes.
pub trait Arithmetic: Number + Into<f64> {
    /// log₂ of the least size that a feature takes the logarithm of. It stands in for 0.
    const LEAST_SIZE_LOG2: f64;

    /// Rounds to this type.
    fn readings(exact: Value<'_>) -> Value<'_>;
    /// Rounds as its sums are.
    fn nearest(exact: Value<'_>) -> Value<'_>;
    /// The square of a weighted gap, as a detector takes it.
    fn square(gap: Value<'_>) -> Value<'_>;
    /// Each class's score, or each output's.
    fn scores<'g>(subject: &Subject<'_, Self>, readings: Value<'g>) -> Value<'g>;
    /// Each class's probability, as a unit value.
    fn probabilities<'g>(subject: &Subject<'_, Self>, scores: Value<'g>) -> Value<'g>;
}

/// `part`/`whole` as a unit value.
pub fn ratio<'g, N: Arithmetic>(part: Value<'g>, whole: Value<'g>) -> Value<'g> {
    let one = f64::from(N::FORMATS.unit).exp2();
    N::nearest((part * one / whole).at_most(1024.0 * one))
}

/// A count or a radius of 0 gives 0, as dividing by infinity does.
pub fn divisor(number: f64) -> f64 {
    if number > 0.0 { number } else { f64::INFINITY }
}

pub fn each<T>(items: &[T], number: impl Fn(&T) -> f64) -> Vec<f64> {
    items.iter().map(number).collect()
}

/// The bend of [`mfld::Scaling`], in the columns whose knee is not 0. `shorten` rounds as the
/// number type does.
///
/// The bend is continuous, so no harm is done where `Log` errs across a power of two.
pub fn bend<'g>(
    offsets: Value<'g>,
    knees: &[f64],
    shorten: fn(Value<'g>) -> Value<'g>,
) -> Value<'g> {
    if knees.iter().all(|&knee| knee == 0.0) {
        return offsets;
    }
    let knee = each(knees, |&knee| if knee == 0.0 { 1.0 } else { knee }).beside(offsets);
    let ratio = (offsets.abs() / knee + 1.0).at_most(1e37);
    let octaves = (ratio.apply("Log") * LOG2_E).floor();
    let bent = (octaves - 1.0) * knee + shorten(ratio / octaves.exp2() * knee);
    (bent * offsets.sign()).where_else(offsets.mask(knees), offsets)
}

/// w·z + `one`·b, for the first `particles` lanes.
pub fn first_layer<'g, N: Arithmetic>(
    subject: &Subject<'_, N>,
    inputs: Value<'g>,
    one: f64,
    particles: usize,
) -> Value<'g> {
    let width = subject.model.network.inputs;
    let mut weights = vec![0.0; (width + 1) * particles];
    for particle in 0..particles {
        for (input, weight) in subject.particle(particle).0.into_iter().enumerate() {
            weights[input * particles + particle] = weight.into();
        }
    }
    let (weights, biases) = weights.split_at(width * particles);
    inputs.with("MatMul", inputs.constant(&[width, particles], weights))
        + each(biases, |bias| one * bias)
}

/// One number for each class. Where two classes share a score, the first one's is 0.
fn by_class<N: Arithmetic>(
    subject: &Subject<'_, N>,
    outputs: impl Iterator<Item = N>,
) -> impl Iterator<Item = f64> {
    let zero = (subject.model.network.head == Head::Logistic).then_some(0.0);
    zero.into_iter().chain(outputs.map(N::into))
}

pub fn heads<N: Arithmetic>(subject: &Subject<'_, N>, particles: usize) -> Vec<f64> {
    (0..particles)
        .flat_map(|particle| by_class(subject, subject.particle(particle).1.into_iter()))
        .collect()
}

pub fn offsets<N: Arithmetic>(subject: &Subject<'_, N>) -> Vec<f64> {
    let network = &subject.model.network;
    by_class(
        subject,
        std::iter::repeat_n(network.offset, network.outputs),
    )
    .collect()
}
