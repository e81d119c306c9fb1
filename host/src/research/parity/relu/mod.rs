//! The two-layer ReLU networks that Table 1 sets beside MFLD. Each method is one file.

mod gradient_flow;
mod inputs;
mod network;
mod ntk_sgd;
mod random_features;
mod two_phase;

use std::time::Instant;

use anyhow::Result;
use mfld::parity::Split;
use rand_core::SeedableRng;

use super::problem::Problem;
use super::record::{Outcome, Setup};
use super::theory;
use crate::runtime::watch::Watcher;
pub use gradient_flow::GradientFlow;
pub use inputs::Inputs;
pub use network::{Generator, Relu};
pub use ntk_sgd::NtkSgd;
pub use random_features::RandomFeatures;
pub use two_phase::TwoPhase;

/// A way to train a [`Relu`].
pub trait Baseline: std::fmt::Debug {
    /// Fills in the method, and the settings that it uses.
    fn describe(&self, setup: &mut Setup);

    /// The network before training, for rows of `dim` readings.
    fn start(&self, dim: usize, generator: &mut Generator) -> Relu;

    fn train(&self, network: &mut Relu, inputs: &Inputs, watcher: &dyn Watcher);
}

/// Draws the rows, learns and measures.
pub fn run(baseline: &dyn Baseline, problem: &Problem, watcher: &dyn Watcher) -> Result<Outcome> {
    let rows = problem.dense(Split::Training)?;
    let gain = rows.unit_gain() as f32;
    let inputs = Inputs::new(&rows, gain);
    let mut network = baseline.start(problem.dim(), &mut Generator::seed_from_u64(problem.seed));

    let start = Instant::now();
    baseline.train(&mut network, &inputs, watcher);
    let seconds = start.elapsed().as_secs_f32();

    let train = network.margins(&inputs);
    let test = network.margins(&Inputs::new(&problem.dense(Split::Test)?, gain));
    let share = theory::support_share(&network.hidden.transpose().cast(), problem.readers()?);
    let mut setup = Setup::default();
    baseline.describe(&mut setup);
    Ok(Outcome {
        test_log_loss: Some(test.log_loss() as f32),
        train_log_loss: Some(train.log_loss() as f32),
        support_share: share.map(|share| share as f32),
        seconds_per_step: setup.steps.map(|steps| seconds / steps as f32),
        ..Outcome::classified(&train, &test)
    })
}
