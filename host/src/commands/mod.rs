//! The `mfld` command: one module for each subcommand.

mod convert;
mod eval;
mod inspect;
mod predict;
mod size;
mod train;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::training::TrainArgs;
use crate::{device, export, output, parity, sweep};

/// Train small neural networks by mean-field Langevin dynamics, with the code that runs on the microcontroller
#[derive(Parser)]
#[command(name = "mfld", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Train a classifier, and report its accuracy
    Train(TrainArgs),
    /// Classify rows, and print label,probability for each
    Predict(predict::Args),
    /// Measure a model's accuracy on labelled rows
    Eval(eval::Args),
    /// Show what a model file holds
    Inspect(inspect::Args),
    /// Show the RAM that a shape needs, and the boards that it fits
    Size(size::Args),
    /// Convert a model between f32 and i16
    Convert(convert::Args),
    /// Write a model as C, Rust or ONNX
    Export(export::Args),
    /// Teach, train and query a board over a serial port
    Device(device::Args),
    /// Run the papers' sparse-parity experiment
    Parity(parity::Args),
    /// Run a grid of parity experiments, and plot it
    Sweep(sweep::Args),
    /// Print a script that completes mfld's options in a shell
    Completions { shell: Shell },
}

impl Cli {
    pub fn run(self) -> Result<()> {
        match self.command {
            Command::Train(args) => train::run(&args),
            Command::Predict(args) => predict::run(&args),
            Command::Eval(args) => eval::run(&args),
            Command::Inspect(args) => inspect::run(&args),
            Command::Size(args) => size::run(&args),
            Command::Convert(args) => convert::run(&args),
            Command::Export(args) => export::run(&args),
            Command::Device(args) => device::run(&args),
            Command::Parity(args) => parity::run(&args),
            Command::Sweep(args) => sweep::run(&args),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "mfld", &mut script);
                output::print(&String::from_utf8(script)?)
            }
        }
    }
}
