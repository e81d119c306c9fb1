//! What references say of an output's meaning and of its interval. Each is a pair of the network's
//! output and the true value.

use crate::math::SoftFloat;
use crate::pipeline::{Output, mean};

/// Nine normal errors in ten are within this many standard deviations.
const NORMAL_POINT: SoftFloat = SoftFloat::from_f32(1.645);
/// A gain is expected to be within about a quarter of the factory's: (1/(1.645 × ¼))².
const GAIN_PRIOR: SoftFloat = SoftFloat::from_int(6);
/// With fewer references, the errors of a line through the others say nothing.
const FEWEST_TO_JUDGE: usize = 4;

/// The `factory`'s output, with its offset and gain fitted to the references. One reference, or several
/// that lie closer than the factory's errors, move only the offset.
pub fn calibrated(
    factory: &Output,
    pairs: impl Iterator<Item = (SoftFloat, SoftFloat)> + Clone,
) -> Output {
    let (spread, margin) = (
        SoftFloat::from_f32(factory.spread),
        SoftFloat::from_f32(factory.margin),
    );
    let count = pairs.clone().count();
    let share = SoftFloat::ONE / SoftFloat::from_count(count);
    let errors = pairs.map(|(output, truth)| (output, truth - factory.value(output)));
    let middle = mean(errors.clone().map(|pair| pair.0));
    let offset = mean(errors.clone().map(|pair| pair.1));
    let errors = errors.map(|(output, error)| (output - middle, error - offset));

    let doubt = (margin / spread).abs().max(SoftFloat::ONE.shifted(-8));
    let weight =
        mean(errors.clone().map(|(gap, _)| gap * gap)) + GAIN_PRIOR * doubt * doubt * share;
    let slope = mean(errors.clone().map(|(gap, error)| gap * error)) / weight;
    // The offset is itself in doubt.
    let mut margin = margin * ((spread + slope) / spread).abs() * (SoftFloat::ONE + share).sqrt();
    if count >= FEWEST_TO_JUDGE {
        let left_out = |(gap, error): (SoftFloat, SoftFloat)| {
            (error - slope * gap) / (SoftFloat::ONE - share * (SoftFloat::ONE + gap * gap / weight))
        };
        margin = margin.max(margin_of(errors.map(left_out)));
    }
    Output {
        center: (SoftFloat::from_f32(factory.center) + offset - slope * middle).to_f32(),
        spread: (spread + slope).to_f32(),
        margin: margin.to_f32(),
    }
}

/// From errors on rows that were not trained on. Few have no 90th percentile, so this takes about Student's.
pub fn margin_of(errors: impl Iterator<Item = SoftFloat> + Clone) -> SoftFloat {
    let point =
        NORMAL_POINT + SoftFloat::ONE.shifted(1) / SoftFloat::from_count(errors.clone().count());
    point * mean(errors.map(|error| error * error)).sqrt()
}
