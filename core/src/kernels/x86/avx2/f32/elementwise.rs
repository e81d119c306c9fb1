//! The loops that touch each value once: the scaler, tanh and the scores.
//!
//! A column of the scaler has four fields, so eight columns are transposed into a vector for each field.
//! tanh is the portable code's ratio of polynomials.

use core::arch::x86_64::*;

use bytemuck::cast;

use super::{load, polynomial, store};
use crate::kernels::portable::f32::polynomials::{TANH_CLAMP, TANH_P, TANH_Q};
use crate::kernels::{Row, portable};
use crate::math::first_mut;
use crate::math::float::Column;

#[target_feature(enable = "avx2,fma")]
pub fn scale(columns: &[Column], readings: &[f32], out: &mut [f32]) {
    let len = columns.len().min(readings.len()).min(out.len());
    let (whole_columns, other_columns) = columns.split_at(len).0.as_chunks::<8>();
    let (whole_readings, other_readings) = readings.split_at(len).0.as_chunks::<8>();
    let (whole_out, other_out) = first_mut(out, len).as_chunks_mut::<8>();
    for ((out, columns), readings) in whole_out.iter_mut().zip(whole_columns).zip(whole_readings) {
        let [center, gain, limit, knee] = transpose(columns);
        let sign = _mm256_set1_ps(-0.0);
        let mut offset = _mm256_sub_ps(cast(*readings), center);
        let knee_bits = _mm256_castps_si256(knee);
        if _mm256_testz_si256(knee_bits, knee_bits) == 0 {
            let raised = _mm256_castps_si256(_mm256_add_ps(_mm256_andnot_ps(sign, offset), knee));
            let octaves = _mm256_cvtepi32_ps(_mm256_sub_epi32(raised, knee_bits));
            let bent = _mm256_mul_ps(
                octaves,
                _mm256_mul_ps(knee, _mm256_set1_ps(1.0 / (1 << 23) as f32)),
            );
            let is_straight =
                _mm256_castsi256_ps(_mm256_cmpeq_epi32(knee_bits, _mm256_setzero_si256()));
            offset = _mm256_blendv_ps(
                _mm256_or_ps(bent, _mm256_and_ps(sign, offset)),
                offset,
                is_straight,
            );
        }
        *out = cast(_mm256_max_ps(
            _mm256_min_ps(_mm256_mul_ps(offset, gain), limit),
            _mm256_xor_ps(limit, sign),
        ));
    }
    portable::scale(other_columns, other_readings, other_out);
}

/// Each of the four fields of eight columns, as a vector.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn transpose(columns: &[Column; 8]) -> [__m256; 4] {
    let pair = |index: usize| _mm256_set_m128(cast(columns[index + 4]), cast(columns[index]));
    let (a, b, c, d) = (pair(0), pair(1), pair(2), pair(3));
    let (first, second) = (_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d));
    let (third, fourth) = (_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d));
    [
        _mm256_shuffle_ps::<0x44>(first, second),
        _mm256_shuffle_ps::<0xee>(first, second),
        _mm256_shuffle_ps::<0x44>(third, fourth),
        _mm256_shuffle_ps::<0xee>(third, fourth),
    ]
}

#[target_feature(enable = "avx2,fma")]
pub fn tanh(rows: &mut [Row<f32>]) {
    for row in rows {
        let mut halves = load(row);
        for value in &mut halves {
            let x = _mm256_max_ps(
                _mm256_min_ps(*value, _mm256_set1_ps(TANH_CLAMP)),
                _mm256_set1_ps(-TANH_CLAMP),
            );
            let square = _mm256_mul_ps(x, x);
            *value = _mm256_div_ps(
                _mm256_mul_ps(x, polynomial(TANH_P, square)),
                polynomial(TANH_Q, square),
            );
        }
        store(row, halves);
    }
}

/// Sums across the lanes are slow one at a time, so eight scores are summed together.
#[target_feature(enable = "avx2,fma")]
pub fn score(heads: &[Row<f32>], activations: &[Row<f32>], share: f32, scores: &mut [f32]) {
    let rows = scores
        .len()
        .checked_div(heads.len())
        .unwrap_or(0)
        .min(activations.len());
    let scores = first_mut(scores, rows * heads.len());
    let share = _mm256_set1_ps(share);
    let dot = |activation: &Row<f32>, head: &Row<f32>| {
        let (activation, head) = (load(activation), load(head));
        _mm256_fmadd_ps(
            activation[1],
            head[1],
            _mm256_mul_ps(activation[0], head[0]),
        )
    };
    // Each head with eight activations at a time.
    let mut rest = scores;
    for activations in activations.split_at(rows).0.chunks(8) {
        let Some(scores) = rest.split_off_mut(..activations.len() * heads.len()) else {
            return;
        };
        for (output, head) in heads.iter().enumerate() {
            let mut products = [_mm256_setzero_ps(); 8];
            match activations.first_chunk::<8>() {
                Some(eight) => products
                    .iter_mut()
                    .zip(eight)
                    .for_each(|(product, row)| *product = dot(row, head)),
                None => products
                    .iter_mut()
                    .zip(activations)
                    .for_each(|(product, row)| *product = dot(row, head)),
            }
            let sums = _mm256_mul_ps(share, sum_each(products));
            if let (1, Some(scores)) = (heads.len(), scores.first_chunk_mut::<8>()) {
                *scores = cast(_mm256_add_ps(cast(*scores), sums));
                continue;
            }
            for (row, sum) in cast::<_, [f32; 8]>(sums).into_iter().enumerate() {
                scores
                    .get_mut(row * heads.len() + output)
                    .into_iter()
                    .for_each(|score| *score += sum);
            }
        }
    }
}

/// The sum of each vector's lanes.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn sum_each([a, b, c, d, e, f, g, h]: [__m256; 8]) -> __m256 {
    let pairs = |x, y| _mm256_add_ps(_mm256_unpacklo_ps(x, y), _mm256_unpackhi_ps(x, y));
    let fours = |x, y| {
        _mm256_add_ps(
            _mm256_shuffle_ps::<0x44>(x, y),
            _mm256_shuffle_ps::<0xee>(x, y),
        )
    };
    let (low, high) = (
        fours(pairs(a, b), pairs(c, d)),
        fours(pairs(e, f), pairs(g, h)),
    );
    _mm256_add_ps(
        _mm256_blend_ps::<0xf0>(low, high),
        _mm256_permute2f128_ps::<0x21>(low, high),
    )
}
