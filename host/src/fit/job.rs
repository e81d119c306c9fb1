//! A training job: its data read, and its shape and settings settled and checked.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use mfld::model::Task;
use mfld::{Backend, Neuron, Number, Sampling, Settings, Shape};

use super::centers::DEFAULT_CENTERS;
use super::transform::Transform;
use super::{ClassWeight, Pool, Wishes, features, limits, resume, weighting};
use crate::boards::capacity::Capacity;
use crate::dataset::{Array, Data, Description, Labels, Parts, ReadOptions, Rows, TaskKind};
use crate::fit::windows;
use crate::model::ModelFile;
use crate::output::text::counted;
use crate::runtime::memory::Memory;

/// A few examples with many features that say much the same are fitted long before they are well told apart.
const RECORDINGS_PATIENCE: u32 = 256;
/// With more features than the statistics, softer labels keep the network from resting on a few of them.
const RICH_SMOOTHING: f32 = 0.1;

/// A detector cannot set its limit from fewer examples.
const FEWEST_NORMAL: usize = 8;

/// What to train on, and how. Whatever is `None` takes its default, or the resumed model's.
pub struct Recipe<'a> {
    /// Empty, if the data comes from no file.
    pub data: &'a Path,
    pub test: Option<&'a Path>,
    pub reading: ReadOptions,
    pub wishes: Wishes,
    pub particles: Option<usize>,
    pub batch: Option<Batch>,
    pub neuron: Option<Neuron>,
    pub sampling: Option<Sampling>,
    pub transform: Option<Transform>,
    /// Changes the default settings, or the resumed model's.
    pub tune: Box<dyn Fn(Settings) -> Settings + Sync + 'a>,
    pub effort: Effort,
    pub is_scalar: bool,
    /// The share of known rows that "none of these" must spare.
    pub keep: Option<f32>,
    /// The most centres by which to tell strange rows.
    pub centers: Option<usize>,
    pub class_weights: &'a [ClassWeight],
    pub calibrates: bool,
    /// Whether a model of recordings carries some of its examples.
    pub keeps_examples: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Batch {
    Rows(usize),
    Full,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    Normal,
    /// The network learns from a larger model of the rows.
    High,
}

pub struct Job<'a, N: Number> {
    pub recipe: Recipe<'a>,
    pub description: Description,
    pub train: Pool<N>,
    pub test: Option<Rows<N>>,
    /// The model to go on from, in this job's number type, units and classes.
    pub resumed: Option<ModelFile>,
    /// Whether this job takes up a schedule where it was stopped.
    pub continues: bool,
    /// What the model will remember of it, but for whitening.
    pub(super) task: Task,
    /// Each class's weight, or 0 for the default.
    pub(super) class_weights: Vec<f32>,
    /// Whether any other class is an anomaly to its model.
    pub is_detector: bool,
    /// The most centres that its model gets.
    pub(super) centers: usize,
    /// Whether its networks also train on blurred copies of the rows.
    pub(super) blurs: bool,
    /// The most that one class's rows will count for against another's.
    imbalance: usize,
}

impl Default for Recipe<'_> {
    /// What `mfld train` does with no options.
    fn default() -> Self {
        Self {
            data: Path::new(""),
            test: None,
            reading: ReadOptions::default(),
            wishes: Wishes::default(),
            particles: None,
            batch: None,
            neuron: None,
            sampling: None,
            transform: None,
            tune: Box::new(|settings| settings),
            effort: Effort::Normal,
            is_scalar: false,
            keep: None,
            centers: None,
            class_weights: &[],
            calibrates: true,
            keeps_examples: true,
        }
    }
}

impl Recipe<'_> {
    /// The most `centers` that may be asked for.
    pub const MAX_CENTERS: u16 = 1024;

    /// The `keep` of a detector that may call this share of normal rows strange.
    pub fn keep_for(false_alarms: f32) -> f32 {
        (1.0 - false_alarms).max(f32::MIN_POSITIVE)
    }

    /// The test data that was named, or else the data itself if it has a part for testing.
    pub(super) fn test_path(&self) -> Option<&Path> {
        self.test.or(Parts::of(self.data).test.map(|_| self.data))
    }

    /// What messages call the data.
    fn data_name(&self) -> String {
        match self.data == "" {
            true => Array::NAME.to_owned(),
            false => self.data.display().to_string(),
        }
    }

    /// Reads the data, as any `resumed` model's was read.
    pub fn read(&self, resumed: Option<&ModelFile>) -> Result<Data> {
        let Some(model) = resumed else {
            return windows::read(self.data, &self.reading);
        };
        ensure!(
            !model.is_regressor(),
            "a regressor cannot be resumed; train it again on all rows, or give `mfld teach` reference readings"
        );
        Data::read_like(
            &model.description,
            self.data,
            &self.reading,
            Labels::Growing,
        )
    }
}

