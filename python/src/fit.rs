//! Training, through the job that `mfld train` runs.

use std::num::NonZeroUsize;

use anyhow::Result;
use host::dataset::{Targets, TaskKind};
use host::device::{self, Start, Truths};
use host::fit::{Input, Job, Run, with_task};
use host::model::ModelFile;
use host::runtime::watch::Watcher;
use host::with_number;
use mfld::Number;
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use crate::examples::{self, Examples};
use crate::model::Model;
use crate::options::Options;
use crate::work;

/// What they are classes of, their names, and each example's place among those.
type Classes = (Option<String>, Vec<String>, Vec<usize>);

fn of_classes((label, names, places): Classes) -> Targets {
    Targets::Classes {
        label,
        names,
        places,
    }
}

#[pyfunction]
pub fn fit_classifier(x: Examples<'_>, classes: Classes, options: Options) -> PyResult<Model> {
    fit(&x, TaskKind::Classify, of_classes(classes), &options)
}

#[pyfunction]
pub fn fit_detector(x: Examples<'_>, states: Option<Classes>, options: Options) -> PyResult<Model> {
    let targets = states.map_or(Targets::Normal, of_classes);
    fit(&x, TaskKind::Anomaly, targets, &options)
}

#[pyfunction]
pub fn fit_regressor(
    x: Examples<'_>,
    names: Option<Vec<String>>,
    values: PyReadonlyArray2<'_, f64>,
    options: Options,
) -> PyResult<Model> {
    let values = values.as_array().iter().copied().collect();
    let targets = Targets::Quantities { names, values };
    fit(&x, TaskKind::Regress, targets, &options)
}

/// Goes on from any `model` with a part of a stream. It has `classes`, or `values`, or is normal with `false_alarms`.
#[pyfunction]
pub fn keep_learning(
    model: Option<&Model>,
    x: Examples<'_>,
    classes: Option<Classes>,
    values: Option<(Option<Vec<String>>, PyReadonlyArray2<'_, f64>)>,
    false_alarms: f64,
    options: Options,
) -> PyResult<Model> {
    let values =
        values.map(|(names, values)| (names, Vec::from_iter(values.as_array().iter().copied())));
    let (first, array) = (examples::copied(&x)?, examples::copied(&x)?);
    let learned = work::detached(x.py(), || {
        let narrow = Vec::from_iter(
            values
                .iter()
                .flat_map(|own| &own.1)
                .map(|&value| value as f32),
        );
        let (targets, truths) = match (&classes, values) {
            (Some(own @ (_, names, places)), _) => {
                (of_classes(own.clone()), Truths::Classes(names, places))
            }
            (_, Some((names, values))) => (
                Targets::Quantities { names, values },
                Truths::Values(&narrow),
            ),
            _ => (Targets::Normal, Truths::Normal(false_alarms)),
        };
        let (start, number) = match model {
            Some(Model(model)) => (Start::Model(model), model.number),
            None => (
                Start::Blank(
                    Box::new(first.for_training(targets, options.facts())?),
                    options.particles,
                ),
                options.number()?,
            ),
        };
        with_number!(number, N => device::keep_learning::<N>(start, array, &truths))
    });
    learned.map(Model)
}

fn fit(x: &Examples<'_>, task: TaskKind, targets: Targets, options: &Options) -> PyResult<Model> {
    let array = examples::copied(x)?;
    work::interruptible(x.py(), options.threads, |watcher| {
        let class_weights = options.class_weights()?;
        let recipe = options.recipe(task, &class_weights)?;
        let input = Input::new(recipe, array.for_training(targets, options.facts())?, None)?;
        with_number!(options.number()?, N => train::<N>(input, watcher, options.threads)).map(Model)
    })
}

fn train<N: Number>(
    input: Input<'_>,
    watcher: &dyn Watcher,
    threads: NonZeroUsize,
) -> Result<ModelFile> {
    let run = Run {
        watcher,
        title: "",
        threads: Some(threads),
        watched: None,
    };
    let model = with_task!(input.task(), T => Job::<N, T>::prepare(input)?.run_unmeasured(&run)?);
    // So that a fitted estimator is in no way unlike one that was pickled or loaded.
    ModelFile::from_bytes(&model.to_bytes()?)
}
