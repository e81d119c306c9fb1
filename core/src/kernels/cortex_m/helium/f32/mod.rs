//! The `f32` loops for Helium. A row is four vectors of four lanes.

mod elementwise;
mod product;
mod update;

pub use super::random::seed;
pub use crate::kernels::cortex_m::detect::has_float_helium as is_present;
pub use elementwise::{add_scaled, scale, score, slope_of_one, tanh};
pub use product::multiply;
pub use update::diffuse;

pub const NAME: &str = "helium";