impl<'a, N: Number> Job<'a, N> {
    /// Whatever is wrong with the data or with the recipe is refused here.
    pub fn prepare(recipe: Recipe<'a>, data: Data, resumed: Option<ModelFile>) -> Result<Self> {
        ensure!(
            !data.has_quantities(&recipe.reading),
            "the labels are quantities, and only a classifier can be resumed or trained on an emulated board; use `mfld train` alone, or give --task classify"
        );
        let stopped_on = resumed.as_ref().and_then(ModelFile::unfinished_on);
        let checksum = data.checksum();
        let is_same_data = stopped_on.is_none_or(|old| old == checksum)
            && resumed
                .as_ref()
                .is_none_or(|model| model.classes() == data.classes());
        let resumed = resumed
            .map(|model| resume::adapted::<N>(model, &data))
            .transpose()?;
        let description = match &resumed {
            Some(model) => resume::description(model, &recipe.wishes)?,
            None => features::describe::<N>(
                &data,
                &recipe.wishes,
                recipe.particles.unwrap_or(Shape::DEFAULT_PARTICLES),
                recipe.centers.unwrap_or(DEFAULT_CENTERS),
                recipe.reading.task == Some(TaskKind::Anomaly),
            )?,
        };
        let mut rows = data.rows_as_met(&description)?;
        if let Some(model) = &resumed {
            resume::rehearse(model, &mut rows, recipe.data)?;
        }

        let (old_task, mut class_weights) = resumed
            .as_ref()
            .and_then(|model| model.task.clone())
            .unzip();
        let (classes, class_weights) = (
            &description.schema.classes,
            class_weights.get_or_insert_default(),
        );
        class_weights.resize(classes.len(), 0.0);
        for wish in recipe.class_weights {
            wish.apply(class_weights, classes, &rows.counts(classes.len()))?;
        }
        ensure!(
            classes.len() > 1 || recipe.reading.task != Some(TaskKind::Classify),
            "{} has only one class; add a second, or give --task anomaly",
            recipe.data_name()
        );
        let is_detector = recipe.reading.task == Some(TaskKind::Anomaly)
            || classes.len() == 1
            || resumed
                .as_ref()
                .is_some_and(|model| model.is_detector() && model.classes() == classes);
        ensure!(
            !is_detector || rows.count() >= FEWEST_NORMAL,
            "{} has {} to learn what is normal from, and that takes {FEWEST_NORMAL}; add more, or a second class",
            recipe.data_name(),
            counted(rows.count(), "example")
        );
        let particles = resumed
            .as_ref()
            .map(|model| model.shape().particles)
            .or(recipe.particles);
        let served = description
            .windowing
            .as_ref()
            .zip(particles)
            .and_then(|(own, particles)| {
                Capacity::of_served(N::KIND, particles, own.shape.channels, classes.len())
            });
        let mut job = Self {
            is_detector,
            centers: recipe.centers.unwrap_or(
                served
                    .map_or(usize::MAX, |(_, board)| board.centers)
                    .min(DEFAULT_CENTERS.max(2 * classes.len())),
            ),
            imbalance: weighting::imbalance(class_weights, &rows.counts(classes.len())),
            test: recipe
                .test_path()
                .map(|path| {
                    description.read(
                        path,
                        &recipe.reading,
                        if is_detector {
                            Labels::Growing
                        } else {
                            Labels::Known
                        },
                    )
                })
                .transpose()?,
            blurs: features::needs_blur(&data, &description)?,
            train: Pool::new(rows, &data),
            task: Task {
                unfinished_on: Some(checksum),
                whitens: old_task.is_some_and(|old| old.whitens),
                calibrates: recipe.calibrates
                    && old_task.map_or(resumed.is_none(), |old| old.calibrates),
                keep: recipe
                    .keep
                    .or(old_task.map(|old| old.keep))
                    .unwrap_or(limits::DEFAULT_KEEP),
            },
            class_weights: std::mem::take(class_weights),
            continues: false,
            recipe,
            description,
            resumed,
        };
        if let Some(model @ ModelFile { weights, .. }) = &job.resumed
            && (stopped_on.is_some() || !weights.is_finished())
        {
            // One that has not begun may still be replaced.
            let is_kept = weights.header.step > 0
                || weights.header.settings == job.settings(job.train.rows.count());
            job.continues = is_kept && is_same_data && !model.is_pending();
            if !is_same_data {
                log::info!(
                    "the model was stopped on other data, so a new schedule starts from its particles"
                );
            }
        }
        job.check()?;
        Ok(job)
    }

