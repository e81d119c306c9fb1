//! `i16` kernels for microcontrollers.

use super::Kernels;

pub(crate) fn best() -> Option<&'static dyn Kernels<i16>> {
    None
}
