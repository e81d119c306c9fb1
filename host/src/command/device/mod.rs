//! `mfld device`: teaches, trains and questions a board that serves a learner or a gauge.

mod gauge;

use std::fmt::Write;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::options::{Force, Reading};
use super::report;
use super::teach::{LessonArgs, print_taught};
use super::terminal::{self, Terminal};
use crate::device::{Board, Session};
use crate::evaluate::drift;
use crate::model::{self, ModelFile};
use crate::output::files::Kind;
use crate::output::text::{listed, printable};
use crate::with_number;

#[derive(clap::Args)]
pub struct Args {
    /// The board's serial port, such as /dev/ttyACM0 or COM3
    #[arg(long, short, global = true)]
    port: Option<String>,
    /// The line's speed
    #[arg(long, global = true, default_value_t = 115_200)]
    baud: u32,
    /// For a board that serves a gauge: the regressor that was pushed, which names its columns
    #[arg(global = true, value_name = "FILE", id = "names", long = "model")]
    model: Option<PathBuf>,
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
    Teach(LessonArgs),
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
        /// Have it follow the recording as a stream, and print start,end,label,probability for each event
        #[arg(long, conflicts_with = "window")]
        events: bool,
        #[command(flatten)]
        reading: Reading,
    },
    /// Copy the board's model to a file
    Pull {
        model: PathBuf,
        #[command(flatten)]
        force: Force,
    },
    /// Replace the board's model by one from `mfld train` or `pull`
    Push {
        model: PathBuf,
        /// Make it the factory model, though a learner made it. One from `mfld train` always is
        #[arg(long)]
        factory: bool,
    },
    /// Go back to the factory model that was last pushed; `undo` takes that back
    Reset,
    /// Drop a class and its examples
    Forget { class: String },
    /// Take back the last teach, forget, push or reset, with any training since
    Undo,
    /// Drop all that the board has learned, and every checkpoint. A factory model stays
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
    let (mut board, watcher) = match Session::open(port, args.baud)? {
        Session::Learner(board) => (board, Terminal::default()),
        Session::Gauge(board) => {
            return with_number!(board.number(), N => gauge::run::<N>(board, args));
        }
    };
    ensure!(
        args.model.is_none(),
        "--model is for a gauge, and this board serves a classifier; leave it out"
    );
    let work_left = board.status.work_left;
    if work_left > 0 && matches!(args.command, Command::Predict { .. } | Command::Pull { .. }) {
        log::info!("the board has not learned all that it was taught; `train` finishes that");
    }
    let done = match &args.command {
        Command::Info { json } => return info(board, *json),
        Command::Teach(
            lesson @ LessonArgs {
                data, class, force, ..
            },
        ) => {
            return print_taught(&board.sound()?.teach(
                data,
                class.as_deref(),
                &lesson.options(),
                force.is_given,
                &watcher,
            )?);
        }
        Command::Predict {
            data,
            events: true,
            reading,
        } => {
            let (classes, heard) = board.sound()?.listen(data, &reading.options())?;
            let named = heard
                .iter()
                .map(|(name, events)| (name.as_str(), events.clone()));
            return report::print_events(&classes, &named.collect::<Vec<_>>());
        }
        Command::Predict { data, reading, .. } => {
            let (classes, answers) = board.sound()?.predict(data, &reading.options())?;
            return report::print_answers(
                &classes,
                false,
                answers.into_iter().map(|answer| (answer, Vec::new())),
                None,
            );
        }
        Command::Train { save_every } => {
            board = board.sound()?;
            let place = if board.flash()?.is_ram {
                "kept the model in RAM, which a loss of power clears"
            } else {
                "saved the model"
            };
            board.train(save_every.get(), &watcher)?;
            let examples: u32 = board.classes()?.iter().map(|class| class.examples).sum();
            match work_left {
                0 => "the board has already learned all that it was taught".to_owned(),
                _ => format!("trained on {examples} examples, and {place}"),
            }
        }
        Command::Pull { model, force } => pull(board, model, *force)?,
        Command::Push {
            model: path,
            factory,
        } => {
            let (model, name) = (ModelFile::open(path)?, path.display());
            board = board.sound()?;
            board
                .push(&model, &watcher)
                .with_context(|| name.to_string())?;
            if *factory || model.progress.is_none() {
                match board.keep_as_factory()? {
                    true => log::info!("it is now the factory model, which `reset` goes back to"),
                    false => ensure!(
                        !factory,
                        "pushed {name}, but this board has no flash for a factory model"
                    ),
                }
            }
            format!("pushed {name}")
        }
        Command::Reset => board
            .sound()?
            .reset()
            .map(|()| "went back to the factory model".to_owned())?,
        Command::Forget { class } => {
            format!("forgot {}", printable(&board.sound()?.forget(class)?))
        }
        Command::Undo => board
            .undo()
            .map(|()| "took back the last change".to_owned())?,
        Command::Erase { .. } => board
            .erase()
            .map(|()| "erased the board's model".to_owned())?,
    };
    terminal::print(&done)
}

