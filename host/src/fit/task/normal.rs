//! Learning what is normal. The classes of the training rows are states of normal running, and a test
//! row of any other class is an anomaly.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use mfld::{Number, Settings, Shape};

use super::classes::Classes;
use super::contract::{Fit, Purpose, Task};
use crate::dataset::{Data, Description, Labels, ReadOptions, TaskKind, Valued, part};
use crate::error::{Parameter, Problem};
use crate::evaluate::{Evaluation, note_distrusted};
use crate::fit::holdout::{Pool, Split};
use crate::fit::recipe::{Effort, Recipe};
use crate::fit::run::{Engine, Run, Stage};
use crate::fit::setup::Setup;
use crate::fit::transform::Transform;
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
        Ok(Valued {
            gaps: data.gaps(model),
            ..Classes::examples(data, model)?
        })
    }

    fn score<N: Number>(model: &ModelFile, examples: &Valued<N>) -> Result<Evaluation> {
        let mut rows = examples.rows.clone();
        model.fill_gaps(&mut rows, &examples.gaps);
        Classes::score(model, &rows.into())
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
        if setup.description.schema.classes.len() == 1 {
            check_no_network(&setup.recipe)?;
        }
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
        let fit = self.0.fit(setup, pool, stage, local, engine)?;
        if pool.rows.count() == setup.train.rows.count() {
            note_distrusted(&fit.model, &pool.rows)?;
        }
        Ok(fit)
    }
}

/// Refuses what in `recipe` only trains a network, which a detector of one class never does.
fn check_no_network(recipe: &Recipe<'_>) -> Result<()> {
    const WHY: &str = "a detector of one class trains no network";
    let transforms = !matches!(
        recipe.transform,
        None | Some(Transform::None | Transform::Auto)
    );
    let given = [
        (recipe.effort != Effort::Normal, Parameter::Effort),
        (recipe.batch.is_some(), Parameter::Batch),
        (recipe.sampling.is_some(), Parameter::Sampling),
        (transforms, Parameter::Transform),
        (!recipe.class_weights.is_empty(), Parameter::ClassWeight),
        (!recipe.calibrates, Parameter::NoCalibration),
    ];
    if let Some((_, parameter)) = given.into_iter().find(|(is_given, _)| *is_given) {
        bail!(Problem::new(WHY).leave_out(parameter));
    }
    // The seed also picks the held-out rows.
    let usual = Settings::for_rows(1);
    ensure!(
        (recipe.tune)(usual).with_seed(usual.seed) == usual,
        "{WHY}; leave out its steps and the other constants of the dynamics"
    );
    Ok(())
}
