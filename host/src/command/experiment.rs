//! The options that define one experiment. `mfld sweep` takes a list for each of them.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use mfld::parity::{Parity, Spectrum};
use mfld::{Neuron, Number, Scaling, Settings, Shape};

use super::dynamics::Dynamics;
pub use super::options::Compute;
use super::options::{self, NEURONS, one_of};
use super::spelling::CommandLine;
use super::terminal::Terminal;
use crate::fit::Batch;
use crate::fit::transform::Transform;
use crate::research::parity::kernel::{HELD_OUT_PERIOD, Kernel, MAX_KERNEL_SAMPLES};
use crate::research::parity::{
    Experiment, Learner, MAX_MATRIX_DIM, Matrices, Method, Mixing, Network, Outcome, Problem,
    Setup, Storage,
};
use crate::runtime::memory::Memory;

/// The dynamics' defaults, which the options' own help cannot know.
pub const DEFAULTS: &str = "The dynamics default to the paper's: --steps 10000 --step-size 0.25 \
    --schedule constant --decay 0.1 --scale 15 --start-sd 1, and a --temperature of 0.1/d_eff, \
    which is 0.1·κ²/D. The seed also chooses the rows.\n\n\
    The ReLU methods take only these of the learner's and the dynamics' options:\n  \
    ntk-sgd          --particles 512 --batch 32 --step-size 128 --scale 10000\n  \
    two-phase        --particles 64 --batch 32 --step-size 64 --steps 1000\n  \
    gradient-flow    --particles 64 --step-size 1 --steps 2000 --decay 0.0001\n  \
    random-features  --particles 1024 --steps 200 --scale 256, which bounds the readout's norm";

/// The most readings in the training and test rows together: 2 GiB as `f32`.
const MAX_READINGS: usize = 1 << 29;
const DEFAULT_DEGREE: usize = 3;
const DEFAULT_PARTICLES: usize = 2000;
/// λ·d_eff. At d_eff = d/κ² it gives the paper's λ = 0.1·κ²/d.
const TEMPERATURE_FACTOR: f64 = 0.1;

pub const METHODS: &[(&str, Method, &str)] = &[
    ("mfld", Method::Mfld, "Mean-field Langevin dynamics"),
    (
        "mfld-transformed",
        Method::MfldTransformed,
        "The same after the gradient-covariance transform, as the paper prints it",
    ),
    (
        "mfld-centred",
        Method::MfldCentred,
        "The same after the centred, diagonal transform of `mfld train`",
    ),
    (
        "ntk-sgd",
        Method::NtkSgd,
        "A wide ReLU network in the lazy regime, by one pass of SGD",
    ),
    (
        "two-phase",
        Method::TwoPhase,
        "A narrow ReLU network: one step on the first layer, then SGD on the second",
    ),
    (
        "gradient-flow",
        Method::GradientFlow,
        "A mean-field ReLU network by full-batch steps, with weak decay and no noise",
    ),
    (
        "random-features",
        Method::RandomFeatures,
        "A frozen ReLU layer under a readout of bounded norm",
    ),
    (
        "ntk",
        Method::Ntk,
        "Kernel ridge regression with the tangent kernel of a two-layer ReLU network",
    ),
    (
        "polynomial",
        Method::Polynomial,
        "The same with the polynomial kernel (1 + z·z′)^K",
    ),
    (
        "homogeneous",
        Method::Homogeneous,
        "The same with (z·z′)^K, which spends nothing on most lower degrees",
    ),
];
const STORAGES: &[(&str, Storage, &str)] = &[
    (
        "signs",
        Storage::Signs,
        "One bit a reading, with products by table lookup",
    ),
    ("dense", Storage::Dense, "One f32 a reading"),
];

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Problem")]
pub struct ExperimentArgs {
    /// The coordinates in a row
    #[arg(long, value_name = "D", default_value_t = 300)]
    pub dim: usize,
    /// The coordinates whose signs make the label [default: 3]
    #[arg(long, value_name = "K")]
    pub degree: Option<usize>,
    /// Which coordinates those are, counted from 1 [default: the first K]
    #[arg(long, value_name = "J,J,…", value_delimiter = ',')]
    pub support: Vec<usize>,
    /// Training rows
    #[arg(long, value_name = "n", default_value_t = 1000)]
    pub samples: usize,
    /// Fresh rows to measure accuracy on
    #[arg(long, value_name = "ROWS", default_value_t = 10_000)]
    pub test_samples: usize,
    /// Make the support's coordinates κ times as large as the others [default: 1]
    #[arg(long, value_name = "κ", group = "spectrum")]
    pub kappa: Option<f32>,
    /// Make them D^(α/2) times as large instead, for α from 0 to 1
    #[arg(long, value_name = "α", group = "spectrum")]
    pub spike: Option<f32>,
    /// With --spike, enlarge only the first K* of them [default: K]
    #[arg(long, value_name = "K*", requires = "spike")]
    #[arg(conflicts_with_all = ["kappa", "power_law"])]
    pub spikes: Option<usize>,
    /// Give coordinate j a variance in proportion to j^-α instead, for α from 0 to 4
    #[arg(long, value_name = "α", group = "spectrum")]
    pub power_law: Option<f32>,
    /// Then turn every row by one random rotation
    #[arg(long)]
    pub rotate: bool,
    /// Then multiply every row by this invertible D × D matrix
    #[arg(long, value_name = "FILE", conflicts_with = "rotate")]
    pub matrix: Option<PathBuf>,

