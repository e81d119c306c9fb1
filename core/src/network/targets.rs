//! The probabilities that training aims for, and a batch's distance from them.
//!
//! The log loss's gradient at a score is its probability minus its target: the *residual*. A target is 1
//! for the label and 0 for the other classes, unless smoothing shares a little among them all.

use super::{Head, Neuron, Shape};
use crate::kernels::Number;
use crate::math::SoftFloat;

/// What a step compares its scores with.
pub(crate) struct Targets<N: Number> {
    outputs: usize,
    pub gain: N::Gain,
    /// The probability that every class should have.
    floor: N,
    /// What the label should have on top of that.
    lift: N,
}

impl<N: Number> Targets<N> {
    #[inline(never)]
    pub fn new(shape: &Shape, smoothing: f32, gain: N::Gain) -> Self {
        let mut targets = Self {
            outputs: shape.outputs(),
            gain,
            floor: N::ZERO,
            lift: N::ONE,
        };
        if smoothing.to_bits() != 0 && shape.neuron != Neuron::Paper {
            let classes = SoftFloat::from_count(shape.classes);
            targets.floor = N::from_soft_float(
                SoftFloat::from_f32(smoothing).shifted(N::FORMATS.unit) / classes,
            );
            targets.lift =
                N::ONE.minus(N::from_soft_float(targets.floor.to_soft_float() * classes));
        }
        targets
    }
}

impl Head {
    /// Replaces each of a batch's scores by its probability minus its target. Hands each row's residuals
    /// to `each`, with the probability that its label had.
    #[inline(always)]
    pub(crate) fn to_residuals<N: Number>(
        self,
        mut scores: &mut [N],
        mut labels: impl Iterator<Item = u8>,
        targets: &Targets<N>,
        mut each: impl FnMut(&mut [N], N),
    ) {
        let is_logistic = self == Self::Logistic;
        if is_logistic {
            N::logistic(scores, targets.gain);
        }
        while let Some(label) = labels.next()
            && let Some(row) = scores.split_off_mut(..targets.outputs)
        {
            if !is_logistic {
                N::softmax(row, targets.gain);
            }
            let output = usize::from(label).checked_sub(is_logistic.into());
            let likelihood = match output.and_then(|output| row.get_mut(output)) {
                Some(truth) => core::mem::replace(truth, truth.minus(targets.lift)),
                None => row.iter().fold(N::ONE, |rest, &other| rest.minus(other)),
            };
            if targets.floor > N::ZERO {
                row.iter_mut()
                    .for_each(|value| *value = value.minus(targets.floor));
            }
            each(row, likelihood);
        }
    }
}
