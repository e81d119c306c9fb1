//! `mfld train`: runs a job on the PC. The firmware's launcher shares its options and its report.

mod args;
mod outcome;

use anyhow::Result;
use mfld::Number;
use serde_json::json;

use super::task::Presentation;
use super::terminal::Terminal;
use crate::fit::{Input, Job, with_task};
use crate::model::ModelFile;
pub use args::Args;
pub use outcome::Report;

pub fn run<N: Number>(args: &Args, resumed: Option<ModelFile>) -> Result<()> {
    let input = args.input(resumed)?;
    with_task!(input.task(), T => train::<N, T>(args, input))
}

fn train<N: Number, T: Presentation>(args: &Args, input: Input<'_>) -> Result<()> {
    let job = Job::<N, T>::prepare(input)?;
    let watcher = Terminal::catching_ctrl_c()?;
    let report = Report::of(args, &job, &watcher, &mut |trainer, stage| {
        let mut run = args.compute.schedule(&watcher, stage.title);
        run.watched = stage.test.filter(|_| args.plot.is_some());
        run.train(trainer, &stage.rows.samples()?)
    });
    drop(watcher);
    let report = report?;
    let place = format!("in {:.2} s", report.seconds);
    report.print(&place, job.setup.backend::<N>().name(), json!({}))
}
