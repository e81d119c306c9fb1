//! A wide network in the lazy regime, by online SGD on its first layer (Ji and Telgarsky, 2019).

use super::inputs::batches;
use super::network::descend;
use super::{Baseline, Generator, Inputs, Relu};
use crate::research::parity::{Method, Setup};
use crate::runtime::watch::Watcher;

#[derive(Clone, Copy, Debug)]
pub struct NtkSgd {
    /// Even.
    pub units: usize,
    pub batch: usize,
    /// Falls to zero, so that the last network is as good as the mean one, which the theory is about.
    pub step_size: f32,
    /// Multiplies the score, and its square divides the step. The weights then move this many times less,
    /// which keeps the network lazy at widths far below the theory's.
    pub scale: f32,
}

impl NtkSgd {
    pub const DEFAULT: Self = Self {
        units: 512,
        batch: 32,
        step_size: 128.0,
        scale: 10_000.0,
    };
}

impl Baseline for NtkSgd {
    fn describe(&self, setup: &mut Setup) {
        setup.method = Method::NtkSgd;
        setup.particles = Some(self.units);
        setup.batch = Some(self.batch);
        setup.step_size = Some(self.step_size);
        setup.scale = Some(self.scale);
    }

    fn start(&self, dim: usize, generator: &mut Generator) -> Relu {
        let gain = self.scale / (self.units as f32).sqrt();
        Relu::normal(self.units, dim, gain, generator).paired()
    }

    /// Sees each row once.
    fn train(&self, network: &mut Relu, inputs: &Inputs, watcher: &dyn Watcher) {
        let count = inputs.all().len();
        watcher.start("online SGD", count as u64);
        for rows in batches(inputs.all(), self.batch) {
            let left = 1.0 - rows.start as f32 / count as f32;
            let rate = left * self.step_size / self.scale.powi(2);
            let gradient = network.gradient(inputs, rows.clone()).hidden;
            descend(
                network.hidden.as_mut_slice(),
                1.0,
                rate,
                gradient.as_slice(),
            );
            watcher.advance(rows.end as u64, None);
        }
    }
}
