//! `mfld eval`.

use std::path::PathBuf;

use anyhow::Result;
use mfld::Number;
use serde_json::json;

use super::options::Reading;
use super::stream::StreamArgs;
use super::{regress, report, terminal, watching};
use crate::dataset::Logs;
use crate::dataset::{Data, Labels, ReadOptions};
use crate::evaluate::Evaluation;
use crate::evaluate::drift::Drift;
use crate::evaluate::events::Tally;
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

pub fn run<N: Number>(args: &Args, model: &ModelFile) -> Result<()> {
    if model.is_regressor() {
        let plot = args.stream.plot_alone([&args.model, &args.data])?;
        return regress::eval::<N>(
            model,
            (&args.data, &args.reading.options()),
            plot,
            args.json,
        );
    }
    let options = ReadOptions {
        logs: Logs::Beside,
        ..args.reading.options()
    };
    let (description, is_detector) = (&model.description, model.is_detector());
    let labels = if is_detector {
        Labels::Growing
    } else {
        Labels::Known
    };
    let data = Data::read_like(description, &args.data, &options, labels)?;
    let (rows, mut memory) = (data.rows::<N>(description)?, Vec::new());
    let loaded = model.model(&mut memory)?;
    let (evaluation, drift) = (
        Evaluation::of(&loaded, &rows)?,
        Drift::of(&loaded, &model.spreads::<N>(), &rows)?,
    );
    report::note_missed(&evaluation, model.classes());

    let tally = match &data {
        Data::Recordings(set, _, is_cut)
            if !is_detector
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
                .for_each(|(log, events)| tally.add(log, &events));
            Some(tally)
        }
        _ => None,
    };
    if tally.is_none()
        && let Some(path) = args.stream.plot_alone([&args.model, &args.data])?
    {
        let plot = if is_detector {
            watching::detection_plot(&evaluation)
        } else {
            watching::drift_plot(&drift)
        };
        files::save(path, plot?.as_bytes())?;
    }
    if args.json {
        let mut facts = json!({
            "task": model.task_kind().name(),
            "classes": model.classes(),
            "events_found": tally.map(|tally| tally.found),
            "events_missed": tally.map(|tally| tally.missed),
            "events_false": tally.map(|tally| tally.unfounded),
        });
        report::add_scores(&mut facts, "", Some(&evaluation));
        watching::add_detection(&mut facts, "", is_detector.then_some(&evaluation));
        watching::add_drift(&mut facts, &drift, description);
        return terminal::print_json(&facts);
    }
    let mut text = match is_detector {
        true => watching::detection(&evaluation, ""),
        false => report::evaluation(&evaluation, "accuracy", model.classes()),
    };
    text.extend(watching::drift(&drift, description).map(|line| format!("\n{line}")));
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
