//! `mfld train`, whose options and report the firmware's launcher shares.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail};
use mfld::field::Families;
use mfld::{Neuron, Number, NumberKind, Sampling};
use serde_json::{Value, json};

use super::dynamics::Dynamics;
use super::options::{self, Compute, Force, NEURONS, NUMBERS, Reading, one_of};
use super::terminal::{self, Terminal};
use super::{regress, report, watching};
use crate::dataset::TaskKind;
use crate::fit::transform::Transform;
use crate::fit::{Basis, Batch, ClassWeight, Effort, Engine, Fitted, Job, Recipe, Wishes};
use crate::model::ModelFile;
use crate::output::files::{self, Kind};
use crate::output::text::{counted, listed, quoted};
use crate::runtime::watch::Watcher;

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

pub fn run<N: Number>(args: &Args, resumed: Option<ModelFile>) -> Result<()> {
    let recipe = args.recipe()?;
    let data = recipe.read(resumed.as_ref())?;
    if resumed.is_none() && data.has_quantities(&recipe.reading) {
        return regress::train::<N>(args, recipe, &data);
    }
    let job = Job::<N>::prepare(recipe, data, resumed)?;
    let watcher = Terminal::catching_ctrl_c()?;
    let report = Report::of(args, &job, &watcher, &mut |trainer, stage| {
        let mut run = args.compute.schedule(&watcher, stage.title);
        run.watched = stage.test.filter(|_| args.plot.is_some());
        run.train(trainer, &stage.rows.samples()?)
    });
    drop(watcher);
    let report = report?;
    report.print(
        &format!("in {:.2} s", report.seconds),
        job.backend::<N>().name(),
        json!({}),
    )
}

impl Args {
    /// Reads the data for a classifier.
    pub fn job<N: Number>(&self, resumed: Option<ModelFile>) -> Result<Job<'_, N>> {
        let recipe = self.recipe()?;
        let data = recipe.read(resumed.as_ref())?;
        Job::prepare(recipe, data, resumed)
    }

    /// Refuses outputs that cannot be written, or that would replace something in use.
    fn recipe(&self) -> Result<Recipe<'_>> {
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
            wishes: Wishes {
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

/// What a whole job gave.
pub struct Report<'a, N: Number> {
    args: &'a Args,
    job: &'a Job<'a, N>,
    pub fitted: Fitted,
    seconds: f64,
}

impl<'a, N: Number> Report<'a, N> {
    /// Runs `job` on `engine`, and writes its files. The model is saved even if its training was stopped.
    pub fn of(
        args: &'a Args,
        job: &'a Job<'a, N>,
        watcher: &dyn Watcher,
        engine: Engine<'_, N>,
    ) -> Result<Self> {
        let started = Instant::now();
        let fitted = job.run(
            args.out.is_some(),
            &args.compute.schedule(watcher, ""),
            engine,
        )?;
        let (seconds, model) = (started.elapsed().as_secs_f64(), &fitted.model);
        let out = args.out.as_ref().filter(|_| fitted.is_whole);
        let saved = out.map(|path| model.save(path)).transpose()?;
        match (model.unfinished_on(), model.weights.header.step, saved) {
            (Some(_), step, None) => bail!("stopped at step {step}; nothing was saved"),
            (Some(_), step, Some(path)) => bail!(
                "stopped at step {step}; the model is saved, and --resume {} continues it",
                path.display()
            ),
            (None, ..) => {}
        }
        if let Some(path) = &args.plot {
            let plot = match fitted.evaluation.as_ref().filter(|_| job.is_detector) {
                Some(evaluation) => watching::detection_plot(evaluation),
                None => fitted.history.plot(),
            };
            files::save(path, plot?.as_bytes())?;
        }
        Ok(Self {
            args,
            job,
            fitted,
            seconds,
        })
    }

