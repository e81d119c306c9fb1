//! What the network says of a row, and how wrong it was on a batch.

use crate::Number;
use crate::real::Real;

/// The probability of each class for one row.
#[derive(Clone, Copy, Debug)]
pub struct Prediction<'a, N>(Probabilities<'a, N>);

#[derive(Clone, Copy, Debug)]
enum Probabilities<'a, N> {
    /// Two classes share one score, so there is no room for these where it was.
    Pair([N; 2]),
    Each(&'a [N]),
}

impl<'a, N: Number> Prediction<'a, N> {
    /// The prediction from one row's `scores`, which it may overwrite.
    #[inline]
    pub(crate) fn from_scores(scores: &'a mut [N], has_one_score: bool, gain: N::Gain) -> Self {
        if has_one_score && let [score] = scores {
            let mut pair = [N::ZERO.minus(*score), *score];
            N::logistic(&mut pair, gain);
            return Self(Probabilities::Pair(pair));
        }
        N::softmax(scores, gain);
        Self(Probabilities::Each(scores))
    }

    /// One probability for each class. For `i16`, 8,192 stands for 1.
    pub fn probabilities(&self) -> &[N] {
        match &self.0 {
            Probabilities::Pair(pair) => pair,
            Probabilities::Each(each) => each,
        }
    }

    /// The most probable class, or the first of those that tie.
    pub fn class(&self) -> u8 {
        let mut best = (0, N::ZERO);
        for (class, &probability) in self.probabilities().iter().enumerate() {
            if probability > best.1 {
                best = (class, probability);
            }
        }
        best.0 as u8
    }

    /// The probability of `class`, from 0 to 1. For `i16` it is made with no float arithmetic.
    pub fn probability(&self, class: u8) -> f32 {
        self.probabilities()
            .get(usize::from(class))
            .unwrap_or(&N::ZERO)
            .to_f32(N::FORMATS.unit)
    }
}

/// The log loss over some rows.
///
/// It is kept as the product of the true classes' probabilities, so a step takes no logarithm.
#[derive(Clone, Copy, Debug)]
pub struct Loss {
    likelihood: Real,
    rows: usize,
}

impl Loss {
    pub(crate) const NONE: Self = Self {
        likelihood: Real::ONE,
        rows: 0,
    };

    #[inline]
    pub(crate) fn add<N: Number>(&mut self, probability: N) {
        // Half of the smallest step of `i16`, and small enough for `f32` that 2²⁴ rows fit.
        let floor = if N::FORMATS.unit == 0 { -24 } else { -1 };
        let probability = probability.to_real();
        let probability = if probability.log2() < floor {
            Real::ONE.shifted(floor)
        } else {
            probability
        };
        self.likelihood = self.likelihood * probability.shifted(-N::FORMATS.unit);
        self.rows += 1;
    }

    /// The mean over the rows, in nats. It is made with no float arithmetic.
    pub fn mean(&self) -> f32 {
        self.nats().to_f32()
    }

    /// The mean in thousandths of a nat, for logs that should not format floats.
    pub fn millinats(&self) -> u32 {
        (self.nats() * Real::from_int(1000)).round() as u32
    }

    fn nats(&self) -> Real {
        const LN_2: Real = Real::from_f32(core::f32::consts::LN_2);
        // Squaring doubles the logarithm, and so moves its next bit into the exponent.
        let whole = self.likelihood.log2();
        let mut rest = self.likelihood.shifted(-whole);
        for _ in 0..24 {
            rest = rest * rest;
        }
        let log2 = Real::from_int(whole) + Real::from_int(rest.log2()).shifted(-24);
        (log2 * LN_2 / Real::from_count(self.rows)).abs()
    }
}
