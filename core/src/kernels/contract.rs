//! What each kernel computes. A back end is a type that implements these two traits.
//!
//! Kernels work on [`Row`]s, which hold one value for each of sixteen particles. So a matrix product is
//! always the same loop: multiply a row by one factor, and add it to a row of sums.

use core::fmt;
use core::mem::MaybeUninit;

use super::patterns::{Patterns, Product};
#[cfg(target_arch = "x86_64")]
use super::x86;
use super::{Row, portable};
use crate::math::{Arithmetic, Key, Matrix, Streams, first_mut};

/// Rows of gradient that are held on the stack at once. It is even, so noise pairs are not split.
pub const TILE: usize = 4;

/// The kernels that predict. They stand apart from the rest of [`Kernels`] so that firmware which only
/// predicts links no other.
///
/// The scalar kernels define the results: an `i16` back end gives the same bits, and an `f32` one
/// stays within the conformance suite's tolerances.
///
/// Where lengths disagree, a kernel works on what all its arguments have and touches nothing else.
pub trait Forward<N: Arithmetic>: Sync {
    /// What [`Backend::name`](crate::Backend::name) gives.
    fn name(&self) -> &'static str;

    /// `out[j]` = `readings[j]` scaled by `columns[j]`.
    fn scale(&self, columns: &[N::Column], readings: &[N], out: &mut [N]) {
        portable::scale(columns, readings, out);
    }

    /// `out[i]` = Σₖ `inputs[i][k]`·`rows[k]`.
    fn product(&self, inputs: &Matrix<'_, N>, rows: &[Row<N>], out: &mut [Row<N>]);

    /// Replaces each value by its tanh.
    fn tanh(&self, rows: &mut [Row<N>]);

    /// `scores[i][k]` += `share`·(`activations[i]`·`heads[k]`, summed over the lanes), where `scores`
    /// has a row for each activation and `share` is a power of two.
    fn score(&self, heads: &[Row<N>], activations: &[Row<N>], share: N, scores: &mut [N]);
}

impl<N: Arithmetic> fmt::Debug for dyn Forward<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// All the kernels of one back end: those of [`Forward`], and on the same terms those that train.
pub trait Kernels<N: Arithmetic>: Forward<N> {
    /// How to multiply by signs, if a table lookup beats this back end's [`product`](Forward::product).
    fn lookup(&self) -> Option<Lookup> {
        None
    }

    /// Puts in `place` the streams that [`Key::seed`] gives the particles from `first` on.
    fn seed<'a>(
        &self,
        key: &Key,
        first: usize,
        place: &'a mut MaybeUninit<Streams>,
    ) -> &'a mut Streams {
        let streams = place.write(Streams::UNSEEDED);
        key.seed(streams, first);
        streams
    }

    /// `tanhs[i]` = (1 − `tanhs[i]`²)·Σₖ `residuals[i][k]`·`rows[k]`: the chain rule through tanh.
    fn slope(&self, residuals: &Matrix<'_, N>, rows: &[Row<N>], tanhs: &mut [Row<N>]);

    /// Moves `weights` by their gradient, decay and noise. Each two rows share one Box-Muller pair
    /// from each lane's stream, and an odd last row drops the second half of its pair.
    ///
    /// With no `noise` there is no decay either, and the gradient alone moves them.
    fn update(
        &self,
        gradient: &[Row<N>],
        weights: &mut [Row<N>],
        noise: Option<&mut Streams>,
        rates: &N::Rates,
    );

    /// [`update`](Self::update) with the gradient that [`product`](Forward::product) gives.
    fn descend(
        &self,
        inputs: &Matrix<'_, N>,
        deltas: &[Row<N>],
        weights: &mut [Row<N>],
        mut noise: Option<&mut Streams>,
        rates: &N::Rates,
    ) {
        let mut inputs = *inputs;
        let mut tile = [Row::splat(N::ZERO); TILE];
        for weights in first_mut(weights, inputs.height()).chunks_mut(TILE) {
            let gradient = first_mut(&mut tile, weights.len());
            self.product(&inputs, deltas, gradient);
            self.update(gradient, weights, noise.as_deref_mut(), rates);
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
    Avx2(x86::avx2::Avx2),
    /// AVX-512, likewise.
    #[cfg(target_arch = "x86_64")]
    Avx512(x86::avx512::Avx512),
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
            Self::Scalar => portable::f32::lookup::multiply(patterns, product, rows, out),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(unit) => x86::lookup::multiply(unit, patterns, product, rows, out),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(unit) => x86::lookup::multiply(unit, patterns, product, rows, out),
        }
    }
}
