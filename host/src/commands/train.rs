//! `mfld train`.

use std::path::Path;

use anyhow::Result;
use mfld::{Number, NumberKind};
use serde_json::json;

use crate::evaluation::Evaluation;
use crate::input::Rows;
use crate::memory::Memory;
use crate::output;
use crate::training::{Interrupted, Job, Outcome, Report, Run, Stage, TrainArgs};
use crate::transform::Transform;

pub fn run(args: &TrainArgs) -> Result<()> {
    match args.starting_point()? {
        (model, NumberKind::F32) => train(&Job::<f32>::prepare(args, model)?),
        (model, NumberKind::I16) => train(&Job::<i16>::prepare(args, model)?),
    }
}

fn train<N: Number>(job: &Job<'_, N>) -> Result<()> {
    Interrupted::catch()?;
    let report = Report::of(job, |stage| fit(job, &stage))?;
    report.print(&format!("in {:.2} s", report.seconds()), json!({}))
}

/// The model is saved even if its training was interrupted.
fn fit<N: Number>(job: &Job<'_, N>, stage: &Stage<'_, N>) -> Result<Outcome> {
    let mut memory = Memory::new::<N>(&job.shape(stage.rows.count()))?;
    let mut trainer = job.start(stage.rows, &mut memory)?;
    let test = stage.test.map(Rows::samples).transpose()?;
    let run = Run {
        title: stage.title,
        threads: job.args.threads,
        watched: test.filter(|_| job.args.plot.is_some()),
    };
    let history = run.train(&mut trainer, &stage.rows.samples()?)?;
    if let Some(path) = stage.out {
        output::save(path, &job.description.encode(&trainer)?)?;
    }
    if !trainer.is_finished() {
        return Err(Interrupted {
            step: trainer.steps_taken(),
            saved: stage.out.map(Path::to_owned),
        }
        .into());
    }
    Ok(Outcome {
        backend: trainer.backend().name().into(),
        transform: Transform::of(&trainer),
        history,
        evaluation: test
            .map(|test| Evaluation::of(&mut trainer, &test))
            .transpose()?,
    })
}
