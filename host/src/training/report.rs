//! Takes a job through its stages, wherever they run, and reports the result.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use mfld::Number;
use serde_json::{Value, json};

use super::{History, Job, hold_out};
use crate::evaluation::Evaluation;
use crate::input::Rows;
use crate::output::{self, note};
use crate::transform::Transform;
use crate::units::Unit;

/// One schedule to run: train on `rows`, save the model to `out`, and test it on `test`.
pub struct Stage<'a, N> {
    pub title: &'a str,
    pub rows: &'a Rows<N>,
    pub test: Option<&'a Rows<N>>,
    pub out: Option<&'a Path>,
}

/// What one schedule gave.
pub struct Outcome {
    pub backend: String,
    pub transform: Transform,
    pub history: History,
    pub evaluation: Option<Evaluation>,
}

/// What a whole job gave.
pub struct Report<'a, N> {
    job: &'a Job<'a, N>,
    pub outcome: Outcome,
    is_held_out: bool,
    seconds: f64,
}

impl<'a, N: Number> Report<'a, N> {
    /// Runs `job` with `fit`. Without test rows that takes two stages: one to measure on held-out
    /// rows, and one to train the saved model on all.
    pub fn of(job: &'a Job<'a, N>, fit: impl Fn(Stage<'_, N>) -> Result<Outcome>) -> Result<Self> {
        let started = Instant::now();
        let whole = Stage {
            title: "training",
            rows: &job.train,
            test: job.test.as_ref(),
            out: job.args.out.as_deref(),
        };
        // A resumed model has seen its rows, so none of them could test it.
        let split = hold_out(&job.train.labels, job.settings(job.train.count()).seed)
            .filter(|_| job.test.is_none() && job.resumed.is_none());
        let outcome = match &split {
            None => fit(whole)?,
            Some(split) => {
                let (kept, held) = (job.train.select(&split.kept), job.train.select(&split.held));
                let mut trial = fit(Stage {
                    title: "hold-out",
                    rows: &kept,
                    test: Some(&held),
                    out: None,
                })?;
                if whole.out.is_some() {
                    trial.transform = fit(whole)?.transform;
                }
                trial
            }
        };
        let seconds = started.elapsed().as_secs_f64();
        if let Some(path) = &job.args.plot {
            output::save(path, outcome.history.plot()?.as_bytes())?;
        }
        Ok(Self {
            job,
            outcome,
            is_held_out: split.is_some(),
            seconds,
        })
    }

    /// Prints the notes and the result. `place` says in words where it ran, and the object `facts`
    /// says so in JSON.
    pub fn print(&self, place: &str, mut facts: Value) -> Result<()> {
        self.print_notes();
        let Self { job, outcome, .. } = self;
        let (rows, evaluation) = (job.train.count(), outcome.evaluation.as_ref());
        let (shape, settings) = (job.shape(rows), job.settings(rows));
        let (number, classes) = (N::KIND.name(), &job.description.schema.classes);
        if job.args.json {
            for (key, value) in [
                ("test_accuracy", json!(evaluation.map(Evaluation::accuracy))),
                (
                    "test_balanced_accuracy",
                    json!(evaluation.map(Evaluation::balanced_accuracy)),
                ),
                (
                    "test_log_loss",
                    json!(evaluation.map(|test| test.log_loss())),
                ),
                ("test_rows", json!(evaluation.map(Evaluation::rows))),
                ("confusion", json!(evaluation.map(|test| &test.confusion))),
                ("held_out", json!(self.is_held_out)),
                ("classes", json!(classes)),
                ("rows", json!(rows)),
                ("inputs", json!(shape.inputs)),
                ("particles", json!(shape.particles)),
                ("steps", json!(settings.steps)),
                ("seed", json!(settings.seed)),
                ("number", json!(number)),
                ("transform", json!(outcome.transform.name())),
                ("backend", json!(outcome.backend)),
                ("seconds", json!(self.seconds)),
            ] {
                facts[key] = value;
            }
            return output::print_json(&facts);
        }
        if let Some(evaluation) = evaluation {
            let title = if self.is_held_out {
                "hold-out accuracy"
            } else {
                "test accuracy"
            };
            output::print(&evaluation.report(title, classes))?;
        }
        let saved = job
            .args
            .out
            .as_ref()
            .map(|path| format!(", and saved {}", path.display()));
        output::print(&format!(
            "trained {} particles on {rows} rows {place} ({number}, {}){}",
            shape.particles,
            outcome.backend,
            saved.unwrap_or_default()
        ))
    }

    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    fn print_notes(&self) {
        let Self { job, outcome, .. } = self;
        if job.resumed.is_none()
            && job.transform() == Transform::Auto
            && outcome.transform != Transform::None
        {
            note(
                "some columns matter far more than others, so they were amplified; `mfld inspect` shows which",
            );
        }
        if outcome.evaluation.is_none() {
            note("the model has seen every row, so accuracy was not measured; --test gives others");
        }
        let rescaled = job
            .description
            .units
            .iter()
            .filter(|&&unit| unit != Unit::IDENTITY)
            .count();
        match &job.args.out {
            None => note("the model was not saved; --out saves it"),
            Some(path) if rescaled > 0 => note(&format!(
                "{rescaled} columns did not fit {} and were rescaled; `mfld inspect {}` shows what a device must feed the model",
                N::KIND.name(),
                path.display()
            )),
            Some(_) => {}
        }
    }
}
