//! tanh, as the portable code's ratio of polynomials.
//!
//! The scaler and the scores have too little arithmetic to gain from wider vectors, so they are AVX2's.

use core::arch::x86_64::*;

use super::{load, polynomial, store};
use crate::kernels::Row;
use crate::kernels::portable::f32::polynomials::{TANH_CLAMP, TANH_P, TANH_Q};

#[target_feature(enable = "avx512f")]
pub fn tanh(rows: &mut [Row<f32>]) {
    let (lowest, highest) = (_mm512_set1_ps(-TANH_CLAMP), _mm512_set1_ps(TANH_CLAMP));
    for row in rows {
        let x = _mm512_max_ps(_mm512_min_ps(load(row), highest), lowest);
        let square = _mm512_mul_ps(x, x);
        let numerator = _mm512_mul_ps(x, polynomial(TANH_P, square));
        store(row, _mm512_div_ps(numerator, polynomial(TANH_Q, square)));
    }
}
