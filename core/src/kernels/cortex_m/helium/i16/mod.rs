//! The `i16` loops for Helium, which need only its integer instructions.
//!
//! A row is two vectors of eight lanes, and its 32-bit sums are four.

/// Lines that run `$quad` on each quarter of each of `{rows}` rows. In it, `{sums} + \at` is the
/// quarter's place in the [`Sums`].
#[rustfmt::skip]
macro_rules! each_quad {
    ($($quad:literal),+) => {
        concat!(
            "2:\n",
            ".irp at, 0, 32, 64, 96\n", $($quad, "\n",)+ ".endr\n",
            "subs {rows}, #2\n",
            "bmi 3f\n",
            ".irp at, 16, 48, 80, 112\n", $($quad, "\n",)+ ".endr\n",
            "add.w {sums}, {sums}, #128\n",
            "bne 2b\n",
            "3:",
        )
    };
}

mod elementwise;
mod product;
mod signal;
mod update;

use core::mem::MaybeUninit;

pub use super::random::seed;
pub use crate::kernels::cortex_m::detect::has_integer_helium as is_present;
pub use elementwise::{chain, narrow, scale, score, tanh};
pub use product::sum;
pub use signal::Vectors;
pub use update::{diffuse, drift, widen};

pub const NAME: &str = "helium";
/// The most rows whose sums wait on the stack at once, at 64 bytes each.
pub const BLOCK_ROWS: usize = 18;
/// The rows that one [`Sums`] holds.
pub const SUMS_ROWS: usize = 2;
/// `scale` takes a multiple of this many values.
pub const SCALED_TOGETHER: usize = 8;

/// For each four lanes, those of one row and then of the next, as one `stm` leaves them.
pub type Sums = [[MaybeUninit<[i32; 4]>; SUMS_ROWS]; 4];
/// Room for the sums of one block.
pub type Scratch = [MaybeUninit<Sums>; BLOCK_ROWS / SUMS_ROWS];
