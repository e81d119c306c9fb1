//! The options of `mfld train`, and the recipe that they make.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use mfld::field::Families;
use mfld::{Neuron, NumberKind, Sampling};

use crate::command::dynamics::Dynamics;
use crate::command::options::{self, Compute, Force, NEURONS, NUMBERS, Reading, one_of};
use crate::fit::transform::Transform;
use crate::fit::{Batch, ClassWeight, Constraints, Effort, Input, Recipe};
use crate::model::ModelFile;
use crate::output::files::Kind;

const TRANSFORMS: &[(&str, Transform, &str)] = &[
    (
        "auto",
        Transform::Auto,
        "`diagonal` or `whiten` if it does better on held-out training rows, and otherwise `none`",
    ),
    ("none", Transform::None, ""),
    (
        "diagonal",
        Transform::Diagonal,
        "A factor for each column, for tables in which some columns are noise",
    ),
    (
        "full",
        Transform::Full,
        "A matrix, for signals that lie between the axes, or `whiten` if that does better; f32 only",
    ),
    (
        "whiten",
        Transform::Whiten,
        "For a signal in the difference of columns that move together",
    ),
    (
        "paper",
        Transform::Paper,
        "The matrix of the paper's estimator as printed, for comparison; f32 only",
    ),
];

const SAMPLINGS: &[(&str, Sampling, &str)] = &[
    (
        "residual",
        Sampling::Residual,
        "Skip most easy rows, and stop when the model no longer improves",
    ),
    (
        "uniform",
        Sampling::Uniform,
        "Every row alike, and noise at each of 8,000 steps",
    ),
];

const EFFORTS: &[(&str, Effort, &str)] = &[
    ("normal", Effort::Normal, ""),
    (
        "high",
        Effort::High,
        "Learn from a much larger model, for more accuracy at the same size; on the PC only",
    ),
];

#[derive(clap::Args, Clone)]
pub struct Args {
    /// A table with a column of labels (- for standard input), a labelled log, or a folder of recordings
    pub data: PathBuf,
    /// Rows to measure accuracy on [default: DATA's own test part; or a fifth of it is held out, then the model is trained again on all]
    #[arg(long, value_name = "DATA")]
    pub test: Option<PathBuf>,
    /// Where to save the model
    #[arg(long, short, value_name = "MODEL")]
    pub out: Option<PathBuf>,
    /// Continue this model's schedule, or start a new one from its particles if it has finished
    #[arg(long, value_name = "MODEL")]
    pub resume: Option<PathBuf>,
    /// How much time to spend on the model
    #[arg(long, value_parser = one_of(EFFORTS), default_value = "normal")]
    pub effort: Effort,
    /// The families of features for recordings, such as bands,ladder [default: chosen from DATA]
    #[arg(long, value_name = "LIST", value_parser = options::families)]
    pub features: Option<Families>,
    /// The most RAM that a window and its answer may take
    #[arg(long, value_name = "BYTES", value_parser = options::bytes)]
    pub ram: Option<usize>,
    /// The most flash that the model and its code may take
    #[arg(long, value_name = "BYTES", value_parser = options::bytes)]
    pub flash: Option<usize>,
    /// From one window of a stream to the next [default: a quarter of the window, or one window a gesture]
    #[arg(long, value_name = "ROWS")]
    pub hop: Option<NonZeroUsize>,
    /// Hidden units [default: 64]
    #[arg(long, value_name = "N")]
    pub particles: Option<usize>,
    /// Rows that go through the network at once, or `full` [default: 16]
    #[arg(long, value_name = "B|full", value_parser = options::batch)]
    pub batch: Option<Batch>,
    /// How a step picks its rows [default: residual, but uniform for a full batch or the paper's neuron]
    #[arg(long, value_parser = one_of(SAMPLINGS))]
    pub sampling: Option<Sampling>,
    /// The share of each label that is spread over all classes [default: up to 0.02 with residual sampling, 0.1 with chosen features, and less if classes are weighted]
    #[arg(long, value_name = "ε")]
    pub smoothing: Option<f32>,
    /// What a particle computes [default: weighted]
    #[arg(long, value_parser = one_of(NEURONS))]
    pub neuron: Option<Neuron>,
    /// The type to train in; i16 needs no FPU [default: f32]
    #[arg(long, value_parser = one_of(NUMBERS))]
    pub number: Option<NumberKind>,
    /// Amplify the columns or directions that matter [default: auto on the PC, and none on a board]
    #[arg(long, value_parser = one_of(TRANSFORMS))]
    pub transform: Option<Transform>,
    /// The share of known rows that are not called "none of these"; 1 refuses nothing [default: 0.99]
    #[arg(long, value_name = "FRACTION", value_parser = options::fraction)]
    pub keep: Option<f32>,
    /// The same for a detector, as the share of normal rows that it may call strange [default: 0.01]
    #[arg(long, value_name = "FRACTION", value_parser = options::fraction, conflicts_with = "keep")]
    pub false_alarms: Option<f32>,
    /// The most centres by which to tell strange rows, of all classes together [default: 32]
    #[arg(long = "centres", alias = "centers", value_name = "M", value_parser = clap::value_parser!(u16).range(0..=i64::from(Recipe::MAX_CENTERS)))]
    pub centers: Option<u16>,
    /// How much a class's rows count (may be repeated) [default: auto, which lifts rare classes]
    #[arg(long, value_name = "auto|balanced|none|CLASS=WEIGHT", value_parser = options::class_weight)]
    pub class_weight: Vec<ClassWeight>,
    /// Leave the probabilities as the network gives them, and save the trials that calibrate them
    #[arg(long)]
    pub no_calibration: bool,
    /// Store none of the recordings' examples in the model; a board then cannot add a class to it
    #[arg(long)]
    pub no_examples: bool,
    #[command(flatten)]
    pub force: Force,
    /// Draw the learning curve, a regressor's estimates against the true values, or a detector's alarms
    #[arg(long, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
    #[command(flatten)]
    pub compute: Compute,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub dynamics: Dynamics,
    #[command(flatten)]
    pub reading: Reading,
}

