//! The `i16` loops for RV32IM. They take four lanes at a time, and saturate by a branch.

mod elementwise;
mod product;
mod update;

use core::hint::cold_path;

use crate::kernels::Row;
use crate::kernels::quads::{Quad, Sums};
use crate::math::integer::INPUT_BITS;

pub use crate::kernels::portable::scale;
pub use elementwise::{chain, narrow, score, tanh_rows};
pub use product::{sum, sum_last_row};
pub use update::{descend_lanes, follow};

pub const NAME: &str = "rv32im";
/// The rows of a block, at 16 bytes of stack each. No panel shares the stack, so it can be tall.
pub const BLOCK_ROWS: usize = 9 * product::TILE_ROWS;

/// Makes the sums of a gradient that does not saturate unsigned, so that one branch checks them.
pub const GRADIENT_BIAS: i32 = 1 << (15 + INPUT_BITS);

/// `build.rs` has refused the targets that lack the M extension.
pub const fn is_present() -> bool {
    true
}

/// One branch, which is not taken, where a clamp takes two.
#[inline(always)]
fn saturate(value: i32) -> i16 {
    i16::try_from(value).unwrap_or_else(|_| {
        cold_path();
        (value >> 31) as i16 ^ i16::MAX
    })
}

/// Replaces four lanes of each row by `new`(its sum, its old value), saturated.
#[inline(always)]
fn replace(sums: &[Sums], rows: &mut [Row<i16>], quad: Quad, new: impl Fn(i32, i32) -> i32) {
    for (sums, row) in sums.iter().zip(rows) {
        for (index, &sum) in sums.iter().enumerate() {
            let value = &mut row[quad.first_lane() + index];
            *value = saturate(new(sum, i32::from(*value)));
        }
    }
}
