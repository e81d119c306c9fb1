//! `f32` kernels for Cortex-M.

use super::Kernels;

pub(crate) fn best() -> Option<&'static dyn Kernels<f32>> {
    None
}
