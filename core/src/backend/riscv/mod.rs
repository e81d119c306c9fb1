//! `f32` kernels for RV32: `rv32f` for the F extension, and `rvv` for vectors.
//!
//! Stable Rust cannot see either extension, so a Cargo feature names it. Both pass `freg` operands
//! to their assembly, so for a target without F registers they fail to compile.

#![allow(unsafe_code)]

#[cfg(any(feature = "rv32f", feature = "rvv"))]
mod kernels;
#[cfg(all(feature = "rv32f", not(feature = "rvv")))]
mod rv32f;
#[cfg(feature = "rvv")]
mod rvv;

use super::Kernels;

pub(crate) fn best() -> Option<&'static dyn Kernels<f32>> {
    cfg_select! {
        any(feature = "rv32f", feature = "rvv") => { Some(&kernels::RiscV) }
        _ => { None }
    }
}
