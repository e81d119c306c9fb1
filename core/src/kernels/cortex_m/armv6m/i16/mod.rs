//! The `i16` loops for ARMv6-M. They take four lanes at a time, and saturate by a branch.

mod elementwise;
mod product;
mod update;

pub use crate::kernels::cortex_m::wrappers::{chain, follow, narrow, scale};
pub use elementwise::{chain_lanes, narrow_lanes, scale_values, score, tanh_rows};
pub use product::{sum, sum_last_row};
pub use update::{descend_lanes, follow_lanes};

pub const NAME: &str = "armv6m";
/// The rows of a block, at 16 bytes of stack each. The weights of sixteen inputs and the bias fit in one,
/// and the count must be even.
pub const BLOCK_ROWS: usize = 18;
/// What `descend_lanes` wants added to each sum.
pub const GRADIENT_BIAS: i32 = 0;

/// `build.rs` has refused the targets that lack ARMv6-M's instructions.
pub const fn is_present() -> bool {
    true
}
