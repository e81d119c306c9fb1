//! The `i16` kernels of a vector unit, built from its instruction set's loops.
//!
//! Each kernel cuts its arguments down to what they all have, so the loops need no checks:
//!
//! | Loop | What it may count on |
//! |---|---|
//! | `scale` | Three slices of one length, which is a multiple of `SCALED_TOGETHER` |
//! | `tanh`, `score` | `scores` has a whole row for each activation |
//! | `seed` | It is asked only of a microcontroller. A PC keeps the compiler's |
//! | `product`, `slope`, `descend` | The matrix has a row for each output and a column for each term. There may be no terms |
//! | `update` | The gradient has a row for each weight |
//!
//! A loop is called only if `is_present` has said so, and with an output that is not empty.
//!
//! RVV has the last four loops whole, and finishes each sum in its register. For the other units,
//! `vector_blocks` builds them from simpler ones.

#[cfg(not(target_arch = "riscv32"))]
use super::vector_blocks as whole;
#[cfg(target_arch = "riscv32")]
use crate::kernels::processor::vector_loops as whole;
use crate::kernels::processor::vector_loops as isa;
use crate::kernels::{Forward, Kernels, Row, portable};
use crate::math::integer::{Column, Rates};
use crate::math::{Matrix, Streams, first, first_mut};

/// Only [`Vector::detect`] makes one, so having it proves that the processor runs the loops.
pub struct Vector(());

impl Vector {
    pub fn detect() -> Option<&'static Self> {
        isa::is_present().then_some(&Self(()))
    }
}

impl Forward<i16> for Vector {
    fn name(&self) -> &'static str {
        isa::NAME
    }

    fn scale(&self, columns: &[Column], readings: &[i16], out: &mut [i16]) {
        let len = columns.len().min(readings.len()).min(out.len());
        let Some(last) = len.checked_sub(isa::SCALED_TOGETHER) else {
            return scale_few(columns, readings, out);
        };
        // What is left over goes in a last vector, which does some values again.
        let mut part = 0..len / isa::SCALED_TOGETHER * isa::SCALED_TOGETHER;
        loop {
            // SAFETY: the part is whole vectors within all three, and `self` proves the extension.
            unsafe {
                isa::scale(
                    columns.get_unchecked(part.clone()),
                    readings.get_unchecked(part.clone()),
                    out.get_unchecked_mut(part.clone()),
                );
            }
            if part.end == len {
                return;
            }
            part = last..len;
        }
    }

    fn product(&self, inputs: &Matrix<'_, i16>, rows: &[Row<i16>], out: &mut [Row<i16>]) {
        if let out @ [_, ..] = first_mut(out, inputs.height()) {
            // SAFETY: both sides are cut down to the matrix, and `self` proves the extension.
            unsafe { whole::product(inputs, first(rows, inputs.depth()), out) }
        }
    }

    fn tanh(&self, rows: &mut [Row<i16>]) {
        if !rows.is_empty() {
            // SAFETY: `self` proves the extension.
            unsafe { isa::tanh(rows) }
        }
    }

    fn score(&self, heads: &[Row<i16>], activations: &[Row<i16>], share: i16, scores: &mut [i16]) {
        let whole_rows = scores.len().checked_div(heads.len()).unwrap_or(0);
        if let activations @ [_, ..] = first(activations, whole_rows) {
            // SAFETY: there are heads, and a row of scores for each of these activations.
            unsafe { isa::score(heads, activations, share, scores) }
        }
    }
}

impl Kernels<i16> for Vector {
    #[cfg(tuned_f32)]
    fn seed<'a>(
        &self,
        key: &crate::math::Key,
        first: usize,
        place: &'a mut core::mem::MaybeUninit<Streams>,
    ) -> &'a mut Streams {
        isa::seed(key, first, place)
    }

    fn slope(&self, residuals: &Matrix<'_, i16>, rows: &[Row<i16>], tanhs: &mut [Row<i16>]) {
        if let tanhs @ [_, ..] = first_mut(tanhs, residuals.height()) {
            // SAFETY: as in `product`.
            unsafe { whole::slope(residuals, first(rows, residuals.depth()), tanhs) }
        }
    }

    fn update(
        &self,
        gradient: &[Row<i16>],
        weights: &mut [Row<i16>],
        noise: Option<&mut Streams>,
        rates: &Rates,
    ) {
        if let weights @ [_, ..] = first_mut(weights, gradient.len()) {
            // SAFETY: each of these weights has a gradient, and `self` proves the extension.
            unsafe { whole::update(gradient, weights, noise, rates) }
        }
    }

    fn descend(
        &self,
        inputs: &Matrix<'_, i16>,
        deltas: &[Row<i16>],
        weights: &mut [Row<i16>],
        noise: Option<&mut Streams>,
        rates: &Rates,
    ) {
        if let weights @ [_, ..] = first_mut(weights, inputs.height()) {
            // SAFETY: as in `product`.
            unsafe { whole::descend(inputs, first(deltas, inputs.depth()), weights, noise, rates) }
        }
    }
}

#[inline(never)]
fn scale_few(columns: &[Column], readings: &[i16], out: &mut [i16]) {
    portable::scale(columns, readings, out);
}
