//! `mfld predict`: a model's answer to each row, or the events that it finds in a recording.

use std::path::PathBuf;

use anyhow::Result;
use mfld::Number;

use super::options::Reading;
use super::report;
use super::spelling::CommandLine;
use super::stream::StreamArgs;
use super::task::Presentation;
use crate::fit::Purpose;
use crate::model::ModelFile;

#[derive(clap::Args)]
pub struct Args {
    pub model: PathBuf,
    /// A table with the model's columns (- for standard input), or a recording
    data: PathBuf,
    /// Add a column with the probability of each class, or with a regressor's strangeness
    #[arg(long)]
    all: bool,
    /// Follow a recording as a stream, and print start,end,label,probability,strangeness for each event
    #[arg(long, conflicts_with_all = ["all", "window"])]
    events: bool,
    #[command(flatten)]
    stream: StreamArgs,
    #[command(flatten)]
    reading: Reading,
}

pub fn run<N: Number, T: Presentation>(
    args: &Args,
    model: &ModelFile,
    line: &CommandLine,
) -> Result<()> {
    if !T::STREAMS {
        line.refuse(
            ["events", "hop", "plot"],
            "a regressor finds no events, and `mfld eval --plot` draws its estimates",
        )?;
    }
    args.stream.check(line)?;
    line.refuse(["class-by"], "no class is read from the data")?;
    let (description, options) = (&model.description, args.reading.options());
    if args.events {
        let logs = description.logs(&args.data, &options)?;
        let events = args
            .stream
            .follow::<N>(model, &logs, [&args.model, &args.data])?;
        let named: Vec<_> = logs
            .iter()
            .map(|log| log.name.as_str())
            .zip(events)
            .collect();
        return report::print_events(
            model.classes(),
            model
                .description
                .windowing
                .as_ref()
                .filter(|_| model.is_detector()),
            &named,
        );
    }
    line.refuse(["hop", "plot"], "without --events, no stream is followed")?;
    let data = T::read(description, &args.data, &options, Purpose::Answering)?;
    T::print_answers(model, &model.rows::<N>(&data)?, args.all)
}
