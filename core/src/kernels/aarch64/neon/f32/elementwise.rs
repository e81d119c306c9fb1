//! The loops that touch each value once: the scaler, tanh and the scores.
//!
//! They are the portable code's formulas, four lanes at a time and with no branch.

use core::arch::aarch64::*;

use super::{Quarters, floats, load, polynomial, store, vector};
use crate::kernels::portable::f32::polynomials::{TANH_CLAMP, TANH_P, TANH_Q};
use crate::kernels::{Row, portable};
use crate::math::first_mut;
use crate::math::float::Column;

#[target_feature(enable = "neon")]
pub fn scale(columns: &[Column], readings: &[f32], out: &mut [f32]) {
    let len = columns.len().min(readings.len()).min(out.len());
    let (columns, last_columns) = columns.split_at(len).0.as_chunks::<4>();
    let (readings, last_readings) = readings.split_at(len).0.as_chunks::<4>();
    let (out, last_out) = first_mut(out, len).as_chunks_mut::<4>();
    for ((out, columns), &readings) in out.iter_mut().zip(columns).zip(readings) {
        // SAFETY: four columns are sixteen floats.
        let float32x4x4_t(center, gain, limit, knee) =
            unsafe { vld4q_f32(columns.as_ptr().cast()) };
        let mut offset = vsubq_f32(vector(readings), center);
        let knee_bits = vreinterpretq_u32_f32(knee);
        if vmaxvq_u32(knee_bits) != 0 {
            let raised = vreinterpretq_u32_f32(vaddq_f32(vabsq_f32(offset), knee));
            let octaves = vcvtq_n_f32_u32::<23>(vsubq_u32(raised, knee_bits));
            // A bent lane takes all but its sign from the new value, and a straight one nothing.
            let taken = vshrq_n_u32::<1>(vtstq_u32(knee_bits, knee_bits));
            offset = vbslq_f32(taken, vmulq_f32(octaves, knee), offset);
        }
        *out = floats(clamp(vmulq_f32(offset, gain), limit));
    }
    portable::scale(last_columns, last_readings, last_out);
}

#[target_feature(enable = "neon")]
pub fn tanh(rows: &mut [Row<f32>]) {
    for row in rows {
        let mut quarters = load(row);
        for value in &mut quarters {
            let x = clamp(*value, vdupq_n_f32(TANH_CLAMP));
            let square = vmulq_f32(x, x);
            let above = vmulq_f32(x, polynomial(TANH_P, square));
            *value = vdivq_f32(above, polynomial(TANH_Q, square));
        }
        store(row, quarters);
    }
}

/// Three pairwise additions sum the lanes of four scores at once, so activations go in fours.
#[target_feature(enable = "neon")]
pub fn score(heads: &[Row<f32>], activations: &[Row<f32>], share: f32, mut scores: &mut [f32]) {
    let outputs = heads.len();
    let mut activations = activations;
    while let Some((four, rest)) = activations.split_first_chunk::<4>()
        && let Some(scores) = scores.split_off_mut(..4 * outputs)
    {
        activations = rest;
        let [a, b, c, d] = four.each_ref().map(load);
        let sums = |head| {
            let head = load(head);
            let low = vpaddq_f32(dot(a, head), dot(b, head));
            vpaddq_f32(low, vpaddq_f32(dot(c, head), dot(d, head)))
        };
        if let ([head], Some(scores)) = (heads, scores.first_chunk_mut()) {
            *scores = floats(vfmaq_n_f32(vector(*scores), sums(head), share));
            continue;
        }
        for (output, head) in heads.iter().enumerate() {
            let sums = floats(vmulq_n_f32(sums(head), share));
            for (row, sum) in sums.into_iter().enumerate() {
                // SAFETY: `scores` has four rows of `outputs`.
                unsafe { *scores.get_unchecked_mut(row * outputs + output) += sum };
            }
        }
    }
    portable::for_each_score(heads, activations, scores, |activation, head, score| {
        *score += share * vaddvq_f32(dot(load(activation), load(head)));
    });
}

/// Four partial sums of the products of two rows.
#[inline]
#[target_feature(enable = "neon")]
fn dot(left: Quarters, right: Quarters) -> float32x4_t {
    let mut sum = vmulq_f32(left[0], right[0]);
    for quarter in 1..4 {
        sum = vfmaq_f32(sum, left[quarter], right[quarter]);
    }
    sum
}

#[inline]
#[target_feature(enable = "neon")]
fn clamp(value: float32x4_t, limit: float32x4_t) -> float32x4_t {
    vmaxnmq_f32(vminnmq_f32(value, limit), vnegq_f32(limit))
}
