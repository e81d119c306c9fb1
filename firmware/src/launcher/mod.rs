//! The half that runs on the PC: it builds an image, boots it in QEMU and reports what it did.

mod bench;
mod budgets;
mod image;
mod machine;
mod profile;
mod train;

use std::fmt::Display;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use host::output;
use host::training::TrainArgs;
use serde::Serialize;

use crate::boards::{self, Board};
use crate::protocol::Conformed;
use crate::serve::launch;
use bench::WorkloadArgs;
pub use budgets::excesses;
pub use image::{Image, Symbol, workspace};
pub use machine::{Machine, Running, decode_log, find_qemu};

/// Runs mfld on an emulated microcontroller. With no command, it learns the sample of pen digits.
#[derive(clap::Parser)]
#[command(name = "firmware", bin_name = "cargo run -p firmware --")]
pub struct Cli {
    #[command(flatten)]
    emulator: Emulator,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Train on your own data inside the board, with the options of `mfld train`
    Train(Box<TrainArgs>),
    /// Start a board that `mfld device` can teach, and print its serial port
    Serve(launch::Args),
    /// Count the instructions and memory of a training step
    Bench(Measurement),
    /// Split a step's instructions by function
    Profile(Measurement),
    /// Check the board's kernels against the scalar code
    Conformance,
    /// Measure every board, and fail if a figure is past firmware/budgets.json
    Budgets {
        /// Rewrite the budgets and the tables of docs/boards.md from the figures
        #[arg(long)]
        write: bool,
    },
}

#[derive(Debug, clap::Args)]
struct Measurement {
    #[command(flatten)]
    workload: WorkloadArgs,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// The board to emulate, and how.
#[derive(Clone, Debug, clap::Args)]
struct Emulator {
    /// The board
    #[arg(long, global = true, default_value = "mps2-an386", value_parser = board_parser())]
    board: &'static Board,
    /// More arguments for QEMU, such as "-cpu rv32,v=true,vlen=512" or "-s -S"
    #[arg(long, global = true, default_value = "", hide_default_value = true)]
    #[arg(value_name = "ARGS", allow_hyphen_values = true)]
    qemu: String,
}

fn board_parser() -> impl TypedValueParser<Value = &'static Board> {
    PossibleValuesParser::new(boards::ALL.iter().map(|board| board.name))
        .try_map(|name| Board::named(&name).ok_or("no such board"))
}

impl Emulator {
    fn machine<'a>(&self, image: &'a Image) -> Result<Machine<'a>> {
        let mut machine = Machine::new(image)?;
        machine.qemu().args(self.qemu.split_whitespace());
        Ok(machine)
    }
}

impl Cli {
    pub fn run(self) -> Result<()> {
        let emulator = &self.emulator;
        // Before anything slow is built.
        find_qemu(emulator.board.qemu_program())?;
        let Some(command) = self.command else {
            return train::sample(emulator);
        };
        match command {
            Command::Train(args) => train::run(emulator, &args).map(drop),
            Command::Serve(args) => {
                let firmware = launch::Firmware::build(emulator.board, &args)?;
                launch::run(&firmware, emulator.machine(&firmware.image)?, &args)
            }
            Command::Bench(args) => print(&bench::measure(emulator, &args.workload)?, args.json),
            Command::Profile(args) => {
                print(&profile::measure(emulator, &args.workload)?, args.json)
            }
            Command::Conformance => conformance(emulator),
            Command::Budgets { write } => budgets::run(write),
        }
    }
}

fn print(report: &(impl Display + Serialize), json: bool) -> Result<()> {
    if json {
        output::print_json(report)
    } else {
        output::print(&report.to_string())
    }
}

fn conformance(emulator: &Emulator) -> Result<()> {
    let board = emulator.board;
    let image = Image::build(board, "conformance", &[])?;
    let passed: Conformed = emulator.machine(&image)?.ask(&())?;
    let backends = [
        passed
            .f32_backend
            .map(|ran| ("f32", ran, board.f32_backend)),
        Some(("i16", passed.i16_backend, board.i16_backend)),
    ];
    for (number, ran, _) in backends.iter().flatten() {
        output::print(&format!("{}: {number} on {ran} conforms", board.name))?;
    }
    for (number, ran, wanted) in backends.into_iter().flatten() {
        ensure!(
            ran == wanted,
            "{} must run {number} on {wanted}, but {ran} ran",
            board.name
        );
    }
    Ok(())
}
