//! The scalar FPU of the Cortex-M4F, M7 and M33.
//!
//! Its loops are assembly because stable Rust emits no load of many registers here. They use single
//! precision only, and no divide.
//!
//! On the M4 and M33 a fused multiply-add takes three cycles. A multiply and an add take one each, if
//! neither needs the result of the instruction just before it. Only the `cortex-m7` feature fuses them.

pub mod f32;