fn pull(mut board: Board, path: &Path, force: Force) -> Result<String> {
    force.check(path, Kind::Model, [])?;
    ensure!(
        board.status.classes > 0 || board.fault.is_some(),
        "the board knows no classes, so there is no model to pull"
    );
    let saved = model::save(path, &board.pull()?, board.status.work_left == 0)?;
    Ok(format!("saved {}", saved.display()))
}

fn info(mut board: Board, json: bool) -> Result<()> {
    let (status, number) = (board.status, board.number().name());
    let (classes, description, drifted) = match board.fault {
        None => (
            board.classes()?,
            Some(board.description()?),
            board.drifted()?,
        ),
        Some(_) => (Vec::new(), None, None),
    };
    let drifted = description
        .as_ref()
        .zip(drifted)
        .map(|(own, inputs)| drift::sources(own, &inputs));
    let windowing = description
        .and_then(|own| own.windowing)
        .filter(|_| status.classes > 0);
    let flash = board.fault.is_none().then(|| board.flash()).transpose()?;
    let examples: u32 = classes.iter().map(|class| class.examples).sum();
    if json {
        return terminal::print_json(&json!({
            "number": number,
            "particles": status.particles,
            "channels": status.channels,
            "window": windowing.as_ref().map(report::window_facts),
            "classes": classes,
            "max_classes": status.max_classes,
            "examples": examples,
            "max_examples": status.max_examples,
            "work_left": status.work_left,
            "checkpoint": status.checkpoint,
            "checkpoints_in_ram": flash.map(|flash| flash.is_ram),
            "has_factory_model": flash.map(|flash| flash.has_factory_model),
            "drifted": drifted,
            "fault": board.fault,
        }));
    }

    let mut text = format!(
        "network     {} particles in {number}, over {} channels\n",
        status.particles, status.channels
    );
    writeln!(
        text,
        "classes     {} of {}",
        classes.len(),
        status.max_classes
    )?;
    writeln!(text, "examples    {examples} of {}", status.max_examples)?;
    for class in &classes {
        writeln!(text, "{:>14} {}", class.examples, printable(&class.name))?;
    }
    writeln!(text, "work left   {}", status.work_left)?;
    match (status.checkpoint, &board.fault) {
        (_, Some(fault)) => writeln!(text, "checkpoint  refused: {fault}"),
        (Some(sequence), None) => writeln!(text, "checkpoint  {sequence}"),
        (None, None) => writeln!(text, "checkpoint  none"),
    }?;
    if flash.is_some_and(|flash| flash.is_ram) {
        writeln!(text, "            in RAM, which a loss of power clears")?;
    }
    if flash.is_some_and(|flash| flash.has_factory_model) {
        writeln!(text, "factory     kept, for `reset`")?;
    }
    if let Some(sources @ [_, ..]) = drifted.as_deref() {
        writeln!(text, "drift       in {}", listed(sources))?;
    }
    if let Some(windowing) = windowing {
        text += &report::window_lines(&windowing);
    }
    terminal::print(&text)
}
