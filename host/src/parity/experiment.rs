//! One run: a problem, what learns it, and what is measured afterwards.

use std::num::NonZeroUsize;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use mfld::parity::{Spectrum, Split};
use mfld::{Dataset, Neuron, Settings, Shape, StepSchedule, Trainer};

use super::kernel::{HELD_OUT_PERIOD, Kernel, MAX_KERNEL_SAMPLES, Regression};
use super::problem::{Mixing, Problem};
use super::theory::{self, Margins};
use super::{ExperimentArgs, Matrices, Method, Outcome, Setup, Storage};
use crate::memory::Memory;
use crate::training::{BackendArg, Batch, Run};

/// λ·d_eff. At d_eff = d/κ² it gives the paper's λ = 0.1·κ²/d.
const TEMPERATURE_FACTOR: f64 = 0.1;

/// The options that choose how a run is computed, and not what.
#[derive(clap::Args, Clone, Copy, Debug, Default)]
pub struct Compute {
    /// The most threads to use; the result is the same for any number [default: one for each core]
    #[arg(long, value_name = "T")]
    pub threads: Option<NonZeroUsize>,
    /// The kernels to use
    #[arg(long, value_enum, default_value_t)]
    pub backend: BackendArg,
}

/// A run whose options have been checked.
#[derive(Clone, Debug)]
pub struct Experiment {
    pub problem: Problem,
    learner: Learner,
}

#[derive(Clone, Copy, Debug)]
enum Learner {
    Network(Network),
    Kernel(Kernel),
}

#[derive(Clone, Copy, Debug)]
struct Network {
    shape: Shape,
    settings: Settings,
    storage: Storage,
}

impl Experiment {
    pub fn new(args: &ExperimentArgs, matrices: &mut Matrices) -> Result<Self> {
        let problem = Problem::new(args, matrices)?;
        let degree = problem.support.len() as i32;
        let learner = match args.method {
            Method::Mfld => Learner::Network(Network::new(args, &problem)?),
            Method::Ntk => Learner::Kernel(Kernel::Tangent),
            Method::Polynomial => Learner::Kernel(Kernel::Polynomial { degree }),
            Method::Homogeneous => Learner::Kernel(Kernel::Homogeneous { degree }),
        };
        ensure!(
            args.method == Method::Mfld
                || (HELD_OUT_PERIOD..=MAX_KERNEL_SAMPLES).contains(&args.samples),
            "with a kernel method, --samples must be from {HELD_OUT_PERIOD} to {MAX_KERNEL_SAMPLES}"
        );
        Ok(Self { problem, learner })
    }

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
            Learner::Kernel(Kernel::Tangent) => setup.method = Method::Ntk,
            Learner::Kernel(Kernel::Polynomial { .. }) => setup.method = Method::Polynomial,
            Learner::Kernel(Kernel::Homogeneous { .. }) => setup.method = Method::Homogeneous,
        }
        setup
    }

    /// Draws the rows, learns and measures. `title` stands before the progress bar.
    pub fn run(&self, title: &str, compute: Compute) -> Result<Outcome> {
        let (problem, start) = (&self.problem, Instant::now());
        let outcome = match self.learner {
            Learner::Network(network) => network.run(problem, title, compute)?,
            Learner::Kernel(kernel) => {
                let train = problem.dense(Split::Training)?;
                let fit = Regression::fit(kernel, &train)?;
                let test = fit.margins(&problem.dense(Split::Test)?);
                Outcome {
                    ridge: Some(fit.ridge),
                    ..classified(&fit.margins(&train), &test)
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
    fn new(args: &ExperimentArgs, problem: &Problem) -> Result<Self> {
        let has_signs = matches!(problem.mixing, Mixing::Identity);
        let storage = args.storage.unwrap_or(if has_signs {
            Storage::Signs
        } else {
            Storage::Dense
        });
        ensure!(
            has_signs || storage == Storage::Dense,
            "a matrix or rotation gives readings of many sizes, which signs cannot hold; leave out --storage"
        );

        let temperature = TEMPERATURE_FACTOR / problem.effective_dim();
        let mut settings = args
            .dynamics
            .applied_to(Settings::paper(temperature as f32));
        settings.full_batch = args.batch == Batch::Full;
        settings.check::<f32>().with_context(|| {
            let temperature = settings.temperature;
            format!("these settings, with --temperature {temperature}, cannot be used")
        })?;

        let batch = match args.batch {
            Batch::Rows(rows) => rows,
            Batch::Full => problem.samples,
        };
        let shape = Shape::new(problem.dim(), args.particles, 2)
            .with_neuron(args.neuron.into())
            .with_batch(batch);
        Memory::check::<f32>(&shape)?;
        Ok(Self {
            shape,
            settings,
            storage,
        })
    }

    fn describe(&self, setup: &mut Setup) {
        let Self {
            shape, settings, ..
        } = self;
        let word = |word: &str| Some(word.to_owned());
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
        });
        setup.temperature = Some(settings.temperature);
        setup.anneal = Some(settings.rounds);
        setup.decay = Some(settings.decay);
        setup.scale = Some(settings.scale);
        setup.start_sd = Some(settings.start_sd);
        setup.noise = word(if settings.noise { "on" } else { "off" });
    }

    fn run(&self, problem: &Problem, title: &str, compute: Compute) -> Result<Outcome> {
        let mut memory = Memory::new::<f32>(&self.shape)?;
        let backend = compute.backend.get();
        let mut trainer =
            Trainer::with_backend(self.shape, self.settings, memory.arena(), backend)?;
        trainer.disable_scaler();
        let run = Run {
            title,
            threads: compute.threads,
            watched: None,
        };
        let splits = [Split::Training, Split::Test];
        match self.storage {
            Storage::Signs => {
                let [train, test] = splits.map(|split| problem.signs(split));
                let (train, test) = (train?, test?);
                learn(problem, &run, trainer, &train.samples()?, &test.samples()?)
            }
            Storage::Dense => {
                let [train, test] = splits.map(|split| problem.dense(split));
                let (train, test) = (train?, test?);
                learn(problem, &run, trainer, &train.samples()?, &test.samples()?)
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
        ..classified(&train, &test)
    })
}

fn classified(train: &Margins, test: &Margins) -> Outcome {
    Outcome {
        test_accuracy: test.accuracy(),
        train_accuracy: train.accuracy(),
        margin: train.smallest() as f32,
        test_margin: test.smallest() as f32,
        ..Outcome::default()
    }
}
