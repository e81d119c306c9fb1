//! The `i16` loops for NEON. A row is two vectors, and its 32-bit sums are four.

mod elementwise;
mod product;
mod update;

use core::arch::aarch64::*;
use core::array::from_fn;
use core::mem::{MaybeUninit, transmute};

use crate::kernels::Row;
pub use elementwise::{chain, narrow, scale, score, tanh};
pub use product::sum;
pub use update::{diffuse, drift, widen};

pub const NAME: &str = "neon";
/// The most rows whose sums wait on the stack at once, at 64 bytes each.
pub const BLOCK_ROWS: usize = 20;
/// The rows that one [`Sums`] holds.
pub const SUMS_ROWS: usize = 1;
/// `scale` takes a multiple of this many values.
pub const SCALED_TOGETHER: usize = 4;

pub type Sums = [int32x4_t; 4];
/// Room for the sums of one block.
pub type Scratch = [MaybeUninit<Sums>; BLOCK_ROWS / SUMS_ROWS];

/// This module is compiled only for targets that have NEON.
pub const fn is_present() -> bool {
    true
}

/// The quarters of a row, which is the size that widens to a vector.
#[inline]
#[target_feature(enable = "neon")]
fn load(row: &Row<i16>) -> [int16x4_t; 4] {
    // SAFETY: both are sixteen half words, and any bits are valid for either.
    let [low, high] = unsafe { transmute::<Row<i16>, [int16x8_t; 2]>(*row) };
    [
        vget_low_s16(low),
        vget_high_s16(low),
        vget_low_s16(high),
        vget_high_s16(high),
    ]
}

/// The row that has these quarters.
#[inline(always)]
fn join(quarter: impl FnMut(usize) -> int16x4_t) -> Row<i16> {
    // SAFETY: as in `load`.
    unsafe { transmute::<[int16x4_t; 4], _>(from_fn(quarter)) }
}
