//! `mfld predict`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use mfld::{Answer, Number};

use super::options::Reading;
use super::stream::StreamArgs;
use super::{regress, report};
use crate::dataset::Labels;
use crate::evaluate::{self, drift};
use crate::model::ModelFile;

#[derive(clap::Args)]
pub struct Args {
    pub model: PathBuf,
    /// A table with the model's columns (- for standard input), or a recording
    data: PathBuf,
    /// Add a column with the probability of each class, or with a regressor's strangeness
    #[arg(long)]
    all: bool,
    /// Follow a recording as a stream, and print start,end,label,probability for each event
    #[arg(long, conflicts_with_all = ["all", "window"])]
    events: bool,
    #[command(flatten)]
    stream: StreamArgs,
    #[command(flatten)]
    reading: Reading,
}

pub fn run<N: Number>(args: &Args, model: &ModelFile) -> Result<()> {
    if model.is_regressor() {
        ensure!(
            !args.events && !args.stream.is_given(),
            "a regressor finds no events; leave out --events, --hop and --plot, or draw its estimates with `mfld eval --plot`"
        );
        return regress::predict::<N>(model, &args.data, &args.reading.options(), args.all);
    }
    if args.events {
        let logs = model
            .description
            .logs(&args.data, &args.reading.options())?;
        let events = args
            .stream
            .follow::<N>(model, &logs, [&args.model, &args.data])?;
        let named: Vec<_> = logs
            .iter()
            .map(|log| log.name.as_str())
            .zip(events)
            .collect();
        return report::print_events(model.classes(), &named);
    }
    ensure!(
        !args.stream.is_given(),
        "--hop and --plot are for a stream; give --events too"
    );
    let rows = model
        .description
        .read::<N>(&args.data, &args.reading.options(), Labels::Unread)?;
    let (mut answers, listed) = (Vec::new(), if args.all { model.classes().len() } else { 0 });
    let mut memory = Vec::new();
    let loaded = model.model(&mut memory)?;
    evaluate::answer(&loaded, &rows, |_, prediction| {
        let each = (0..=u8::MAX)
            .take(listed)
            .map(|class| prediction.probability(class));
        answers.push((prediction.answer(), each.collect()));
    })?;
    let cause = |(row, (answer, _)): (usize, &(Answer, _))| {
        let input = loaded
            .known
            .strangest(answer.best, rows.row(row))
            .filter(|_| answer.class().is_none());
        drift::sources(&model.description, input.as_slice()).concat()
    };
    let causes = model
        .is_detector()
        .then(|| answers.iter().enumerate().map(cause).collect());
    report::print_answers(model.classes(), args.all, answers, causes)
}
