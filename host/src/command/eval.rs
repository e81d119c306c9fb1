//! `mfld eval`: a model's scores on labelled data, and what it makes of that data as a stream.

use std::path::PathBuf;

use anyhow::{Context, Result};
use mfld::Number;
use serde_json::json;

use super::options::Reading;
use super::spelling::CommandLine;
use super::stream::StreamArgs;
use super::task::Presentation;
use super::{terminal, watching};
use crate::dataset::Data;
use crate::dataset::Logs;
use crate::evaluate::drift::Drift;
use crate::evaluate::events::Tally;
use crate::fit::Purpose;
use crate::model::ModelFile;
use crate::output::files;

#[derive(clap::Args)]
pub struct Args {
    pub model: PathBuf,
    /// A labelled table with the model's columns (- for standard input), or labelled recordings
    data: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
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
    args.stream.check(line)?;
    let (description, mut options) = (&model.description, args.reading.options());
    if T::STREAMS {
        options.logs = Logs::Beside;
    }
    let data = T::read(description, &args.data, &options, Purpose::Testing)?;
    let examples = T::examples::<N>(&data, description)?;
    let scores = T::score(model, &examples)?;
    T::note_weakness(model, &scores);
    let watch = || Drift::of(&model.model(&mut Vec::new())?, &examples.rows);
    let drift = T::STREAMS.then(watch).transpose()?;

    let tally = match &data {
        Data::Recordings(set, _, is_cut)
            if T::COUNTS_EVENTS
                && set.logs.iter().all(|log| log.has_labels)
                && (*is_cut || set.unmarked.is_some() || options.window.is_some()) =>
        {
            let (mut tally, found) = (
                Tally::default(),
                args.stream
                    .follow::<N>(model, &set.logs, [&args.model, &args.data])?,
            );
            set.logs
                .iter()
                .zip(found)
                .for_each(|(log, events)| tally.add(model.classes().len(), log, &events));
            Some(tally)
        }
        _ => None,
    };
    if tally.is_none()
        && let Some(path) = args.stream.plot_alone([&args.model, &args.data])?
    {
        let plot = T::plot(model, &scores).or_else(|| drift.as_ref().map(watching::drift_plot));
        files::save(path, plot.context("there is nothing to plot")??.as_bytes())?;
    }
    if args.json {
        let mut facts = json!({ "task": T::KIND.name() });
        T::add_facts(&mut facts, "", model, Some(&scores));
        if let Some(drift) = &drift {
            facts["events_found"] = json!(tally.map(|tally| tally.found));
            facts["events_missed"] = json!(tally.map(|tally| tally.missed));
            facts["events_false"] = json!(tally.map(|tally| tally.unfounded));
            watching::add_drift(&mut facts, drift, description);
        }
        return terminal::print_json(&facts);
    }
    let mut text = T::describe_scores("", model, &scores);
    let drifted = drift.and_then(|drift| watching::drift(&drift, description));
    text.extend(drifted.map(|line| format!("\n{line}")));
    if let Some(Tally {
        found,
        missed,
        unfounded,
    }) = tally
    {
        text +=
            &format!("\nevents, as a stream: {found} found, {missed} missed, {unfounded} false");
    }
    terminal::print(&text)
}
