//! From scores to probabilities, and from those to a loss.
//!
//! A *head* says what the scores mean. `targets` has the gradient that goes with each.

use crate::kernels::Number;
use crate::math::SoftFloat;

/// What a network's scores mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Head {
    /// Two classes share one score, which is the second's against a 0 for the first.
    Logistic,
    /// A score for each class.
    Softmax,
    /// A score for each quantity of a regressor.
    Linear,
}

impl Head {
    /// The scores that this many `classes` need.
    pub const fn outputs(self, classes: usize) -> usize {
        match self {
            Self::Logistic => 1,
            Self::Softmax | Self::Linear => classes,
        }
    }

    /// The inverse of [`outputs`](Self::outputs).
    pub const fn classes(self, outputs: usize) -> usize {
        match self {
            Self::Logistic => 2,
            Self::Softmax | Self::Linear => outputs,
        }
    }

    /// Makes `places`, which are one for each class and start with a row's scores, its probabilities.
    #[inline]
    pub(crate) fn to_probabilities<N: Number>(self, places: &mut [N], gain: N::Gain) {
        match (self, places) {
            (Self::Logistic, pair @ [_, _]) => {
                (pair[0], pair[1]) = (N::ZERO.minus(pair[0]), pair[0]);
                N::logistic(pair, gain);
            }
            (_, scores) => N::softmax(scores, gain),
        }
    }
}

/// The log loss over some rows or, for a regressor, Huber's loss in standard deviations.
///
/// It is kept as the product of the true classes' probabilities, so a step takes no logarithm. Under
/// residual sampling it is an unbiased estimate from the rows that were not skipped.
#[derive(Clone, Copy, Debug)]
pub struct Loss {
    likelihood: SoftFloat,
    rows: usize,
}

impl Loss {
    /// No loss yet, over this many `rows`.
    pub(crate) const fn over(rows: usize) -> Self {
        Self {
            likelihood: SoftFloat::ONE,
            rows,
        }
    }

    /// One with this mean, up to 128: this many halvings of the likelihood, over a million rows.
    pub(crate) fn of(mean: SoftFloat) -> Self {
        const ROW_BITS: i32 = 20;
        const LOG2_E: SoftFloat = SoftFloat::from_f32(core::f32::consts::LOG2_E);
        let halvings = (mean.min(const { SoftFloat::from_int(128) }) * LOG2_E).shifted(ROW_BITS);
        Self {
            likelihood: SoftFloat::ONE.shifted(-halvings.round()),
            rows: 1 << ROW_BITS,
        }
    }

    /// Adds a row that stands for 2^`doublings` of them.
    #[inline]
    pub(crate) fn add<N: Number>(&mut self, probability: N, doublings: u8) {
        // Half of the smallest step of `i16`, and small enough for `f32` that 2²⁴ rows fit.
        let floor = if N::FORMATS.unit == 0 { -24 } else { -1 };
        let probability = probability.to_soft_float();
        let probability = if probability.log2() < floor {
            SoftFloat::ONE.shifted(floor)
        } else {
            probability
        };
        let power = (0..doublings).fold(probability.shifted(-N::FORMATS.unit), |power, _| {
            power * power
        });
        self.likelihood = self.likelihood * power;
    }

    /// The mean over the rows, in nats. It is made with no float arithmetic.
    pub fn mean(&self) -> f32 {
        self.nats().to_f32()
    }

    /// The mean in thousandths of a nat, for logs that should not format floats.
    pub fn millinats(&self) -> u32 {
        (self.nats() * SoftFloat::from_int(1000)).round() as u32
    }

    fn nats(&self) -> SoftFloat {
        (self.likelihood.ln() / SoftFloat::from_count(self.rows)).abs()
    }
}
