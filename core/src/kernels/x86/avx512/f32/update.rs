//! Moves the weights by decay, Gaussian noise and their gradient.
//!
//! Box-Muller turns two random words into two normals, one for each of a pair of rows. It takes AVX2's
//! steps, on all sixteen lanes at once.

use core::arch::x86_64::*;
use core::f32::consts::{FRAC_1_SQRT_2, LN_2};

use super::{load, polynomial, store};
use crate::kernels::Row;
use crate::kernels::portable::f32::polynomials::{COS_PI, MINUS_TWO_LN, SIN_PI};
use crate::math::float::Rates;
use crate::math::{Streams, first_mut};

#[target_feature(enable = "avx512f")]
pub fn update(
    gradient: &[Row<f32>],
    weights: &mut [Row<f32>],
    streams: Option<&mut Streams>,
    rates: &Rates,
) {
    if let Some(streams) = streams {
        diffuse(first_mut(weights, gradient.len()), streams, rates);
    }
    let rate = _mm512_set1_ps(rates.gradient);
    for (row, gradient) in weights.iter_mut().zip(gradient) {
        store(row, _mm512_fmadd_ps(rate, load(gradient), load(row)));
    }
}

/// x ← keep·x + noise·ξ.
#[target_feature(enable = "avx512f")]
pub fn diffuse(weights: &mut [Row<f32>], streams: &mut Streams, rates: &Rates) {
    let (keep, deviation) = (_mm512_set1_ps(rates.keep), _mm512_set1_ps(rates.noise));
    let place = streams.0.as_mut_ptr().cast::<[__m512i; 4]>();
    // SAFETY: the state is sixty-four words, and any bits are valid for either type.
    let mut state = unsafe { place.read_unaligned() };
    for pair in weights.chunks_mut(2) {
        let radius = _mm512_mul_ps(deviation, radius(next_words(&mut state)));
        for (row, direction) in pair.iter_mut().zip(direction(next_words(&mut state))) {
            store(
                row,
                _mm512_fmadd_ps(radius, direction, _mm512_mul_ps(keep, load(row))),
            );
        }
    }
    // SAFETY: as above.
    unsafe { place.write_unaligned(state) };
}

/// One step of xoshiro128++ in all sixteen lanes.
#[inline]
#[target_feature(enable = "avx512f")]
fn next_words([s0, s1, s2, s3]: &mut [__m512i; 4]) -> __m512i {
    let output = _mm512_add_epi32(_mm512_rol_epi32::<7>(_mm512_add_epi32(*s0, *s3)), *s0);
    let shifted = _mm512_slli_epi32::<9>(*s1);
    *s2 = _mm512_xor_si512(*s2, *s0);
    *s3 = _mm512_xor_si512(*s3, *s1);
    *s1 = _mm512_xor_si512(*s1, *s2);
    *s0 = _mm512_xor_si512(*s0, *s3);
    *s2 = _mm512_xor_si512(*s2, shifted);
    *s3 = _mm512_rol_epi32::<11>(*s3);
    output
}

/// ±√(−2·ln u), with u and the sign taken from `word` as the scalar code takes them.
#[inline]
#[target_feature(enable = "avx512f")]
fn radius(word: __m512i) -> __m512 {
    // u = m·2ᵉ with m from √½ to √2. Subtracting the bits of 2²⁴·√½ leaves e in the exponent field.
    const PIVOT: i32 = (FRAC_1_SQRT_2 * (1 << 24) as f32).to_bits() as i32;
    let odd = _mm512_or_si512(_mm512_srli_epi32::<8>(word), _mm512_set1_epi32(1));
    let lowered = _mm512_sub_epi32(
        _mm512_castps_si512(_mm512_cvtepi32_ps(odd)),
        _mm512_set1_epi32(PIVOT),
    );
    let exponent = _mm512_cvtepi32_ps(_mm512_srai_epi32::<23>(lowered));
    let fraction = _mm512_and_si512(lowered, _mm512_set1_epi32(0x7f_ffff));
    let mantissa = _mm512_add_epi32(fraction, _mm512_set1_epi32(FRAC_1_SQRT_2.to_bits() as i32));
    let x = _mm512_sub_ps(_mm512_castsi512_ps(mantissa), _mm512_set1_ps(1.0));
    let octaves = _mm512_mul_ps(exponent, _mm512_set1_ps(-2.0 * LN_2));
    let size = _mm512_sqrt_ps(_mm512_fmadd_ps(x, polynomial(MINUS_TWO_LN, x), octaves));
    _mm512_castsi512_ps(_mm512_or_si512(
        _mm512_castps_si512(size),
        _mm512_slli_epi32::<31>(word),
    ))
}

/// The cosine and sine of the angle in `word`.
#[inline]
#[target_feature(enable = "avx512f")]
fn direction(word: __m512i) -> [__m512; 2] {
    let x = _mm512_mul_ps(
        _mm512_cvtepi32_ps(word),
        _mm512_set1_ps(1.0 / (1_u64 << 32) as f32),
    );
    let square = _mm512_mul_ps(x, x);
    [
        polynomial(COS_PI, square),
        _mm512_mul_ps(x, polynomial(SIN_PI, square)),
    ]
}
