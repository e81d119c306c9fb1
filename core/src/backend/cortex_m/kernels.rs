//! The kernels, in terms of the few loops that each instruction set supplies.

#[cfg(not(feature = "helium"))]
use super::fpu as isa;
#[cfg(feature = "helium")]
use super::helium as isa;
use crate::arena::first_mut;
use crate::backend::{Kernels, Row};
use crate::matrix::Matrix;
use crate::number::float::{Column, Rates};
use crate::random::Streams;

/// −2·ln(1 + x) = x·P(x) for 1 + x from ½ to 1, with the highest power first. It is fitted so that
/// its root, the radius of Box-Muller, is within 1.5e-5.
pub const MINUS_TWO_LN: [f32; 5] = [
    -1.721_972_8,
    -0.375_636_22,
    -0.888_837_8,
    0.978_109_36,
    -2.000_590_3,
];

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

pub struct CortexM;

impl Kernels<f32> for CortexM {
    fn name(&self) -> &'static str {
        isa::NAME
    }

    fn scale(&self, columns: &[Column], readings: &[f32], out: &mut [f32]) {
        isa::scale(columns, readings, out);
    }

    fn product(&self, inputs: &Matrix<'_, f32>, rows: &[Row<f32>], out: &mut [Row<f32>]) {
        isa::multiply(inputs, rows, out, Finish::Store);
    }

    fn tanh(&self, rows: &mut [Row<f32>]) {
        isa::tanh(rows);
    }

    fn score(&self, heads: &[Row<f32>], activations: &[Row<f32>], share: f32, scores: &mut [f32]) {
        let whole_rows = scores.len().checked_div(heads.len()).unwrap_or(0);
        let activations = activations.get(..whole_rows).unwrap_or(activations);
        for (output, head) in heads.iter().enumerate() {
            let column = scores.as_mut_ptr().wrapping_add(output);
            // SAFETY: `scores` has a row of `heads.len()` values for each of these activations.
            #[allow(unsafe_code)]
            unsafe {
                isa::score(head, activations, share, column, heads.len());
            }
        }
    }

    fn slope(&self, residuals: &Matrix<'_, f32>, rows: &[Row<f32>], tanhs: &mut [Row<f32>]) {
        // With two classes each sum has one term, and setting up a tile would outweigh it.
        match rows {
            [row] if residuals.depth() == 1 => isa::slope_of_one(residuals, row, tanhs),
            _ => isa::multiply(residuals, rows, tanhs, Finish::Slope),
        }
    }

    fn update(
        &self,
        gradient: &[Row<f32>],
        weights: &mut [Row<f32>],
        noise: &mut Streams,
        rates: &Rates,
    ) {
        let weights = first_mut(weights, gradient.len());
        isa::diffuse(weights, noise, rates);
        for (row, gradient) in weights.iter_mut().zip(gradient) {
            isa::add_scaled(row, rates.gradient, gradient);
        }
    }

    /// The noise goes first, so each generator stays in registers for all the rows, and the
    /// gradient is never stored.
    fn descend(
        &self,
        inputs: &Matrix<'_, f32>,
        deltas: &[Row<f32>],
        weights: &mut [Row<f32>],
        noise: &mut Streams,
        rates: &Rates,
    ) {
        let (weights, rate) = (first_mut(weights, inputs.height()), rates.gradient);
        isa::diffuse(weights, noise, rates);
        isa::multiply(inputs, deltas, weights, Finish::Add { rate });
    }
}
