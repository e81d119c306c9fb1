//! What counts as a wrong result, and how the suite reports one.
//!
//! An `i16` back end must give the scalar code's bits. An `f32` one may round in another order, so it
//! has these tolerances.

use core::fmt;

/// How far any `f32` back end's tanh may be from the true one.
pub const TANH_TOLERANCE: f32 = 1e-6;
/// How far any `f32` back end's standard normal may be from exact Box-Muller on the same words.
pub const NORMAL_TOLERANCE: f32 = 1e-4;
/// How far an `f32` sum may be from the scalar code's, for each term of size 1.
pub const SUM_TOLERANCE: f32 = 5e-7;

/// The first case in which a back end disagreed with the scalar code, or wrote where it should not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Failure {
    /// The kernel, or `"scratch"` if there was too little memory to run.
    pub kernel: &'static str,
    /// The rows of its output.
    pub height: usize,
    /// The terms of each sum.
    pub depth: usize,
    /// The first wrong value, counted from the output's start. Guards lie on either side.
    pub index: isize,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            kernel,
            height,
            depth,
            index,
        } = self;
        write!(
            f,
            "{kernel} is wrong at value {index}, with height {height} and depth {depth}"
        )
    }
}

impl core::error::Error for Failure {}