    /// What learns the problem
    #[arg(long, value_parser = one_of(METHODS), default_value = "mfld", help_heading = "Learner")]
    pub method: Method,
    /// Hidden units [default: 2000 for MFLD]
    #[arg(long, value_name = "N", help_heading = "Learner")]
    pub particles: Option<usize>,
    /// What a particle computes
    #[arg(long, value_parser = one_of(NEURONS), default_value = "paper", help_heading = "Learner")]
    pub neuron: Neuron,
    /// Rows in a step, or `full` [default: full for MFLD]
    #[arg(long, value_name = "B|full", value_parser = options::batch)]
    #[arg(help_heading = "Learner")]
    pub batch: Option<Batch>,
    /// How the rows are held [default: signs, or dense with a matrix or rotation]
    #[arg(long, value_parser = one_of(STORAGES), help_heading = "Learner")]
    pub storage: Option<Storage>,

    #[command(flatten)]
    pub dynamics: Dynamics,
}

impl ExperimentArgs {
    pub fn experiment(&self, matrices: &mut Matrices) -> Result<Experiment> {
        let problem = self.problem(matrices)?;
        let degree = problem.support.len() as i32;
        let learner = match self.method {
            Method::Mfld => Learner::Network(self.network(&problem, Transform::None)?),
            Method::MfldTransformed => Learner::Network(self.network(&problem, Transform::Paper)?),
            Method::MfldCentred => Learner::Network(self.network(&problem, Transform::Diagonal)?),
            Method::NtkSgd => self.ntk_sgd()?,
            Method::TwoPhase => self.two_phase()?,
            Method::GradientFlow => self.gradient_flow()?,
            Method::RandomFeatures => self.random_features()?,
            Method::Ntk => Learner::Kernel(Kernel::Tangent),
            Method::Polynomial => Learner::Kernel(Kernel::Polynomial { degree }),
            Method::Homogeneous => Learner::Kernel(Kernel::Homogeneous { degree }),
        };
        ensure!(
            !matches!(learner, Learner::Kernel(_))
                || (HELD_OUT_PERIOD..=MAX_KERNEL_SAMPLES).contains(&self.samples),
            "with a kernel method, --samples must be from {HELD_OUT_PERIOD} to {MAX_KERNEL_SAMPLES}"
        );
        Ok(Experiment { problem, learner })
    }

    fn network(&self, problem: &Problem, transform: Transform) -> Result<Network> {
        ensure!(
            !transform.mixes() || problem.dim() <= MAX_MATRIX_DIM,
            "with this method, --dim may be at most {MAX_MATRIX_DIM}; use mfld-centred"
        );
        let has_signs = matches!(problem.mixing, Mixing::Identity) && transform == Transform::None;
        let storage = self.storage.unwrap_or(if has_signs {
            Storage::Signs
        } else {
            Storage::Dense
        });
        ensure!(
            has_signs || storage == Storage::Dense,
            "a matrix, rotation or transform gives readings of many sizes, which signs cannot hold; leave out --storage"
        );

        let temperature = TEMPERATURE_FACTOR / problem.effective_dim();
        let mut settings = self
            .dynamics
            .applied_to(Settings::paper(temperature as f32));
        let batch = self.batch.unwrap_or(Batch::Full);
        settings.full_batch = batch == Batch::Full;
        settings.check::<f32>().with_context(|| {
            let temperature = settings.temperature;
            format!("these settings, with --temperature {temperature}, cannot be used")
        })?;

        let batch = match batch {
            Batch::Rows(rows) => rows,
            Batch::Full => problem.samples,
        };
        let particles = self.particles.unwrap_or(DEFAULT_PARTICLES);
        let shape = Shape::new(problem.dim(), particles, 2)
            .with_neuron(self.neuron)
            .with_batch(batch);
        Memory::check::<f32>(&shape)?;
        Ok(Network {
            shape,
            settings,
            storage,
            transform,
        })
    }

    /// Checks the options, and draws nothing yet.
    pub fn problem(&self, matrices: &mut Matrices) -> Result<Problem> {
        let dim = self.dim;
        ensure!(
            (1..=f32::MAX_INPUTS).contains(&dim),
            "--dim must be from 1 to {}",
            f32::MAX_INPUTS
        );
        ensure!(
            self.samples.min(self.test_samples) > 0,
            "--samples and --test-samples must be 1 or more"
        );
        ensure!(
            self.samples.saturating_add(self.test_samples) <= MAX_READINGS / dim,
            "at --dim {dim}, --samples and --test-samples may sum to at most {}",
            MAX_READINGS / dim
        );
        let support = self.support()?;
        let parity = Parity::new(dim, &support).map_err(|_| {
            anyhow!("--support must list different coordinates from 1 to {dim}, which is --dim")
        })?;
        let (spectrum, limits) = self.spectrum(support.len());
        let mut scales = vec![0.0; dim];
        parity
            .scales(spectrum, &mut scales)
            .map_err(|_| anyhow!(limits))?;
        Ok(Problem {
            mixing: self.mixing(&scales, matrices)?,
            support,
            spectrum,
            scales,
            samples: self.samples,
            test_samples: self.test_samples,
            seed: self.dynamics.seed.unwrap_or(0),
        })
    }

