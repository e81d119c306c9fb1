//! Weighs each input by how well it tells the classes apart.
//!
//! With w as the share of its variance that lies within the classes, an input's gain is
//! √((1.2 − w)/(w + 0.1)), where the first w counts as at most 1. A family of features is believed as a whole
//! too, since many inputs that agree are less likely to be luck. The network and "none of these" both take
//! these gains.
//!
//! It needs one byte for each input: first a *survey* of it, and then its discount in the novelty model.

use super::novelty::NoveltyModel;
use super::spread::{Examples, Spread};
use crate::kernels::Number;
use crate::math::{SoftFloat, divide, first_mut};
use crate::signal::WindowShape;

/// A survey is √(w + 0.1) in 64ths, or 0 for a constant input.
const SURVEY_BITS: i32 = 6;
/// 1.3 and 0.2, in the format of a survey's square.
const TELLING: (u32, u32) = (5325, 819);
/// An input that is all noise, whose survey is 1.2, counts against its family as much as any worse one.
const NOISE: u8 = 77;
/// A window's feature is dropped if its squared gain is under this share of the usual one.
const FAINT: SoftFloat = SoftFloat::from_f32(0.09);
/// The length of a row's limits, at which its own is about 1.5.
const LIMITS_LENGTH: SoftFloat = SoftFloat::from_int(6);
const DISCOUNT_BITS: i32 = NoveltyModel::<f32>::DISCOUNT_BITS as i32;

/// The discount of an input that has no weight at all.
pub const DROPPED: u8 = u8::MAX;

pub fn survey(spread: Spread) -> u8 {
    let survey = (spread.within / spread.total).shifted(SURVEY_BITS);
    survey.round().min(u8::MAX.into()) as u8
}

/// Turns the `surveys` into discounts, and hands each input's limit in the scaler to `each_limit`.
#[inline(never)]
pub fn weigh(
    surveys: &mut [u8],
    window: Option<WindowShape>,
    may_drop: bool,
    each_limit: &mut dyn FnMut(usize, SoftFloat),
) {
    let [mut squares, mut fourths, mut best, mut kept] = [SoftFloat::ZERO; 4];
    each_input(surveys, window, &mut |_, _, Squared { gain, share }| {
        (squares, fourths, best) = (squares + gain, fourths + gain * gain, best.max(share));
    });
    let faint = if may_drop {
        FAINT * fourths / squares
    } else {
        SoftFloat::ZERO
    };
    each_input(surveys, window, &mut |_, _, Squared { gain, .. }| {
        if gain >= faint {
            kept = kept + gain;
        }
    });
    each_input(
        surveys,
        window,
        &mut |input, byte, Squared { gain, share }| {
            if gain < faint {
                *byte = DROPPED;
                return each_limit(input, SoftFloat::ZERO);
            }
            let excess = ((best / share).sqrt() - SoftFloat::ONE).shifted(DISCOUNT_BITS);
            *byte = excess.round().clamp(0, i32::from(DROPPED) - 1) as u8;
            each_limit(input, LIMITS_LENGTH * (gain / kept).sqrt());
        },
    );
}

/// Surveys and weighs every input at once. It drops none, since a class that is taught later may need any.
pub fn weigh_all<N: Number>(
    examples: &Examples<'_, N>,
    discounts: &mut [u8],
    each_limit: &mut dyn FnMut(usize, SoftFloat),
) {
    let surveys = first_mut(discounts, examples.inputs);
    for (input, own) in surveys.iter_mut().enumerate() {
        *own = survey(examples.spread(input, &mut |_, _| {}));
    }
    weigh(surveys, examples.window, false, each_limit);
}

/// The squares of an input's gain, for its deviation in all and for that within the classes.
struct Squared {
    gain: SoftFloat,
    share: SoftFloat,
}

#[inline(never)]
fn each_input(
    mut surveys: &mut [u8],
    window: Option<WindowShape>,
    call: &mut dyn FnMut(usize, &mut u8, Squared),
) {
    let (mut parts, mut input) = (window.map(|window| window.parts()), 0);
    while !surveys.is_empty() {
        let part = parts.as_mut().and_then(Iterator::next);
        let len = part.map_or(usize::MAX, |(_, places)| places.len());
        let family = surveys
            .split_off_mut(..len.min(surveys.len()))
            .unwrap_or_default();
        let varying = family.iter().filter(|&&survey| survey > 0);
        let (sum, count) = varying.fold((0, 0), |(sum, count), &survey| {
            (sum + u32::from(survey.min(NOISE)), count + 1)
        });
        let trust = SoftFloat::from_count(count) / SoftFloat::from_count(sum as usize);
        let trust = (trust * trust) * (trust * trust);
        for survey in family {
            let doubt = u32::from(*survey).pow(2);
            let telling = TELLING.0.saturating_sub(doubt).max(TELLING.1) * u32::from(doubt > 0);
            let [gain, share] = [divide(telling << 16, doubt), telling]
                .map(|own| trust * SoftFloat::from_count(own as usize));
            call(input, survey, Squared { gain, share });
            input += 1;
        }
    }
}
