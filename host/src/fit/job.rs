//! A training job, for any task. It is checked as a whole before it starts. It is then scored on test
//! data or on held-out rows, and last it makes the model of all rows.

use anyhow::{Context, Result, bail, ensure};
use mfld::model::Task as Record;
use mfld::{Neuron, Number, Sampling, Shape};

use super::features::Constraints;
use super::holdout::{Basis, Pool, unseen};
use super::input::Input;
use super::novelty::DEFAULT_KEEP;
use super::recipe::{Effort, Recipe};
use super::run::{Engine, History, Run, Stage};
use super::setup::Setup;
use super::task::{Purpose, Task};
use super::transform::Transform;
use crate::dataset::{Data, Description, Valued};
use crate::error::{Parameter, Problem};
use crate::model::ModelFile;
use crate::output::text::counted;
use crate::runtime::memory::Memory;

pub struct Job<'a, N, T> {
    pub setup: Setup<'a, N>,
    task: T,
}

/// What a job gave.
pub struct Fitted<Scores> {
    /// It is [unfinished](ModelFile::unfinished_on) if the user stopped the job.
    pub model: ModelFile,
    pub transform: Transform,
    /// Each class's weight, if there are classes.
    pub class_weights: Vec<f64>,
    pub history: History,
    pub scores: Option<Scores>,
    /// What was held out of the data for the scores, if anything was.
    pub held_out: Option<Basis>,
    /// Whether the model is that of all rows.
    pub is_whole: bool,
}

impl<'a, N: Number, T: Task> Job<'a, N, T> {
    /// Whatever is wrong with the data or with the recipe is refused here.
    pub fn prepare(input: Input<'a>) -> Result<Self> {
        let Input {
            recipe,
            data,
            mut resumed,
            ..
        } = input;
        let (checksum, mut is_same_data) = (data.checksum(), true);
        if let Some(mut model) = resumed.take() {
            let classes = model.classes().len();
            T::grow(&mut model, &data)?;
            is_same_data = model.classes().len() == classes
                && model.unfinished_on().is_none_or(|old| old == checksum);
            if model.number != N::KIND {
                let description = data.redescribe(&model.description, N::KIND);
                model = model.converted(N::KIND, description)?;
            }
            resumed = Some(model);
        }
        let description = match &resumed {
            Some(model) => kept_description(model, &recipe.constraints)?,
            None => T::describe::<N>(&data, &recipe)?,
        };
        let examples = T::training_examples(&data, &description, &recipe, resumed.as_ref())?;
        let test = test_examples::<N, T>(&recipe, &description, &data, &examples)?;
        let old = resumed.as_ref().and_then(|model| model.task.as_ref());
        let old = old.map(|(record, _)| *record);
        let mut setup = Setup {
            task: T::KIND,
            test,
            train: Pool::new(examples, &data),
            record: Record {
                unfinished_on: Some(checksum),
                whitens: old.is_some_and(|old| old.whitens),
                calibrates: recipe.calibrates
                    && old.map_or(resumed.is_none(), |old| old.calibrates),
                keep: (recipe.keep.or(old.map(|old| old.keep))).unwrap_or(DEFAULT_KEEP),
            },
            continues: false,
            recipe,
            description,
            resumed,
        };
        let task = T::new(&setup, &data)?;
        if let Some(model @ ModelFile { weights, .. }) = &setup.resumed
            && (model.unfinished_on().is_some() || !weights.is_finished())
        {
            // A schedule that has not begun may still be replaced.
            let is_kept =
                weights.header.step > 0 || weights.header.settings == task.schedule(&setup).1;
            setup.continues = is_kept && is_same_data && !model.is_pending();
            if !is_same_data {
                log::info!(
                    "the model was stopped on other data, so a new schedule starts from its particles"
                );
            }
        }
        let job = Self { setup, task };
        job.check()?;
        Ok(job)
    }

    /// The network that it trains on all rows.
    pub fn shape(&self) -> Shape {
        self.task.schedule(&self.setup).0
    }

    /// Scores a model on the test data. Without any, it scores models on held-out rows, and then makes
    /// that of all rows if it `is_wanted`. Their schedules run on `engine`, and any trials as `local` says.
    pub fn run(
        &self,
        is_wanted: bool,
        local: &Run<'_, N>,
        engine: Engine<'_, N>,
    ) -> Result<Fitted<T::Scores>> {
        let (pool, test) = (&self.setup.train, self.setup.test.as_ref());
        // A resumed model has seen its rows, so none of them could test it.
        let splits = match test.is_none() && self.setup.resumed.is_none() {
            true => self.task.holdouts(&self.setup),
            false => Vec::new(),
        };
        let mut measured: Option<Fitted<T::Scores>> = None;
        for split in splits {
            let (kept, held) = (pool.select(&split.kept), pool.examples(&split.held));
            let mut fitted = self.fit("hold-out", &kept, Some(&held), local, engine)?;
            (fitted.held_out, fitted.is_whole) = (Some(pool.basis.clone()), false);
            let Some(scores) = &mut fitted.scores else {
                return Ok(fitted);
            };
            if let Some(earlier) = measured.and_then(|earlier| earlier.scores) {
                T::add_scores(scores, earlier);
            }
            measured = Some(fitted);
        }
        match measured {
            None => self.fit("training", pool, test, local, engine),
            Some(measured) if is_wanted => Ok(Fitted {
                history: measured.history,
                scores: measured.scores,
                held_out: measured.held_out,
                ..self.fit("training", pool, None, local, engine)?
            }),
            Some(measured) => Ok(measured),
        }
    }

