//! The `i16` loops for RVV.
//!
//! A row is a group of up to two registers, and its sums one of up to four. Each loop that rounds
//! first sets `vxrm` to 0, which rounds halves up as the scalar code does.

mod elementwise;
mod product;
mod update;

pub use super::detect::is_present;
pub use super::random::seed;
pub use elementwise::{scale, tanh};
pub use product::{product, score, slope};
pub use update::{descend, update};

pub const NAME: &str = "rvv";
/// `scale` takes a multiple of this many values.
pub const SCALED_TOGETHER: usize = 1;

/// The `vtype` of a row, given that of its sums: elements of half the size, in half the registers.
#[inline(always)]
const fn narrowed(sums_type: usize) -> usize {
    const GROUP: usize = 0b111;
    const SIZE_STEP: usize = 1 << 3;
    (sums_type - SIZE_STEP) & !GROUP | (sums_type - 1) & GROUP
}
