//! The portable kernels for `i16`. Every other `i16` back end gives these bits.
//!
//! Products are summed in 32 bits, then rounded and saturated to 16. [`crate::math::integer`] has the
//! formats, and the bounds that keep each sum from overflowing.

#[cfg(any(test, tuned_i16))]
pub mod compact;
pub mod tables;

use super::{Scalar, for_each_score, for_each_weight};
use crate::kernels::{Forward, Kernels, Row};
use crate::math::integer::{INPUT_BITS, Rates, SCORE_BITS, UNIT_BITS, round_shift, saturate};
use crate::math::{LANES, Matrix, Streams};
use tables::{ANGLES, POLAR, RADII, SINE_BITS, TANH, TANH_STEP_BITS};

impl Forward<i16> for Scalar {
    fn name(&self) -> &'static str {
        "scalar"
    }

    fn product(&self, inputs: &Matrix<'_, i16>, rows: &[Row<i16>], out: &mut [Row<i16>]) {
        for (index, out) in (0..inputs.height()).zip(out) {
            for (out, sum) in out.iter_mut().zip(combine(inputs.row(index), rows)) {
                *out = saturate(round_shift(sum, INPUT_BITS));
            }
        }
    }

    /// Interpolates in a table that spans every `i16`, so it needs neither a sign nor a clamp.
    fn tanh(&self, rows: &mut [Row<i16>]) {
        for row in rows {
            for value in row.iter_mut() {
                let index = tanh_index(*value);
                let fraction = i32::from(*value) & ((1 << TANH_STEP_BITS) - 1);
                let (below, above) = (i32::from(TANH[index]), i32::from(TANH[index + 1]));
                *value = (below + round_shift((above - below) * fraction, TANH_STEP_BITS)) as i16;
            }
        }
    }

    fn score(&self, heads: &[Row<i16>], activations: &[Row<i16>], share: i16, scores: &mut [i16]) {
        for_each_score(heads, activations, scores, |activation, head, score| {
            *score += score_part(dot(activation, head), share);
        });
    }
}

impl Kernels<i16> for Scalar {
    fn slope(&self, residuals: &Matrix<'_, i16>, rows: &[Row<i16>], tanhs: &mut [Row<i16>]) {
        for (index, tanhs) in (0..residuals.height()).zip(tanhs) {
            for (tanh, sum) in tanhs.iter_mut().zip(combine(residuals.row(index), rows)) {
                let derivative = (1 << UNIT_BITS) - (i32::from(*tanh).pow(2) >> UNIT_BITS);
                *tanh = saturate(round_shift(
                    round_shift(sum, UNIT_BITS) * derivative,
                    UNIT_BITS,
                ));
            }
        }
    }

    fn update(
        &self,
        gradient: &[Row<i16>],
        weights: &mut [Row<i16>],
        noise: Option<&mut Streams>,
        rates: &Rates,
    ) {
        let Some(noise) = noise else {
            return for_each_weight(gradient, weights, |gradient, weight| {
                moved(weight, gradient, 0, rates)
            });
        };
        for (weights, gradient) in weights.chunks_mut(2).zip(gradient.chunks(2)) {
            for lane in 0..LANES {
                let kicks = box_muller(noise.next(lane), rates.noise);
                for ((weights, gradient), kick) in weights.iter_mut().zip(gradient).zip(kicks) {
                    let diffusion = i32::from(rates.decay) * i32::from(weights[lane]) + kick;
                    weights[lane] = moved(weights[lane], gradient[lane], diffusion, rates);
                }
            }
        }
    }
}

/// `weight` after a step, where `diffusion` is the part of its change that decay and noise make.
#[inline(always)]
pub fn moved(weight: i16, gradient: i16, diffusion: i32, rates: &Rates) -> i16 {
    let change = i32::from(rates.gradient) * i32::from(gradient) + diffusion;
    saturate(i32::from(weight) + round_shift(change, rates.shift.into()))
}

/// The last entry of [`TANH`] that is not past `value`.
#[inline(always)]
pub fn tanh_index(value: i16) -> usize {
    (TANH.len() / 2).wrapping_add_signed(isize::from(value) >> TANH_STEP_BITS)
}

/// `share` of a [`dot`] of unit values, as a score.
#[inline(always)]
pub fn score_part(dot: i32, share: i16) -> i16 {
    round_shift(
        (dot >> UNIT_BITS) * i32::from(share),
        2 * UNIT_BITS - SCORE_BITS,
    ) as i16
}

#[inline(always)]
pub fn dot(left: &Row<i16>, right: &Row<i16>) -> i32 {
    let pairs = left.iter().zip(right.iter());
    pairs.map(|(&l, &r)| i32::from(l) * i32::from(r)).sum()
}

/// Two independent standard normals in Q12, times `factor`, from one random word.
#[inline(always)]
pub fn box_muller(word: u32, factor: i16) -> [i32; 2] {
    let (radius, direction) = polar(word);
    let amplitude = round_shift(i32::from(factor) * i32::from(radius), SINE_BITS);
    direction.map(|part| amplitude * i32::from(part))
}

/// The radius, cosine and sine that a random word stands for.
///
/// The top 9 bits choose the radius. In the outermost ring the next 9 choose again, which carries
/// the tail to 5.1. The low 9 bits choose the angle.
#[inline(always)]
pub fn polar(word: u32) -> (i16, [i16; 2]) {
    let ring = (word >> 23) as usize;
    let radius = if ring == 0 {
        POLAR.radius[RADII + (word >> 14) as usize % RADII]
    } else {
        POLAR.radius[ring]
    };
    let angle = word as usize % ANGLES;
    (radius, [0, 1].map(|axis| POLAR.circle[2 * angle + axis]))
}

#[inline(always)]
fn combine(factors: impl Iterator<Item = i16>, rows: &[Row<i16>]) -> [i32; LANES] {
    let mut sums = [0; LANES];
    for (factor, row) in factors.zip(rows) {
        sums.iter_mut()
            .zip(row.iter())
            .for_each(|(sum, &value)| *sum += i32::from(factor) * i32::from(value));
    }
    sums
}
