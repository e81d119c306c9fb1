//! The matrix product, in tiles of up to five rows whose sums stay in registers.
//!
//! A widening multiply-add takes four half words and one factor straight into four 32-bit sums.

use core::arch::aarch64::*;
use core::mem::MaybeUninit;

use super::Scratch;
use super::{Sums, load};
use crate::kernels::Row;
use crate::math::{Matrix, first_mut};

/// The rows of a full tile. Their sums take 20 of the 32 registers, the row that they are adding takes
/// two, and their factors five.
const TILE: usize = 5;

#[target_feature(enable = "neon")]
pub unsafe fn sum(matrix: &Matrix<'_, i16>, rows: &[Row<i16>], scratch: &mut Scratch) {
    let (mut corner, strides) = (matrix.as_ptr(), matrix.strides());
    for sums in first_mut(scratch, matrix.height()).chunks_mut(TILE) {
        // SAFETY: `corner` follows the sums down the matrix.
        unsafe {
            match sums.len() {
                1 => tile::<1>(corner, strides, rows, sums),
                2 => tile::<2>(corner, strides, rows, sums),
                3 => tile::<3>(corner, strides, rows, sums),
                4 => tile::<4>(corner, strides, rows, sums),
                _ => tile::<TILE>(corner, strides, rows, sums),
            }
        }
        corner = corner.wrapping_add(TILE.wrapping_mul(strides.0));
    }
}

/// # Safety
///
/// The matrix that starts at `column` has `HEIGHT` rows, and a column for each of `rows`.
#[inline]
#[target_feature(enable = "neon")]
unsafe fn tile<const HEIGHT: usize>(
    mut column: *const i16,
    (row_stride, depth_stride): (usize, usize),
    rows: &[Row<i16>],
    out: &mut [MaybeUninit<Sums>],
) {
    let mut sums: [Sums; HEIGHT] = [[vdupq_n_s32(0); 4]; HEIGHT];
    for row in rows {
        let row = load(row);
        for (index, sums) in sums.iter_mut().enumerate() {
            // SAFETY: the caller promised this entry.
            let factor = unsafe { *column.add(index * row_stride) };
            for (sum, values) in sums.iter_mut().zip(row) {
                *sum = vmlal_n_s16(*sum, values, factor);
            }
        }
        column = column.wrapping_add(depth_stride);
    }
    for (out, sums) in out.iter_mut().zip(sums) {
        out.write(sums);
    }
}
