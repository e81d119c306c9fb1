//! Makes an instruction set's loops into the kernels of the [`contract`](super::contract).
//!
//! A loop in assembly trusts its arguments, and trusts that the processor has its instructions. An
//! adapter earns that trust once for several back ends: it exists only where the extension was found,
//! and it cuts each kernel's arguments down to the lengths that they share.

#![allow(unsafe_code)]

pub mod f32;
pub mod i16;
