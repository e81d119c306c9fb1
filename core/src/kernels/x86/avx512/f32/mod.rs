//! The `f32` loops for AVX-512. A row is one vector.
//!
//! Each lane goes through the same operations as with AVX2, so the two give the same bits.

mod elementwise;
mod lookup;
mod product;
mod update;

use core::arch::x86_64::{__m512, _mm512_fmadd_ps, _mm512_set1_ps};
use core::mem::transmute;

use crate::kernels::Row;
pub use crate::kernels::x86::avx2::f32::{scale, score};
pub use elementwise::tanh;
pub use product::{descend, product, slope};
pub use update::update;

#[inline(always)]
fn load(row: &Row<f32>) -> __m512 {
    // SAFETY: both are sixteen floats.
    unsafe { transmute(*row) }
}

#[inline(always)]
fn store(row: &mut Row<f32>, lanes: __m512) {
    // SAFETY: as in `load`.
    *row = unsafe { transmute::<__m512, Row<f32>>(lanes) };
}

#[inline]
#[target_feature(enable = "avx512f")]
fn polynomial<const TERMS: usize>(coefficients: [f32; TERMS], x: __m512) -> __m512 {
    let mut sum = _mm512_set1_ps(coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = _mm512_fmadd_ps(sum, x, _mm512_set1_ps(coefficient));
    }
    sum
}
