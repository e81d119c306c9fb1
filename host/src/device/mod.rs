//! `mfld device`: teaches, trains and questions a board that serves a learner.

mod board;
mod info;
mod link;
mod teach;

use std::io::{self, Write};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mfld::field::wire::{Reply, Request};
use mfld::model::Reader;

use crate::input::InputOptions;
use crate::model::Model;
use crate::output::{self, note, printable, progress};
use crate::table::csv_text;
use board::Board;
use link::Link;

/// The pieces of work in one request: enough to hide the line's delay, and few enough for a slow
/// board to answer within a second.
const CALLS: u32 = 16;

#[derive(clap::Args)]
pub struct Args {
    /// The board's serial port, such as /dev/ttyACM0 or COM3
    #[arg(long, short, global = true)]
    port: Option<String>,
    /// The line's speed
    #[arg(long, global = true, default_value_t = 115_200)]
    baud: u32,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show what the board is and knows
    Info {
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Give the board examples, of new classes or known ones
    Teach(teach::Args),
    /// Have the board learn what it was taught, going on from where it stopped
    Train {
        /// Write a checkpoint after so many steps
        #[arg(long, value_name = "STEPS", default_value = "500")]
        save_every: NonZeroU32,
    },
    /// Have the board classify a recording; the label is empty for "none of these"
    Predict {
        /// A recording, or - for standard input
        data: PathBuf,
        #[command(flatten)]
        input: InputOptions,
    },
    /// Copy the board's model to a file
    Pull { model: PathBuf },
    /// Replace the board's model by one from `mfld train` or `pull`
    Push { model: PathBuf },
    /// Drop a class and its examples
    Forget { class: String },
    /// Go back to the previous checkpoint
    Undo,
    /// Drop all that the board has learned, and both checkpoints
    Erase {
        /// Confirm, since this cannot be undone
        #[arg(long, required = true)]
        yes: bool,
    },
}

pub fn run(args: &Args) -> Result<()> {
    let port = args
        .port
        .as_deref()
        .context("give the board's serial port with --port")?;
    let mut board = Board::greet(Link::open(port, args.baud)?)?;
    match &args.command {
        Command::Info { json } => info::run(board, *json),
        Command::Teach(args) => teach::run(board.sound()?, args),
        Command::Train { save_every } => train(board.sound()?, save_every.get()),
        Command::Predict { data, input } => predict(board.sound()?, data, input),
        Command::Pull { model } => pull(board, model),
        Command::Push { model } => push(board.sound()?, model),
        Command::Forget { class } => forget(board.sound()?, class),
        Command::Undo => {
            board.link.tell(Request::Revert)?;
            output::print("went back to the previous checkpoint")
        }
        Command::Erase { .. } => {
            board.link.tell(Request::Erase)?;
            output::print("erased the board's model")
        }
    }
}

fn train(mut board: Board, save_every: u32) -> Result<()> {
    let classes = board.classes()?;
    ensure!(
        !classes.is_empty(),
        "the board has no examples; `teach` it first"
    );
    let total = board.status.work_left;
    let (bar, mut left) = (progress("training", total.into()), total);
    while left > 0 {
        // Counting from the end puts the checkpoints in the same places after any interruption.
        let until_save = (left - 1) % save_every + 1;
        let request = Request::Work {
            calls: until_save.min(CALLS) as u8,
        };
        left = board.link.ask(request, |reply| match reply {
            Reply::WorkLeft(now) if now < left => Some(now),
            _ => None,
        })?;
        bar.set_position((total - left).into());
        if left > 0 && left.is_multiple_of(save_every) {
            board.link.tell(Request::Save)?;
        }
    }
    board.link.tell(Request::Save)?;
    drop(bar);
    let examples: u32 = classes.iter().map(|class| class.examples).sum();
    output::print(&match total {
        0 => "the board has already learned all that it was taught".to_owned(),
        _ => format!("trained on {examples} examples, and saved the model"),
    })
}

fn predict(mut board: Board, data: &Path, options: &InputOptions) -> Result<()> {
    let classes = board.classes()?;
    ensure!(
        !classes.is_empty(),
        "the board knows no classes; `teach` and `train` it first"
    );
    let windowing = board.windowing()?;
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(["label", "probability", "nearest", "strangeness"])?;
    for example in &windowing.read_file(data, options)?.examples {
        board.show(example, &windowing.units)?;
        let (class, probability, strangeness) =
            board.link.ask(Request::Predict, |reply| match reply {
                Reply::Answer {
                    best,
                    probability,
                    strangeness,
                } => Some((classes.get(usize::from(best))?, probability, strangeness)),
                _ => None,
            })?;
        let nearest = csv_text(&class.name);
        let label = if strangeness <= 1.0 { &nearest } else { "" };
        writer.write_record([
            label,
            &format!("{probability:.3}"),
            &nearest,
            &format!("{strangeness:.2}"),
        ])?;
    }
    if board.status.work_left > 0 {
        note("the board has not learned all that it was taught; `train` finishes that");
    }
    Ok(io::stdout().write_all(&writer.into_inner()?)?)
}

fn pull(mut board: Board, path: &Path) -> Result<()> {
    output::check_target(path, [])?;
    ensure!(
        board.status.classes > 0 || board.fault.is_some(),
        "the board knows no classes, so there is no model to pull"
    );
    output::save(path, &board.pull()?)?;
    if board.status.work_left > 0 {
        note("the board has not learned all that it was taught; `train` finishes that");
    }
    output::print(&format!("saved {}", path.display()))
}

fn push(mut board: Board, path: &Path) -> Result<()> {
    let (model, status, name) = (Model::open(path)?, board.status, path.display());
    let windowing = model.description.windowing.as_ref().with_context(|| {
        format!("{name} was trained on a table, and the board takes recordings; train on a folder of them")
    })?;
    ensure!(
        windowing.channels.len() == status.channels as usize,
        "{name} has {} channels, and the board's firmware takes {}; train on recordings of those",
        windowing.channels.len(),
        status.channels
    );
    ensure!(
        (model.number, model.header.shape.particles) == (board.number(), status.particles as usize),
        "{name} has {} particles in {}, and does not fit the board; train it with --particles {} --number {}",
        model.header.shape.particles,
        model.number.name(),
        status.particles,
        board.number().name()
    );
    let len = Reader::open(&mut model.bytes.as_slice())?.byte_len();
    board.push(&model.bytes[..len as usize])?;
    output::print(&format!("pushed {name}"))
}

fn forget(mut board: Board, class: &str) -> Result<()> {
    let names: Vec<String> = board
        .classes()?
        .into_iter()
        .map(|class| class.name)
        .collect();
    let index = teach::position(&names, class).with_context(|| {
        format!(
            "the board has no class {}; `info` lists its classes",
            printable(class)
        )
    })?;
    board.link.tell(Request::Forget {
        name: &names[index],
    })?;
    board.link.tell(Request::Save)?;
    output::print(&format!("forgot {}", printable(&names[index])))
}
