//! Moves the weights by decay, Gaussian noise and their gradient.
//!
//! Box-Muller turns two random words into two normals, one for each of a pair of rows. Its logarithm,
//! sine and cosine are polynomials here, so four lanes go at once.

use core::arch::aarch64::*;
use core::f32::consts::{FRAC_1_SQRT_2, LN_2};

use super::{floats, load, polynomial, store, vector};
use crate::kernels::Row;
use crate::kernels::aarch64::neon::random::draw;
use crate::kernels::portable::f32::polynomials::{COS_PI, MINUS_TWO_LN, SIN_PI};
use crate::math::float::Rates;
use crate::math::{Streams, first_mut};

#[target_feature(enable = "neon")]
pub fn update(
    gradient: &[Row<f32>],
    weights: &mut [Row<f32>],
    streams: Option<&mut Streams>,
    rates: &Rates,
) {
    if let Some(streams) = streams {
        diffuse(first_mut(weights, gradient.len()), streams, rates);
    }
    for (row, gradient) in weights.iter_mut().zip(gradient) {
        let mut quarters = load(row);
        for (weight, gradient) in quarters.iter_mut().zip(load(gradient)) {
            *weight = vfmaq_n_f32(*weight, gradient, rates.gradient);
        }
        store(row, quarters);
    }
}

/// Pairs of rows that go through each stage together. Each stage's constants and values then fit
/// the registers, and its chains are short enough for the processor to overlap.
const STAGED_PAIRS: usize = 8;

/// x ← keep·x + noise·ξ.
#[target_feature(enable = "neon")]
pub fn diffuse(weights: &mut [Row<f32>], streams: &mut Streams, rates: &Rates) {
    let mut staged = [[[vdupq_n_u32(0); 4]; 2]; STAGED_PAIRS];
    for rows in weights.chunks_mut(2 * STAGED_PAIRS) {
        let staged = first_mut(&mut staged, rows.len().div_ceil(2));
        draw(streams, staged.as_flattened_mut());
        for [firsts, _] in staged.iter_mut() {
            for word in firsts {
                *word = vreinterpretq_u32_f32(vmulq_n_f32(radius(*word), rates.noise));
            }
        }
        for (pair, [radii, angles]) in rows.chunks_mut(2).zip(staged) {
            let xs = angles.map(|word| vcvtq_n_f32_s32::<32>(vreinterpretq_s32_u32(word)));
            let push = |row: &mut Row<f32>, direction: [float32x4_t; 4]| {
                let moves = radii.iter().zip(direction);
                for (weights, (&radius, direction)) in row.as_chunks_mut().0.iter_mut().zip(moves) {
                    let kept = vmulq_n_f32(vector(*weights), rates.keep);
                    *weights = floats(vfmaq_f32(kept, vreinterpretq_f32_u32(radius), direction));
                }
            };
            if let [first, rest @ ..] = pair {
                push(first, xs.map(|x| polynomial(COS_PI, vmulq_f32(x, x))));
                if let [second] = rest {
                    let sines = xs.map(|x| vmulq_f32(x, polynomial(SIN_PI, vmulq_f32(x, x))));
                    push(second, sines);
                }
            }
        }
    }
}

/// ±√(−2·ln u), with u and the sign taken from `word` as the scalar code takes them.
#[inline]
#[target_feature(enable = "neon")]
fn radius(word: uint32x4_t) -> float32x4_t {
    let uniform = vcvtq_n_f32_u32::<24>(vorrq_u32(vshrq_n_u32::<8>(word), vdupq_n_u32(1)));
    // u = (1 + x)·2ᵉ with 1 + x from √½ to √2.
    let bits = vreinterpretq_s32_f32(uniform);
    let root_half = vdupq_n_s32(FRAC_1_SQRT_2.to_bits() as i32);
    let exponent = vshrq_n_s32::<23>(vsubq_s32(bits, root_half));
    let mantissa = vreinterpretq_f32_s32(vsubq_s32(bits, vshlq_n_s32::<23>(exponent)));
    let x = vsubq_f32(mantissa, vdupq_n_f32(1.0));
    let octaves = vmulq_n_f32(vcvtq_f32_s32(exponent), -2.0 * LN_2);
    let size = vsqrtq_f32(vfmaq_f32(octaves, x, polynomial(MINUS_TWO_LN, x)));
    vreinterpretq_f32_u32(vsliq_n_u32::<31>(vreinterpretq_u32_f32(size), word))
}
