//! How a matrix product ends, for both the FPU and Helium.
//!
//! The forward pass, the gradient and the chain rule share one loop, and differ only in this last step.

/// What becomes of each sum of a product while it is still in a register.
#[derive(Clone, Copy)]
pub enum Finish {
    /// out = sum.
    Store,
    /// out += rate·sum.
    Add { rate: f32 },
    /// out = (1 − out²)·sum.
    Slope,
}

impl Finish {
    pub const STORE: Self = Self::Store;
    pub const SLOPE: Self = Self::Slope;

    pub const fn add(rate: f32) -> Self {
        Self::Add { rate }
    }
}
