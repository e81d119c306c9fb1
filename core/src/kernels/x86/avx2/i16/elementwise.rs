//! The loops that touch each value once: the scaler, tanh, the scores, and the ends of the products.
//!
//! Each widens its values to 32 bits, and packs the results back with saturation.

use core::arch::x86_64::*;

use bytemuck::cast;

use super::{Sums, both, interleave, load, pack, reorder, round_shift};
use crate::kernels::Row;
use crate::kernels::portable::i16::tables::{TANH, TANH_STEP_BITS};
use crate::math::integer::{CENTER_BITS, Column, INPUT_BITS, SCORE_BITS, UNIT_BITS};

#[target_feature(enable = "avx2")]
pub fn scale(columns: &[Column], readings: &[i16], out: &mut [i16]) {
    let eights = columns.as_chunks().0.iter().zip(readings.as_chunks().0);
    for (out, (columns, readings)) in out.as_chunks_mut().0.iter_mut().zip(eights) {
        *out = scale_eight(columns, readings);
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn scale_eight(columns: &[Column; 8], readings: &[i16; 8]) -> [i16; 8] {
    let [front, back]: [__m256; 2] = cast(*columns);
    let in_order = |words| _mm256_permute4x64_epi64::<0xd8>(_mm256_castps_si256(words));
    let center_and_limit = in_order(_mm256_shuffle_ps::<0x88>(front, back));
    let bytes = in_order(_mm256_shuffle_ps::<0xdd>(front, back));
    let byte = |index: i32| {
        let lowered = _mm256_srlv_epi32(bytes, _mm256_set1_epi32(8 * index));
        _mm256_and_si256(lowered, _mm256_set1_epi32(0xff))
    };
    let (fraction, gain, shift, knee) = (byte(0), byte(1), byte(2), byte(3));
    let center = _mm256_srai_epi32::<16>(_mm256_slli_epi32::<16>(center_and_limit));
    let limit = _mm256_srli_epi32::<16>(center_and_limit);

    let whole = _mm256_sub_epi32(_mm256_cvtepi16_epi32(cast(*readings)), center);
    let mut offset = _mm256_sub_epi32(_mm256_slli_epi32::<CENTER_BITS>(whole), fraction);
    if _mm256_testz_si256(knee, knee) == 0 {
        let is_straight = _mm256_cmpeq_epi32(knee, _mm256_setzero_si256());
        offset = _mm256_blendv_epi8(bend(offset, knee), offset, is_straight);
    }
    let rounding = _mm256_srli_epi32::<1>(_mm256_sllv_epi32(_mm256_set1_epi32(1), shift));
    let scaled = _mm256_srav_epi32(
        _mm256_add_epi32(_mm256_mullo_epi32(offset, gain), rounding),
        shift,
    );
    let lowest = _mm256_sub_epi32(_mm256_setzero_si256(), limit);
    let [low, high] = cast(_mm256_max_epi32(_mm256_min_epi32(scaled, limit), lowest));
    cast(_mm_packs_epi32(low, high))
}

/// The offset on a scale that is logarithmic past 2^`knee`.
#[inline]
#[target_feature(enable = "avx2")]
fn bend(offset: __m256i, knee: __m256i) -> __m256i {
    let one = _mm256_set1_epi32(1);
    let raised = _mm256_add_epi32(_mm256_abs_epi32(offset), _mm256_sllv_epi32(one, knee));
    // It is under 2²⁴, so a float holds it exactly and has its logarithm as the exponent.
    let exponent = _mm256_srli_epi32::<23>(_mm256_castps_si256(_mm256_cvtepi32_ps(raised)));
    let octaves = _mm256_sub_epi32(exponent, _mm256_add_epi32(knee, _mm256_set1_epi32(127)));
    let below = _mm256_sllv_epi32(_mm256_sub_epi32(octaves, one), knee);
    _mm256_sign_epi32(
        _mm256_add_epi32(below, _mm256_srlv_epi32(raised, octaves)),
        offset,
    )
}

#[target_feature(enable = "avx2")]
pub fn narrow(sums: &[Sums], out: &mut [Row<i16>]) {
    for (out, sums) in out.iter_mut().zip(sums) {
        *out = pack(both(|half| round_shift::<INPUT_BITS>(sums[half])));
    }
}

/// One word of the table holds the entries on both sides of a value, and one `vpmaddwd` weighs them.
#[target_feature(enable = "avx2")]
pub fn tanh(rows: &mut [Row<i16>]) {
    const STEP: i16 = 1 << TANH_STEP_BITS;
    let middle = TANH.as_ptr().wrapping_add(TANH.len() / 2).cast();
    for row in rows {
        let fraction = _mm256_and_si256(load(row), _mm256_set1_epi16(STEP - 1));
        let weights = interleave(
            _mm256_sub_epi16(_mm256_set1_epi16(STEP), fraction),
            fraction,
        );
        let raised = interleave(_mm256_setzero_si256(), load(row));
        *row = pack(both(|half| {
            let index = _mm256_srai_epi32::<{ 16 + TANH_STEP_BITS }>(raised[half]);
            // SAFETY: the table spans every `i16`.
            let entries = unsafe { _mm256_i32gather_epi32::<2>(middle, index) };
            round_shift::<TANH_STEP_BITS>(_mm256_madd_epi16(entries, weights[half]))
        }));
    }
}

/// Sums across the lanes are slow one at a time, so eight scores are summed together.
#[target_feature(enable = "avx2")]
pub fn score(heads: &[Row<i16>], activations: &[Row<i16>], share: i16, mut scores: &mut [i16]) {
    for activations in activations.chunks(8) {
        let Some(scores) = scores.split_off_mut(..activations.len() * heads.len()) else {
            return;
        };
        let mut rows = [_mm256_setzero_si256(); 8];
        rows.iter_mut()
            .zip(activations)
            .for_each(|(to, from)| *to = load(from));
        for (output, head) in heads.iter().enumerate() {
            let dots = _mm256_srai_epi32::<UNIT_BITS>(dot_each(&rows, load(head)));
            let parts = _mm256_mullo_epi32(dots, _mm256_set1_epi32(share.into()));
            let parts: [i32; 8] = cast(round_shift::<{ 2 * UNIT_BITS - SCORE_BITS }>(parts));
            for (row, part) in parts.into_iter().enumerate() {
                if let Some(score) = scores.get_mut(row * heads.len() + output) {
                    *score += part as i16;
                }
            }
        }
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn dot_each(rows: &[__m256i; 8], head: __m256i) -> __m256i {
    let two = |at: usize| {
        _mm256_hadd_epi32(
            _mm256_madd_epi16(rows[at], head),
            _mm256_madd_epi16(rows[at + 1], head),
        )
    };
    let [low, high] = reorder(both(|half| {
        _mm256_hadd_epi32(two(4 * half), two(4 * half + 2))
    }));
    _mm256_add_epi32(low, high)
}

#[target_feature(enable = "avx2")]
pub fn chain(sums: &[Sums], tanhs: &mut [Row<i16>]) {
    for (row, sums) in tanhs.iter_mut().zip(sums) {
        let values = interleave(load(row), _mm256_setzero_si256());
        *row = pack(both(|half| {
            let square =
                _mm256_srai_epi32::<UNIT_BITS>(_mm256_madd_epi16(values[half], values[half]));
            let derivative = _mm256_sub_epi32(_mm256_set1_epi32(1 << UNIT_BITS), square);
            round_shift::<UNIT_BITS>(_mm256_mullo_epi32(
                round_shift::<UNIT_BITS>(sums[half]),
                derivative,
            ))
        }));
    }
}
