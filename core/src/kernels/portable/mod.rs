//! The kernels in safe Rust that runs anywhere.
//!
//! They serve a processor that has no tuned loops, and they define the result that tuned loops must give.

pub mod f32;
pub mod fft;
pub mod i16;

use crate::kernels::Row;
use crate::math::Arithmetic;

/// The back end that these kernels make, whose name is `scalar`.
pub struct Scalar;

pub fn scale<N: Arithmetic>(columns: &[N::Column], readings: &[N], out: &mut [N]) {
    for ((out, column), &reading) in out.iter_mut().zip(columns).zip(readings) {
        *out = N::scale(column, reading);
    }
}

/// Calls `each` with every activation, head and their score, as far as `scores` has whole rows.
#[inline(always)]
pub fn for_each_score<N>(
    heads: &[Row<N>],
    activations: &[Row<N>],
    mut scores: &mut [N],
    mut each: impl FnMut(&Row<N>, &Row<N>, &mut N),
) {
    for activation in activations {
        let Some(row) = scores.split_off_mut(..heads.len()) else {
            return;
        };
        row.iter_mut()
            .zip(heads)
            .for_each(|(score, head)| each(activation, head, score));
    }
}

/// Replaces each weight by `moved`(its gradient, it).
#[inline(always)]
fn for_each_weight<N: Copy>(
    gradient: &[Row<N>],
    weights: &mut [Row<N>],
    moved: impl Fn(N, N) -> N,
) {
    for (weights, gradient) in weights.iter_mut().zip(gradient) {
        for (weight, &gradient) in weights.iter_mut().zip(gradient.iter()) {
            *weight = moved(gradient, *weight);
        }
    }
}
