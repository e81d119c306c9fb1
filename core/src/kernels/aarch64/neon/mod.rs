//! NEON: thirty-two vector registers of 128 bits.

pub mod f32;
pub mod i16;
mod random;

/// Anyone may make one, since the target has NEON.
pub struct Neon;
