//! Learning quantities. Trials on held-out rows choose a style of network, set its intervals and give its
//! scores, and then one network learns all rows.

mod intervals;
mod line;
mod network;
mod scaler;
mod style;
mod trials;

use std::path::Path;

use anyhow::{Result, bail, ensure};
use mfld::model::Band;
use mfld::{Neuron, Number, Sampling, Settings, Shape};

use super::contract::{Fit, Purpose, Task};
use crate::dataset::{Data, Description, ReadOptions, TaskKind, Valued, part};
use crate::error::{Parameter, Problem, Setting};
use crate::evaluate::Errors;
use crate::fit::holdout::{Pool, Split};
use crate::fit::recipe::Recipe;
use crate::fit::run::{Engine, Run, Stage};
use crate::fit::setup::Setup;
use crate::fit::transform::Transform;
use crate::fit::{features, novelty};
use crate::model::ModelFile;
use crate::output::text::quoted;
use intervals::Width;
use style::Style;

/// Fewer rows leave none to hold out.
const FEWEST_ROWS: usize = 5;
/// Rounding shows in the errors once a step of `f32` is this share of a quantity's spread.
const COARSEST_STEP: f32 = 0.01;

/// The task of a regressor.
pub struct Values;

impl Task for Values {
    const KIND: TaskKind = TaskKind::Regress;
    /// One for each output.
    type Scores = Vec<Errors>;

    fn read(
        model: &Description,
        path: &Path,
        options: &ReadOptions,
        purpose: Purpose,
    ) -> Result<Data> {
        let path = part(path, purpose == Purpose::Testing);
        Data::read_for_regressor(model, &path, options, purpose != Purpose::Answering)
    }

    fn examples<N: Number>(data: &Data, model: &Description) -> Result<Valued<N>> {
        Valued::of(data, model)
    }

    fn score<N: Number>(model: &ModelFile, examples: &Valued<N>) -> Result<Vec<Errors>> {
        Errors::of_file(model, examples)
    }

    fn add_scores(scores: &mut Vec<Errors>, other: Vec<Errors>) {
        for (own, more) in scores.iter_mut().zip(other) {
            own.0.extend(more.0);
        }
    }

    fn describe<N: Number>(data: &Data, recipe: &Recipe<'_>) -> Result<Description> {
        let particles = recipe.particles.unwrap_or(Shape::DEFAULT_PARTICLES);
        let description = features::describe::<N>(data, &recipe.constraints, particles, 1, false)?;
        Ok(description.for_regressor())
    }

    fn new<N: Number>(setup: &Setup<'_, N>, _: &Data) -> Result<Self> {
        if let Some(setting) = for_classes_only(&setup.recipe) {
            bail!(
                Problem::about(setting, "is for classes, and the labels are quantities")
                    .advise("leave it out")
                    .give(Parameter::Task.is(TaskKind::Classify.name()))
            );
        }
        let rows = setup.train.rows.count();
        ensure!(
            rows >= FEWEST_ROWS,
            "a regressor needs at least {FEWEST_ROWS} rows, and there are {rows}; add more"
        );
        let examples = setup.train.all_examples();
        for (name, output) in (setup.description.schema.classes.iter()).zip(examples.fit_outputs())
        {
            let step = intervals::step_at(output.center);
            if step > COARSEST_STEP * output.spread {
                log::info!(
                    "an answer has seven digits, so {} is told only in steps of {step}; subtract {} from it for finer ones",
                    quoted(name),
                    output.center
                );
            }
        }
        Ok(Self)
    }

    fn schedule<N: Number>(&self, setup: &Setup<'_, N>) -> (Shape, Settings) {
        network::schedule(setup, setup.train.rows.count(), Style::USUAL)
    }

    fn holdouts<N: Number>(&self, _: &Setup<'_, N>) -> Vec<Split> {
        Vec::new()
    }

