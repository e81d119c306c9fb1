//! The few loops where the time goes, once for each instruction set.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(all(target_arch = "arm", target_os = "none"))]
mod cortex_m;
#[cfg(target_os = "none")]
mod fixed;
#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod neon;
#[cfg(target_arch = "riscv32")]
mod riscv;
mod row;
pub(crate) mod scalar;

pub use row::Row;

use core::fmt;

use crate::Number;
use crate::arena::first_mut;
use crate::matrix::Matrix;
use crate::number::Arithmetic;
use crate::random::Streams;
use crate::signs::patterns::{Patterns, Product};

/// Rows of gradient that are held on the stack at once. It is even, so noise pairs are not split.
pub(crate) const TILE: usize = 4;

/// A set of kernels. Holding one proves that this processor can run it.
///
/// ```
/// use mfld::Backend;
///
/// assert_eq!(Backend::<f32>::scalar().name(), "scalar");
/// assert!(Backend::<f32>::available().any(|backend| backend.name() == Backend::<f32>::best().name()));
/// ```
#[derive(Clone, Copy)]
pub struct Backend<N: Number>(&'static dyn Kernels<N>);

impl<N: Number> Backend<N> {
    /// The fastest kernels here: found at run time on a PC, and named by a Cargo feature on a board.
    pub fn best() -> Self {
        Self(N::best_kernels())
    }

    /// Safe, portable code that gives the same bits on every processor.
    pub const fn scalar() -> Self {
        Self(N::SCALAR)
    }

    /// The scalar back end, and then the best one if that is another.
    pub fn available() -> impl Iterator<Item = Self> {
        let best = Some(Self::best()).filter(|best| best.name() != Self::scalar().name());
        [Self::scalar()].into_iter().chain(best)
    }

    /// Such as `"scalar"` or `"avx2"`.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    pub(crate) const fn kernels(self) -> &'static dyn Kernels<N> {
        self.0
    }
}

impl<N: Number> fmt::Debug for Backend<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

pub(crate) fn best_f32() -> &'static dyn Kernels<f32> {
    let tuned = cfg_select! {
        target_arch = "x86_64" => { avx2::best() }
        all(target_arch = "aarch64", target_feature = "neon") => { neon::best() }
        all(target_arch = "arm", target_os = "none") => { cortex_m::best() }
        target_arch = "riscv32" => { riscv::best() }
        _ => { None }
    };
    tuned.unwrap_or(f32::SCALAR)
}

pub(crate) fn best_i16() -> &'static dyn Kernels<i16> {
    cfg_select! {
        target_os = "none" => { fixed::best().unwrap_or(i16::SCALAR) }
        _ => { i16::SCALAR }
    }
}

/// The kernels of one back end. The [`scalar`] ones define the results: an `i16` back end gives the
/// same bits, and an `f32` one stays within the conformance suite's tolerances.
///
/// Where lengths disagree, a kernel works on what all its arguments have and touches nothing else.
pub trait Kernels<N: Arithmetic>: Sync {
    /// What [`Backend::name`] gives.
    fn name(&self) -> &'static str;

    /// How to multiply by signs, if a table lookup beats this back end's [`product`](Self::product).
    fn lookup(&self) -> Option<Lookup> {
        None
    }

    /// `out[j]` = `readings[j]` scaled by `columns[j]`.
    fn scale(&self, columns: &[N::Column], readings: &[N], out: &mut [N]) {
        scalar::scale(columns, readings, out);
    }

    /// `out[i]` = Σₖ `inputs[i][k]`·`rows[k]`.
    fn product(&self, inputs: &Matrix<'_, N>, rows: &[Row<N>], out: &mut [Row<N>]);

    /// Replaces each value by its tanh.
    fn tanh(&self, rows: &mut [Row<N>]);

    /// `scores[i][k]` += `share`·(`activations[i]`·`heads[k]`, summed over the lanes), where `scores`
    /// has a row for each activation and `share` is a power of two.
    fn score(&self, heads: &[Row<N>], activations: &[Row<N>], share: N, scores: &mut [N]);

    /// `tanhs[i]` = (1 − `tanhs[i]`²)·Σₖ `residuals[i][k]`·`rows[k]`: the chain rule through tanh.
    fn slope(&self, residuals: &Matrix<'_, N>, rows: &[Row<N>], tanhs: &mut [Row<N>]);

    /// Moves `weights` by their gradient, decay and noise. Each two rows share one Box-Muller pair
    /// from each lane's stream, and an odd last row drops the second half of its pair.
    fn update(
        &self,
        gradient: &[Row<N>],
        weights: &mut [Row<N>],
        noise: &mut Streams,
        rates: &N::Rates,
    );

    /// [`update`](Self::update) with the gradient that [`product`](Self::product) gives.
    fn descend(
        &self,
        inputs: &Matrix<'_, N>,
        deltas: &[Row<N>],
        weights: &mut [Row<N>],
        noise: &mut Streams,
        rates: &N::Rates,
    ) {
        let mut inputs = *inputs;
        let mut tile = [Row::splat(N::ZERO); TILE];
        for weights in first_mut(weights, inputs.height()).chunks_mut(TILE) {
            let gradient = first_mut(&mut tile, weights.len());
            self.product(&inputs, deltas, gradient);
            self.update(gradient, weights, noise, rates);
            inputs = inputs.skip(TILE);
        }
    }
}

/// A kernel for products of signs. It is named here rather than called through [`Kernels`], so that
/// firmware with no sign data does not link it.
#[derive(Clone, Copy)]
pub enum Lookup {
    /// Portable code.
    Scalar,
    /// AVX2, with the proof that the processor has it.
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
}

impl Lookup {
    /// Takes `product`, with the signs in `patterns`.
    pub(crate) fn multiply(
        self,
        patterns: Patterns<'_>,
        product: Product<'_>,
        rows: &[Row<f32>],
        out: &mut [Row<f32>],
    ) {
        match self {
            Self::Scalar => scalar::lookup::multiply(patterns, product, rows, out),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(avx2) => avx2.multiply(patterns, product, rows, out),
        }
    }
}
