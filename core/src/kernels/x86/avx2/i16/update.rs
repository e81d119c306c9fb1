//! Moves the weights by their gradient, decay and Gaussian noise.
//!
//! One random word gives the noise for a pair of rows. Gathers read its radius and its angle from the
//! portable code's tables, so the bits are the same.

use core::arch::x86_64::*;
use core::mem::MaybeUninit;

use super::{Sums, both, interleave, load, pack, reorder, round_shift};
use crate::kernels::Row;
use crate::kernels::portable::i16::tables::{ANGLES, POLAR, RADII, SINE_BITS};
use crate::kernels::x86::avx2::random::next_words;
use crate::math::Streams;
use crate::math::integer::{INPUT_BITS, Rates};

#[target_feature(enable = "avx2")]
pub fn widen(gradient: &[Row<i16>], sums: &mut [MaybeUninit<Sums>]) {
    for (sums, row) in sums.iter_mut().zip(gradient) {
        let raised = interleave(_mm256_setzero_si256(), load(row));
        sums.write(both(|half| {
            _mm256_srai_epi32::<{ 16 - INPUT_BITS }>(raised[half])
        }));
    }
}

#[target_feature(enable = "avx2")]
pub fn drift(sums: &[Sums], weights: &mut [Row<i16>], rates: &Rates) {
    let rates = Rates { decay: 0, ..*rates };
    for (row, sums) in weights.iter_mut().zip(sums) {
        advance(row, sums, [_mm256_setzero_si256(); 2], &rates);
    }
}

#[target_feature(enable = "avx2,fma")]
pub fn diffuse(sums: &[Sums], weights: &mut [Row<i16>], streams: &mut Streams, rates: &Rates) {
    let mut state = bytemuck::cast(streams.0);
    for (rows, sums) in weights.chunks_mut(2).zip(sums.chunks(2)) {
        let words = reorder(next_words(&mut state));
        let normals = [
            box_muller(words[0], rates.noise),
            box_muller(words[1], rates.noise),
        ];
        for (axis, (row, sums)) in (0..2).zip(rows.iter_mut().zip(sums)) {
            advance(row, sums, both(|half| normals[half][axis]), rates);
        }
    }
    streams.0 = bytemuck::cast(state);
}

#[inline]
#[target_feature(enable = "avx2")]
fn advance(row: &mut Row<i16>, sums: &Sums, kicks: Sums, rates: &Rates) {
    let gradient = pack(both(|half| round_shift::<INPUT_BITS>(sums[half])));
    let terms = interleave(load(&gradient), load(row));
    let factors = _mm256_set1_epi32(bytemuck::cast([rates.gradient, rates.decay]));
    let shift = _mm256_set1_epi32(rates.shift.into());
    let rounding = _mm256_srli_epi32::<1>(_mm256_sllv_epi32(_mm256_set1_epi32(1), shift));
    *row = pack(both(|half| {
        let change = _mm256_add_epi32(
            _mm256_madd_epi16(terms[half], factors),
            _mm256_add_epi32(kicks[half], rounding),
        );
        _mm256_add_epi32(
            _mm256_srai_epi32::<16>(terms[half]),
            _mm256_srav_epi32(change, shift),
        )
    }));
}

/// The scalar code's two kicks for each of eight words.
#[inline]
#[target_feature(enable = "avx2")]
fn box_muller(words: __m256i, factor: i16) -> [__m256i; 2] {
    let ring = _mm256_srli_epi32::<23>(words);
    let finer = _mm256_add_epi32(
        _mm256_srli_epi32::<14>(words),
        _mm256_set1_epi32(RADII as i32),
    );
    let ring = _mm256_blendv_epi8(
        ring,
        finer,
        _mm256_cmpeq_epi32(ring, _mm256_setzero_si256()),
    );
    let angle = _mm256_and_si256(words, _mm256_set1_epi32(ANGLES as i32 - 1));
    // SAFETY: each index is within its table. The half word after a radius is in `POLAR` too.
    let (radius, circle) = unsafe {
        (
            _mm256_i32gather_epi32::<2>((&raw const POLAR).cast(), ring),
            _mm256_i32gather_epi32::<4>(POLAR.circle.as_ptr().cast(), angle),
        )
    };
    let factor = _mm256_set1_epi32(bytemuck::cast([factor, 0]));
    let amplitude =
        _mm256_slli_epi32::<16>(round_shift::<SINE_BITS>(_mm256_madd_epi16(radius, factor)));
    [
        _mm256_madd_epi16(circle, _mm256_srli_epi32::<16>(amplitude)),
        _mm256_madd_epi16(circle, amplitude),
    ]
}