    /// The kernels for `M`. Floats that serve an `i16` model must give the same bytes everywhere too.
    pub fn backend<M: Number>(&self) -> Backend<M> {
        if self.recipe.is_scalar || M::KIND != N::KIND {
            Backend::scalar()
        } else {
            Backend::best()
        }
    }

    /// The shape for training on so many rows.
    pub fn shape(&self, rows: usize, transform: Transform) -> Shape {
        let mut shape = match &self.resumed {
            Some(model) => model.weights.header.shape,
            None => Shape::new(
                self.train.rows.inputs,
                Shape::DEFAULT_PARTICLES,
                self.description.schema.classes.len(),
            ),
        };
        // One class needs no network, so it gets the least.
        if shape.classes == 1 && self.resumed.is_none() {
            (shape.particles, shape.max_classes) = (1, Some(1));
        }
        shape.particles = self.recipe.particles.unwrap_or(shape.particles);
        shape.neuron = self.recipe.neuron.unwrap_or(shape.neuron);
        shape.mixing |= transform.mixes();
        let settings = self.settings(rows);
        if settings.sampling == Sampling::Residual {
            shape.rows = rows;
        }
        match self.recipe.batch {
            Some(Batch::Rows(batch)) => shape.with_batch(batch),
            _ if settings.full_batch => shape.with_batch(rows),
            _ => shape,
        }
    }

    /// The settings for training on so many rows.
    pub fn settings(&self, rows: usize) -> Settings {
        let mut settings = match &self.resumed {
            Some(model) => model.weights.next_settings(),
            None if self.recipe.sampling == Some(Sampling::Uniform) || self.is_always_uniform() => {
                Settings::uniform(rows)
            }
            None => self.defaults(rows),
        };
        settings.sampling = self.recipe.sampling.unwrap_or(settings.sampling);
        settings = (self.recipe.tune)(settings);
        if self.description.schema.classes.len() == 1 {
            settings = settings.with_steps(settings.rounds.into());
        }
        settings.full_batch = self
            .recipe
            .batch
            .map_or(settings.full_batch, |batch| batch == Batch::Full);
        settings
    }

    fn defaults(&self, rows: usize) -> Settings {
        let mut settings = Settings::for_rows(rows);
        if self.description.rich_features().is_some() {
            settings.smoothing = RICH_SMOOTHING;
        }
        settings = settings.weighing(1, self.imbalance);
        if self.description.windowing.is_some() {
            settings.patience = settings.patience.max(RECORDINGS_PATIENCE);
            settings.steps = Settings::PATIENCES * settings.patience;
        }
        settings
    }

    fn is_always_uniform(&self) -> bool {
        self.recipe.batch == Some(Batch::Full) || self.recipe.neuron == Some(Neuron::Paper)
    }

    /// The resumed model's transform, or the one that was asked for.
    pub fn transform(&self) -> Transform {
        match &self.resumed {
            Some(_) if self.task.whitens => Transform::Whiten,
            Some(model) => Transform::of(&model.weights),
            None => self.recipe.transform.unwrap_or(Transform::Auto),
        }
    }

    fn check(&self) -> Result<()> {
        let (rows, transform) = (self.train.rows.count(), self.transform());
        let (mut shape, settings) = (self.shape(rows, transform), self.settings(rows));
        if let Some(ModelFile { weights, .. }) = &self.resumed {
            let header = weights.header;
            ensure!(
                (shape.particles, shape.neuron) == (header.shape.particles, header.shape.neuron),
                "a resumed model keeps its {} particles and its neuron; leave out --particles and --neuron",
                header.shape.particles
            );
            ensure!(
                self.recipe.transform.is_none_or(|asked| {
                    [transform, Transform::Auto].contains(&asked)
                        || (asked, transform) == (Transform::Full, Transform::Whiten)
                }),
                "a resumed model keeps its transform, {}; leave out --transform",
                transform.name()
            );
            let is_same_batch = settings.full_batch || shape.batch == header.shape.batch;
            ensure!(
                !self.continues || (settings == header.settings && is_same_batch),
                "the model stopped at step {} of {} and goes on with its own settings; leave out the options that change them",
                header.step,
                header.settings.steps
            );
        }
        ensure!(
            self.recipe.sampling != Some(Sampling::Residual)
                || !(settings.full_batch || shape.neuron == Neuron::Paper),
            "a full batch and the paper's neuron take every row alike; leave out --sampling"
        );
        ensure!(
            self.recipe.effort == Effort::Normal
                || !(self.resumed.is_some() || self.is_always_uniform()),
            "--effort high trains a new network of weighted neurons in batches; leave out --resume, --batch full and --neuron paper"
        );
        transform.check(shape.inputs)?;
        shape.mixing &= transform != Transform::Whiten;
        Memory::check::<N>(&shape)?;
        settings
            .check::<N>()
            .context("these settings cannot be used")
    }
}
