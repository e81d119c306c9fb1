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

mod arguments;
mod bounds;
mod cases;
mod failure;
mod signal;

use crate::kernels::{Backend, Number};
pub use crate::kernels::{Forward, Kernels, Lookup, Row};
pub use crate::math::{Key, Matrix, Streams};
use arguments::{MAX_LEN, MAX_OTHER};
pub use arguments::{Rates, column, rates, streams};
pub use bounds::{area_words, touch_edges};
use cases::Bench;
pub use failure::{Failure, NORMAL_TOLERANCE, SUM_TOLERANCE, TANH_TOLERANCE};

/// Up to this length, each is tried with every other.
const MAX_SHORT: usize = 9;

/// The length of the scratch memory that [`check`] needs.
pub const fn scratch_words<N: Number>() -> usize {
    Bench::<N>::WORDS
}

/// Runs the whole suite on `backend`, and on this build's kernels for windows.
pub fn check<N: Number>(backend: Backend<N>, scratch: &mut [u32]) -> Result<(), Failure> {
    check_kernels(backend.kernels(), scratch)?;
    signal::check::<N>(scratch)
}

/// Runs the whole suite on any kernels, such as ones that are wrong on purpose.
pub fn check_kernels<N: Number>(
    kernels: &dyn Kernels<N>,
    scratch: &mut [u32],
) -> Result<(), Failure> {
    for len in 0..=MAX_LEN {
        // The other side of each matrix takes every size up to 13 in turn, and often 1.
        for other in [1 + len % MAX_OTHER, 1] {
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
