//! `mfld parity`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use mfld::parity::Split;
use serde::Serialize;

use super::experiment::{Compute, DEFAULTS, ExperimentArgs, learning_names, refuse_unused};
use super::options::Force;
use super::spelling::CommandLine;
use super::terminal;
use crate::output::files;
use crate::research::parity::{Matrices, Outcome, Setup};

#[derive(clap::Args)]
#[command(after_help = DEFAULTS)]
pub struct Args {
    /// Write the training rows to this file, and train nothing
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write the test rows to this file, and train nothing
    #[arg(long, value_name = "FILE")]
    test_csv: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    /// Print one JSON object
    #[arg(long, conflicts_with_all = ["csv", "test_csv"])]
    json: bool,
    #[command(flatten)]
    compute: Compute,
    #[command(flatten)]
    experiment: ExperimentArgs,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    outcome: Outcome,
    #[serde(flatten)]
    setup: Setup,
}

pub fn run(args: &Args, line: &CommandLine) -> Result<()> {
    if args.csv.is_some() || args.test_csv.is_some() {
        return write_rows(args, line);
    }
    line.refuse(["force"], "without --csv or --test-csv, no file is written")?;
    let experiment = args.experiment.experiment(&mut Matrices::default())?;
    refuse_unused(line, &[experiment.setup()])?;
    let report = Report {
        outcome: args.compute.run(&experiment, "training")?,
        setup: experiment.setup(),
    };
    if args.json {
        terminal::print_json(&report)
    } else {
        terminal::print(&report.text())
    }
}

fn write_rows(args: &Args, line: &CommandLine) -> Result<()> {
    let of_training = learning_names().chain(["method", "threads"]);
    line.refuse(of_training, "rows are written in place of training")?;
    let problem = args.experiment.problem(&mut Matrices::default())?;
    let outputs = [(&args.csv, Split::Training), (&args.test_csv, Split::Test)];
    let outputs = (outputs.iter()).filter_map(|(path, split)| Some((path.as_deref()?, *split)));
    let mut in_use: Vec<&Path> = args.experiment.matrix.as_deref().into_iter().collect();
    for (path, _) in outputs.clone() {
        args.force
            .check(path, files::Kind::ParityTable, in_use.iter().copied())?;
        in_use.push(path);
    }
    for (path, split) in outputs {
        files::save(path, &problem.dense(split)?.to_csv()?)?;
    }
    Ok(())
}

impl Report {
    fn text(&self) -> String {
        let Self { outcome, setup } = self;
        let percent = |share: f64| format!("{:.2}%", 100.0 * share);
        let of_rows = |share, rows| Some(format!("{} of {rows} rows", percent(share)));
        let number = |value: f32| format!("{value:.4}");
        let share = |share: f32| {
            let chance = setup.degree as f64 / setup.dim as f64;
            format!("{} ({} by chance)", percent(share.into()), percent(chance))
        };
        let lines = [
            ("S²", Some(number(outcome.s_squared))),
            ("d_eff", Some(number(outcome.d_eff))),
            ("temperature", setup.temperature.map(|t| t.to_string())),
            ("log of the LSI bound", outcome.log_lsi_bound.map(number)),
            ("ridge", outcome.ridge.map(|ridge| ridge.to_string())),
            ("regularised risk", outcome.regularised_risk.map(number)),
            ("margin", Some(number(outcome.margin))),
            ("weight on the support", outcome.support_share.map(share)),
            ("seconds", Some(format!("{:.2}", outcome.seconds))),
            (
                "training accuracy",
                of_rows(outcome.train_accuracy, setup.samples),
            ),
            (
                "test accuracy",
                of_rows(outcome.test_accuracy, setup.test_samples),
            ),
        ];
        let line = |(name, value): (&str, Option<String>)| Some(format!("{name:23}{}\n", value?));
        lines.into_iter().filter_map(line).collect()
    }
}
