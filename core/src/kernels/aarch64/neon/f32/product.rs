//! The matrix product, and the three kernels that are built on it.
//!
//! The output is cut into blocks of up to five rows, whose sums stay in registers for all their terms. The
//! kernels differ only in how a finished sum is combined with the value that it replaces.

use core::arch::aarch64::*;

use super::update::diffuse;
use super::{Quarters, load, store};
use crate::kernels::Row;
use crate::math::float::Rates;
use crate::math::{Matrix, Streams, first_mut};

/// The rows of a full block. Their sums take 20 of the 32 registers, the row that they are adding takes
/// four, and their factors five.
const FULL: usize = 5;
/// Samples in one pass of the backward product, few enough to stay in the L1 cache.
const SAMPLES_PER_PASS: usize = 64;

#[target_feature(enable = "neon")]
pub fn product(inputs: &Matrix<'_, f32>, rows: &[Row<f32>], out: &mut [Row<f32>]) {
    multiply(*inputs, rows, out, |_, sum| sum);
}

#[target_feature(enable = "neon")]
pub fn slope(residuals: &Matrix<'_, f32>, rows: &[Row<f32>], tanhs: &mut [Row<f32>]) {
    multiply(*residuals, rows, tanhs, |tanh, sum| {
        vfmsq_f32(sum, sum, vmulq_f32(tanh, tanh))
    });
}

/// Decay and noise come first. Each pass then adds its part of the gradient straight to the weights.
#[target_feature(enable = "neon")]
pub fn descend(
    inputs: &Matrix<'_, f32>,
    deltas: &[Row<f32>],
    weights: &mut [Row<f32>],
    streams: Option<&mut Streams>,
    rates: &Rates,
) {
    if let Some(streams) = streams {
        diffuse(first_mut(weights, inputs.height()), streams, rates);
    }
    let mut samples = inputs.transposed();
    for deltas in deltas.chunks(SAMPLES_PER_PASS) {
        multiply(samples.transposed(), deltas, weights, |weight, sum| {
            vfmaq_n_f32(weight, sum, rates.gradient)
        });
        samples = samples.skip(SAMPLES_PER_PASS);
    }
}

/// `out[i]` = `finish`(`out[i]`, Σₖ `matrix[i][k]`·`rows[k]`).
#[inline]
#[target_feature(enable = "neon")]
fn multiply(
    matrix: Matrix<'_, f32>,
    rows: &[Row<f32>],
    out: &mut [Row<f32>],
    finish: impl Fn(float32x4_t, float32x4_t) -> float32x4_t + Copy,
) {
    let out = first_mut(out, matrix.height());
    // A lone last row cannot hide the latency of a multiply-add, so six rows go as three and three.
    let last = match out.len() % FULL {
        1 => FULL + 1,
        last => last,
    };
    let (full, rest) = out.split_at_mut(out.len().saturating_sub(last));
    blocks::<FULL>(matrix, rows, full, finish);
    let matrix = matrix.skip(full.len());
    match rest.len() {
        1 => blocks::<1>(matrix, rows, rest, finish),
        2 => blocks::<2>(matrix, rows, rest, finish),
        4 => blocks::<4>(matrix, rows, rest, finish),
        _ => blocks::<3>(matrix, rows, rest, finish),
    }
}

/// Computes as many whole blocks of `HEIGHT` rows as both `matrix` and `out` have.
#[inline]
#[target_feature(enable = "neon")]
fn blocks<const HEIGHT: usize>(
    matrix: Matrix<'_, f32>,
    rows: &[Row<f32>],
    out: &mut [Row<f32>],
    finish: impl Fn(float32x4_t, float32x4_t) -> float32x4_t,
) {
    let rows = rows.get(..matrix.depth()).unwrap_or(rows);
    let (row_stride, depth_stride) = matrix.strides();
    let mut corner = matrix.as_ptr();
    for out in first_mut(out, matrix.height()).as_chunks_mut::<HEIGHT>().0 {
        let mut sums: [Quarters; HEIGHT] = [[vdupq_n_f32(0.0); 4]; HEIGHT];
        let mut column = corner;
        for row in rows {
            let row = load(row);
            for (index, sums) in sums.iter_mut().enumerate() {
                // SAFETY: `out` and `rows` are cut down to the matrix's height and depth.
                let factor = unsafe { *column.add(index * row_stride) };
                for (sum, values) in sums.iter_mut().zip(row) {
                    *sum = vfmaq_n_f32(*sum, values, factor);
                }
            }
            column = column.wrapping_add(depth_stride);
        }
        for index in 0..HEIGHT {
            let mut quarters = load(&out[index]);
            for (old, sum) in quarters.iter_mut().zip(sums[index]) {
                *old = finish(*old, sum);
            }
            store(&mut out[index], quarters);
        }
        corner = corner.wrapping_add(HEIGHT * row_stride);
    }
}
