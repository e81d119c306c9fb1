//! The `f32` loops for RVV. A row is one group of registers, so one instruction takes all sixteen lanes.

/// Lines for `sum` = the polynomial in `x` whose coefficients are the named operands, highest power
/// first. No instruction fuses a vector product with a scalar addend, so each step takes two.
macro_rules! polynomial {
    ($sum:literal, $x:literal, [$highest:literal, $next:literal $(, $rest:literal)*]) => {
        concat!(
            "vfmul.vf ", $sum, ", ", $x, ", ", $highest, "\n",
            "vfadd.vf ", $sum, ", ", $sum, ", ", $next, "\n",
            $(
                "vfmul.vv ", $sum, ", ", $sum, ", ", $x, "\n",
                "vfadd.vf ", $sum, ", ", $sum, ", ", $rest, "\n",
            )*
        )
    };
}

mod elementwise;
mod product;
mod score;
mod update;

pub use super::detect::is_present;
pub use super::random::seed;
pub use elementwise::{add_scaled, scale, tanh};
pub use product::multiply;
pub use score::score;
pub use update::diffuse;

pub const NAME: &str = "rvv";

/// The most rows of sums at once. Of the eight groups of registers, the last, v28, holds the row that
/// they are all adding.
const FULL: usize = 7;
