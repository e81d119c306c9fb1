//! The networks of a classifier: their shape and settings, their start, and the weights that they leave.

use anyhow::Result;
use mfld::{Number, NumberKind, Sampling, Settings, Shape, Trainer};

use super::blur;
use crate::dataset::Rows;
use crate::fit::run::{Engine, History, Run, Stage};
use crate::fit::setup::Setup;
use crate::fit::spread;
use crate::fit::transform::{Transform, Whitening};
use crate::model::{ModelFile, Weights};
use crate::runtime::memory::Memory;

/// A few examples with many features that say much the same are fitted long before they are well told apart.
const RECORDINGS_PATIENCE: u32 = 512;
/// With more features than the statistics, softer labels keep the network from resting on a few of them.
const RICH_SMOOTHING: f32 = 0.1;

/// Makes each network of one job, for all of its rows or for some.
pub struct Networks<'a, N> {
    pub setup: &'a Setup<'a, N>,
    /// Whether they also train on blurred copies of the rows.
    pub blurs: bool,
    /// The most that one class's rows will count for against another's.
    pub imbalance: usize,
}

impl<N: Number> Networks<'_, N> {
    /// The shape for training on `rows` examples.
    pub fn shape(&self, rows: usize, transform: Transform) -> Shape {
        let (inputs, classes) = (self.setup.train.rows.inputs, self.classes());
        let mut usual = Shape::new(inputs, Shape::DEFAULT_PARTICLES, classes);
        // One class needs no network. Its scaler lets a learner start one, if it is taught a second.
        if classes == 1 {
            (usual.particles, usual.max_classes) = (0, Some(1));
        }
        let mut shape = self.setup.shape(usual, rows, &self.settings(rows));
        shape.mixing |= transform.mixes();
        shape
    }

    /// The settings for training on `rows` examples.
    pub fn settings(&self, rows: usize) -> Settings {
        self.setup.settings(self.usual_settings(rows))
    }

    pub fn classes(&self) -> usize {
        self.setup.description.schema.classes.len()
    }

    fn usual_settings(&self, rows: usize) -> Settings {
        let (setup, mut settings) = (self.setup, Settings::for_rows(rows));
        if setup.recipe.sampling == Some(Sampling::Uniform) || setup.is_always_uniform() {
            return Settings::uniform(rows);
        }
        if setup.description.rich_features().is_some() {
            settings.smoothing = RICH_SMOOTHING;
        }
        settings = settings.weighing(1, self.imbalance);
        if setup.description.windowing.is_some() {
            settings.patience = settings.patience.max(RECORDINGS_PATIENCE);
            settings.steps = Settings::PATIENCES * settings.patience;
        }
        settings
    }

    /// Trains a network, from `start` or from nothing. An `i16` has no matrix, so its whitened network
    /// is trained in floats, on the PC.
    pub fn train(
        &self,
        stage: &Stage<'_, N>,
        transform: Transform,
        start: Option<&ModelFile>,
        local: &Run<'_, N>,
        engine: Engine<'_, N>,
    ) -> Result<(ModelFile, History)> {
        let blurred = self
            .blurs
            .then(|| blur::blurred(stage.rows, self.setup.seed()));
        let stage = &Stage {
            rows: blurred.as_ref().unwrap_or(stage.rows),
            ..*stage
        };
        let (rows, description) = (stage.rows, self.setup.description.clone());
        let mut history = History::default();
        let is_detour = (transform, N::KIND) == (Transform::Whiten, NumberKind::I16);
        let start_weights = (start.filter(|model| model.has_network())).map(|model| &model.weights);
        let mut model = if self.classes() == 1 {
            let mut model = self.with_trainer(rows, Transform::None, start_weights, |_| Ok(()))?;
            model.weights.header.step = model.weights.header.settings.steps;
            model
        } else if is_detour {
            let (rows, run) = (rows.cast::<f32>(), local.titled(stage.title));
            self.with_trainer(&rows, transform, start_weights, |trainer| {
                run.train(trainer, &rows.samples()?)
                    .map(|got| history = got)
            })?
            .converted(N::KIND, description)?
        } else {
            self.with_trainer(rows, transform, start_weights, |trainer| {
                engine(trainer, stage).map(|got| history = got)
            })?
        };
        if let Some(old) = start.cloned() {
            // No rows are left to calibrate it afresh.
            let confidence = old.weights.answer_scale / old.weights.header.settings.scale;
            model.weights.answer_scale = model.weights.header.settings.scale * confidence;
            model = ModelFile {
                weights: model.weights,
                ..old
            };
        }
        Ok((model, history))
    }

    /// Hands a trainer that is ready for its next step on `rows` to `train`.
    pub fn with_trainer<M: Number>(
        &self,
        rows: &Rows<M>,
        transform: Transform,
        start: Option<&Weights>,
        train: impl FnOnce(&mut Trainer<'_, M>) -> Result<()>,
    ) -> Result<ModelFile> {
        let (shape, settings) = (
            self.shape(rows.count(), transform),
            self.settings(rows.count()),
        );
        let mut memory = Memory::new::<M>(&shape)?;
        let mut trainer =
            Trainer::with_backend(shape, settings, memory.arena(), self.setup.backend())?;
        match start.cloned() {
            None => {
                trainer.fit_scaler(&rows.samples()?)?;
                spread::widen(&mut trainer, rows)?;
                let description = &self.setup.description;
                match description
                    .windowing
                    .as_ref()
                    .filter(|_| description.rich_features().is_some())
                {
                    Some(own) if transform == Transform::Diagonal => {
                        let examples = rows.examples(self.classes(), Some(own.shape));
                        trainer.weigh_inputs(&examples, &mut vec![0; rows.inputs])?;
                    }
                    _ => transform.apply(&mut trainer, rows)?,
                }
            }
            Some(mut weights) => {
                if shape.mixing && weights.mixing.is_empty() {
                    trainer.rescale(|column, _| weights.scalings[column])?;
                    weights.unfold(Whitening::of(&mut trainer, rows)?.triangle);
                }
                weights.load_into(&mut trainer)?;
                // A board that has yet to learn its first examples has none.
                if !trainer.has_scaler() {
                    trainer.fit_scaler(&rows.samples()?)?;
                }
                if !self.setup.continues {
                    spread::widen(&mut trainer, rows)?;
                    trainer.restart(settings)?;
                }
            }
        }
        train(&mut trainer)?;
        Ok(ModelFile::new(&trainer, self.setup.description.clone()))
    }
}
