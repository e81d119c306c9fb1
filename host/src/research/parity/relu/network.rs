//! The network that the baselines share, and the gradient of its logistic loss.

use std::f32::consts::TAU;
use std::ops::Range;

use nalgebra::{DMatrix, DMatrixView, DVector};
use rand_core::Rng;

use super::inputs::{Inputs, blocks};
use crate::research::parity::theory::Margins;

/// Margins saturate where MFLD's do, which keeps the loss finite.
const MAX_MARGIN: f32 = 40.0;

/// The random numbers of every baseline.
pub type Generator = rand_xoshiro::Xoshiro256PlusPlus;

/// f(x) = `gain`·Σⱼ aⱼ·max(wⱼ·x, 0).
#[derive(Clone, Debug)]
pub struct Relu {
    /// A row wⱼ for each unit, whose last entry is its bias.
    pub hidden: DMatrix<f32>,
    /// a.
    pub readout: DVector<f32>,
    pub gain: f32,
}

pub struct Gradient {
    pub hidden: DMatrix<f32>,
    pub readout: DVector<f32>,
}

impl Relu {
    /// Standard normal weights and biases, and a readout of 1 and −1 by turns.
    pub fn normal(units: usize, dim: usize, gain: f32, generator: &mut Generator) -> Self {
        let mut normal =
            || (-2.0 * uniform(generator).ln()).sqrt() * (TAU * uniform(generator)).cos();
        Self {
            // Drawn unit by unit, so that a narrower network is part of a wider one.
            hidden: DMatrix::from_fn(dim + 1, units, |_, _| normal()).transpose(),
            readout: DVector::from_fn(units, |unit, _| if unit % 2 == 0 { 1.0 } else { -1.0 }),
            gain,
        }
    }

    /// Makes each odd unit a copy of the one before. Their readouts are opposite, so f = 0.
    pub fn paired(mut self) -> Self {
        for unit in (1..self.hidden.nrows()).step_by(2) {
            let twin = self.hidden.row(unit - 1).into_owned();
            self.hidden.set_row(unit, &twin);
        }
        self
    }

    /// wⱼ·x, with a column for each of `rows`.
    pub fn preactivations(&self, inputs: &Inputs, rows: Range<usize>) -> DMatrix<f32> {
        &self.hidden * inputs.columns.columns_range(rows)
    }

    /// A score that is not a number counts as a guess.
    pub fn margins(&self, inputs: &Inputs) -> Margins {
        let mut margins = Vec::new();
        for rows in blocks(inputs.all()) {
            let mut values = self.preactivations(inputs, rows.clone());
            let columns = values.as_mut_slice().chunks_mut(self.readout.len());
            for (column, target) in columns.zip(&inputs.targets[rows]) {
                let margin = target * self.score_and_gate(column);
                let margin = if margin.is_nan() { 0.0 } else { margin };
                margins.push(margin.clamp(-MAX_MARGIN, MAX_MARGIN).into());
            }
        }
        Margins(margins)
    }

    /// Of the mean logistic loss over `rows`.
    ///
    /// With mⱼ the mean of ℓ′·x over the rows where unit j is on, it is aⱼ·mⱼ for wⱼ and wⱼ·mⱼ for aⱼ.
    /// So one product gives both layers'.
    pub fn gradient(&self, inputs: &Inputs, rows: Range<usize>) -> Gradient {
        let (units, size) = self.hidden.shape();
        let (mut means, share) = (DMatrix::zeros(units, size), self.gain / rows.len() as f32);
        for rows in blocks(rows) {
            let mut gates = self.preactivations(inputs, rows.clone());
            let mut weighted =
                inputs.columns.as_slice()[rows.start * size..rows.end * size].to_vec();
            let columns = (gates.as_mut_slice().chunks_mut(units)).zip(weighted.chunks_mut(size));
            for ((gates, input), target) in columns.zip(&inputs.targets[rows.clone()]) {
                let margin = (target * self.score_and_gate(gates)).min(MAX_MARGIN);
                let slope = -target / (1.0 + margin.exp());
                input.iter_mut().for_each(|x| *x *= slope);
            }
            let by_row = DMatrixView::from_slice_with_strides(&weighted, rows.len(), size, size, 1);
            means.gemm(share, &gates, &by_row, 1.0);
        }

        let mut readout = vec![0.0; units];
        let weights = self.hidden.as_slice().chunks(units);
        for (means, weights) in means.as_mut_slice().chunks_mut(units).zip(weights) {
            for (unit, a) in self.readout.as_slice().iter().enumerate() {
                readout[unit] += weights[unit] * means[unit];
                means[unit] *= a;
            }
        }
        Gradient {
            hidden: means,
            readout: readout.into(),
        }
    }

    /// The score of one row. Its preactivations become 1 where the unit is on, and 0 elsewhere.
    fn score_and_gate(&self, preactivations: &mut [f32]) -> f32 {
        let mut sum = 0.0;
        for (value, a) in preactivations.iter_mut().zip(self.readout.as_slice()) {
            let gate = f32::from(*value > 0.0);
            sum += a * *value * gate;
            *value = gate;
        }
        self.gain * sum
    }
}

/// `weights` ← `keep`·`weights` − `rate`·`gradient`.
pub fn descend(weights: &mut [f32], keep: f32, rate: f32, gradient: &[f32]) {
    for (weight, slope) in weights.iter_mut().zip(gradient) {
        *weight = keep * *weight - rate * slope;
    }
}

/// Between 0 and 1, and never either.
pub fn uniform(generator: &mut Generator) -> f32 {
    ((generator.next_u32() >> 9) as f32 + 0.5) / (1 << 23) as f32
}
