//! Kernels for 64-bit Arm.

use super::Kernels;

pub(crate) fn best() -> Option<&'static dyn Kernels<f32>> {
    None
}
