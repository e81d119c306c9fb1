//! The half that runs on the PC: it builds an image, boots it in QEMU and reports what it did.

mod bench;
mod budgets;
mod calls;
mod cost;
mod count;
pub mod families;
mod functions;
mod image;
pub mod listen;
mod machine;
mod profile;
mod relearn;
pub mod serve;
mod train;

use std::fmt::Display;

use anyhow::{Result, ensure};
use host::command::{self, terminal};
use host::model::ModelFile;
use host::with_number;
use mfld::{Number, NumberKind};
use serde::Serialize;

use crate::protocol::Conformed;
use bench::WorkloadArgs;
pub use budgets::excesses;
pub use cost::{Cost, Tally};
use host::boards::Board;
pub use image::{Image, Symbol, workspace};
use machine::Emulator;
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
    Train {
        #[command(flatten)]
        args: Box<command::train::Args>,
        /// Split the run's cost by function, on stderr
        #[arg(long)]
        profile: bool,
    },
    /// Start a board that `mfld device` can teach, and print its serial port
    Serve(serve::Args),
    /// Count the instructions, estimated cycles and memory of a training step
    Bench(Measurement),
    /// Split a step's instructions and estimated cycles by function
    Profile(Measurement),
    /// Count what a default learner takes to learn a full store of your examples
    Relearn(relearn::Args),
    /// Count what a model of recordings takes from samples to answers, by windows and as a stream
    Listen(listen::Args),
    /// Count what each call of each task takes, beside its floor
    Calls(calls::Args),
    /// Measure the flash and the cycles of each family of features
    Families,
    /// Count what any image does between its calls of begin_stretch and end_stretch
    Count(count::Args),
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

impl Cli {
    /// Picks the number type for all that follows.
    pub fn run(self) -> Result<()> {
        let (emulator, board) = (&self.emulator, self.emulator.board);
        // Before anything slow is built.
        find_qemu(board.qemu_program())?;
        let (number, resumed) = match &self.command {
            Some(Command::Train { args, .. }) => {
                let resumed = args.resume.as_deref().map(ModelFile::open).transpose()?;
                (
                    args.number
                        .or(resumed.as_ref().map(|model| model.number))
                        .unwrap_or(NumberKind::F32),
                    resumed,
                )
            }
            Some(Command::Listen(args)) => (ModelFile::open(&args.model)?.number, None),
            Some(Command::Serve(args)) => (args.number.unwrap_or(usual_number(board)), None),
            Some(Command::Relearn(args)) => (args.number.unwrap_or(usual_number(board)), None),
            Some(Command::Bench(args) | Command::Profile(args)) => (args.workload.number, None),
            _ => (usual_number(board), None),
        };
        with_number!(number, N => run::<N>(self.command, emulator, resumed))
    }
}

fn usual_number(board: &Board) -> NumberKind {
    if board.has_fpu() {
        NumberKind::F32
    } else {
        NumberKind::I16
    }
}

fn run<N: Number>(
    command: Option<Command>,
    emulator: &Emulator,
    resumed: Option<ModelFile>,
) -> Result<()> {
    match command {
        None => train::sample::<N>(emulator),
        Some(Command::Train { args, profile }) => {
            train::run::<N>(emulator, *args, profile, resumed).map(drop)
        }
        Some(Command::Serve(args)) => {
            let firmware = serve::Firmware::build::<N>(emulator.board, &args)?;
            serve::run(&firmware, emulator.machine(&firmware.image)?, &args)
        }
        Some(Command::Bench(args)) => {
            print(&bench::measure::<N>(emulator, &args.workload)?, args.json)
        }
        Some(Command::Profile(args)) => {
            print(&profile::measure::<N>(emulator, &args.workload)?, args.json)
        }
        Some(Command::Relearn(args)) => print(&relearn::measure::<N>(emulator, &args)?, args.json),
        Some(Command::Count(args)) => print(&count::measure(emulator, &args)?, args.json),
        Some(Command::Listen(args)) => print(&listen::measure::<N>(emulator, &args)?, args.json),
        Some(Command::Calls(args)) => {
            terminal::print(&calls::table(emulator.board, &args, |_, _| ())?)
        }
        Some(Command::Families) => terminal::print(&families::table(emulator.board)?),
        Some(Command::Conformance) => conformance(emulator),
        Some(Command::Budgets { write }) => budgets::run(write),
    }
}

fn print(report: &(impl Display + Serialize), json: bool) -> Result<()> {
    if json {
        terminal::print_json(report)
    } else {
        terminal::print(&report.to_string())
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
        terminal::print(&format!("{}: {number} on {ran} conforms", board.name))?;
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
