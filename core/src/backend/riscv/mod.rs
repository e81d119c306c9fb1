//! `f32` kernels for RV32.

use super::Kernels;

pub(crate) fn best() -> Option<&'static dyn Kernels<f32>> {
    None
}
