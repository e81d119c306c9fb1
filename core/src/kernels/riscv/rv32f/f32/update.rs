//! Moves the weights by decay and Gaussian noise.
//!
//! Box-Muller turns two random words into two normals, one for each of a pair of rows. It goes down one
//! lane at a time, so that the lane's random generator stays in registers.

use core::f32::consts::{FRAC_1_SQRT_2, LN_2};

use super::{mul_add, polynomial, sqrt};
use crate::kernels::Row;
use crate::kernels::portable::f32::polynomials::{COS_PI, MINUS_TWO_LN, SIN_PI};
use crate::math::float::Rates;
use crate::math::{LANES, Streams};

/// x ← keep·x + noise·ξ.
#[inline(never)]
pub fn diffuse(weights: &mut [Row<f32>], streams: &mut Streams, rates: &Rates) {
    // The noise's size rides on the coefficients, which saves a multiplication for each pair.
    let [cos, sin] = [COS_PI, SIN_PI].map(|terms| terms.map(|term| term * rates.noise));
    let (pairs, odd_row) = weights.as_chunks_mut::<2>();
    for lane in 0..LANES {
        for [first, second] in pairs.iter_mut() {
            let (radius, x) = polar(streams, lane);
            let ([along], [across]) = (polynomial(cos, [x * x]), polynomial(sin, [x * x]));
            first[lane] = mul_add(radius, along, rates.keep * first[lane]);
            second[lane] = mul_add(radius, x * across, rates.keep * second[lane]);
        }
        if let [row] = odd_row {
            let (radius, x) = polar(streams, lane);
            let [along] = polynomial(cos, [x * x]);
            row[lane] = mul_add(radius, along, rates.keep * row[lane]);
        }
    }
}

/// The signed radius of a lane's next pair, and its angle over π, as the scalar code draws them.
#[inline(always)]
fn polar(streams: &mut Streams, lane: usize) -> (f32, f32) {
    const WHOLE: f32 = (1 << 24) as f32;
    const EXPONENT_STEP: i32 = 1 << 23;
    let (first, second) = (streams.next(lane), streams.next(lane));

    // u = (1 + x)·2ᵉ with 1 + x from √½ to √2. `exponent` is e, in its place in a float's bits.
    let bits = ((first >> 8 | 1) as f32).to_bits() as i32;
    let exponent = bits.wrapping_sub((FRAC_1_SQRT_2 * WHOLE).to_bits() as i32) & -EXPONENT_STEP;
    let mantissa = f32::from_bits(bits.wrapping_sub(exponent) as u32);
    let x = mul_add(mantissa, 1.0 / WHOLE, -1.0);
    let octaves = exponent as f32 * (-2.0 * LN_2 / EXPONENT_STEP as f32);
    let [ratio] = polynomial(MINUS_TWO_LN, [x]);
    (
        sqrt(mul_add(x, ratio, octaves)).copysign(f32::from_bits(first << 31)),
        second as i32 as f32 / (1_u64 << 32) as f32,
    )
}
