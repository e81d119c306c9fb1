//! What a model has beside its network: calibration, priors, the novelty model and examples.

use anyhow::Result;
use mfld::Number;
use mfld::field::{BACKGROUND, Plan};
use mfld::model::Backlog;

use super::calibration::{self, Calibration};
use super::network::Networks;
use crate::dataset::{Rows, TaskKind};
use crate::evaluate;
use crate::fit::holdout::Pool;
use crate::fit::run::{Run, Stage};
use crate::fit::setup::Setup;
use crate::fit::transform::Transform;
use crate::fit::{novelty, weighting};
use crate::model::ModelFile;

/// However many classes there are, a model of recordings keeps this many examples of each.
const FEWEST_KEPT: usize = 4;
/// Calibration takes no further fold once they have come to this many multiply-adds in their forward passes.
const ENOUGH_WORK: f64 = 5e9;

/// What networks like `model`'s say of rows that they have not seen, unless the user stops them or
/// has stopped `model`.
pub fn calibration<N: Number>(
    networks: &Networks<'_, N>,
    model: &ModelFile,
    transform: Transform,
    pool: &Pool<N>,
    local: &Run<'_, N>,
) -> Result<Option<Calibration>> {
    if !model.weights.is_finished() {
        return Ok(None);
    }
    let (header, rows) = (model.weights.header, &pool.rows);
    let (shape, counts) = (header.shape, rows.counts(header.shape.classes));
    let work = f64::from(header.settings.steps)
        * (shape.batch * shape.particles * shape.coordinates()) as f64;
    let mut calibration = Calibration::new(&counts, !pool.is_narrow());
    // A network that has gone on from another has seen rows that no trial can leave out.
    let folds = if networks.setup.record.calibrates
        && shape.classes > 1
        && header.run == 0
        && model.progress.is_none()
    {
        (ENOUGH_WORK / work).ceil()
    } else {
        0.0
    };
    let mut splits = calibration::enough_splits(pool, shape.classes, networks.setup.seed());
    splits.truncate(folds as usize);
    let trials = local
        .titled::<N>("calibrating")
        .each(splits.iter().collect(), |split, run| {
            let stage = Stage {
                title: run.title,
                rows: &rows.select(&split.kept),
                test: None,
            };
            Ok(networks
                .train(&stage, transform, None, run, &mut run.engine())?
                .0)
        })?;
    for (trial, split) in trials.iter().zip(&splits) {
        if !trial.weights.is_finished() {
            return Ok(None);
        }
        let held = rows.select(&split.held);
        evaluate::answer(&trial.model(&mut Vec::new())?, &held, |row, prediction| {
            calibration.add::<N>(held.labels[row], |class| prediction.probability(class))
        })?;
    }
    Ok(Some(calibration))
}

/// Sets a trained network's confidence and priors, and returns each class's weight. In `asked`, a weight
/// of 0 leaves it to the default.
pub fn calibrate<N: Number>(
    model: &mut ModelFile,
    calibration: &Calibration,
    asked: &[f32],
    pool: &Pool<N>,
) -> Vec<f64> {
    let (rows, classes) = (&pool.rows, model.classes().len());
    let mut weights = weighting::defaults(&rows.counts(classes));
    calibration.drop_futile(&mut weights);
    for (weight, &own) in weights.iter_mut().zip(asked).filter(|(_, own)| **own > 0.0) {
        *weight = own.into();
    }
    let confidence = calibration.confidence(model.weights.header.settings.smoothing) as f32;
    model.weights.answer_scale = (model.weights.answer_scale * confidence).min(N::MAX_SCALE);
    let confidence = model.weights.answer_scale / model.weights.header.settings.scale;
    let priors = calibration.priors(confidence.into(), &weights);
    match &mut model.progress {
        // A learner's model counts its classes alike, unless the user says otherwise.
        Some(progress) if asked.contains(&0.0) => {
            progress.priors = rows
                .counts(classes)
                .into_iter()
                .map(|count| count as u32)
                .collect();
        }
        Some(progress) => progress.priors = priors.unwrap_or(vec![1; classes]),
        None => model.priors = priors,
    }
    weights
}

/// Fits "none of these", with at `most` this many centres.
pub fn fit_novelty<N: Number>(
    setup: &Setup<'_, N>,
    model: &mut ModelFile,
    most: usize,
    pool: &Pool<N>,
) -> Result<()> {
    let (rows, classes) = (&pool.rows, model.classes().len());
    let mut nearest = Vec::new();
    evaluate::answer(&model.model(&mut Vec::new())?, rows, |_, prediction| {
        nearest.push(prediction.class())
    })?;
    let options = novelty::Options {
        most_centers: most,
        classes,
        is_detector: setup.task == TaskKind::Anomaly,
        window: setup.description.windowing.as_ref().map(|own| own.shape),
        background: model
            .classes()
            .iter()
            .position(|name| name == BACKGROUND)
            .map(|class| class as u8),
        keep: setup.record.keep,
        seed: setup.seed(),
    };
    model.novelty = Some(novelty::fit(pool, &nearest, options));
    model.factory_examples = None;
    model
        .progress
        .iter_mut()
        .for_each(|progress| progress.backlog = Backlog::default());
    Ok(())
}

/// A model of recordings keeps as many examples as a default learner. A resumed one keeps its own,
/// and makes room for those of a new class.
pub fn keep_examples<N: Number>(setup: &Setup<'_, N>, model: &mut ModelFile, rows: &Rows<N>) {
    let (classes, mut room) = (model.classes().len(), Plan::for_rows(1).examples);
    let mut examples = match model
        .examples
        .take()
        .filter(|_| setup.recipe.keeps_examples)
    {
        Some(stored) => stored,
        None if setup.resumed.is_none()
            && setup.recipe.keeps_examples
            && setup.description.windowing.is_some() =>
        {
            rows.select(&[]).cast()
        }
        None => return,
    };
    let (stored, mut fewest) = (examples.counts(classes), FEWEST_KEPT);
    if model.progress.is_some() {
        // A learner's file must still fit its board.
        (room, fewest) = (examples.count(), 1);
    }
    if stored.contains(&0) {
        let new: Vec<usize> = (0..rows.count())
            .filter(|&row| stored[usize::from(rows.labels[row])] == 0)
            .collect();
        examples.append(rows.select(&new).cast());
        examples = examples.some_of_each(classes, (room / classes).max(fewest));
    }
    model.examples = Some(examples);
}
