//! The broadcast-and-accumulate product, and the kernels that are built on it.

use core::arch::x86_64::*;

use super::{Halves, load, noise, store};
use crate::arena::first_mut;
use crate::backend::Row;
use crate::matrix::Matrix;
use crate::number::float::Rates;
use crate::random::Streams;

/// Twelve sums, two halves of a row and a broadcast fill 15 of the 16 registers.
const BLOCK: usize = 6;
/// Samples in one pass of the backward product. Their inputs and deltas stay in the L1 cache while
/// every weight takes its turn.
const SAMPLES_PER_PASS: usize = 64;
/// Activations of a large batch have left the cache by the time they are needed again.
const ROWS_AHEAD: usize = 48;

#[target_feature(enable = "avx2,fma")]
pub fn product(inputs: &Matrix<'_, f32>, rows: &[Row<f32>], out: &mut [Row<f32>]) {
    blocks(*inputs, rows, out, |_, sum| sum);
}

#[target_feature(enable = "avx2,fma")]
pub fn slope(residuals: &Matrix<'_, f32>, rows: &[Row<f32>], tanhs: &mut [Row<f32>]) {
    let one = _mm256_set1_ps(1.0);
    // With two classes there is nothing to sum, and blocks would only add their overhead.
    if let ([row], 1) = (rows, residuals.depth()) {
        let row = load(row);
        for (index, tanhs) in (0..residuals.height()).zip(tanhs) {
            prefetch(core::ptr::from_ref(tanhs).wrapping_add(ROWS_AHEAD));
            let residual = _mm256_set1_ps(residuals.row(index).next().unwrap_or(0.0));
            let delta = |tanh, factor| {
                _mm256_mul_ps(
                    _mm256_fnmadd_ps(tanh, tanh, one),
                    _mm256_mul_ps(residual, factor),
                )
            };
            let old = load(tanhs);
            store(tanhs, [delta(old[0], row[0]), delta(old[1], row[1])]);
        }
        return;
    }
    blocks(*residuals, rows, tanhs, |tanh, sum| {
        _mm256_mul_ps(_mm256_fnmadd_ps(tanh, tanh, one), sum)
    });
}

/// Decay and noise come first. Each pass then adds its part of the gradient straight to the weights.
#[target_feature(enable = "avx2,fma")]
pub fn descend(
    inputs: &Matrix<'_, f32>,
    deltas: &[Row<f32>],
    weights: &mut [Row<f32>],
    streams: &mut Streams,
    rates: &Rates,
) {
    let weights = first_mut(weights, inputs.height());
    noise::diffuse(weights, streams, rates);
    let rate = _mm256_set1_ps(rates.gradient);
    let mut by_sample = inputs.transposed();
    for deltas in deltas.chunks(SAMPLES_PER_PASS) {
        blocks(by_sample.transposed(), deltas, weights, |weight, sum| {
            _mm256_fmadd_ps(rate, sum, weight)
        });
        by_sample = by_sample.skip(SAMPLES_PER_PASS);
    }
}

/// `out[i]` = `finish`(`out[i]`, Σₖ `matrix[i][k]`·`rows[k]`).
#[inline]
#[target_feature(enable = "avx2,fma")]
fn blocks(
    mut matrix: Matrix<'_, f32>,
    rows: &[Row<f32>],
    out: &mut [Row<f32>],
    finish: impl Fn(__m256, __m256) -> __m256 + Copy,
) {
    let mut out = first_mut(out, matrix.height());
    loop {
        // Fewer than four rows cannot hide the latency of an FMA, so the last blocks are evened out.
        let done = match out.len() {
            0 => return,
            1 => block::<1>(&matrix, rows, &mut out, finish),
            2 => block::<2>(&matrix, rows, &mut out, finish),
            3 => block::<3>(&matrix, rows, &mut out, finish),
            4 | 7 | 8 | 13 => block::<4>(&matrix, rows, &mut out, finish),
            5 | 9 => block::<5>(&matrix, rows, &mut out, finish),
            _ => block::<BLOCK>(&matrix, rows, &mut out, finish),
        };
        matrix = matrix.skip(done);
    }
}

/// Computes the first `HEIGHT` rows of `out`, and moves it past them.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn block<const HEIGHT: usize>(
    matrix: &Matrix<'_, f32>,
    rows: &[Row<f32>],
    out: &mut &mut [Row<f32>],
    finish: impl Fn(__m256, __m256) -> __m256,
) -> usize {
    let out = out.split_off_mut(..HEIGHT).unwrap_or_default();
    if matrix.height() < HEIGHT {
        return HEIGHT;
    }
    // Each layout gets its own loop, in which the compiler knows which stride is 1.
    let sums = match matrix.strides() {
        // SAFETY: these are the strides of a matrix that has `HEIGHT` rows.
        (1, depth_stride) => unsafe { sums::<HEIGHT>(matrix, (1, depth_stride), rows) },
        // SAFETY: as above, since one of the two strides is 1.
        (row_stride, _) => unsafe { sums::<HEIGHT>(matrix, (row_stride, 1), rows) },
    };
    if let Some(out) = out.first_chunk_mut::<HEIGHT>() {
        for (out, [low, high]) in out.iter_mut().zip(sums) {
            let old = load(out);
            store(out, [finish(old[0], low), finish(old[1], high)]);
        }
    }
    HEIGHT
}

/// # Safety
///
/// `matrix` has at least `HEIGHT` rows, and these strides.
#[inline]
#[target_feature(enable = "avx2,fma")]
unsafe fn sums<const HEIGHT: usize>(
    matrix: &Matrix<'_, f32>,
    (row_stride, depth_stride): (usize, usize),
    rows: &[Row<f32>],
) -> [Halves; HEIGHT] {
    let mut sums = [[_mm256_setzero_ps(); 2]; HEIGHT];
    let starts: [*const f32; HEIGHT] =
        core::array::from_fn(|index| matrix.as_ptr().wrapping_add(index * row_stride));
    for (column, row) in rows.iter().take(matrix.depth()).enumerate() {
        let [low, high] = load(row);
        for (start, sum) in starts.iter().zip(&mut sums) {
            // SAFETY: the column is under the depth, so each of the caller's rows has it.
            let factor = _mm256_set1_ps(unsafe { *start.add(column * depth_stride) });
            *sum = [
                _mm256_fmadd_ps(factor, low, sum[0]),
                _mm256_fmadd_ps(factor, high, sum[1]),
            ];
        }
    }
    sums
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn prefetch<T>(address: *const T) {
    _mm_prefetch::<_MM_HINT_T0>(address.cast());
}
