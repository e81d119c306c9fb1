//! The portable kernels for `f32`, each written as the plain loop that its formula suggests.
//!
//! Tuned back ends may fuse or reorder these operations, so they agree only within a tolerance.

pub mod lookup;
pub mod polynomials;

use super::{Scalar, for_each_score, for_each_weight};
use crate::kernels::{Forward, Kernels, Lookup, Row};
use crate::math::float::Rates;
use crate::math::{LANES, Matrix, Streams};
use polynomials::{COS_PI, SIN_PI, TANH_CLAMP, TANH_P, TANH_Q};

impl Forward<f32> for Scalar {
    fn name(&self) -> &'static str {
        "scalar"
    }

    fn product(&self, inputs: &Matrix<'_, f32>, rows: &[Row<f32>], out: &mut [Row<f32>]) {
        for (index, out) in (0..inputs.height()).zip(out) {
            out.0 = combine(inputs.row(index), rows);
        }
    }

    fn tanh(&self, rows: &mut [Row<f32>]) {
        for value in rows.iter_mut().flat_map(|row| &mut row.0) {
            let x = value.clamp(-TANH_CLAMP, TANH_CLAMP);
            *value = x * polynomial(TANH_P, x * x) / polynomial(TANH_Q, x * x);
        }
    }

    fn score(&self, heads: &[Row<f32>], activations: &[Row<f32>], share: f32, scores: &mut [f32]) {
        for_each_score(heads, activations, scores, |activation, head, score| {
            *score += share
                * activation
                    .iter()
                    .zip(head.iter())
                    .map(|(a, h)| a * h)
                    .sum::<f32>();
        });
    }
}

impl Kernels<f32> for Scalar {
    fn lookup(&self) -> Option<Lookup> {
        Some(Lookup::Scalar)
    }

    fn slope(&self, residuals: &Matrix<'_, f32>, rows: &[Row<f32>], tanhs: &mut [Row<f32>]) {
        for (index, tanhs) in (0..residuals.height()).zip(tanhs) {
            for (tanh, sum) in tanhs.iter_mut().zip(combine(residuals.row(index), rows)) {
                *tanh = (1.0 - *tanh * *tanh) * sum;
            }
        }
    }

    fn update(
        &self,
        gradient: &[Row<f32>],
        weights: &mut [Row<f32>],
        noise: Option<&mut Streams>,
        rates: &Rates,
    ) {
        let Some(noise) = noise else {
            return for_each_weight(gradient, weights, |gradient, weight| {
                weight + rates.gradient * gradient
            });
        };
        for (weights, gradient) in weights.chunks_mut(2).zip(gradient.chunks(2)) {
            for lane in 0..LANES {
                let normals = box_muller(noise.next(lane), noise.next(lane));
                for ((weights, gradient), normal) in weights.iter_mut().zip(gradient).zip(normals) {
                    weights[lane] = rates.keep * weights[lane]
                        + rates.gradient * gradient[lane]
                        + rates.noise * normal;
                }
            }
        }
    }
}

/// Two independent standard normals from two random words.
///
/// The top 24 bits of the first, made odd, give the radius, which is at most 5.77. The second gives
/// an angle in half a turn, and the first's lowest bit chooses which half.
fn box_muller(first: u32, second: u32) -> [f32; 2] {
    let uniform = (first >> 8 | 1) as f32 / (1 << 24) as f32;
    let radius = libm::sqrtf(-2.0 * libm::logf(uniform));
    let radius = f32::from_bits(radius.to_bits() | first << 31);
    // `libm::sinf` works in f64, which no board has.
    let x = second as i32 as f32 / (1_u64 << 32) as f32;
    [
        radius * polynomial(COS_PI, x * x),
        radius * x * polynomial(SIN_PI, x * x),
    ]
}

#[inline(always)]
fn combine(factors: impl Iterator<Item = f32>, rows: &[Row<f32>]) -> [f32; LANES] {
    let mut sums = [0.0; LANES];
    for (factor, row) in factors.zip(rows) {
        sums.iter_mut()
            .zip(row.iter())
            .for_each(|(sum, value)| *sum += factor * value);
    }
    sums
}

#[inline(always)]
fn polynomial<const TERMS: usize>(coefficients: [f32; TERMS], x: f32) -> f32 {
    coefficients
        .into_iter()
        .reduce(|sum, coefficient| sum * x + coefficient)
        .unwrap_or(0.0)
}