    /// Prints the notes and the result. `place` says in words where it ran, and the object `facts`
    /// says so in JSON.
    pub fn print(&self, place: &str, backend: &str, mut facts: Value) -> Result<()> {
        let Fitted {
            model,
            evaluation,
            held_out,
            transform,
            class_weights,
            ..
        } = &self.fitted;
        let (header, label) = (model.weights.header, &model.description.schema.label);
        let (rows, number, particles) = (
            self.job.train.rows.count(),
            N::KIND.name(),
            header.shape.particles,
        );
        self.print_notes();
        if self.args.json {
            report::add_scores(&mut facts, "test_", evaluation.as_ref());
            watching::add_detection(
                &mut facts,
                "test_",
                evaluation.as_ref().filter(|_| self.job.is_detector),
            );
            for (key, value) in [
                (
                    "task",
                    json!(
                        if self.job.is_detector {
                            TaskKind::Anomaly
                        } else {
                            TaskKind::Classify
                        }
                        .name()
                    ),
                ),
                ("centres", json!(model.centers())),
                ("held_out", json!(held_out.is_some())),
                ("held_out_by", json!(held_out.as_ref().map(Basis::describe))),
                ("label", json!((!label.is_empty()).then_some(label))),
                ("class_weights", json!(class_weights)),
                ("examples", json!(model.stored_examples())),
                ("classes", json!(model.classes())),
                ("rows", json!(rows)),
                ("inputs", json!(header.shape.inputs)),
                ("particles", json!(particles)),
                ("steps", json!(header.settings.steps)),
                (
                    "sampling",
                    json!(format!("{:?}", header.settings.sampling).to_lowercase()),
                ),
                ("seed", json!(header.settings.seed)),
                ("number", json!(number)),
                ("transform", json!(transform.name())),
                ("backend", json!(backend)),
                ("seconds", json!(self.seconds)),
            ] {
                facts[key] = value;
            }
            report::add_features::<N>(&mut facts, model);
            return terminal::print_json(&facts);
        }
        if let Some(evaluation) = evaluation {
            let part = if held_out.is_some() {
                "hold-out "
            } else {
                "test "
            };
            terminal::print(&match self.job.is_detector {
                true => watching::detection(evaluation, part),
                false => {
                    report::evaluation(evaluation, &format!("{part}accuracy"), model.classes())
                }
            })?;
        }
        if let Some(basis) = held_out {
            terminal::print(&format!("held out {}", basis.describe()))?;
        }
        if !label.is_empty() {
            terminal::print(&format!("the label is the column {}", quoted(label)))?;
        }
        if let Some(lines) = report::features::<N>(model) {
            terminal::print(&lines)?;
        }
        let saved = self.args.out.as_ref().map_or(String::new(), |path| {
            format!(", and saved {}", path.display())
        });
        let made = match self.job.is_detector {
            true => format!("a detector of {}", counted(model.centers(), "centre")),
            false => format!("{particles} particles"),
        };
        terminal::print(&format!(
            "trained {made} on {rows} rows {place} ({number}, {backend}){saved}"
        ))
    }

    fn print_notes(&self) {
        let Fitted {
            model,
            evaluation,
            class_weights,
            ..
        } = &self.fitted;
        match self.fitted.transform {
            chosen
                if chosen == self.job.transform()
                    || model.description.rich_features().is_some() => {}
            Transform::Diagonal => log::info!(
                "some columns matter far more than others, so they were amplified; `mfld inspect` shows which"
            ),
            Transform::Whiten => log::info!(
                "some columns move together, and their differences matter, so the inputs were whitened"
            ),
            _ => {}
        }
        let lifted: Vec<&String> = model
            .classes()
            .iter()
            .zip(class_weights)
            .filter(|(_, weight)| **weight > 1.0)
            .map(|(class, _)| class)
            .collect();
        if self.args.class_weight.is_empty() && !lifted.is_empty() {
            log::info!(
                "rows of {} count for more, so that they are found; --class-weight none counts all alike",
                listed(lifted)
            );
        }
        match evaluation {
            Some(evaluation) => report::note_missed(evaluation, model.classes()),
            None => log::info!(
                "the model has seen every row, so accuracy was not measured; --test gives others"
            ),
        }
        if self.args.out.is_some() {
            report::note_examples(model);
        }
        match &self.args.out {
            None => log::info!("the model was not saved; --out saves it"),
            Some(path) if self.job.description.has_units() => log::info!(
                "some columns did not fit {}, so the model rescales them; `mfld inspect {}` shows their units",
                N::KIND.name(),
                path.display()
            ),
            Some(_) => {}
        }
    }
}
