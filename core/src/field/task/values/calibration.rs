//! The offset and the gain that references give a factory model's output.

use crate::math::SoftFloat;
use crate::pipeline::mean;

/// A gain is expected to be within about a quarter of the factory's: (1/(1.645 × ¼))².
const GAIN_PRIOR: SoftFloat = SoftFloat::from_int(6);

/// A guess g becomes `offset` + `gain`·g.
#[derive(Clone, Copy)]
pub struct Calibration {
    pub offset: SoftFloat,
    pub gain: SoftFloat,
}

impl Calibration {
    /// Fits pairs of a guess and its target. One, or several that lie closer than the factory's `margin`, move
    /// only the offset.
    pub fn fit(pairs: impl Iterator<Item = [SoftFloat; 2]> + Clone, margin: SoftFloat) -> Self {
        let count = SoftFloat::from_count(pairs.clone().count());
        let errors = pairs.map(|[guess, target]| [guess, target - guess]);
        let [middle, offset] = [0, 1].map(|part| mean(errors.clone().map(|pair| pair[part])));
        let errors = errors.map(|[guess, error]| [guess - middle, error - offset]);
        let [variance, covariance] =
            [0, 1].map(|part| mean(errors.clone().map(|pair| pair[0] * pair[part])));
        let slope = covariance / (variance + GAIN_PRIOR * margin * margin / count);
        Self {
            offset: offset - slope * middle,
            gain: SoftFloat::ONE + slope,
        }
    }
}
