//! Takes a job through its schedules, wherever they run, and makes a whole model of the result.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use mfld::model::Task;
use mfld::{Number, Trainer};

use super::transform::{Transform, Trial};
use super::{Basis, History, Job, Pool, Run, Split};
use crate::dataset::Rows;
use crate::evaluate::Evaluation;
use crate::model::ModelFile;

/// One schedule to run.
pub struct Stage<'a, N> {
    pub title: &'a str,
    pub rows: &'a Rows<N>,
    pub test: Option<&'a Rows<N>>,
}

/// Takes a trainer through its schedule, unless it is stopped.
pub type Engine<'a, N> = &'a mut dyn FnMut(&mut Trainer<'_, N>, &Stage<'_, N>) -> Result<History>;

/// What a job gave.
pub struct Fitted {
    /// It has a checksum of its data if the job was stopped.
    pub model: ModelFile,
    pub transform: Transform,
    /// Each class's weight.
    pub class_weights: Vec<f64>,
    pub history: History,
    pub evaluation: Option<Evaluation>,
    /// What was held out of DATA for that, if anything was.
    pub held_out: Option<Basis>,
    /// Whether the model is that of all rows.
    pub is_whole: bool,
}

impl<N: Number> Job<'_, N> {
    /// Without test rows it makes two models: one to measure on held-out rows, and, if the model
    /// `is_wanted`, one of all rows. Their schedules run on `engine`, and any trials as `local` says.
    pub fn run(
        &self,
        is_wanted: bool,
        local: &Run<'_, N>,
        engine: Engine<'_, N>,
    ) -> Result<Fitted> {
        let (pool, test) = (&self.train, self.test.as_ref());
        // A resumed model has seen its rows, so none of them could test it.
        let may_hold_out = test.is_none() && self.resumed.is_none();
        let mut splits: Vec<Split> = if may_hold_out {
            pool.splits(self.seed()).collect()
        } else {
            Vec::new()
        };
        // One person says little of the next, so each of a few takes a turn. Others do until all classes have had one.
        if !(matches!(pool.basis, Basis::Groups(_)) && pool.is_narrow()) {
            let classes = |splits: &[Split]| {
                splits
                    .iter()
                    .flat_map(|split| &split.held)
                    .map(|&row| pool.rows.labels[row])
                    .collect::<HashSet<_>>()
                    .len()
            };
            let is_by_row = matches!(pool.basis, Basis::Rows | Basis::Repeats);
            let turns = (1..splits.len())
                .find(|&turns| is_by_row || classes(&splits[..turns]) == classes(&splits));
            splits.truncate(turns.unwrap_or(usize::MAX));
        }
        let mut trial: Option<Fitted> = None;
        for split in splits {
            let held = pool.rows.select(&split.held);
            let mut fitted = self.fit(
                "hold-out",
                &pool.select(&split.kept),
                Some(&held),
                local,
                engine,
            )?;
            if let Some((own, earlier)) = fitted
                .evaluation
                .as_mut()
                .zip(trial.take().and_then(|trial| trial.evaluation))
            {
                own.add(&earlier);
            }
            if trial.insert(fitted).evaluation.is_none() {
                break;
            }
        }
        let Some(trial) = trial else {
            return self.fit("training", pool, test, local, engine);
        };
        let mut fitted = Fitted {
            held_out: Some(pool.basis.clone()),
            is_whole: false,
            ..trial
        };
        if is_wanted && fitted.model.unfinished_on().is_none() {
            let Fitted {
                history,
                evaluation,
                held_out,
                ..
            } = fitted;
            fitted = Fitted {
                history,
                evaluation,
                held_out,
                ..self.fit("training", pool, None, local, engine)?
            };
        }
        Ok(fitted)
    }

    /// The model that `run` would make of all rows, on the PC and without the time to measure it.
    pub fn run_unmeasured(&self, local: &Run<'_, N>) -> Result<Fitted> {
        self.fit(
            "training",
            &self.train,
            None,
            local,
            &mut |trainer, stage| {
                let run = local.titled(stage.title);
                run.train(trainer, &stage.rows.samples()?)
            },
        )
    }

    pub(super) fn seed(&self) -> u64 {
        self.settings(1).seed
    }

    /// Makes a whole model of `pool`. Nothing in it depends on `test`.
    fn fit(
        &self,
        title: &str,
        pool: &Pool<N>,
        test: Option<&Rows<N>>,
        local: &Run<'_, N>,
        engine: Engine<'_, N>,
    ) -> Result<Fitted> {
        let (rows, transform) = (&pool.rows, self.choose_transform(pool, local)?);
        let stage = Stage { title, rows, test };
        let (mut model, history, calibration) =
            if let Some(lesson) = self.lesson(pool, transform, local)? {
                let (model, history) = self.student(&lesson, &stage, local)?;
                (model, history, Some(lesson.calibration))
            } else {
                let (model, history) =
                    self.network(&stage, transform, self.resumed.as_ref(), local, engine)?;
                let calibration = self.hold_out_trials(&model, transform, pool, local)?;
                (model, history, calibration)
            };
        let task = Task {
            whitens: transform == Transform::Whiten,
            ..self.task
        };
        model.task = Some((task, self.class_weights.clone()));
        self.keep_examples(&mut model, rows);
        let (mut class_weights, mut evaluation) = (Vec::new(), None);
        if let Some(calibration) = calibration {
            class_weights = self.finish(&mut model, &calibration, pool)?;
            model.task = Some((
                Task {
                    unfinished_on: None,
                    ..task
                },
                self.class_weights.clone(),
            ));
            evaluation = test
                .map(|test| Evaluation::of_file(&model, test))
                .transpose()?;
        }
        Ok(Fitted {
            model,
            transform,
            class_weights,
            history,
            evaluation,
            held_out: None,
            is_whole: true,
        })
    }

    fn choose_transform(&self, pool: &Pool<N>, local: &Run<'_, N>) -> Result<Transform> {
        let has_windows = self.description.windowing.is_some() && self.recipe.transform.is_none();
        let (usual, rivals): (_, &[_]) = match self.transform() {
            kept if self.resumed.is_some() => return Ok(kept),
            _ if self.description.schema.classes.len() == 1 => return Ok(Transform::None),
            // A family is chosen whole, so some of its features are always noise.
            Transform::Auto if self.description.rich_features().is_some() => {
                return Ok(Transform::Diagonal);
            }
            Transform::Auto if has_windows => (Transform::None, &[Transform::Whiten]),
            Transform::Auto => (Transform::None, &[Transform::Diagonal, Transform::Whiten]),
            Transform::Full => (Transform::Full, &[Transform::Whiten]),
            asked => return Ok(asked),
        };
        let (shape, watcher) = (self.shape(pool.rows.count(), usual), local.watcher);
        let trial = Trial {
            shape,
            seed: self.seed(),
            backend: self.backend(),
            float_backend: self.backend(),
            run: local.titled("trying transforms"),
        };
        let best = trial.best(usual, rivals, pool)?;
        ensure!(
            !watcher.should_stop(),
            "stopped before the first step; nothing was saved"
        );
        Ok(best)
    }
}
