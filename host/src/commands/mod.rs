//! The `mfld` command: one module for each subcommand.

mod convert;
mod eval;
mod inspect;
mod predict;
mod size;
mod train;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::training::TrainArgs;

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
        }
    }
}
