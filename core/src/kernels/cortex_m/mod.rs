//! Loops for Cortex-M, nearly all in assembly. The Cargo features choose among them.
//!
//! A build has at most one set of `f32_loops`, and one of `i16_loops` for the core's own registers.
//! Helium's `vector_loops` may stand beside the latter, which then serve a chip that has no Helium.

#![allow(unsafe_code)]

#[cfg(all(armv8m, any(feature = "helium", feature = "cortex-m-dsp")))]
mod detect;

#[cfg(tuned_f32)]
pub mod finish;
#[cfg(all(tuned_f32, not(feature = "helium")))]
pub mod fpu;
#[cfg(feature = "helium")]
pub mod helium;
#[cfg(tuned_f32)]
mod logarithm;
#[cfg(tuned_f32)]
mod tanh_table;

#[cfg(all(tuned_i16, not(any(feature = "armv7m", feature = "cortex-m-dsp"))))]
pub mod armv6m;
#[cfg(any(feature = "armv7m", feature = "cortex-m-dsp"))]
pub mod thumb2;
#[cfg(tuned_i16)]
mod wrappers;

#[cfg(all(tuned_i16, not(any(feature = "armv7m", feature = "cortex-m-dsp"))))]
pub use armv6m::i16 as i16_loops;
#[cfg(all(tuned_f32, not(feature = "helium")))]
pub use fpu::f32 as f32_loops;
#[cfg(feature = "helium")]
pub use helium::{f32 as f32_loops, i16 as vector_loops};
#[cfg(any(feature = "armv7m", feature = "cortex-m-dsp"))]
pub use thumb2::i16 as i16_loops;
