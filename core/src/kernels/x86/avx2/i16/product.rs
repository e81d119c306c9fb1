//! The matrix product, two terms at a time.
//!
//! `vpmaddwd` multiplies pairs of half words and adds each pair. So two rows are interleaved, and meet
//! two adjacent factors. Where a matrix's factors are not adjacent, they are first copied to a panel.

use core::arch::x86_64::*;
use core::mem::MaybeUninit;
use core::slice;

use super::Scratch;
use super::{BLOCK_ROWS, Sums, interleave, load, reorder};
use crate::kernels::Row;
use crate::math::{Matrix, first_mut};

/// The rows whose sums stay in registers together.
const TILE: usize = 4;
/// The pairs of terms that are copied from a transposed matrix at once.
const PANEL_PAIRS: usize = 32;

/// Where the factors of two successive terms lie side by side. Strides are in factors.
#[derive(Clone, Copy)]
struct Pairs {
    first: *const i16,
    row_stride: usize,
    pair_stride: usize,
}

#[target_feature(enable = "avx2")]
pub unsafe fn sum(matrix: &Matrix<'_, i16>, rows: &[Row<i16>], scratch: &mut Scratch) {
    let (row_stride, depth_stride) = matrix.strides();
    let sums = first_mut(scratch, matrix.height());
    let (pairs, odd) = rows.as_chunks::<2>();

    let lone = odd
        .first()
        .map(|row| interleave(load(row), _mm256_setzero_si256()));
    for (index, sums) in sums.iter_mut().enumerate() {
        sums.write(lone.map_or([_mm256_setzero_si256(); 2], |[low, high]| {
            let at = index * row_stride + 2 * pairs.len() * depth_stride;
            // SAFETY: this is the last column of one of the matrix's rows.
            let factor = _mm256_set1_epi16(unsafe { *matrix.as_ptr().add(at) });
            [
                _mm256_madd_epi16(low, factor),
                _mm256_madd_epi16(high, factor),
            ]
        }));
    }
    // SAFETY: that wrote them all.
    let sums = unsafe { sums.assume_init_mut() };

    if depth_stride == 1 {
        let factors = Pairs {
            first: matrix.as_ptr(),
            row_stride,
            pair_stride: 2,
        };
        // SAFETY: those are the matrix's own rows and columns.
        return unsafe { add_terms(factors, pairs, sums) };
    }
    let mut panel = [MaybeUninit::uninit(); PANEL_PAIRS];
    let mut column = matrix.as_ptr();
    for pairs in pairs.chunks(PANEL_PAIRS) {
        for place in first_mut(&mut panel, pairs.len()) {
            // SAFETY: the other stride is 1, so each column is a slice with a factor for each sum.
            let at = |offset| unsafe { slice::from_raw_parts(column.add(offset), sums.len()) };
            zip_columns(at(0), at(depth_stride), place);
            column = column.wrapping_add(2 * depth_stride);
        }
        let factors = Pairs {
            first: panel.as_ptr().cast(),
            row_stride: 2,
            pair_stride: 2 * BLOCK_ROWS,
        };
        // SAFETY: the panel has just been given those factors.
        unsafe { add_terms(factors, pairs, sums) };
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn zip_columns(left: &[i16], right: &[i16], place: &mut MaybeUninit<[[i16; 2]; BLOCK_ROWS]>) {
    if let (Some(left), Some(right)) = (left.first_chunk(), right.first_chunk()) {
        let pairs = interleave(load(&Row(*left)), load(&Row(*right)));
        place.write(bytemuck::cast(reorder(pairs)));
        return;
    }
    let pairs = place.write([[0; 2]; _]);
    for (pair, (&left, &right)) in pairs.iter_mut().zip(left.iter().zip(right)) {
        *pair = [left, right];
    }
}

/// # Safety
///
/// `factors` has a pair for each of `pairs`, in a row for each of `sums`.
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn add_terms(mut factors: Pairs, pairs: &[[Row<i16>; 2]], sums: &mut [Sums]) {
    let (tiles, rest) = sums.as_chunks_mut::<TILE>();
    // SAFETY: `factors` follows the sums down.
    unsafe {
        for tile in tiles {
            add_to_tile(factors, pairs, tile);
            factors.first = factors.first.wrapping_add(TILE * factors.row_stride);
        }
        if let Some(tile) = rest.first_chunk_mut::<3>() {
            add_to_tile(factors, pairs, tile);
        } else if let Some(tile) = rest.first_chunk_mut::<2>() {
            add_to_tile(factors, pairs, tile);
        } else if let Some(tile) = rest.first_chunk_mut::<1>() {
            add_to_tile(factors, pairs, tile);
        }
    }
}

/// # Safety
///
/// As for [`add_terms`].
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn add_to_tile<const HEIGHT: usize>(
    factors: Pairs,
    pairs: &[[Row<i16>; 2]],
    tile: &mut [Sums; HEIGHT],
) {
    let (mut sums, mut column) = (*tile, factors.first);
    for [first, second] in pairs {
        let values = interleave(load(first), load(second));
        for (index, sums) in sums.iter_mut().enumerate() {
            // SAFETY: the caller promised this pair.
            let pair = unsafe {
                column
                    .add(index * factors.row_stride)
                    .cast::<i32>()
                    .read_unaligned()
            };
            for (sum, values) in sums.iter_mut().zip(values) {
                *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(values, _mm256_set1_epi32(pair)));
            }
        }
        column = column.wrapping_add(factors.pair_stride);
    }
    *tile = sums;
}
