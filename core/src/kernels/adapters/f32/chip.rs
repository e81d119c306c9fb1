//! The `f32` kernels of a microcontroller, built from the few loops that its instruction set supplies.
//!
//! Three kernels are one matrix product, and differ only in what becomes of each sum. So an instruction set
//! writes `multiply` once, and takes a `Finish`. It also supplies `scale`, `tanh`, `score`, `add_scaled`
//! and `diffuse`, and `is_present` to say whether this processor runs them.

use crate::kernels::processor::f32_loops as isa;
use crate::kernels::processor::finish::Finish;
use crate::kernels::{Forward, Kernels, Row};
use crate::math::float::{Column, Rates};
use crate::math::{Matrix, Streams, first, first_mut};

/// Only [`Chip::detect`] makes one, so having it proves that the processor runs the loops.
pub struct Chip(());

impl Chip {
    pub fn detect() -> Option<&'static Self> {
        isa::is_present().then_some(&Self(()))
    }
}

impl Forward<f32> for Chip {
    fn name(&self) -> &'static str {
        isa::NAME
    }

    fn scale(&self, columns: &[Column], readings: &[f32], out: &mut [f32]) {
        isa::scale(columns, readings, out);
    }

    fn product(&self, inputs: &Matrix<'_, f32>, rows: &[Row<f32>], out: &mut [Row<f32>]) {
        isa::multiply(inputs, rows, out, Finish::STORE);
    }

    fn tanh(&self, rows: &mut [Row<f32>]) {
        isa::tanh(rows);
    }

    fn score(&self, heads: &[Row<f32>], activations: &[Row<f32>], share: f32, scores: &mut [f32]) {
        let whole_rows = scores.len().checked_div(heads.len()).unwrap_or(0);
        let activations = first(activations, whole_rows);
        let scores = scores.as_mut_ptr();
        cfg_select! {
            target_arch = "arm" => {
                for (output, head) in heads.iter().enumerate() {
                    let column = scores.wrapping_add(output);
                    // SAFETY: `scores` has a value for this head in a row for each activation.
                    unsafe { isa::score(head, activations, share, column, heads.len()) }
                }
            }
            _ => {
                // SAFETY: `scores` has a value for each head in a row for each activation.
                unsafe { isa::score(heads, activations, share, scores) }
            }
        }
    }
}

impl Kernels<f32> for Chip {
    #[cfg(any(feature = "helium", feature = "rvv"))]
    fn seed<'a>(
        &self,
        key: &crate::math::Key,
        first: usize,
        place: &'a mut core::mem::MaybeUninit<Streams>,
    ) -> &'a mut Streams {
        isa::seed(key, first, place)
    }

    fn slope(&self, residuals: &Matrix<'_, f32>, rows: &[Row<f32>], tanhs: &mut [Row<f32>]) {
        // With two classes each sum has one term, and setting up a tile would outweigh it.
        #[cfg(target_arch = "arm")]
        if let ([row], 1) = (rows, residuals.depth()) {
            return isa::slope_of_one(residuals, row, tanhs);
        }
        isa::multiply(residuals, rows, tanhs, Finish::SLOPE);
    }

    fn update(
        &self,
        gradient: &[Row<f32>],
        weights: &mut [Row<f32>],
        noise: Option<&mut Streams>,
        rates: &Rates,
    ) {
        let weights = first_mut(weights, gradient.len());
        if let Some(noise) = noise {
            isa::diffuse(weights, noise, rates);
        }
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
        noise: Option<&mut Streams>,
        rates: &Rates,
    ) {
        let (weights, rate) = (first_mut(weights, inputs.height()), rates.gradient);
        if let Some(noise) = noise {
            isa::diffuse(weights, noise, rates);
        }
        isa::multiply(inputs, deltas, weights, Finish::add(rate));
    }
}
