//! One suite that checks any back end against the scalar code, on a PC or on the chip itself.
//!
//! It runs each kernel at every length from 0 to 65, at odd alignments, with both layouts of a
//! matrix and with extreme values, and checks the words around each output.
//!
//! ```
//! use mfld::{Backend, conformance};
//!
//! let mut scratch = [0; conformance::scratch_words::<f32>()];
//! conformance::check(Backend::<f32>::best(), &mut scratch)?;
//! # Ok::<(), conformance::Failure>(())
//! ```

mod bounds;
mod cases;

use core::fmt;

use crate::kernels::{Backend, Number};
pub use crate::kernels::{Forward, Kernels, Lookup, Row};
use crate::math::{Arithmetic, Scaling, SoftFloat};
pub use crate::math::{Key, Matrix, Streams};
pub use bounds::{area_words, touch_edges};
use cases::Bench;

/// How far any `f32` back end's tanh may be from the true one.
pub const TANH_TOLERANCE: f32 = 1e-6;
/// How far any `f32` back end's standard normal may be from exact Box-Muller on the same words.
pub const NORMAL_TOLERANCE: f32 = 1e-4;
/// How far an `f32` sum may be from the scalar code's, for each term of size 1.
pub const SUM_TOLERANCE: f32 = 5e-7;

/// The longest length that is tried.
const MAX_LEN: usize = 65;
/// Up to this length, each is tried with every other.
const MAX_SHORT: usize = 9;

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

/// The length of the scratch memory that [`check`] needs.
pub const fn scratch_words<N: Number>() -> usize {
    Bench::<N>::WORDS
}

/// Runs the whole suite on `backend`.
pub fn check<N: Number>(backend: Backend<N>, scratch: &mut [u32]) -> Result<(), Failure> {
    check_kernels(backend.kernels(), scratch)
}

/// Runs the whole suite on any kernels, such as ones that are wrong on purpose.
pub fn check_kernels<N: Number>(
    kernels: &dyn Kernels<N>,
    scratch: &mut [u32],
) -> Result<(), Failure> {
    for len in 0..=MAX_LEN {
        // The other side of each matrix takes every size up to 13 in turn, and often 1.
        for other in [1 + len % cases::MAX_OTHER, 1] {
            Bench::new(kernels, scratch, len, other)?.run(len, other)?;
        }
    }
    // Every pair of short sides, as when few rows go backward, and two that each span several blocks.
    let short = (2..=MAX_SHORT).flat_map(|len| (2..=len).map(move |other| (len, other)));
    for (len, other) in short.chain([(37, 22)]) {
        Bench::new(kernels, scratch, len, other)?.run(len, other)?;
    }
    Ok(())
}

/// A back end's kernels, for tests and benchmarks of one at a time.
pub fn kernels<N: Number>(backend: Backend<N>) -> &'static dyn Kernels<N> {
    backend.kernels()
}

/// The noise streams of the 16 particles from `first` on, at one step of a first schedule.
pub fn streams(seed: u64, step: u32, first: usize) -> Streams {
    let mut streams = Streams::UNSEEDED;
    Key::new(seed, 0, step).seed(&mut streams, first);
    streams
}

/// The coefficients for x ← x − `gradient`·g − `decay`·x + `noise`·ξ.
pub fn rates<N: Number>(gradient: f32, decay: f32, noise: f32) -> Rates<N> {
    N::rates(
        SoftFloat::from_f32(gradient),
        SoftFloat::from_f32(decay),
        SoftFloat::from_f32(noise),
        0,
    )
}

/// A scaling, ready for the `scale` kernel.
pub fn column<N: Number>(scaling: &Scaling) -> N::Column {
    N::column(scaling)
}

/// The coefficients that the `update` kernel takes.
pub type Rates<N> = <N as Arithmetic>::Rates;
