//! Kernels for x86-64 with AVX2, FMA and BMI2. A row is two vectors of eight lanes.

#![allow(unsafe_code)]

mod elementwise;
mod lookup;
mod noise;
mod product;
mod tile;

use core::arch::x86_64::{__m256, _MM_HINT_T0, _mm_prefetch, _mm256_fmadd_ps, _mm256_set1_ps};

use super::{Kernels, Lookup};
use crate::backend::Row;
use crate::matrix::Matrix;
use crate::number::float::{Column, Rates};
use crate::random::Streams;
use crate::signs::patterns::{Patterns, Product};

cpufeatures::new!(extensions, "avx2", "fma", "bmi2");

/// Only [`best`] makes one, so having it proves that the processor has AVX2, FMA and BMI2.
#[derive(Clone, Copy)]
pub struct Avx2(());

pub(crate) fn best() -> Option<&'static dyn Kernels<f32>> {
    extensions::get().then_some(&Avx2(()))
}

impl Avx2 {
    pub(crate) fn multiply(
        self,
        patterns: Patterns<'_>,
        product: Product<'_>,
        rows: &[Row<f32>],
        out: &mut [Row<f32>],
    ) {
        // SAFETY: `self` proves the features.
        unsafe { lookup::multiply(patterns, product, rows, out) }
    }
}

impl Kernels<f32> for Avx2 {
    fn name(&self) -> &'static str {
        "avx2"
    }

    fn lookup(&self) -> Option<Lookup> {
        Some(Lookup::Avx2(*self))
    }

    fn scale(&self, columns: &[Column], readings: &[f32], out: &mut [f32]) {
        // SAFETY: `self` proves the features.
        unsafe { elementwise::scale(columns, readings, out) }
    }

    fn product(&self, inputs: &Matrix<'_, f32>, rows: &[Row<f32>], out: &mut [Row<f32>]) {
        // SAFETY: `self` proves the features.
        unsafe { product::product(inputs, rows, out) }
    }

    fn tanh(&self, rows: &mut [Row<f32>]) {
        // SAFETY: `self` proves the features.
        unsafe { elementwise::tanh(rows) }
    }

    fn score(&self, heads: &[Row<f32>], activations: &[Row<f32>], share: f32, scores: &mut [f32]) {
        // SAFETY: `self` proves the features.
        unsafe { elementwise::score(heads, activations, share, scores) }
    }

    fn slope(&self, residuals: &Matrix<'_, f32>, rows: &[Row<f32>], tanhs: &mut [Row<f32>]) {
        // SAFETY: `self` proves the features.
        unsafe { product::slope(residuals, rows, tanhs) }
    }

    fn update(
        &self,
        gradient: &[Row<f32>],
        weights: &mut [Row<f32>],
        noise: &mut Streams,
        rates: &Rates,
    ) {
        // SAFETY: `self` proves the features.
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
        // SAFETY: `self` proves the features.
        unsafe { product::descend(inputs, deltas, weights, noise, rates) }
    }
}

type Halves = [__m256; 2];

#[inline(always)]
fn load(row: &Row<f32>) -> Halves {
    bytemuck::cast(*row)
}

#[inline(always)]
fn store(row: &mut Row<f32>, halves: Halves) {
    *row = bytemuck::cast(halves);
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn polynomial<const TERMS: usize>(coefficients: [f32; TERMS], x: __m256) -> __m256 {
    let mut sum = _mm256_set1_ps(coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = _mm256_fmadd_ps(sum, x, _mm256_set1_ps(coefficient));
    }
    sum
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn prefetch<T>(address: *const T) {
    _mm_prefetch::<_MM_HINT_T0>(address.cast());
}