    /// A regressor trains in floats on the PC, so it has no use for an engine.
    fn fit<N: Number>(
        &self,
        setup: &Setup<'_, N>,
        pool: &Pool<N>,
        stage: &Stage<'_, N>,
        local: &Run<'_, N>,
        _: Engine<'_, N>,
    ) -> Result<Fit<Vec<Errors>>> {
        let (start, all) = (setup.resumed.as_ref(), pool.all_examples());
        // A stopped model has kept what its trials gave: its style, and the widths of its intervals.
        let (style, widths, held) = match start.filter(|_| setup.continues) {
            Some(stopped) => {
                let bands = stopped
                    .line
                    .bands
                    .iter()
                    .copied()
                    .chain(line::bands(&all, false));
                let widths = stopped
                    .outputs
                    .iter()
                    .zip(bands)
                    .map(|(output, band)| Width {
                        margin: output.margin,
                        band,
                    });
                (Style::of(stopped), widths.collect::<Vec<_>>(), None)
            }
            None => {
                let (style, folds) = trials::run(setup, pool, &local.titled(""))?;
                let each = folds.iter().zip(line::bands(&all, style.takes_logarithms));
                let widths = each
                    .clone()
                    .map(|(own, band)| Width::fit(own, band))
                    .collect();
                let held = each
                    .map(|(own, band)| intervals::pooled(own, band))
                    .collect();
                (style, widths, Some(held).filter(|_| start.is_none()))
            }
        };
        let (mut model, history) =
            network::train(setup, &all, style, start, &local.titled(stage.title))?;
        let is_finished = model.weights.is_finished();
        let trained = Errors::of_file(&model, &all)?;
        let each = model
            .outputs
            .iter_mut()
            .zip(&mut model.line.bands)
            .zip(widths)
            .zip(&trained);
        for (((output, band), held), own) in each {
            let width = if is_finished {
                held.of_whole(own)
            } else {
                held
            };
            // Outside the spans, what the network adds to the line is as doubtful as it is large.
            let flare = width.at(output.center) + 2.0 * output.spread;
            (output.margin, *band) = (
                width.margin,
                Band {
                    flare,
                    ..width.band
                },
            );
        }
        if is_finished {
            let options = novelty::Options {
                window: None,
                background: None,
                most_centers: 0,
                classes: 1,
                is_detector: false,
                keep: setup.record.keep,
                seed: setup.seed(),
            };
            let mut novelty = novelty::fit(pool, &all.rows.labels, options);
            // A file has a radius for each output, as it has for each class.
            novelty.radii = novelty.radii.repeat(all.outputs);
            model.novelty = Some(novelty);
        }
        let record = setup.record(style.transform(), is_finished);
        model.task = Some((record, vec![0.0; model.shape().classes]));
        Ok(Fit {
            model,
            transform: style.transform(),
            class_weights: Vec::new(),
            history,
            cross_validated: held,
        })
    }
}

/// The first thing in `recipe` that only a classifier has.
fn for_classes_only(recipe: &Recipe<'_>) -> Option<Setting> {
    let transform = recipe.transform.unwrap_or(Transform::Auto);
    let is_known = [Transform::Auto, Transform::None, Transform::Whiten].contains(&transform);
    let smoothing = (recipe.tune)(Settings::for_values(1)).smoothing;
    let given = [
        (
            !recipe.class_weights.is_empty(),
            Parameter::ClassWeight.into(),
        ),
        (
            recipe.neuron == Some(Neuron::Paper),
            Parameter::Neuron.is("paper"),
        ),
        (
            recipe.sampling == Some(Sampling::Residual),
            Parameter::Sampling.is("residual"),
        ),
        (!recipe.calibrates, Parameter::NoCalibration.into()),
        (!is_known, Parameter::Transform.is(transform.name())),
        (recipe.centers.is_some(), Parameter::Centres.into()),
        (!recipe.keeps_examples, Parameter::NoExamples.into()),
        (smoothing != 0.0, Parameter::Smoothing.into()),
    ];
    given
        .into_iter()
        .find_map(|(is_given, setting)| is_given.then_some(setting))
}
