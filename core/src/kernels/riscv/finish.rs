//! How an `f32` matrix product ends, for both the F extension and RVV.
//!
//! The forward pass, the gradient and the chain rule share one loop, and differ only in this last step.

/// What becomes of each sum of a product. The assembly branches on the sign of `ending`, so three
/// kernels share one copy of the unrolled loops.
#[derive(Clone, Copy)]
pub struct Finish {
    pub ending: isize,
    pub rate: f32,
}

impl Finish {
    /// out = (1 − out²)·sum.
    pub const SLOPE: Self = Self {
        ending: -1,
        rate: 0.0,
    };
    /// out = sum.
    pub const STORE: Self = Self {
        ending: 0,
        rate: 0.0,
    };

    /// out += `rate`·sum.
    pub const fn add(rate: f32) -> Self {
        Self { ending: 1, rate }
    }
}
