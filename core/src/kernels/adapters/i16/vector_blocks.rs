//! The products and the update, by way of a block of 32-bit sums on the stack.
//!
//! | Loop of `isa` | What it does |
//! |---|---|
//! | `sum` | Writes the [`Sums`] of a product of at most `BLOCK_ROWS` rows, and at least one term |
//! | `widen` | Writes the sums that would narrow to a gradient |
//! | `narrow`, `chain` | Finish `product` and `slope` from their sums |
//! | `drift`, `diffuse` | Move weights by the gradient in their sums: alone, or with decay and noise |
//!
//! Each is given slices that are not empty, with sums for just its rows. One [`Sums`] holds those of
//! `SUMS_ROWS` rows, in an order of the instruction set's choosing.

use core::mem::MaybeUninit;

use crate::kernels::Row;
use crate::kernels::processor::vector_loops::{self as isa, BLOCK_ROWS, SUMS_ROWS, Scratch, Sums};
use crate::math::integer::Rates;
use crate::math::{Matrix, Streams, first, first_mut};

// Two rows share a pair of normals, so only the last block may have an odd height.
const _: () = assert!(BLOCK_ROWS.is_multiple_of(2));

#[inline(always)]
pub unsafe fn product(inputs: &Matrix<'_, i16>, rows: &[Row<i16>], out: &mut [Row<i16>]) {
    // SAFETY: a block is not empty, and has sums for each row.
    unsafe { for_each_block(inputs, rows, out, |sums, out| isa::narrow(sums, out)) }
}

#[inline(always)]
pub unsafe fn slope(residuals: &Matrix<'_, i16>, rows: &[Row<i16>], tanhs: &mut [Row<i16>]) {
    // SAFETY: as in `product`.
    unsafe {
        for_each_block(residuals, rows, tanhs, |sums, tanhs| {
            isa::chain(sums, tanhs)
        })
    }
}

#[inline(always)]
pub unsafe fn descend(
    inputs: &Matrix<'_, i16>,
    deltas: &[Row<i16>],
    weights: &mut [Row<i16>],
    mut noise: Option<&mut Streams>,
    rates: &Rates,
) {
    // SAFETY: as in `product`.
    unsafe {
        for_each_block(inputs, deltas, weights, |sums, weights| {
            advance(sums, weights, noise.as_deref_mut(), rates);
        });
    }
}

/// Only the heads come this way, so it widens their gradient and shares the loops of `descend`.
#[inline(always)]
pub unsafe fn update(
    gradient: &[Row<i16>],
    weights: &mut [Row<i16>],
    mut noise: Option<&mut Streams>,
    rates: &Rates,
) {
    let mut scratch: Scratch = [MaybeUninit::uninit(); _];
    for (weights, gradient) in weights
        .chunks_mut(BLOCK_ROWS)
        .zip(gradient.chunks(BLOCK_ROWS))
    {
        let sums = first_mut(&mut scratch, weights.len().div_ceil(SUMS_ROWS));
        // SAFETY: a block is not empty, and has a gradient for each weight, so every sum is written.
        unsafe {
            isa::widen(first(gradient, weights.len()), sums);
            advance(sums.assume_init_ref(), weights, noise.as_deref_mut(), rates);
        }
    }
}

/// Calls `finish` with the sums of each block of `inputs`·`rows`, and as many rows of `rest`.
///
/// # Safety
///
/// `inputs` has a row for each of `rest`, and a column for each of `rows`.
#[inline(always)]
unsafe fn for_each_block(
    inputs: &Matrix<'_, i16>,
    rows: &[Row<i16>],
    mut rest: &mut [Row<i16>],
    mut finish: impl FnMut(&[Sums], &mut [Row<i16>]),
) {
    let mut scratch: Scratch = [MaybeUninit::uninit(); _];
    let mut inputs = *inputs;
    while let Some(out @ [_, ..]) = rest.split_off_mut(..rest.len().min(BLOCK_ROWS)) {
        if rows.is_empty() {
            scratch.fill(MaybeUninit::zeroed());
        } else {
            // SAFETY: the block is not empty, fits the scratch and has a term for each row.
            unsafe { isa::sum(&inputs.within(out.len(), rows.len()), rows, &mut scratch) };
        }
        // SAFETY: each branch wrote these sums.
        let sums = unsafe { first(&scratch, out.len().div_ceil(SUMS_ROWS)).assume_init_ref() };
        finish(sums, out);
        if rest.is_empty() {
            return;
        }
        inputs = inputs.skip(BLOCK_ROWS);
    }
}

/// # Safety
///
/// `sums` are those of `weights`, which is not empty.
#[inline(always)]
unsafe fn advance(
    sums: &[Sums],
    weights: &mut [Row<i16>],
    noise: Option<&mut Streams>,
    rates: &Rates,
) {
    // SAFETY: that is what both loops need.
    unsafe {
        match noise {
            Some(streams) => isa::diffuse(sums, weights, streams, rates),
            None => isa::drift(sums, weights, rates),
        }
    }
}