    /// The model that `run` would make of all rows, on the PC and without the time to measure it.
    pub fn run_unmeasured(&self, local: &Run<'_, N>) -> Result<ModelFile> {
        let fitted = self.fit(
            "training",
            &self.setup.train,
            None,
            local,
            &mut local.engine(),
        );
        Ok(fitted?.model)
    }

    fn fit(
        &self,
        title: &str,
        pool: &Pool<N>,
        test: Option<&Valued<N>>,
        local: &Run<'_, N>,
        engine: Engine<'_, N>,
    ) -> Result<Fitted<T::Scores>> {
        let stage = Stage {
            title,
            rows: &pool.rows,
            test: test.map(|test| &test.rows),
        };
        let fit = self.task.fit(&self.setup, pool, &stage, local, engine)?;
        let (scores, held_out) = match (test, fit.cross_validated) {
            _ if fit.model.unfinished_on().is_some() => (None, None),
            (Some(test), _) => (Some(T::score(&fit.model, test)?), None),
            (None, Some(scores)) => (Some(scores), Some(pool.basis.clone())),
            (None, None) => (None, None),
        };
        Ok(Fitted {
            model: fit.model,
            transform: fit.transform,
            class_weights: fit.class_weights,
            history: fit.history,
            scores,
            held_out,
            is_whole: true,
        })
    }

    fn check(&self) -> Result<()> {
        let (setup, recipe) = (&self.setup, &self.setup.recipe);
        let ((mut shape, settings), transform) = (self.task.schedule(setup), setup.transform());
        if let Some(model) = setup.resumed.as_ref().filter(|model| model.has_network()) {
            let header = model.weights.header;
            ensure!(
                (shape.particles, shape.neuron) == (header.shape.particles, header.shape.neuron),
                Problem::new(format!(
                    "a resumed model keeps its {} particles and its neuron",
                    header.shape.particles
                ))
                .leave_out(Parameter::Particles)
                .and(Parameter::Neuron)
            );
            ensure!(
                recipe.transform.is_none_or(|asked| {
                    [transform, Transform::Auto].contains(&asked)
                        || (asked, transform) == (Transform::Full, Transform::Whiten)
                }),
                Problem::new(format!(
                    "a resumed model keeps its transform, {}",
                    transform.name()
                ))
                .leave_out(Parameter::Transform)
            );
            let is_same_batch = settings.full_batch || shape.batch == header.shape.batch;
            ensure!(
                !setup.continues || (settings == header.settings && is_same_batch),
                "the model stopped at step {} of {} and goes on with its own settings; leave out the options that change them",
                header.step,
                header.settings.steps
            );
        }
        ensure!(
            recipe.sampling != Some(Sampling::Residual)
                || !(settings.full_batch || shape.neuron == Neuron::Paper),
            Problem::new("a full batch and the paper's neuron take every row alike")
                .leave_out(Parameter::Sampling)
        );
        ensure!(
            recipe.effort == Effort::Normal || setup.resumed.is_none(),
            Problem::about(Parameter::Effort.is("high"), "trains a new network")
                .leave_out(Parameter::Resume)
        );
        ensure!(
            recipe.keeps_examples
                || (setup.resumed.as_ref()).is_some_and(|model| model.examples.is_some())
                || setup.description.windowing.is_some(),
            Problem::about(
                Parameter::NoExamples,
                "is for recordings, since a model of a table stores none"
            )
            .advise("leave it out")
        );
        transform.check(shape.inputs)?;
        // Whitening is done in floats, whatever the model's type.
        shape.mixing &= transform != Transform::Whiten;
        Memory::check::<N>(&shape)?;
        settings
            .check::<N>()
            .context("these settings cannot be used")
    }
}

/// The examples of any test data, less those that are among the `examples` of the training `data`.
pub fn test_examples<N: Number, T: Task>(
    recipe: &Recipe<'_>,
    description: &Description,
    data: &Data,
    examples: &Valued<N>,
) -> Result<Option<Valued<N>>> {
    let Some(path) = recipe.test_path() else {
        return Ok(None);
    };
    let test = T::read(description, path, &recipe.reading, Purpose::Testing)?;
    let (all, new) = (
        T::examples(&test, description)?,
        unseen(&test, data, &examples.rows),
    );
    let name = path.display();
    if new.is_empty() {
        log::info!("{name}: all of its examples are training data too, so it gives no score");
        return Ok(None);
    }
    if let seen @ 1.. = all.rows.count() - new.len() {
        let seen = counted(seen, "example");
        log::info!("{name}: the score leaves out {seen} that the training data has too");
    }
    let inputs = all.rows.inputs;
    let moved =
        |place: &usize| Some(new.binary_search(&(place / inputs)).ok()? * inputs + place % inputs);
    Ok(Some(Valued {
        gaps: all.gaps.iter().filter_map(moved).collect(),
        ..Valued::picked(&all.rows, &all.exact, &new)
    }))
}

/// What a resumed model says of its data, which the user may repeat but not change.
fn kept_description(model: &ModelFile, asked: &Constraints) -> Result<Description> {
    let windowing = model.description.windowing.as_ref();
    let is_changed = |&parameter: &Parameter| match (parameter, windowing) {
        (Parameter::Features, Some(own)) => asked.families != Some(own.shape.families()),
        (Parameter::Hop, Some(own)) => asked.hop != Some(own.timing().hop as usize),
        _ => true,
    };
    if let Some(parameter) = asked.given().find(is_changed) {
        bail!(Problem::new("a resumed model keeps its features and its hop").leave_out(parameter));
    }
    Ok(model.description.clone())
}
