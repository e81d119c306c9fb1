//! What a task supplies: what its examples are, how a model is fitted to them, and how it is scored.

use std::path::Path;

use anyhow::Result;
use mfld::{Number, Settings, Shape};

use crate::dataset::{Data, Description, ReadOptions, TaskKind, Valued};
use crate::fit::holdout::{Pool, Split};
use crate::fit::recipe::Recipe;
use crate::fit::run::{Engine, History, Run, Stage};
use crate::fit::setup::Setup;
use crate::fit::transform::Transform;
use crate::model::ModelFile;

/// Why data is read for a model that exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Training,
    /// Of data that comes in two parts, this takes the part for testing.
    Testing,
    /// No labels are needed.
    Answering,
}

/// A model of one pool of rows.
pub struct Fit<Scores> {
    /// It is [unfinished](ModelFile::unfinished_on) if the user stopped it.
    pub model: ModelFile,
    pub transform: Transform,
    /// Each class's weight, if there are classes.
    pub class_weights: Vec<f64>,
    pub history: History,
    /// The scores on held-out rows, if fitting has measured those on its way.
    pub cross_validated: Option<Scores>,
}

/// One kind of thing to learn. A value of it holds what it has settled about one job.
pub trait Task: Sized {
    const KIND: TaskKind;

    /// How well a model does on some examples.
    type Scores;

    /// Reads `path` as the data of `model` was read.
    fn read(
        model: &Description,
        path: &Path,
        options: &ReadOptions,
        purpose: Purpose,
    ) -> Result<Data>;

    /// The examples of `data`, in the units of `model`.
    fn examples<N: Number>(data: &Data, model: &Description) -> Result<Valued<N>>;

    fn score<N: Number>(model: &ModelFile, examples: &Valued<N>) -> Result<Self::Scores>;

    /// Adds the scores that another model had on other examples.
    fn add_scores(scores: &mut Self::Scores, other: Self::Scores);

    /// What a new model of `data` says of it.
    fn describe<N: Number>(data: &Data, recipe: &Recipe<'_>) -> Result<Description>;

    /// Makes room in a resumed model for whatever `data` adds.
    fn grow(_model: &mut ModelFile, _data: &Data) -> Result<()> {
        Ok(())
    }

    /// The examples to train on, with any that a `resumed` model brings.
    fn training_examples<N: Number>(
        data: &Data,
        description: &Description,
        _recipe: &Recipe<'_>,
        _resumed: Option<&ModelFile>,
    ) -> Result<Valued<N>> {
        Self::examples(data, description)
    }

    /// Refuses a recipe or data that does not suit the task.
    fn new<N: Number>(setup: &Setup<'_, N>, data: &Data) -> Result<Self>;

    /// The network and the schedule for all of the training rows.
    fn schedule<N: Number>(&self, setup: &Setup<'_, N>) -> (Shape, Settings);

    /// The splits on which whole models are to be fitted and scored, where there is no test data. A
    /// task that cross-validates as it fits needs none.
    fn holdouts<N: Number>(&self, setup: &Setup<'_, N>) -> Vec<Split>;

    /// Makes a whole model of `pool`, whose rows are those of `stage`. Nothing in it depends on the
    /// stage's test rows. Its last schedule may run on `engine`, and all else runs as `local` says.
    fn fit<N: Number>(
        &self,
        setup: &Setup<'_, N>,
        pool: &Pool<N>,
        stage: &Stage<'_, N>,
        local: &Run<'_, N>,
        engine: Engine<'_, N>,
    ) -> Result<Fit<Self::Scores>>;
}
