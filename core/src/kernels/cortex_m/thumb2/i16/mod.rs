//! The `i16` loops for Thumb-2. The assembler picks the lines for the DSP extension where [`DSP`] is set.

mod elementwise;
mod product;
#[cfg(feature = "cortex-m-dsp")]
mod signal;
#[cfg(feature = "cortex-m-dsp")]
mod sums;
mod update;

pub use crate::kernels::cortex_m::wrappers::{chain, follow, narrow, scale};
#[cfg(feature = "cortex-m-dsp")]
pub use elementwise::chain_outer;
pub use elementwise::{chain_lanes, narrow_lanes, scale_values, score, tanh_rows};
#[cfg(feature = "cortex-m-dsp")]
pub use product::row_product;
pub use product::sum;
#[cfg(not(feature = "cortex-m-dsp"))]
pub use product::sum_last_row;
#[cfg(feature = "cortex-m-dsp")]
pub use signal::Dsp;
pub use update::{descend_lanes, follow_lanes};

const DSP: bool = cfg!(feature = "cortex-m-dsp");

pub const NAME: &str = if DSP { "cortex-m-dsp" } else { "armv7m" };
/// The rows of a block, at 16 bytes of stack each. With DSP the sums are so quick that filling a panel
/// is much of the time, and those chips have more RAM, so twice the rows share each panel.
pub const BLOCK_ROWS: usize = if DSP { 36 } else { 18 };
/// What `descend_lanes` wants added to each sum.
pub const GRADIENT_BIAS: i32 = 0;

/// `build.rs` has refused the targets that lack the instructions for certain. On ARMv8-M, DSP is optional.
pub fn is_present() -> bool {
    cfg_select! {
        all(armv8m, feature = "cortex-m-dsp") => { crate::kernels::cortex_m::detect::has_dsp() }
        _ => { true }
    }
}
