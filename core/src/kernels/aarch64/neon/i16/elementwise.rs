//! The loops that touch each value once: the scaler, tanh, the scores, and the ends of the products.
//!
//! Each widens a quarter of a row to 32 bits, and narrows the results with saturation.

use core::arch::aarch64::*;
use core::mem::transmute;

use super::{SCALED_TOGETHER, Sums, join, load};
use crate::kernels::Row;
use crate::kernels::portable::for_each_score;
use crate::kernels::portable::i16::tables::{TANH, TANH_STEP_BITS};
use crate::kernels::portable::i16::{score_part, tanh_index};
use crate::math::integer::{CENTER_BITS, Column, INPUT_BITS, UNIT_BITS};

#[target_feature(enable = "neon")]
pub fn scale(columns: &[Column], readings: &[i16], out: &mut [i16]) {
    let fours = (columns.as_chunks::<SCALED_TOGETHER>().0.iter())
        .zip(readings.as_chunks::<SCALED_TOGETHER>().0);
    for (out, (columns, readings)) in out
        .as_chunks_mut::<SCALED_TOGETHER>()
        .0
        .iter_mut()
        .zip(fours)
    {
        // SAFETY: these are four columns of four half words, and four readings.
        let (int16x4x4_t(center, limit, fraction_and_gain, shift_and_knee), readings) = unsafe {
            (
                vld4_s16(columns.as_ptr().cast()),
                vld1_s16(readings.as_ptr()),
            )
        };
        let ([fraction, gain], [shift, knee]) = (bytes(fraction_and_gain), bytes(shift_and_knee));
        let mut offset = vsubq_s32(
            vshlq_n_s32::<CENTER_BITS>(vsubl_s16(readings, center)),
            fraction,
        );
        if vmaxvq_s32(knee) != 0 {
            offset = vbslq_s32(vceqzq_s32(knee), offset, bend(offset, knee));
        }
        let scaled = vqmovn_s32(vrshlq_s32(vmulq_s32(offset, gain), vnegq_s32(shift)));
        // SAFETY: `out` is four values.
        unsafe {
            vst1_s16(
                out.as_mut_ptr(),
                vmax_s16(vmin_s16(scaled, limit), vneg_s16(limit)),
            )
        };
    }
}

/// The first and the second byte of each half word.
#[inline]
#[target_feature(enable = "neon")]
fn bytes(pairs: int16x4_t) -> [int32x4_t; 2] {
    let pairs = vreinterpretq_s32_u32(vmovl_u16(vreinterpret_u16_s16(pairs)));
    [vandq_s32(pairs, vdupq_n_s32(0xff)), vshrq_n_s32::<8>(pairs)]
}

/// The offset on a scale that is logarithmic past 2^`knee`.
#[inline]
#[target_feature(enable = "neon")]
fn bend(offset: int32x4_t, knee: int32x4_t) -> int32x4_t {
    let raised = vaddq_s32(vabsq_s32(offset), vshlq_s32(vdupq_n_s32(1), knee));
    let minus_octaves = vsubq_s32(vaddq_s32(vclzq_s32(raised), knee), vdupq_n_s32(31));
    let size = vaddq_s32(
        vshlq_s32(vmvnq_s32(minus_octaves), knee),
        vshlq_s32(raised, minus_octaves),
    );
    vbslq_s32(vcltzq_s32(offset), vnegq_s32(size), size)
}

#[target_feature(enable = "neon")]
pub fn narrow(sums: &[Sums], out: &mut [Row<i16>]) {
    for (out, sums) in out.iter_mut().zip(sums) {
        *out = join(|at| vqrshrn_n_s32::<INPUT_BITS>(sums[at]));
    }
}

/// NEON has no gather, so only the table is read a lane at a time.
#[target_feature(enable = "neon")]
pub fn tanh(rows: &mut [Row<i16>]) {
    for values in rows.iter_mut().flat_map(|row| row.as_chunks_mut::<8>().0) {
        let entries = values
            .map(tanh_index)
            .map(|index| [TANH[index], TANH[index + 1]]);
        // SAFETY: these are two vectors of half words, and one.
        let ([front, back], old) = unsafe {
            (
                transmute::<[[i16; 2]; 8], [int16x8_t; 2]>(entries),
                vld1q_s16(values.as_ptr()),
            )
        };
        let (below, above) = (vuzp1q_s16(front, back), vuzp2q_s16(front, back));
        let fraction = vandq_s16(
            vshlq_n_s16::<{ 15 - TANH_STEP_BITS }>(old),
            vdupq_n_s16(i16::MAX),
        );
        let new = vaddq_s16(below, vqrdmulhq_s16(vsubq_s16(above, below), fraction));
        // SAFETY: as above.
        unsafe { vst1q_s16(values.as_mut_ptr(), new) };
    }
}

#[target_feature(enable = "neon")]
pub fn score(heads: &[Row<i16>], activations: &[Row<i16>], share: i16, scores: &mut [i16]) {
    for_each_score(heads, activations, scores, |activation, head, score| {
        let quarters = load(activation).into_iter().zip(load(head));
        let sums = quarters.fold(vdupq_n_s32(0), |sums, (left, right)| {
            vmlal_s16(sums, left, right)
        });
        *score += score_part(vaddvq_s32(sums), share);
    });
}

#[target_feature(enable = "neon")]
pub fn chain(sums: &[Sums], tanhs: &mut [Row<i16>]) {
    for (row, sums) in tanhs.iter_mut().zip(sums) {
        let old = load(row);
        *row = join(|at| {
            let square = vshrq_n_s32::<UNIT_BITS>(vmull_s16(old[at], old[at]));
            let derivative = vsubq_s32(vdupq_n_s32(1 << UNIT_BITS), square);
            vqrshrn_n_s32::<UNIT_BITS>(vmulq_s32(vrshrq_n_s32::<UNIT_BITS>(sums[at]), derivative))
        });
    }
}