    fn support(&self) -> Result<Vec<usize>> {
        match (self.degree, self.support.len()) {
            (degree, 0) => {
                let degree = degree.unwrap_or(DEFAULT_DEGREE);
                ensure!(
                    (1..=self.dim).contains(&degree),
                    "--degree is {degree}, but must be from 1 to {}, which is --dim",
                    self.dim
                );
                Ok((0..degree).collect())
            }
            (Some(degree), listed) if degree != listed => {
                bail!("--degree is {degree}, but --support lists {listed}; leave out --degree")
            }
            _ => Ok(self.support.iter().map(|j| j.wrapping_sub(1)).collect()),
        }
    }

    /// The spectrum, and what to say if the core refuses it.
    fn spectrum(&self, degree: usize) -> (Spectrum, &'static str) {
        if let Some(alpha) = self.spike {
            let spikes = self.spikes.unwrap_or(degree);
            let limits = "--spike must be from 0 to 1, and --spikes at most the degree";
            (Spectrum::Spiked { alpha, spikes }, limits)
        } else if let Some(alpha) = self.power_law {
            let limits = "--power-law must be from 0 to 4";
            (Spectrum::PowerLaw { alpha }, limits)
        } else {
            let kappa = self.kappa.unwrap_or(1.0);
            let limits = "--kappa must be from 0.0001 to 10000";
            (Spectrum::Scaled { kappa }, limits)
        }
    }

    fn mixing(&self, scales: &[f32], matrices: &mut Matrices) -> Result<Mixing> {
        let dim = scales.len();
        let (mixing, largest_reading) = if let Some(path) = &self.matrix {
            let matrix = matrices.open(path)?;
            let rows = matrix.inverse.nrows();
            ensure!(
                rows == dim,
                "{} has {rows} rows, but --dim is {dim}; give --dim {rows}",
                path.display()
            );
            let reach = |row: &[f32]| row.iter().zip(scales).map(|(a, s)| a.abs() * s).sum();
            let largest = matrix.entries.chunks(dim).map(reach).fold(0.0, f32::max);
            (Mixing::File(matrix), largest)
        } else if self.rotate {
            ensure!(
                dim <= MAX_MATRIX_DIM,
                "with --rotate, --dim may be at most {MAX_MATRIX_DIM}"
            );
            let length = scales.iter().map(|scale| scale * scale).sum::<f32>().sqrt();
            (Mixing::Rotation, length)
        } else {
            return Ok(Mixing::Identity);
        };
        ensure!(
            largest_reading <= Scaling::MAX_LIMIT,
            "a reading could reach {largest_reading:e}, and the trainer would clip it at {}; scale the problem down",
            Scaling::MAX_LIMIT
        );
        Ok(mixing)
    }
}

/// The options that say how a problem is learned, and whether a run with this `setup` has a use for each.
fn learning_options(setup: &Setup) -> [(&'static str, bool); 14] {
    let is_mfld = setup.neuron.is_some();
    [
        ("particles", setup.particles.is_some()),
        ("neuron", is_mfld),
        ("backend", is_mfld),
        ("batch", is_mfld || setup.batch.is_some()),
        ("storage", setup.storage.is_some()),
        ("steps", setup.steps.is_some()),
        ("step-size", setup.step_size.is_some()),
        ("schedule", setup.schedule.is_some()),
        ("temperature", setup.temperature.is_some()),
        ("anneal", setup.anneal.is_some()),
        ("decay", setup.decay.is_some()),
        ("scale", setup.scale.is_some()),
        ("start-sd", setup.start_sd.is_some()),
        ("no-noise", setup.noise.is_some()),
    ]
}

pub fn learning_names() -> impl Iterator<Item = &'static str> {
    learning_options(&Setup::default())
        .into_iter()
        .map(|(name, _)| name)
}

/// Refuses an option that none of these runs has a use for.
pub fn refuse_unused(line: &CommandLine, setups: &[Setup]) -> Result<()> {
    let is_unused =
        |name: &&str| !(setups.iter()).any(|setup| learning_options(setup).contains(&(name, true)));
    line.refuse(
        learning_names().filter(is_unused),
        "this --method has no such setting",
    )
}

impl Compute {
    /// `title` stands before the progress bar.
    pub fn run(&self, experiment: &Experiment, title: &str) -> Result<Outcome> {
        experiment.run(&self.schedule(&Terminal::default(), title), self.backend())
    }
}
