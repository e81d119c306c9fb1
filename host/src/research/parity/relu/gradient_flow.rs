//! A mean-field network by full-batch steps on both layers, with weak decay and no noise
//! (Wei et al., 2019; Telgarsky, 2023).

use super::network::descend;
use super::{Baseline, Generator, Inputs, Relu};
use crate::research::parity::{Method, Setup};
use crate::runtime::watch::Watcher;

/// Descends the mean logistic loss plus `decay`·mean (‖wⱼ‖² + aⱼ²).
#[derive(Clone, Copy, Debug)]
pub struct GradientFlow {
    pub units: usize,
    pub steps: u32,
    pub step_size: f32,
    pub decay: f32,
}

impl GradientFlow {
    pub const DEFAULT: Self = Self {
        units: 64,
        steps: 2000,
        step_size: 1.0,
        decay: 1e-4,
    };
}

impl Baseline for GradientFlow {
    fn describe(&self, setup: &mut Setup) {
        setup.method = Method::GradientFlow;
        setup.particles = Some(self.units);
        setup.steps = Some(self.steps);
        setup.step_size = Some(self.step_size);
        setup.decay = Some(self.decay);
    }

    /// The layers start balanced, with ‖wⱼ‖ near |aⱼ| = 1.
    fn start(&self, dim: usize, generator: &mut Generator) -> Relu {
        let mut network = Relu::normal(self.units, dim, (self.units as f32).recip(), generator);
        network.hidden /= ((dim + 1) as f32).sqrt();
        network
    }

    fn train(&self, network: &mut Relu, inputs: &Inputs, watcher: &dyn Watcher) {
        // In mean-field time, as MFLD's, a unit moves as fast at any width.
        let rate = self.step_size * self.units as f32;
        let keep = 1.0 - 2.0 * self.step_size * self.decay;
        watcher.start("gradient flow", self.steps.into());
        for step in 0..self.steps {
            let gradient = network.gradient(inputs, inputs.all());
            descend(
                network.hidden.as_mut_slice(),
                keep,
                rate,
                gradient.hidden.as_slice(),
            );
            descend(
                network.readout.as_mut_slice(),
                keep,
                rate,
                gradient.readout.as_slice(),
            );
            watcher.advance(step.into(), None);
        }
    }
}
