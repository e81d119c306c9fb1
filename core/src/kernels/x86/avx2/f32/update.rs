//! Moves the weights by decay, Gaussian noise and their gradient.
//!
//! Box-Muller turns two random words into two normals, one for each of a pair of rows. Its logarithm,
//! sine and cosine are polynomials here, so eight lanes go at once.

use core::arch::x86_64::*;
use core::f32::consts::{FRAC_1_SQRT_2, LN_2};

use super::{load, polynomial, store};
use crate::kernels::Row;
use crate::kernels::portable::f32::polynomials::{COS_PI, MINUS_TWO_LN, SIN_PI};
use crate::kernels::x86::avx2::random::next_words;
use crate::math::float::Rates;
use crate::math::{Streams, first_mut};

/// Pairs of rows that go through each stage together. One stage's chain of dependent instructions
/// is short enough for the processor to overlap several; the whole of Box-Muller's is not.
const STAGED_PAIRS: usize = 8;

#[target_feature(enable = "avx2,fma")]
pub fn update(
    gradient: &[Row<f32>],
    weights: &mut [Row<f32>],
    streams: Option<&mut Streams>,
    rates: &Rates,
) {
    let weights = first_mut(weights, gradient.len());
    if let Some(streams) = streams {
        diffuse(weights, streams, rates);
    }
    let rate = _mm256_set1_ps(rates.gradient);
    for (row, gradient) in weights.iter_mut().zip(gradient) {
        let (old, gradient) = (load(row), load(gradient));
        store(
            row,
            [
                _mm256_fmadd_ps(rate, gradient[0], old[0]),
                _mm256_fmadd_ps(rate, gradient[1], old[1]),
            ],
        );
    }
}

/// x ← keep·x + noise·ξ.
#[target_feature(enable = "avx2,fma")]
pub fn diffuse(weights: &mut [Row<f32>], streams: &mut Streams, rates: &Rates) {
    let (keep, deviation) = (_mm256_set1_ps(rates.keep), _mm256_set1_ps(rates.noise));
    let mut state: [[__m256i; 2]; 4] = bytemuck::cast(streams.0);
    let mut staged = [[[_mm256_setzero_si256(); 2]; 2]; STAGED_PAIRS];
    for rows in weights.chunks_mut(2 * STAGED_PAIRS) {
        let staged = first_mut(&mut staged, rows.len().div_ceil(2));
        for words in staged.iter_mut().flatten() {
            *words = next_words(&mut state);
        }
        for [first, _] in staged.iter_mut() {
            for word in first {
                *word = _mm256_castps_si256(_mm256_mul_ps(deviation, radius(*word)));
            }
        }
        for (pair, [radii, angles]) in rows.chunks_mut(2).zip(staged) {
            let directions = [direction(angles[0]), direction(angles[1])];
            for (axis, row) in pair.iter_mut().enumerate() {
                let mut halves = load(row);
                for (half, weight) in halves.iter_mut().enumerate() {
                    let radius = _mm256_castsi256_ps(radii[half]);
                    *weight = _mm256_fmadd_ps(
                        radius,
                        directions[half][axis % 2],
                        _mm256_mul_ps(keep, *weight),
                    );
                }
                store(row, halves);
            }
        }
    }
    streams.0 = bytemuck::cast(state);
}

/// ±√(−2·ln u), with u and the sign taken from `word` as the scalar code takes them.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn radius(word: __m256i) -> __m256 {
    // u = m·2ᵉ with m from √½ to √2. Subtracting the bits of 2²⁴·√½ leaves e in the exponent field.
    const PIVOT: i32 = (FRAC_1_SQRT_2 * (1 << 24) as f32).to_bits() as i32;
    let odd = _mm256_or_si256(_mm256_srli_epi32::<8>(word), _mm256_set1_epi32(1));
    let lowered = _mm256_sub_epi32(
        _mm256_castps_si256(_mm256_cvtepi32_ps(odd)),
        _mm256_set1_epi32(PIVOT),
    );
    let exponent = _mm256_cvtepi32_ps(_mm256_srai_epi32::<23>(lowered));
    let fraction = _mm256_and_si256(lowered, _mm256_set1_epi32(0x7f_ffff));
    let mantissa = _mm256_add_epi32(fraction, _mm256_set1_epi32(FRAC_1_SQRT_2.to_bits() as i32));
    let x = _mm256_sub_ps(_mm256_castsi256_ps(mantissa), _mm256_set1_ps(1.0));
    let square = _mm256_fmadd_ps(
        x,
        polynomial(MINUS_TWO_LN, x),
        _mm256_mul_ps(exponent, _mm256_set1_ps(-2.0 * LN_2)),
    );
    _mm256_or_ps(
        _mm256_sqrt_ps(square),
        _mm256_castsi256_ps(_mm256_slli_epi32::<31>(word)),
    )
}

/// The cosine and sine of the angle in `word`.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn direction(word: __m256i) -> [__m256; 2] {
    let x = _mm256_mul_ps(
        _mm256_cvtepi32_ps(word),
        _mm256_set1_ps(1.0 / (1_u64 << 32) as f32),
    );
    let square = _mm256_mul_ps(x, x);
    [
        polynomial(COS_PI, square),
        _mm256_mul_ps(x, polynomial(SIN_PI, square)),
    ]
}
