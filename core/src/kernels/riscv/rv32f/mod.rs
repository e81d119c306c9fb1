//! The F extension: thirty-two single-precision registers, and a fused multiply-add.

pub mod f32;
