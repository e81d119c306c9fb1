//! The `f32` loops for AVX2. A row is two vectors of eight lanes.

mod elementwise;
mod lookup;
mod product;
mod tile;
mod update;

use core::arch::x86_64::{__m256, _mm256_fmadd_ps, _mm256_set1_ps};

use crate::kernels::Row;
pub use elementwise::{scale, score, tanh};
pub use product::{SAMPLES_PER_PASS, descend, product, slope};
pub use update::update;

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
