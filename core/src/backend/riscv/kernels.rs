//! The kernels, put together from the loops that each extension provides.

#[cfg(not(feature = "rvv"))]
use super::rv32f as extension;
#[cfg(feature = "rvv")]
use super::rvv as extension;
use crate::arena::first_mut;
use crate::backend::{Kernels, Row};
use crate::matrix::Matrix;
use crate::number::float::{Column, Rates};
use crate::random::Streams;

/// What becomes of each sum of a product. The assembly branches on the sign of `ending`, so three
/// kernels share one copy of the unrolled loops.
#[derive(Clone, Copy)]
pub struct Finish {
    pub ending: isize,
    pub rate: f32,
}

impl Finish {
    /// out = (1 − out²)·sum.
    const SLOPE: Self = Self {
        ending: -1,
        rate: 0.0,
    };
    /// out = sum.
    const STORE: Self = Self {
        ending: 0,
        rate: 0.0,
    };

    /// out += `rate`·sum.
    const fn add(rate: f32) -> Self {
        Self { ending: 1, rate }
    }
}

pub struct RiscV;

impl Kernels<f32> for RiscV {
    fn name(&self) -> &'static str {
        extension::NAME
    }

    fn scale(&self, columns: &[Column], readings: &[f32], out: &mut [f32]) {
        extension::scale(columns, readings, out);
    }

    fn product(&self, inputs: &Matrix<'_, f32>, rows: &[Row<f32>], out: &mut [Row<f32>]) {
        extension::multiply(inputs, rows, out, Finish::STORE);
    }

    fn tanh(&self, rows: &mut [Row<f32>]) {
        extension::tanh(rows);
    }

    fn score(&self, heads: &[Row<f32>], activations: &[Row<f32>], share: f32, scores: &mut [f32]) {
        let whole_rows = scores.len().checked_div(heads.len()).unwrap_or(0);
        let activations = activations.get(..whole_rows).unwrap_or(activations);
        // SAFETY: `scores` has a row of `heads.len()` for each activation that is left.
        unsafe { extension::score(heads, activations, share, scores.as_mut_ptr()) }
    }

    fn slope(&self, residuals: &Matrix<'_, f32>, rows: &[Row<f32>], tanhs: &mut [Row<f32>]) {
        extension::multiply(residuals, rows, tanhs, Finish::SLOPE);
    }

    fn update(
        &self,
        gradient: &[Row<f32>],
        weights: &mut [Row<f32>],
        noise: &mut Streams,
        rates: &Rates,
    ) {
        let weights = first_mut(weights, gradient.len());
        extension::diffuse(weights, noise, rates);
        for (weights, gradient) in weights.iter_mut().zip(gradient) {
            extension::add(weights, rates.gradient, gradient);
        }
    }

    /// The gradient goes from the registers straight into the weights, so it needs no tile.
    fn descend(
        &self,
        inputs: &Matrix<'_, f32>,
        deltas: &[Row<f32>],
        weights: &mut [Row<f32>],
        noise: &mut Streams,
        rates: &Rates,
    ) {
        extension::diffuse(first_mut(weights, inputs.height()), noise, rates);
        extension::multiply(inputs, deltas, weights, Finish::add(rates.gradient));
    }
}
