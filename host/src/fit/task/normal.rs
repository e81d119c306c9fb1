//! Learning what is normal. The classes of the training rows are states of normal running, and a test
//! row of any other class is an anomaly.

use std::path::Path;

use anyhow::{Result, ensure};
use mfld::{Number, Settings, Shape};

use super::classes::Classes;
use super::contract::{Fit, Purpose, Task};
use crate::dataset::{Data, Description, Labels, ReadOptions, TaskKind, Valued, part};
use crate::evaluate::Evaluation;
use crate::fit::holdout::{Pool, Split};
use crate::fit::recipe::Recipe;
use crate::fit::run::{Engine, Run, Stage};
use crate::fit::setup::Setup;
use crate::model::ModelFile;
use crate::output::text::counted;

/// A detector cannot set its limit from fewer examples.
const FEWEST_EXAMPLES: usize = 8;

/// The task of a detector. It tells its states apart as a classifier does.
pub struct Normal(Classes);

impl Task for Normal {
    const KIND: TaskKind = TaskKind::Anomaly;
    type Scores = Evaluation;

    fn read(
        model: &Description,
        path: &Path,
        options: &ReadOptions,
        purpose: Purpose,
    ) -> Result<Data> {
        match purpose {
            Purpose::Testing => Data::read_like(model, &part(path, true), options, Labels::Growing),
            _ => Classes::read(model, path, options, purpose),
        }
    }

    fn examples<N: Number>(data: &Data, model: &Description) -> Result<Valued<N>> {
        Classes::examples(data, model)
    }

    fn score<N: Number>(model: &ModelFile, examples: &Valued<N>) -> Result<Evaluation> {
        Classes::score(model, examples)
    }

    fn add_scores(scores: &mut Evaluation, other: Evaluation) {
        Classes::add_scores(scores, other);
    }

    fn describe<N: Number>(data: &Data, recipe: &Recipe<'_>) -> Result<Description> {
        Classes::describe::<N>(data, recipe)
    }

    fn grow(model: &mut ModelFile, data: &Data) -> Result<()> {
        Classes::grow(model, data)
    }

    fn training_examples<N: Number>(
        data: &Data,
        description: &Description,
        recipe: &Recipe<'_>,
        resumed: Option<&ModelFile>,
    ) -> Result<Valued<N>> {
        let examples = Classes::training_examples(data, description, recipe, resumed)?;
        ensure!(
            examples.rows.count() >= FEWEST_EXAMPLES,
            "{} has {} to learn what is normal from, and that takes {FEWEST_EXAMPLES}; add more, or a second class",
            recipe.data_name(),
            counted(examples.rows.count(), "example")
        );
        Ok(examples)
    }

    fn new<N: Number>(setup: &Setup<'_, N>, data: &Data) -> Result<Self> {
        Classes::new(setup, data).map(Self)
    }

    fn schedule<N: Number>(&self, setup: &Setup<'_, N>) -> (Shape, Settings) {
        self.0.schedule(setup)
    }

    fn holdouts<N: Number>(&self, setup: &Setup<'_, N>) -> Vec<Split> {
        self.0.holdouts(setup)
    }

    fn fit<N: Number>(
        &self,
        setup: &Setup<'_, N>,
        pool: &Pool<N>,
        stage: &Stage<'_, N>,
        local: &Run<'_, N>,
        engine: Engine<'_, N>,
    ) -> Result<Fit<Evaluation>> {
        self.0.fit(setup, pool, stage, local, engine)
    }
}
