//! The loops that touch each value once: the scaler, tanh and the scores.
//!
//! A small core runs its instructions in order and waits for each result, so several values go by turns.

use super::{mul_add, polynomial};
use crate::kernels::Row;
use crate::kernels::portable::f32::polynomials::{TANH_CLAMP, TANH_P, TANH_Q};
use crate::math::float::Column;
use crate::math::{Arithmetic, LANES, first_mut};

/// Values that are worked on side by side.
const GROUP: usize = 4;

#[inline]
pub fn scale(columns: &[Column], readings: &[f32], out: &mut [f32]) {
    let len = columns.len().min(readings.len()).min(out.len());
    let (columns, last_columns) = columns.split_at(len).0.as_chunks::<GROUP>();
    let (readings, last_readings) = readings.split_at(len).0.as_chunks::<GROUP>();
    let (out, last_out) = first_mut(out, len).as_chunks_mut::<GROUP>();
    for ((out, columns), readings) in out.iter_mut().zip(columns).zip(readings) {
        scale_each(columns, readings, out);
    }
    scale_each(last_columns, last_readings, last_out);
}

#[inline(always)]
fn scale_each(columns: &[Column], readings: &[f32], out: &mut [f32]) {
    for ((out, column), &reading) in out.iter_mut().zip(columns).zip(readings) {
        *out = if column.knee.to_bits() == 0 {
            clamp((reading - column.center) * column.gain, column.limit)
        } else {
            core::hint::cold_path();
            f32::scale(column, reading)
        };
    }
}

#[inline]
pub fn tanh(rows: &mut [Row<f32>]) {
    for row in rows {
        for values in row.as_chunks_mut::<GROUP>().0 {
            let xs = values.map(|value| clamp(value, TANH_CLAMP));
            let squares = xs.map(|x| x * x);
            let (above, below) = (polynomial(TANH_P, squares), polynomial(TANH_Q, squares));
            *values = core::array::from_fn(|index| xs[index] * above[index] / below[index]);
        }
    }
}

/// Each head in turn stays in the registers while the activations go by.
///
/// # Safety
///
/// `scores` must have `heads.len()` values for each activation.
#[inline]
pub unsafe fn score(heads: &[Row<f32>], activations: &[Row<f32>], share: f32, scores: *mut f32) {
    for (output, &head) in heads.iter().enumerate() {
        let mut score = scores.wrapping_add(output);
        for activation in activations {
            // Two sums halve the wait for each result.
            let mut sums = [activation[0] * head[0], activation[1] * head[1]];
            for lane in 2..LANES {
                sums[lane % 2] = mul_add(activation[lane], head[lane], sums[lane % 2]);
            }
            // SAFETY: it is this head's score in this activation's row.
            unsafe { *score = mul_add(share, sums[0] + sums[1], *score) };
            score = score.wrapping_add(heads.len());
        }
    }
}

/// `out` += `rate`·`row`.
#[inline]
pub fn add_scaled(out: &mut Row<f32>, rate: f32, row: &Row<f32>) {
    for (out, &value) in out.iter_mut().zip(row.iter()) {
        *out = mul_add(rate, value, *out);
    }
}

/// Two instructions, where `f32::clamp` takes two branches and can panic.
#[inline(always)]
fn clamp(value: f32, limit: f32) -> f32 {
    value.min(limit).max(-limit)
}
