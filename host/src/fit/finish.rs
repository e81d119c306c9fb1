//! What a model has beside its network: calibration, priors, limits and examples.

use anyhow::Result;
use mfld::field::Plan;
use mfld::{Number, Trainer};

use super::calibration::{self, Calibration};
use super::transform::Transform;
use super::{Job, Pool, Run, Stage, centers, limits, weighting};
use crate::dataset::Rows;
use crate::evaluate;
use crate::model::ModelFile;

/// However many classes there are, a model of recordings keeps this many examples of each.
const FEWEST_KEPT: usize = 4;
/// Calibration takes no further fold once they have come to so many multiply-adds in their forward passes.
const ENOUGH_WORK: f64 = 5e9;

impl<N: Number> Job<'_, N> {
    /// What networks like `model`'s say of rows that they have not seen, unless the user stops them or
    /// has stopped `model`.
    pub(super) fn hold_out_trials(
        &self,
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
        let folds = if self.task.calibrates
            && shape.classes > 1
            && header.run == 0
            && model.progress.is_none()
        {
            (ENOUGH_WORK / work).ceil()
        } else {
            0.0
        };
        let mut splits = calibration::enough_splits(pool, shape.classes, self.seed());
        splits.truncate(folds as usize);
        let trials =
            local
                .titled::<N>("calibrating")
                .each(splits.iter().collect(), |split, run| {
                    let stage = Stage {
                        title: run.title,
                        rows: &rows.select(&split.kept),
                        test: None,
                    };
                    let mut engine = |trainer: &mut Trainer<'_, N>, stage: &Stage<'_, N>| {
                        run.train(trainer, &stage.rows.samples()?)
                    };
                    Ok(self.network(&stage, transform, None, run, &mut engine)?.0)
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

    /// Gives a trained network the stages that follow it, and returns each class's weight.
    pub(super) fn finish(
        &self,
        model: &mut ModelFile,
        calibration: &Calibration,
        pool: &Pool<N>,
    ) -> Result<Vec<f64>> {
        if model.task.as_ref().is_some_and(|(task, _)| task.whitens) {
            model.weights.fold();
        }
        let (rows, classes) = (&pool.rows, model.classes().len());
        let mut weights = weighting::defaults(&rows.counts(classes));
        calibration.drop_futile(&mut weights);
        for (weight, &wish) in weights
            .iter_mut()
            .zip(&self.class_weights)
            .filter(|(_, wish)| **wish > 0.0)
        {
            *weight = wish.into();
        }
        let confidence = calibration.confidence(model.weights.header.settings.smoothing) as f32;
        model.weights.answer_scale = (model.weights.answer_scale * confidence).min(N::MAX_SCALE);
        let confidence = model.weights.answer_scale / model.weights.header.settings.scale;
        let priors = calibration.priors(confidence.into(), &weights);
        match &mut model.progress {
            // A learner's model counts its classes alike, unless the user says otherwise.
            Some(progress) if self.class_weights.contains(&0.0) => {
                progress.priors = rows
                    .counts(classes)
                    .into_iter()
                    .map(|count| count as u32)
                    .collect();
            }
            Some(progress) => progress.priors = priors.unwrap_or(vec![1; classes]),
            None => model.priors = priors,
        }

        let mut nearest = Vec::new();
        evaluate::answer(&model.model(&mut Vec::new())?, rows, |_, prediction| {
            nearest.push(prediction.class())
        })?;
        model.limits = Some(limits::fit(
            pool,
            classes,
            &nearest,
            self.task.keep,
            self.seed(),
        ));
        let wish = centers::Wish {
            most: self.centers,
            classes,
            is_detector: self.is_detector,
            keep: self.task.keep,
            seed: self.seed(),
        };
        model.near = centers::fit(pool, &nearest, wish);
        model.factory_examples = None;
        model
            .progress
            .iter_mut()
            .for_each(|progress| progress.is_pending = false);
        Ok(weights)
    }

    /// A model of recordings keeps as many examples as a default learner. A resumed one keeps its own,
    /// and makes room for those of a new class.
    pub(super) fn keep_examples(&self, model: &mut ModelFile, rows: &Rows<N>) {
        let (classes, mut room) = (model.classes().len(), Plan::for_rows(1).examples);
        let mut examples = match model.examples.take().filter(|_| self.recipe.keeps_examples) {
            Some(stored) => stored,
            None if self.resumed.is_none()
                && self.recipe.keeps_examples
                && self.description.windowing.is_some() =>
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
}
