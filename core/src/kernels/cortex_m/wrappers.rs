//! Safe ways into the `i16` assembly that ARMv6-M and Thumb-2 each have.
//!
//! The assembly takes pointers, and a count that is not 0. These take slices, and find that count.

use super::i16_loops::{chain_lanes, follow_lanes, narrow_lanes, scale_values};
use crate::kernels::Row;
use crate::kernels::quads::{Quad, Sums, overlap};
use crate::math::integer::{Column, Rates};

pub fn scale(columns: &[Column], readings: &[i16], out: &mut [i16]) {
    let len = columns.len().min(readings.len()).min(out.len());
    if len > 0 {
        // SAFETY: all three have `len` values, which is not 0.
        unsafe { scale_values(columns.as_ptr(), readings.as_ptr(), out.as_mut_ptr(), len) }
    }
}

/// Stores a product's sums in four lanes of `out`.
#[inline(always)]
pub fn narrow(sums: &[Sums], out: &mut [Row<i16>], quad: Quad) {
    if let Some((rows, out)) = overlap(sums, out, quad) {
        // SAFETY: `overlap` gives what it asks for.
        unsafe { narrow_lanes(sums.as_ptr(), rows, out) }
    }
}

/// Replaces four lanes of `tanhs` by their sums times the derivative.
#[inline(always)]
pub fn chain(sums: &[Sums], tanhs: &mut [Row<i16>], quad: Quad) {
    if let Some((rows, tanhs)) = overlap(sums, tanhs, quad) {
        // SAFETY: `overlap` gives what it asks for.
        unsafe { chain_lanes(sums.as_ptr(), rows, tanhs) }
    }
}

/// Moves four lanes of `weights` by the gradient in `sums`, with neither noise nor decay.
#[inline(always)]
pub fn follow(sums: &[Sums], weights: &mut [Row<i16>], quad: Quad, rates: &Rates) {
    if let Some((rows, weights)) = overlap(sums, weights, quad) {
        // SAFETY: `overlap` gives what it asks for.
        unsafe { follow_lanes(sums.as_ptr(), rows, weights, rates) }
    }
}
