//! A frozen first layer under a readout of bounded norm: the subject of Barak et al.'s lower bound.
//!
//! The features are so ill-conditioned that SGD would measure itself and not them. So the readout
//! lowers the squared error by conjugate gradients, whose iterates grow in norm from zero, and stops
//! where it meets the bound.

use nalgebra::{DMatrix, DVector};

use super::inputs::blocks;
use super::{Baseline, Generator, Inputs, Relu};
use crate::research::parity::{Method, Setup};
use crate::runtime::watch::Watcher;

/// The gradient has vanished once it is this share of the first.
const TOLERANCE: f32 = 1e-3;

#[derive(Clone, Copy, Debug)]
pub struct RandomFeatures {
    pub units: usize,
    /// The most that are taken.
    pub steps: u32,
    /// On ‖a‖, where f = Σⱼ aⱼ·max(wⱼ·x, 0)/√N.
    pub bound: f32,
}

impl RandomFeatures {
    pub const DEFAULT: Self = Self {
        units: 1024,
        steps: 200,
        bound: 256.0,
    };

    /// (G, c) for which the gradient of half the mean squared error is G·a − c.
    fn moments(network: &Relu, inputs: &Inputs) -> (DMatrix<f32>, DVector<f32>) {
        let (units, share) = (
            network.readout.len(),
            network.gain / inputs.all().len() as f32,
        );
        let (mut gram, mut correlations) = (DMatrix::zeros(units, units), DVector::zeros(units));
        for rows in blocks(inputs.all()) {
            let mut features = network.preactivations(inputs, rows.clone());
            (features.as_mut_slice().iter_mut()).for_each(|value| *value = value.max(0.0));
            gram.gemm(share * network.gain, &features, &features.transpose(), 1.0);
            let targets = DVector::from_column_slice(&inputs.targets[rows]);
            correlations.gemv(share, &features, &targets, 1.0);
        }
        (gram, correlations)
    }

    /// How far `readout` can go along `direction` within the bound.
    fn room(&self, readout: &DVector<f32>, direction: &DVector<f32>) -> f32 {
        let (length, along) = (direction.norm(), readout.dot(&direction.normalize()));
        let spare = (self.bound.powi(2) - readout.norm_squared()).max(0.0);
        ((along * along + spare).sqrt() - along) / length
    }
}

impl Baseline for RandomFeatures {
    fn describe(&self, setup: &mut Setup) {
        setup.method = Method::RandomFeatures;
        setup.particles = Some(self.units);
        setup.steps = Some(self.steps);
        setup.scale = Some(self.bound);
    }

    fn start(&self, dim: usize, generator: &mut Generator) -> Relu {
        Relu::normal(
            self.units,
            dim,
            (self.units as f32).sqrt().recip(),
            generator,
        )
    }

    fn train(&self, network: &mut Relu, inputs: &Inputs, watcher: &dyn Watcher) {
        watcher.start("fitting the readout", self.steps.into());
        let (gram, mut residual) = Self::moments(network, inputs);
        let (mut direction, first) = (residual.clone(), residual.norm());
        network.readout.fill(0.0);
        for step in 0..self.steps {
            if residual.norm() <= TOLERANCE * first {
                break;
            }
            let (bent, square) = (gram.tr_mul(&direction), residual.norm_squared());
            // Rounding can make a flat direction's curvature negative.
            let best = square / direction.dot(&bent).max(0.0);
            let room = self.room(&network.readout, &direction);
            network.readout.axpy(best.min(room), &direction, 1.0);
            if room <= best {
                break;
            }
            residual.axpy(-best, &bent, 1.0);
            direction.axpy(1.0, &residual, residual.norm_squared() / square);
            watcher.advance(step.into(), None);
        }
    }
}
