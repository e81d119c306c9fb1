//! The `f32` loops for NEON. A row is four vectors of four lanes.

mod elementwise;
mod product;
mod update;

use core::arch::aarch64::{float32x4_t, vdupq_n_f32, vfmaq_f32};
use core::mem::transmute;

use crate::kernels::Row;
pub use elementwise::{scale, score, tanh};
pub use product::{descend, product, slope};
pub use update::update;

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
