//! A narrow network: one large-batch step on the first layer, then SGD on the second (Barak et al., 2022).

use super::inputs::{batches, blocks};
use super::network::{descend, uniform};
use super::{Baseline, Generator, Inputs, Relu};
use crate::research::parity::{Method, Setup};
use crate::runtime::watch::Watcher;

/// Biases are uniform within this many standard deviations of w·z. Without them, the first step
/// would be blind to parities of odd degree.
const BIAS_REACH: f32 = 1.5;

#[derive(Clone, Copy, Debug)]
pub struct TwoPhase {
    /// Even.
    pub units: usize,
    /// These three are the second phase's. The step size falls to zero.
    pub batch: usize,
    pub steps: u32,
    pub step_size: f32,
}

impl TwoPhase {
    pub const DEFAULT: Self = Self {
        units: 64,
        batch: 32,
        steps: 1000,
        step_size: 64.0,
    };

    /// The decay of this step erases the starting weights, so they become the negative gradient.
    /// Its length gives w·z a mean square of 1, which takes no knowledge of the parity.
    fn learn_features(network: &mut Relu, inputs: &Inputs) {
        let bias = network.hidden.ncols() - 1;
        let biases = network.hidden.column(bias).into_owned();
        network.hidden = -network.gradient(inputs, inputs.all()).hidden;
        network.hidden.column_mut(bias).fill(0.0);
        let square = |rows| network.preactivations(inputs, rows).norm_squared();
        let total: f32 = blocks(inputs.all()).map(square).sum();
        if total > 0.0 {
            network.hidden *= ((inputs.all().len() * biases.len()) as f32 / total).sqrt();
        }
        network.hidden.set_column(bias, &biases);
    }
}

impl Baseline for TwoPhase {
    fn describe(&self, setup: &mut Setup) {
        setup.method = Method::TwoPhase;
        setup.particles = Some(self.units);
        setup.batch = Some(self.batch);
        setup.steps = Some(self.steps);
        setup.step_size = Some(self.step_size);
    }

    /// Weights are signs, so that a unit's gradient is as large on each coordinate of the support.
    fn start(&self, dim: usize, generator: &mut Generator) -> Relu {
        let mut network = Relu::normal(
            self.units,
            dim,
            (self.units as f32).sqrt().recip(),
            generator,
        );
        network.hidden.apply(|weight| *weight = weight.signum());
        for bias in &mut network.hidden.column_mut(dim) {
            *bias = BIAS_REACH * (2.0 * uniform(generator) - 1.0);
        }
        network.paired()
    }

    fn train(&self, network: &mut Relu, inputs: &Inputs, watcher: &dyn Watcher) {
        watcher.start("two phases", self.steps.into());
        Self::learn_features(network, inputs);
        network.readout.fill(0.0);
        for (step, rows) in (0..self.steps).zip(batches(inputs.all(), self.batch).cycle()) {
            let rate = self.step_size * (1.0 - step as f32 / self.steps as f32);
            let gradient = network.gradient(inputs, rows).readout;
            descend(
                network.readout.as_mut_slice(),
                1.0,
                rate,
                gradient.as_slice(),
            );
            watcher.advance(step.into(), None);
        }
    }
}
