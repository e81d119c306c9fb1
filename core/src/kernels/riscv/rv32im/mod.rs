//! The base instructions with the M extension: thirty-one registers and a multiplier, but no saturation.

pub mod i16;
