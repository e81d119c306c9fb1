//! The few loops where the time goes, once for each instruction set. All `unsafe` is here.
//!
//! [`contract`] says what each kernel computes, and [`portable`] is the safe code that defines its
//! result. The tuned loops lie in `PROCESSOR/EXTENSION/NUMBER`, such as `cortex_m/helium/i16`, and
//! each such folder has the same files:
//!
//! | File | Its loops |
//! |---|---|
//! | `product.rs` | Multiply a matrix by rows. The forward pass and the gradient both use them |
//! | `elementwise.rs` | Touch each value once: the scaler, tanh and the scores |
//! | `update.rs` | Move the weights by their gradient, decay and noise |
//! | `signal.rs`, if any | Sum and transform a window, as [`signal`] says |
//!
//! [`adapters`] makes a folder's loops into safe kernels, and [`backend`] picks the fastest kernels
//! that the processor runs. `build.rs` turns the Cargo features into the `cfg` flags below.

mod adapters;
mod backend;
mod channel;
#[cfg(feature = "conformance")]
pub mod conformance;
mod contract;
pub mod patterns;
pub mod portable;
#[cfg(tuned_i16)]
mod quads;
mod row;
mod signal;
mod sums;

#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod aarch64;
#[cfg(all(target_arch = "arm", any(tuned_f32, tuned_i16)))]
mod cortex_m;
#[cfg(all(target_arch = "riscv32", any(tuned_f32, tuned_i16)))]
mod riscv;
#[cfg(target_arch = "x86_64")]
mod x86;

// The adapters reach the one that is compiled as `processor`.
#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
use aarch64 as processor;
#[cfg(all(target_arch = "arm", any(tuned_f32, tuned_i16)))]
use cortex_m as processor;
#[cfg(all(target_arch = "riscv32", any(tuned_f32, tuned_i16)))]
use riscv as processor;
#[cfg(target_arch = "x86_64")]
use x86 as processor;

pub use backend::{Backend, Number, assume_riscv_vectors};
pub use channel::Channel;
pub use contract::{Forward, Kernels, Lookup, TILE};
pub use row::Row;
pub use signal::{Signal, powers};
pub use sums::{RUN_ROWS, Sums};
