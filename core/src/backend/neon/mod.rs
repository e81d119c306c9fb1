//! Kernels for 64-bit Arm. A row is four vectors of four lanes.
//!
//! This module is compiled only for targets that have NEON, which is all that its calls need.

#![allow(unsafe_code)]

mod elementwise;
mod noise;
mod product;

use core::arch::aarch64::{float32x4_t, vdupq_n_f32, vfmaq_f32};
use core::mem::transmute;

use super::Kernels;
use crate::backend::Row;
use crate::matrix::Matrix;
use crate::number::float::{Column, Rates};
use crate::random::Streams;

struct Neon;

pub(crate) fn best() -> Option<&'static dyn Kernels<f32>> {
    Some(&Neon)
}

impl Kernels<f32> for Neon {
    fn name(&self) -> &'static str {
        "neon"
    }

    fn scale(&self, columns: &[Column], readings: &[f32], out: &mut [f32]) {
        // SAFETY: the target has NEON.
        unsafe { elementwise::scale(columns, readings, out) }
    }

    fn product(&self, inputs: &Matrix<'_, f32>, rows: &[Row<f32>], out: &mut [Row<f32>]) {
        // SAFETY: the target has NEON.
        unsafe { product::product(inputs, rows, out) }
    }

    fn tanh(&self, rows: &mut [Row<f32>]) {
        // SAFETY: the target has NEON.
        unsafe { elementwise::tanh(rows) }
    }

    fn score(&self, heads: &[Row<f32>], activations: &[Row<f32>], share: f32, scores: &mut [f32]) {
        // SAFETY: the target has NEON.
        unsafe { elementwise::score(heads, activations, share, scores) }
    }

    fn slope(&self, residuals: &Matrix<'_, f32>, rows: &[Row<f32>], tanhs: &mut [Row<f32>]) {
        // SAFETY: the target has NEON.
        unsafe { product::slope(residuals, rows, tanhs) }
    }

    fn update(
        &self,
        gradient: &[Row<f32>],
        weights: &mut [Row<f32>],
        noise: &mut Streams,
        rates: &Rates,
    ) {
        // SAFETY: the target has NEON.
        unsafe { noise::update(gradient, weights, noise, rates) }
    }

    fn descend(
        &self,
        inputs: &Matrix<'_, f32>,
        deltas: &[Row<f32>],
        weights: &mut [Row<f32>],
        noise: &mut Streams,
        rates: &Rates,
    ) {
        // SAFETY: the target has NEON.
        unsafe { product::descend(inputs, deltas, weights, noise, rates) }
    }
}

type Quarters = [float32x4_t; 4];

#[inline(always)]
fn vector(values: [f32; 4]) -> float32x4_t {
    // SAFETY: both are four floats, and any bits are valid for either.
    unsafe { transmute(values) }
}

#[inline(always)]
fn floats(vector: float32x4_t) -> [f32; 4] {
    // SAFETY: as in `vector`.
    unsafe { transmute(vector) }
}

#[inline(always)]
fn load(row: &Row<f32>) -> Quarters {
    bytemuck::cast::<_, [[f32; 4]; 4]>(*row).map(vector)
}

#[inline(always)]
fn store(row: &mut Row<f32>, quarters: Quarters) {
    *row = bytemuck::cast(quarters.map(floats));
}

#[inline]
#[target_feature(enable = "neon")]
fn polynomial<const TERMS: usize>(coefficients: [f32; TERMS], x: float32x4_t) -> float32x4_t {
    let mut sum = vdupq_n_f32(coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = vfmaq_f32(vdupq_n_f32(coefficient), sum, x);
    }
    sum
}
