//! What a job has settled before it trains, whatever its task: the rows, and how the recipe and any
//! resumed model change the task's defaults.

use mfld::model::Task as Record;
use mfld::{Backend, Neuron, Number, Sampling, Settings, Shape};

use super::holdout::Pool;
use super::recipe::{Batch, Recipe};
use super::transform::Transform;
use crate::dataset::{Description, TaskKind, Valued};
use crate::model::ModelFile;

/// The error of a job that is stopped while it still has no model.
pub(super) const STOPPED_EARLY: &str = "stopped before the first step; nothing was saved";

pub struct Setup<'a, N> {
    pub task: TaskKind,
    pub recipe: Recipe<'a>,
    pub description: Description,
    pub train: Pool<N>,
    pub test: Option<Valued<N>>,
    /// The model to go on from, in this job's number type, units and classes.
    pub resumed: Option<ModelFile>,
    /// Whether this job takes up a schedule where it was stopped.
    pub(super) continues: bool,
    /// What an unfinished model remembers of this job.
    pub(super) record: Record,
}

impl<N: Number> Setup<'_, N> {
    /// The kernels for `M`. Floats that serve an `i16` model must give the same bytes everywhere too.
    pub fn backend<M: Number>(&self) -> Backend<M> {
        if self.recipe.is_scalar || M::KIND != N::KIND {
            Backend::scalar()
        } else {
            Backend::best()
        }
    }

    /// The resumed model's transform, or the one that was asked for.
    pub fn transform(&self) -> Transform {
        match &self.resumed {
            Some(_) if self.record.whitens => Transform::Whiten,
            Some(model) => Transform::of(&model.weights),
            None => self.recipe.transform.unwrap_or(Transform::Auto),
        }
    }

    /// The resumed model's shape or else `usual`, as the recipe changes it for `rows` and `settings`.
    pub(super) fn shape(&self, usual: Shape, rows: usize, settings: &Settings) -> Shape {
        let resumed = self.resumed.as_ref().filter(|model| model.has_network());
        let mut shape = resumed.map_or(usual, |model| *model.shape());
        shape.particles = self.recipe.particles.unwrap_or(shape.particles);
        shape.neuron = self.recipe.neuron.unwrap_or(shape.neuron);
        if settings.sampling == Sampling::Residual {
            shape.rows = rows;
        }
        match self.recipe.batch {
            Some(Batch::Rows(batch)) => shape.with_batch(batch),
            _ if settings.full_batch => shape.with_batch(rows),
            _ => shape,
        }
    }

    /// The resumed model's settings or else `usual`, as the recipe changes them.
    pub(super) fn settings(&self, usual: Settings) -> Settings {
        let resumed = self.resumed.as_ref();
        let mut settings = resumed.map_or(usual, |model| model.weights.next_settings());
        settings.sampling = self.recipe.sampling.unwrap_or(settings.sampling);
        settings = (self.recipe.tune)(settings);
        if let Some(batch) = self.recipe.batch {
            settings.full_batch = batch == Batch::Full;
        }
        settings
    }

    pub(super) fn seed(&self) -> u64 {
        self.settings(Settings::uniform(1)).seed
    }

    /// Whether the recipe leaves no choice but to take every row alike.
    pub(super) fn is_always_uniform(&self) -> bool {
        self.recipe.batch == Some(Batch::Full) || self.recipe.neuron == Some(Neuron::Paper)
    }

    /// What a model remembers of this job, so that another can finish it or repeat it.
    pub(super) fn record(&self, transform: Transform, is_finished: bool) -> Record {
        Record {
            unfinished_on: self.record.unfinished_on.filter(|_| !is_finished),
            whitens: transform == Transform::Whiten,
            ..self.record
        }
    }
}
