//! `mfld parity`: one run of the papers' experiment.
//!
//! The options (`args`) become an [`Experiment`]: a [`Problem`], and a network or a `kernel` to
//! learn it. What it was and what it measured are a [`Setup`] and an [`Outcome`].

mod args;
mod experiment;
pub mod kernel;
mod matrix;
mod problem;
mod record;
pub mod theory;

use std::path::{Path, PathBuf};

use anyhow::Result;
use mfld::parity::Split;
use serde::Serialize;

use crate::output;
pub use args::{ExperimentArgs, Method, Storage};
pub use experiment::{Compute, Experiment};
pub use matrix::Matrices;
pub use problem::{Dense, Problem};
pub use record::{Outcome, Setup, fingerprint};

/// The dynamics' defaults, which the options' own help cannot know.
pub const DEFAULTS: &str = "The dynamics default to the paper's: --steps 10000 --step-size 0.25 \
    --schedule constant --decay 0.1 --scale 15 --start-sd 1, and a --temperature of 0.1/d_eff, \
    which is 0.1·κ²/D. The seed also chooses the rows.";

#[derive(clap::Args)]
#[command(after_help = DEFAULTS)]
pub struct Args {
    /// Write the training rows to this file, and train nothing
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write the test rows to this file, and train nothing
    #[arg(long, value_name = "FILE")]
    test_csv: Option<PathBuf>,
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

pub fn run(args: &Args) -> Result<()> {
    if args.csv.is_some() || args.test_csv.is_some() {
        return write_rows(args);
    }
    let experiment = Experiment::new(&args.experiment, &mut Matrices::default())?;
    let report = Report {
        outcome: experiment.run("training", args.compute)?,
        setup: experiment.setup(),
    };
    if args.json {
        output::print_json(&report)
    } else {
        output::print(&report.text())
    }
}

fn write_rows(args: &Args) -> Result<()> {
    let problem = Problem::new(&args.experiment, &mut Matrices::default())?;
    let files = [(&args.csv, Split::Training), (&args.test_csv, Split::Test)];
    let files = (files.iter()).filter_map(|(path, split)| Some((path.as_deref()?, *split)));
    let mut in_use: Vec<&Path> = args.experiment.matrix.as_deref().into_iter().collect();
    for (path, _) in files.clone() {
        output::check_target(path, in_use.iter().copied())?;
        in_use.push(path);
    }
    for (path, split) in files {
        output::save(path, &problem.dense(split)?.to_csv()?)?;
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
