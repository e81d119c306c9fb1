//! `mfld sweep table`.

use std::path::PathBuf;

use anyhow::Result;
use clap::value_parser;

use super::grid::{parse, parser};
use crate::command::experiment::{Compute, ExperimentArgs, METHODS};
use crate::command::options::one_of;
use crate::command::terminal;
use crate::output::files;
use crate::research::parity::{Experiment, Matrices, Method};
use crate::research::table::{
    Family, Knob, Ledger, Protocol, Study, TEST_SAMPLES, Trial, markdown,
};

const TABLE_METHODS: &str = "mfld,mfld-transformed,mfld-centred,gradient-flow,two-phase,ntk-sgd,random-features,ntk,homogeneous";

#[derive(clap::Args)]
pub struct Args {
    /// Where to add a row for each run; the runs that it already holds are not repeated
    #[arg(long, short, value_name = "FILE.csv")]
    out: PathBuf,
    /// The methods to compare
    #[arg(long, value_parser = one_of(METHODS), value_delimiter = ',', default_value = TABLE_METHODS)]
    method: Vec<Method>,
    /// The coordinates in a row; an exponent needs three values
    #[arg(
        long,
        value_name = "D,…",
        value_delimiter = ',',
        default_value = "10,14,20,28"
    )]
    dim: Vec<usize>,
    /// The coordinates whose signs make the label
    #[arg(long, value_name = "K,…", value_delimiter = ',', default_value = "2,3")]
    degree: Vec<usize>,
    /// Make those D^(α/2) times as large as the others; 0 is isotropic
    #[arg(
        long,
        value_name = "α,…",
        value_delimiter = ',',
        default_value = "0,0.5"
    )]
    spike: Vec<f32>,
    /// Measure with the seeds from 1 to this; seed 0 tunes
    #[arg(long, value_name = "COUNT", default_value_t = 3, value_parser = value_parser!(u64).range(1..=1000))]
    seeds: u64,
    #[command(flatten)]
    compute: Compute,
}

pub fn run(args: &Args) -> Result<()> {
    let defaults = parse(&mut parser(), &[])?;
    let mut dims = args.dim.clone();
    dims.sort_unstable();
    dims.dedup();
    let mut rows = Vec::new();
    for &degree in &args.degree {
        for &spike in &args.spike {
            rows.extend((args.method.iter()).map(|&method| (method, Family { degree, spike })));
        }
    }
    for &(method, family) in &rows {
        for &dim in &dims {
            experiment(&defaults, &largest(method, family, dim))?;
        }
    }

    files::check_writable(&args.out)?;
    let mut ledger = Ledger::open(&args.out)?;
    let mut study = Study {
        dims,
        seeds: args.seeds,
        accuracy: |trial: &Trial| {
            let experiment = experiment(&defaults, trial)?;
            ledger.accuracy(experiment.setup(), || {
                args.compute.run(&experiment, "training")
            })
        },
    };
    let mut all = Vec::new();
    for (number, &(method, family)) in (1..).zip(&rows) {
        let (name, Family { degree, spike }) = (method.name(), family);
        terminal::progress(format_args!(
            "row {number} of {}: {name}, k = {degree}, α = {spike}",
            rows.len()
        ));
        all.push(study.series(method, family)?);
    }
    terminal::print(&markdown(&all))
}

/// If this can be run, so can every other trial of its cell.
fn largest(method: Method, family: Family, dim: usize) -> Trial {
    let protocol = Protocol::of(method);
    Trial {
        method,
        family,
        dim,
        samples: protocol.most_samples,
        units: protocol.most_units,
        knob: protocol.candidates.map(|[.., largest]| largest),
        seed: 0,
    }
}

/// Goes through the options of `mfld parity`, so that it can repeat any run.
fn experiment(defaults: &ExperimentArgs, trial: &Trial) -> Result<Experiment> {
    let mut args = ExperimentArgs {
        method: trial.method,
        dim: trial.dim,
        degree: Some(trial.family.degree),
        spike: Some(trial.family.spike).filter(|&spike| spike != 0.0),
        samples: trial.samples,
        test_samples: TEST_SAMPLES,
        particles: trial.units,
        ..defaults.clone()
    };
    args.dynamics.seed = Some(trial.seed);
    args.dynamics.steps = Protocol::of(trial.method).steps;
    match trial.knob {
        Some(Knob::StepSize(step_size)) => args.dynamics.step_size = Some(step_size),
        Some(Knob::Scale(scale)) => args.dynamics.scale = Some(scale),
        None => {}
    }
    args.experiment(&mut Matrices::default())
}
