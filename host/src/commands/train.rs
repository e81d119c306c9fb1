//! `mfld train`.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use mfld::{Number, NumberKind};
use serde_json::json;

use crate::evaluation::Evaluation;
use crate::input::Rows;
use crate::memory::Memory;
use crate::output::{self, note};
use crate::training::{History, Interrupted, Job, Run, TrainArgs, hold_out};
use crate::transform::Transform;
use crate::units::Unit;

pub fn run(args: &TrainArgs) -> Result<()> {
    match args.starting_point()? {
        (model, NumberKind::F32) => train(&Job::<f32>::prepare(args, model)?),
        (model, NumberKind::I16) => train(&Job::<i16>::prepare(args, model)?),
    }
}

/// What one schedule gave.
struct Outcome {
    history: History,
    evaluation: Option<Evaluation>,
    transform: Transform,
}

fn train<N: Number>(job: &Job<'_, N>) -> Result<()> {
    let args = job.args;
    Interrupted::catch()?;
    let started = Instant::now();
    // A resumed model has seen its rows, so none of them could test it.
    let is_held_out = job.test.is_none() && job.resumed.is_none();
    let split =
        hold_out(&job.train.labels, job.settings(job.train.count()).seed).filter(|_| is_held_out);
    let outcome = match &split {
        None => fit(
            job,
            "training",
            &job.train,
            job.test.as_ref(),
            args.out.as_deref(),
        )?,
        Some(split) => {
            let mut trial = fit(
                job,
                "hold-out",
                &job.train.select(&split.kept),
                Some(&job.train.select(&split.held)),
                None,
            )?;
            if args.out.is_some() {
                trial.transform =
                    fit(job, "all rows", &job.train, None, args.out.as_deref())?.transform;
            }
            trial
        }
    };
    let seconds = started.elapsed().as_secs_f64();

    if let Some(path) = &args.plot {
        output::save(path, outcome.history.plot()?.as_bytes())?;
    }
    note_what_is_left(job, &outcome);
    report(job, &outcome, split.is_some(), seconds)
}

/// Trains on `rows`, saves the model to `out` even if it was interrupted, and tests it.
fn fit<N: Number>(
    job: &Job<'_, N>,
    title: &str,
    rows: &Rows<N>,
    test: Option<&Rows<N>>,
    out: Option<&Path>,
) -> Result<Outcome> {
    let mut memory = Memory::new::<N>(&job.shape(rows.count()))?;
    let mut trainer = job.start(rows, &mut memory)?;
    let test = test.map(Rows::samples).transpose()?;
    let run = Run {
        title,
        threads: job.args.threads,
        watched: test.filter(|_| job.args.plot.is_some()),
    };
    let history = run.train(&mut trainer, &rows.samples()?)?;
    if let Some(path) = out {
        output::save(path, &job.description.encode(&trainer)?)?;
    }
    if !trainer.is_finished() {
        return Err(Interrupted {
            step: trainer.steps_taken(),
            saved: out.map(Path::to_owned),
        }
        .into());
    }
    let evaluation = test
        .map(|test| Evaluation::of(&mut trainer, &test))
        .transpose()?;
    Ok(Outcome {
        history,
        evaluation,
        transform: Transform::of(&trainer),
    })
}

fn note_what_is_left<N: Number>(job: &Job<'_, N>, outcome: &Outcome) {
    if job.resumed.is_none()
        && job.transform() == Transform::Auto
        && outcome.transform != Transform::None
    {
        note(
            "some columns matter far more than others, so they were amplified; `mfld inspect` shows which",
        );
    }
    if outcome.evaluation.is_none() {
        note(
            "no rows were left that the model has not seen, so accuracy was not measured; --test gives some",
        );
    }
    let converted = job
        .description
        .units
        .iter()
        .filter(|&&unit| unit != Unit::IDENTITY)
        .count();
    match &job.args.out {
        None => note("the model was not saved; --out saves it"),
        Some(path) if converted > 0 => note(&format!(
            "{converted} columns did not fit {} and were rescaled; `mfld inspect {}` shows what a device must feed the model",
            N::KIND.name(),
            path.display()
        )),
        Some(_) => {}
    }
}

fn report<N: Number>(
    job: &Job<'_, N>,
    outcome: &Outcome,
    is_held_out: bool,
    seconds: f64,
) -> Result<()> {
    let (args, evaluation) = (job.args, outcome.evaluation.as_ref());
    let rows = job.train.count();
    let (shape, settings, backend) = (
        job.shape(rows),
        job.settings(rows),
        args.backend.get::<N>().name(),
    );
    let classes = &job.description.schema.classes;
    if args.json {
        return output::print_json(&json!({
                   "test_accuracy": evaluation.map(Evaluation::accuracy),
                   "test_balanced_accuracy": evaluation.map(Evaluation::balanced_accuracy),
                   "test_log_loss": evaluation.map(|evaluation| evaluation.log_loss),
                   "test_rows": evaluation.map(Evaluation::rows),
                   "held_out": is_held_out,
                   "classes": classes,
                   "confusion": evaluation.map(|evaluation| &evaluation.confusion),
                   "rows": rows,
                   "inputs": shape.inputs,
                   "particles": shape.particles,
                   "steps": settings.steps,
                   "seed": settings.seed,
                   "number": N::KIND.name(),
        "transform": outcome.transform.name(),
                   "backend": backend,
                   "seconds": seconds,
               }));
    }
    if let Some(evaluation) = evaluation {
        output::print(&evaluation.report(
            if is_held_out {
                "hold-out accuracy"
            } else {
                "test accuracy"
            },
            classes,
        ))?;
    }
    let saved = args
        .out
        .as_ref()
        .map(|path| format!(", and saved {}", path.display()))
        .unwrap_or_default();
    let (particles, number) = (shape.particles, N::KIND.name());
    output::print(&format!(
        "trained {particles} particles on {rows} rows in {seconds:.2} s ({number}, {backend}){saved}"
    ))
}
