//! The `mfld` command: options in, reports out. Each subcommand has a module, and the firmware's
//! launcher shares those that are public.

mod baselines;
mod convert;
mod data;
mod device;
mod dynamics;
mod eval;
mod experiment;
mod export;
mod inspect;
mod learn;
pub mod options;
mod parity;
mod predict;
mod record;
mod report;
mod size;
pub mod spelling;
mod stream;
mod strip;
mod sweep;
pub mod task;
mod teach;
pub mod terminal;
pub mod train;
mod watching;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use mfld::NumberKind;

use crate::export::Target;
use crate::fit::with_task;
use crate::model::ModelFile;
use crate::with_number;
use spelling::CommandLine;

/// Train small neural networks by mean-field Langevin dynamics, with the code that runs on the microcontroller
#[derive(Parser)]
// An offered command line may repeat an option of the user's, and then the later one counts.
#[command(name = "mfld", version, args_override_self = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Show how DATA is understood: its layout, classes, channels and rate
    Data(data::Args),
    /// Train a classifier or a regressor, and report its accuracy
    Train(train::Args),
    /// Classify rows, and print label,probability,nearest,strangeness for each (a regressor: value,low,high); or find events in a stream
    Predict(predict::Args),
    /// Measure a model's accuracy on labelled rows, and its events on a labelled log
    Eval(eval::Args),
    /// Learn from a few examples as a blank device would, with no trials
    Learn(learn::Args),
    /// Teach a model more examples, as a board would
    Teach(teach::Args),
    /// Show what a model file holds
    Inspect(inspect::Args),
    /// Show the RAM, flash and time to predict, train and learn, and the boards that it fits
    Size(size::Args),
    /// Convert a model between f32 and i16
    Convert(convert::Args),
    /// Copy a model without the examples that it carries
    Strip(strip::Args),
    /// Write a model as C, Rust, ONNX or an Arduino library
    Export(export::Args),
    /// Teach, train and query a board over a serial port
    Device(device::Args),
    /// Keep the rows that a board prints, as examples of a class
    Record(record::Args),
    /// Run the papers' sparse-parity experiment
    Parity(parity::Args),
    /// Run a grid of parity experiments, and plot it
    Sweep(sweep::Args),
    /// Print a script that completes mfld's options in a shell
    Completions { shell: Shell },
}

impl Cli {
    /// Opens the command's model, and picks the number type for all that follows.
    pub fn run(self, line: &CommandLine) -> Result<()> {
        let (path, number) = match &self.command {
            Command::Train(args) => (args.resume.as_ref(), args.number),
            Command::Learn(args) => (None, args.number()),
            Command::Size(args) => (args.model.as_ref(), args.number),
            Command::Convert(args) => (Some(&args.model), Some(args.number)),
            Command::Predict(predict::Args { model, .. })
            | Command::Eval(eval::Args { model, .. })
            | Command::Teach(teach::Args { model, .. })
            | Command::Inspect(inspect::Args { model, .. })
            | Command::Strip(strip::Args { model, .. }) => (Some(model), None),
            Command::Export(args) => (args.model.as_ref(), args.number()),
            _ => (None, None),
        };
        let model = path.map(|path| ModelFile::open(path)).transpose()?;
        let number = number.or(model.as_ref().map(|model| model.number));
        with_number!(number.unwrap_or(NumberKind::F32), N => self.command.run::<N>(model, line))
    }
}

impl Command {
    fn run<N: Target>(&self, model: Option<ModelFile>, line: &CommandLine) -> Result<()> {
        let given = |model: Option<ModelFile>| model.context("give a model");
        if let Self::Predict(_) | Self::Eval(_) | Self::Teach(_) | Self::Convert(_) = self
            && let Some(model) = &model
        {
            options::Reading::refuse_settled(line, model)?;
        }
        match self {
            Self::Data(args) => data::run(args, line),
            Self::Train(args) => train::run::<N>(args, model),
            Self::Predict(args) => {
                let model = given(model)?;
                with_task!(model.task_kind(), T => predict::run::<N, T>(args, &model, line))
            }
            Self::Eval(args) => {
                let model = given(model)?;
                with_task!(model.task_kind(), T => eval::run::<N, T>(args, &model, line))
            }
            Self::Learn(args) => learn::run::<N>(args),
            Self::Teach(args) => teach::run::<N>(args, given(model)?, line),
            Self::Inspect(args) => inspect::run::<N>(args, &given(model)?),
            Self::Size(args) => size::run::<N>(args, model),
            Self::Convert(args) => {
                let model = given(model)?;
                with_task!(model.task_kind(), T => convert::run::<N, T>(args, model))
            }
            Self::Strip(args) => strip::run(args, given(model)?),
            Self::Export(args) => export::run::<N>(args, model.as_ref()),
            Self::Device(args) => device::run(args),
            Self::Record(args) => record::run(args),
            Self::Parity(args) => parity::run(args, line),
            Self::Sweep(args) => sweep::run(args, line),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(*shell, &mut Cli::command(), "mfld", &mut script);
                terminal::print(&String::from_utf8(script)?)
            }
        }
    }
}