impl Args {
    /// Reads the data, which settles the task.
    pub fn input(&self, resumed: Option<ModelFile>) -> Result<Input<'_>> {
        Input::read(self.recipe()?, resumed)
    }

    /// Refuses outputs that cannot be written, or that would replace something in use.
    fn recipe(&self) -> Result<Recipe<'_>> {
        ensure!(
            !self.force.is_given || self.out.is_some() || self.plot.is_some(),
            "--force replaces the file of --out or --plot; give one, or leave it out"
        );
        let inputs = [
            Some(self.data.as_path()),
            self.test.as_deref(),
            self.out.as_deref(),
            self.resume.as_deref(),
        ];
        for (output, kind, in_use) in [
            (&self.out, Kind::Model, &inputs[..2]),
            (&self.plot, Kind::Plot, &inputs[..]),
        ] {
            output.iter().try_for_each(|path| {
                self.force
                    .check(path, kind, in_use.iter().flatten().copied())
            })?;
        }
        Ok(Recipe {
            data: &self.data,
            test: self.test.as_deref(),
            reading: self.reading.options(),
            constraints: Constraints {
                families: self.features,
                ram_bytes: self.ram,
                flash_bytes: self.flash,
                hop: self.hop.map(usize::from),
            },
            particles: self.particles,
            batch: self.batch,
            neuron: self.neuron,
            transform: self.transform,
            sampling: self.sampling,
            tune: Box::new(|mut settings| {
                settings.smoothing = self.smoothing.unwrap_or(settings.smoothing);
                self.dynamics.applied_to(settings)
            }),
            effort: self.effort,
            is_scalar: self.compute.is_scalar,
            keep: self.keep.or(self.false_alarms.map(Recipe::keep_for)),
            centers: self.centers.map(usize::from),
            class_weights: &self.class_weight,
            calibrates: !self.no_calibration,
            keeps_examples: !self.no_examples,
        })
    }
}
