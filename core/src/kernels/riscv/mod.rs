//! Loops for 32-bit RISC-V. The Cargo features choose among them.
//!
//! A build has at most one set of `f32_loops`. RVV's `vector_loops` may stand beside the `i16_loops`,
//! which then serve a chip that has no vector unit.

#![allow(unsafe_code)]

#[cfg(tuned_f32)]
pub mod finish;
#[cfg(all(tuned_f32, not(feature = "rvv")))]
pub mod rv32f;
#[cfg(tuned_i16)]
pub mod rv32im;
#[cfg(feature = "rvv")]
pub mod rvv;

#[cfg(all(tuned_f32, not(feature = "rvv")))]
pub use rv32f::f32 as f32_loops;
#[cfg(tuned_i16)]
pub use rv32im::i16 as i16_loops;
#[cfg(feature = "rvv")]
pub use rvv::{f32 as f32_loops, i16 as vector_loops};
