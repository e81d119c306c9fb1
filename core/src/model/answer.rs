//! What a model says of a row.

use crate::kernels::Number;
use crate::signal::Vote;

/// The probability of each class for one row, and how strange the row is.
#[derive(Clone, Copy, Debug)]
pub struct Prediction<'a, N> {
    probabilities: &'a [N],
    best: u8,
    pub(super) strangeness: f32,
}

impl<'a, N: Number> Prediction<'a, N> {
    /// Of a model that has no stages after its network.
    pub(crate) fn plain(probabilities: &'a [N]) -> Self {
        let mut best = (0, N::ZERO);
        for (class, &probability) in probabilities.iter().enumerate() {
            if probability > best.1 {
                best = (class, probability);
            }
        }
        Self {
            probabilities,
            best: best.0 as u8,
            strangeness: 0.0,
        }
    }

    /// One probability for each class. For `i16`, 8,192 stands for 1.
    pub const fn probabilities(&self) -> &[N] {
        self.probabilities
    }

    /// The most probable class, or the first of those that tie, however strange the row is.
    pub const fn class(&self) -> u8 {
        self.best
    }

    /// The probability of `class`, from 0 to 1. For `i16` it is made with no float arithmetic.
    pub fn probability(&self, class: u8) -> f32 {
        let probability = self.probabilities.get(usize::from(class));
        probability.unwrap_or(&N::ZERO).to_f32(N::FORMATS.unit)
    }

    /// All but the other classes' probabilities, as a value that borrows nothing.
    pub fn answer(&self) -> Answer {
        let best = self.class();
        Answer {
            best,
            probability: self.probability(best),
            strangeness: self.strangeness,
        }
    }
}

/// What a [`Model`](super::Model) makes of a row.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Answer {
    /// The most probable class, however strange the row is.
    pub best: u8,
    /// Its probability.
    pub probability: f32,
    /// The row's distance from that class, where 1 is the limit of what is known, up to 1,024. It is
    /// 0 if the model has no limit.
    pub strangeness: f32,
}

impl Answer {
    /// Where there is no class to choose.
    pub(crate) const fn of_one_class(strangeness: f32) -> Self {
        Self {
            best: 0,
            probability: 1.0,
            strangeness,
        }
    }

    /// The class, or `None` for "none of these".
    pub const fn class(&self) -> Option<u8> {
        // Floats that are not negative are ordered like their bits.
        if self.strangeness.to_bits() <= 1_f32.to_bits() {
            Some(self.best)
        } else {
            None
        }
    }
}

impl From<Answer> for Vote {
    fn from(answer: Answer) -> Self {
        Self {
            class: answer.class(),
            probability: answer.probability,
            strangeness: answer.strangeness,
            cause: None,
        }
    }
}
