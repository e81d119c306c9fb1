//! From the options of an experiment to one of the ReLU baselines.

use std::rc::Rc;

use anyhow::{Result, ensure};

use super::experiment::ExperimentArgs;
use crate::fit::Batch;
use crate::research::parity::Learner;
use crate::research::parity::relu::{GradientFlow, NtkSgd, RandomFeatures, TwoPhase};

/// A first layer of 256 MiB.
const MAX_WEIGHTS: usize = 1 << 26;
const MAX_UNITS: usize = 1 << 18;
/// Their Gram matrix takes 1 GiB.
const MAX_FEATURES: usize = 16_384;
/// A step size or a scale is within this factor of 1, which keeps its square in an `f32`.
const MAX_FACTOR: f32 = 1e6;

impl ExperimentArgs {
    pub(super) fn ntk_sgd(&self) -> Result<Learner> {
        let default = NtkSgd::DEFAULT;
        Ok(Learner::Relu(Rc::new(NtkSgd {
            units: self.paired_units(default.units)?,
            batch: self.batch_rows(default.batch)?,
            step_size: self.step_size(default.step_size)?,
            scale: self.scale(default.scale)?,
        })))
    }

    pub(super) fn two_phase(&self) -> Result<Learner> {
        let default = TwoPhase::DEFAULT;
        Ok(Learner::Relu(Rc::new(TwoPhase {
            units: self.paired_units(default.units)?,
            batch: self.batch_rows(default.batch)?,
            steps: self.steps(default.steps)?,
            step_size: self.step_size(default.step_size)?,
        })))
    }

    pub(super) fn gradient_flow(&self) -> Result<Learner> {
        let default = GradientFlow::DEFAULT;
        let step_size = self.step_size(default.step_size)?;
        let decay = self.dynamics.decay.unwrap_or(default.decay);
        ensure!(
            (0.0..1.0).contains(&(step_size * decay)),
            "--decay must be 0 or more, and under 1/--step-size, or the weights diverge"
        );
        Ok(Learner::Relu(Rc::new(GradientFlow {
            units: self.units(default.units, MAX_UNITS)?,
            steps: self.steps(default.steps)?,
            step_size,
            decay,
        })))
    }

    pub(super) fn random_features(&self) -> Result<Learner> {
        let default = RandomFeatures::DEFAULT;
        Ok(Learner::Relu(Rc::new(RandomFeatures {
            units: self.units(default.units, MAX_FEATURES)?,
            steps: self.steps(default.steps)?,
            bound: self.scale(default.bound)?,
        })))
    }

    fn units(&self, default: usize, most: usize) -> Result<usize> {
        let (units, most) = (
            self.particles.unwrap_or(default),
            most.min(MAX_WEIGHTS / self.dim),
        );
        ensure!(
            (1..=most).contains(&units),
            "with this method and --dim, --particles must be from 1 to {most}"
        );
        Ok(units)
    }

    fn paired_units(&self, default: usize) -> Result<usize> {
        let units = self.units(default, MAX_UNITS)?;
        ensure!(
            units % 2 == 0,
            "this method's units start in pairs, so --particles must be even"
        );
        Ok(units)
    }

    fn batch_rows(&self, default: usize) -> Result<usize> {
        let rows = match self.batch.unwrap_or(Batch::Rows(default)) {
            Batch::Rows(rows) => rows.min(self.samples),
            Batch::Full => self.samples,
        };
        ensure!(rows > 0, "--batch must be 1 or more");
        Ok(rows)
    }

    fn steps(&self, default: u32) -> Result<u32> {
        let steps = self.dynamics.steps.unwrap_or(default);
        ensure!(steps > 0, "--steps must be 1 or more");
        Ok(steps)
    }

    fn step_size(&self, default: f32) -> Result<f32> {
        factor("--step-size", self.dynamics.step_size.unwrap_or(default))
    }

    fn scale(&self, default: f32) -> Result<f32> {
        factor("--scale", self.dynamics.scale.unwrap_or(default))
    }
}

fn factor(option: &str, value: f32) -> Result<f32> {
    let least = MAX_FACTOR.recip();
    ensure!(
        (least..=MAX_FACTOR).contains(&value),
        "with this method, {option} must be from {least} to {MAX_FACTOR}"
    );
    Ok(value)
}
