//! The matrix product, and the three kernels that are built on it.
//!
//! The output is cut into tiles of up to six rows, whose sums stay in registers for all their terms. The
//! kernels differ only in how a finished sum is combined with the value that it replaces.

use core::arch::x86_64::*;

use super::tile::{BLOCK, Tiles};
use super::update::diffuse;
use super::{load, store};
use crate::kernels::Row;
use crate::kernels::x86::prefetch;
use crate::math::float::Rates;
use crate::math::{Matrix, Streams, first_mut};

/// Samples in one pass of the backward product. Their inputs and deltas stay in the L1 cache while
/// every weight takes its turn.
pub const SAMPLES_PER_PASS: usize = 64;
/// How many rows ahead `slope` prefetches. A large batch's activations have left the cache since the
/// forward pass wrote them.
const ROWS_AHEAD: usize = 48;

#[target_feature(enable = "avx2,fma")]
pub fn product(inputs: &Matrix<'_, f32>, rows: &[Row<f32>], out: &mut [Row<f32>]) {
    blocks(inputs, 2 * BLOCK * inputs.depth(), rows, out, |_, sum| sum);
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
    blocks(residuals, 0, rows, tanhs, |tanh, sum| {
        _mm256_mul_ps(_mm256_fnmadd_ps(tanh, tanh, one), sum)
    });
}

/// Decay and noise come first. Each pass then adds its part of the gradient straight to the weights.
#[target_feature(enable = "avx2,fma")]
pub fn descend(
    inputs: &Matrix<'_, f32>,
    deltas: &[Row<f32>],
    weights: &mut [Row<f32>],
    streams: Option<&mut Streams>,
    rates: &Rates,
) {
    let weights = first_mut(weights, inputs.height());
    if let Some(streams) = streams {
        diffuse(weights, streams, rates);
    }
    let rate = _mm256_set1_ps(rates.gradient);
    let mut by_sample = inputs.transposed();
    for deltas in deltas.chunks(SAMPLES_PER_PASS) {
        blocks(
            &by_sample.transposed(),
            SAMPLES_PER_PASS * inputs.height(),
            deltas,
            weights,
            |weight, sum| _mm256_fmadd_ps(rate, sum, weight),
        );
        by_sample = by_sample.skip(SAMPLES_PER_PASS);
    }
}

/// `out[i]` = `finish`(`out[i]`, Σₖ `matrix[i][k]`·`rows[k]`).
///
/// Meanwhile it fetches as many values as it reads, from `ahead` values past the matrix's first.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn blocks(
    matrix: &Matrix<'_, f32>,
    ahead: usize,
    rows: &[Row<f32>],
    out: &mut [Row<f32>],
    finish: impl Fn(__m256, __m256) -> __m256 + Copy,
) {
    let mut out = first_mut(out, matrix.height());
    let mut tiles = Tiles::new(matrix, ahead, rows);
    // SAFETY: `out` has no more rows than the matrix, and each tile takes as many from both.
    unsafe {
        // Fewer than four rows cannot hide the latency of an FMA, so the last tiles are evened out.
        while out.len() > 2 * BLOCK + 1 {
            tiles.finish_next::<BLOCK>(&mut out, finish);
        }
        loop {
            match out.len() {
                0 => return,
                1 => tiles.finish_next::<1>(&mut out, finish),
                2 => tiles.finish_next::<2>(&mut out, finish),
                3 => tiles.finish_next::<3>(&mut out, finish),
                4 | 7 | 8 | 13 => tiles.finish_next::<4>(&mut out, finish),
                5 | 9 => tiles.finish_next::<5>(&mut out, finish),
                _ => tiles.finish_next::<BLOCK>(&mut out, finish),
            }
        }
    }
}
