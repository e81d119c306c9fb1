//! One run: a problem, what learns it, and what is measured afterwards.

use std::rc::Rc;
use std::time::Instant;

use anyhow::Result;
use mfld::parity::{Spectrum, Split};
use mfld::{Backend, Dataset, Neuron, Settings, Shape, StepSchedule, Trainer};

use super::kernel::{Kernel, Regression};
use super::problem::{Mixing, Problem};
use super::record::{Method, Outcome, Setup};
use super::relu::{self, Baseline};
use super::theory::{self, Margins};
use super::transformed::transformed;
use crate::fit::Run;
use crate::fit::transform::Transform;
use crate::runtime::memory::Memory;

#[derive(Clone, Debug)]
pub struct Experiment {
    pub problem: Problem,
    pub learner: Learner,
}

#[derive(Clone, Debug)]
pub enum Learner {
    Network(Network),
    Relu(Rc<dyn Baseline>),
    Kernel(Kernel),
}

#[derive(Clone, Copy, Debug)]
pub struct Network {
    pub shape: Shape,
    pub settings: Settings,
    pub storage: Storage,
    /// Any but `None` needs dense storage.
    pub transform: Transform,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Signs,
    Dense,
}

impl Experiment {
    pub fn setup(&self) -> Setup {
        let problem = &self.problem;
        let support: Vec<String> = (problem.support.iter())
            .map(|column| (column + 1).to_string())
            .collect();
        let mut setup = Setup {
            dim: problem.dim(),
            degree: support.len(),
            support: support.join(" "),
            samples: problem.samples,
            test_samples: problem.test_samples,
            matrix: match &problem.mixing {
                Mixing::Identity => "identity".into(),
                Mixing::Rotation => "rotation".into(),
                Mixing::File(matrix) => matrix.name.clone(),
            },
            seed: problem.seed,
            ..Setup::default()
        };
        match problem.spectrum {
            Spectrum::Isotropic => setup.kappa = Some(1.0),
            Spectrum::Scaled { kappa } => setup.kappa = Some(kappa),
            Spectrum::Spiked { alpha, spikes } => {
                (setup.spike, setup.spikes) = (Some(alpha), Some(spikes));
            }
            Spectrum::PowerLaw { alpha } => setup.power_law = Some(alpha),
        }
        match self.learner {
            Learner::Network(network) => network.describe(&mut setup),
            Learner::Relu(ref baseline) => baseline.describe(&mut setup),
            Learner::Kernel(Kernel::Tangent) => setup.method = Method::Ntk,
            Learner::Kernel(Kernel::Polynomial { .. }) => setup.method = Method::Polynomial,
            Learner::Kernel(Kernel::Homogeneous { .. }) => setup.method = Method::Homogeneous,
        }
        setup
    }

    /// Draws the rows, learns and measures.
    pub fn run(&self, run: &Run<'_, f32>, backend: Backend<f32>) -> Result<Outcome> {
        let (problem, start) = (&self.problem, Instant::now());
        let outcome = match self.learner {
            Learner::Network(network) => network.run(problem, run, backend)?,
            Learner::Relu(ref baseline) => relu::run(baseline.as_ref(), problem, run.watcher)?,
            Learner::Kernel(kernel) => {
                let train = problem.dense(Split::Training)?;
                let fit = Regression::fit(kernel, &train, run.watcher)?;
                let test = fit.margins(&problem.dense(Split::Test)?);
                Outcome {
                    ridge: Some(fit.ridge),
                    ..Outcome::classified(&fit.margins(&train), &test)
                }
            }
        };
        Ok(Outcome {
            s_squared: problem.s_squared() as f32,
            d_eff: problem.effective_dim() as f32,
            seconds: start.elapsed().as_secs_f32(),
            ..outcome
        })
    }
}

impl Network {
    fn describe(&self, setup: &mut Setup) {
        let Self {
            shape, settings, ..
        } = self;
        let word = |word: &str| Some(word.to_owned());
        setup.method = match self.transform {
            Transform::None => Method::Mfld,
            Transform::Paper => Method::MfldTransformed,
            _ => Method::MfldCentred,
        };
        setup.particles = Some(shape.particles);
        setup.neuron = word(match shape.neuron {
            Neuron::Paper => "paper",
            Neuron::Weighted => "weighted",
        });
        setup.batch = (!settings.full_batch).then_some(shape.batch);
        setup.storage = word(match self.storage {
            Storage::Signs => "signs",
            Storage::Dense => "dense",
        });
        setup.steps = Some(settings.steps);
        setup.step_size = Some(settings.step_size);
        setup.schedule = word(match settings.schedule {
            StepSchedule::Constant => "constant",
            StepSchedule::Linear => "linear",
            StepSchedule::Late => "late",
        });
        setup.temperature = Some(settings.temperature);
        setup.anneal = Some(settings.rounds);
        setup.decay = Some(settings.decay);
        setup.scale = Some(settings.scale);
        setup.start_sd = Some(settings.start_sd);
        setup.noise = word(if settings.noise { "on" } else { "off" });
    }

    fn run(&self, problem: &Problem, run: &Run<'_, f32>, backend: Backend<f32>) -> Result<Outcome> {
        let mut memory = Memory::new::<f32>(&self.shape)?;
        let mut trainer =
            Trainer::with_backend(self.shape, self.settings, memory.arena(), backend)?;
        trainer.disable_scaler();
        let splits = [Split::Training, Split::Test];
        match self.storage {
            Storage::Signs => {
                let [train, test] = splits.map(|split| problem.signs(split));
                let (train, test) = (train?, test?);
                learn(problem, run, trainer, &train.samples()?, &test.samples()?)
            }
            Storage::Dense => {
                let [train, test] = splits.map(|split| problem.dense(split));
                let (train, test) = (train?, test?);
                if self.transform == Transform::None {
                    return learn(problem, run, trainer, &train.samples()?, &test.samples()?);
                }
                let [train, test] =
                    transformed(self.transform, [train, test], self.settings, backend)?;
                Ok(Outcome {
                    // The weights read other coordinates than the problem's.
                    support_share: None,
                    ..learn(problem, run, trainer, &train.samples()?, &test.samples()?)?
                })
            }
        }
    }
}

fn learn<D: Dataset<f32>>(
    problem: &Problem,
    run: &Run<'_, f32>,
    mut trainer: Trainer<'_, f32>,
    train: &D,
    test: &D,
) -> Result<Outcome> {
    let start = Instant::now();
    run.train(&mut trainer, train)?;
    let seconds_per_step = start.elapsed().as_secs_f32() / trainer.steps_taken() as f32;

    let train = Margins::of(&mut trainer, train)?;
    let test = Margins::of(&mut trainer, test)?;
    let (particles, settings) = (theory::particles(&trainer), trainer.settings());
    let support_share = theory::support_share(&particles, problem.readers()?);
    Ok(Outcome {
        test_log_loss: Some(test.log_loss() as f32),
        train_log_loss: Some(train.log_loss() as f32),
        regularised_risk: Some((train.log_loss() + theory::penalty(&particles, settings)) as f32),
        support_share: support_share.map(|share| share as f32),
        log_lsi_bound: theory::log_lsi_bound(settings),
        backend: Some(trainer.backend().name().into()),
        seconds_per_step: Some(seconds_per_step),
        ..Outcome::classified(&train, &test)
    })
}
