//! The matrix product, and the three kernels that are built on it.
//!
//! It is AVX2's method with taller tiles: a row of sums takes one register, so twelve fit with room to spare.

use core::arch::asm;
use core::arch::x86_64::*;

use super::update::diffuse;
use super::{load, store};
use crate::kernels::Row;
use crate::kernels::x86::avx2::f32::{self as narrow, SAMPLES_PER_PASS};
use crate::math::float::Rates;
use crate::math::{Matrix, Streams, first, first_mut};

/// The most rows in a tile. Each term loads one row and a factor for each sum, so a taller tile needs
/// fewer loads for each multiply-add.
const TILE: usize = 12;

#[target_feature(enable = "avx512f")]
pub fn product(inputs: &Matrix<'_, f32>, rows: &[Row<f32>], out: &mut [Row<f32>]) {
    multiply(
        inputs,
        inputs.depth().wrapping_mul(2 * TILE),
        rows,
        out,
        |_, sum| sum,
    );
}

#[target_feature(enable = "avx512f")]
pub fn slope(residuals: &Matrix<'_, f32>, rows: &[Row<f32>], tanhs: &mut [Row<f32>]) {
    // With two classes there is nothing to sum, and memory sets the pace.
    if residuals.depth() == 1 {
        return narrow::slope(residuals, rows, tanhs);
    }
    multiply(residuals, 0, rows, tanhs, |tanh, sum| {
        _mm512_mul_ps(_mm512_fnmadd_ps(tanh, tanh, _mm512_set1_ps(1.0)), sum)
    });
}

/// Decay and noise come first. Each pass then adds its part of the gradient straight to the weights.
#[target_feature(enable = "avx512f")]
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
    let (rate, ahead) = (
        _mm512_set1_ps(rates.gradient),
        SAMPLES_PER_PASS.wrapping_mul(inputs.height()),
    );
    let mut by_sample = inputs.transposed();
    for deltas in deltas.chunks(SAMPLES_PER_PASS) {
        multiply(
            &by_sample.transposed(),
            ahead,
            deltas,
            weights,
            |weight, sum| _mm512_fmadd_ps(rate, sum, weight),
        );
        by_sample = by_sample.skip(SAMPLES_PER_PASS);
    }
}

/// `out[i]` = `finish`(`out[i]`, Σₖ `matrix[i][k]`·`rows[k]`).
///
/// Meanwhile it fetches as many values as it reads, from `ahead` values past the matrix's first.
#[inline]
#[target_feature(enable = "avx512f")]
fn multiply(
    matrix: &Matrix<'_, f32>,
    ahead: usize,
    rows: &[Row<f32>],
    out: &mut [Row<f32>],
    finish: impl Fn(__m512, __m512) -> __m512 + Copy,
) {
    let mut rest = first_mut(out, matrix.height());
    let (row_stride, depth_stride) = matrix.strides();
    let mut tiles = Tiles {
        entries: matrix.as_ptr(),
        row_step: row_stride.wrapping_mul(size_of::<f32>()),
        depth_step: depth_stride.wrapping_mul(size_of::<f32>()),
        rows: first(rows, matrix.depth()),
        ahead: matrix.as_ptr().wrapping_add(ahead),
    };
    macro_rules! one_of {
        ($height:expr, $($each:literal)+) => {
            match $height {
                // SAFETY: `rest` has no more rows than the matrix has left.
                $($each => unsafe { tiles.finish_next::<$each>(&mut rest, finish) },)+
                _ => return,
            }
        };
    }
    loop {
        // A short tile cannot hide the latency of an FMA, so the last three are evened out.
        let height = match rest.len() {
            left if left <= TILE => left,
            left if left <= 2 * TILE => left / 2,
            left => TILE.min(left / 3),
        };
        one_of!(height, 1 2 3 4 5 6 7 8 9 10 11 12);
    }
}

/// Walks down a matrix a few rows at a time. Steps are in bytes.
struct Tiles<'a> {
    entries: *const f32,
    row_step: usize,
    depth_step: usize,
    /// No more than the matrix is deep.
    rows: &'a [Row<f32>],
    /// The next address to prefetch. It is only a hint, so it may leave the matrix.
    ahead: *const f32,
}

impl Tiles<'_> {
    /// Finishes the next `HEIGHT` rows of `out`, and moves it past them.
    ///
    /// # Safety
    ///
    /// The matrix has `HEIGHT` rows left.
    #[inline]
    #[target_feature(enable = "avx512f")]
    unsafe fn finish_next<const HEIGHT: usize>(
        &mut self,
        out: &mut &mut [Row<f32>],
        finish: impl Fn(__m512, __m512) -> __m512,
    ) {
        let below =
            |rows: usize| (self.entries).wrapping_byte_add(rows.wrapping_mul(self.row_step));
        let mut sums = [_mm512_setzero_ps(); TILE];
        /// Lines for three rows, which share a pointer.
        #[rustfmt::skip]
        macro_rules! three {
            ($base:literal, $($index:literal $offset:literal),+) => {
                concat!(
                    $(
                        ".if {height} > ", $index, "\n",
                        "vfmadd231ps zmm", $index, ", zmm12, dword ptr [", $base, $offset, "]{{1to16}}\n",
                        ".endif\n",
                    )+
                    "add ", $base, ", {depth_step}",
                )
            };
        }
        if !self.rows.is_empty() {
            let rows = self.rows.as_ptr_range();
            // SAFETY: it reads each of `rows`, and an entry for each from the `HEIGHT` rows that the
            // caller promised.
            unsafe {
                asm!(
                    ".p2align 5",
                    "2:",
                    "vmovups zmm12, [{row}]",
                    three!("{a}", 0 "", 1 "+{row_step}", 2 "+2*{row_step}"),
                    three!("{b}", 3 "", 4 "+{row_step}", 5 "+2*{row_step}"),
                    three!("{c}", 6 "", 7 "+{row_step}", 8 "+2*{row_step}"),
                    three!("{d}", 9 "", 10 "+{row_step}", 11 "+2*{row_step}"),
                    "prefetcht1 [{ahead}]",
                    "add {ahead}, 4*{height}",
                    "add {row}, 64",
                    "cmp {row}, {end}",
                    "jne 2b",
                    height = const HEIGHT,
                    row = inout(reg) rows.start => _,
                    end = in(reg) rows.end,
                    a = inout(reg) below(0) => _,
                    b = inout(reg) below(3) => _,
                    c = inout(reg) below(6) => _,
                    d = inout(reg) below(9) => _,
                    row_step = in(reg) self.row_step,
                    depth_step = in(reg) self.depth_step,
                    ahead = inout(reg) self.ahead,
                    inout("zmm0") sums[0], inout("zmm1") sums[1], inout("zmm2") sums[2],
                    inout("zmm3") sums[3], inout("zmm4") sums[4], inout("zmm5") sums[5],
                    inout("zmm6") sums[6], inout("zmm7") sums[7], inout("zmm8") sums[8],
                    inout("zmm9") sums[9], inout("zmm10") sums[10], inout("zmm11") sums[11],
                    out("zmm12") _,
                    options(nostack, readonly),
                );
            }
        }
        self.entries = below(HEIGHT);
        for (out, sum) in out.split_off_mut(..HEIGHT).into_iter().flatten().zip(sums) {
            store(out, finish(load(out), sum));
        }
    }
}
