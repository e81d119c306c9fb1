//! What each subcommand of `mfld device` asks of the board, and what it then prints.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::args::{Args, Command};
use super::{gauge, info};
use crate::command::report;
use crate::command::teach::print_taught;
use crate::command::terminal::{self, Terminal};
use crate::dataset::ReadOptions;
use crate::device::{Board, note_confusion};
use crate::model::{self, ModelFile};
use crate::output::files::Kind;
use crate::output::text::printable;
use crate::with_number;

pub fn run(args: &Args) -> Result<()> {
    let port = (args.port.as_deref()).context("give the board's serial port with --port")?;
    let board = &mut Board::open(port, args.baud)?;
    let (number, is_gauge) = (board.number(), board.is_gauge());
    ensure!(
        is_gauge || args.model.is_none(),
        "--model is for a gauge, and this board serves a classifier; leave it out"
    );
    // These can rescue a board that could not load its checkpoint.
    if !matches!(
        args.command,
        Command::Info { .. } | Command::Pull { .. } | Command::Undo | Command::Erase { .. }
    ) {
        board.sound()?;
    }
    if board.status.work_left > 0
        && matches!(args.command, Command::Predict { .. } | Command::Pull { .. })
    {
        log::info!("the board has not learned all that it was taught; `train` finishes that");
    }
    let done = match &args.command {
        Command::Info { json } => return info::run(board, *json),
        Command::Predict { events: true, .. } | Command::Forget { .. } if is_gauge => {
            bail!("the board serves a gauge, which has no classes or events")
        }
        Command::Teach(lesson) if is_gauge => {
            with_number!(number, N => gauge::teach::<N>(board, args, lesson))?
        }
        Command::Teach(lesson) => {
            let (class, is_forced) = (lesson.class.as_deref(), lesson.force.is_given);
            return print_taught(&board.teach(
                &lesson.data,
                class,
                &lesson.options(),
                is_forced,
                &Terminal::default(),
            )?);
        }
        Command::Predict { data, reading, .. } if is_gauge => {
            return with_number!(number, N => gauge::predict::<N>(board, args, data, &reading.options()));
        }
        Command::Predict {
            data,
            events,
            reading,
        } => return predict(board, data, &reading.options(), *events),
        Command::Train { save_every } => train(board, save_every.get())?,
        Command::Pull { model, force } => {
            force.check(model, Kind::Model, [])?;
            pull(board, args, model)?
        }
        Command::Push { model, factory } => push(board, model, *factory)?,
        Command::Reset => {
            board.reset()?;
            if is_gauge {
                "dropped the references"
            } else {
                "went back to the factory model"
            }
            .to_owned()
        }
        Command::Forget { class } => format!("forgot {}", printable(&board.forget(class)?)),
        Command::Undo => board
            .undo()
            .map(|()| "took back the last change".to_owned())?,
        Command::Erase { .. } => board
            .erase()
            .map(|()| "erased the board's model".to_owned())?,
    };
    terminal::print(&done)
}

fn predict(
    board: &mut Board,
    data: &Path,
    options: &ReadOptions,
    wants_events: bool,
) -> Result<()> {
    if wants_events {
        let (description, heard) = board.listen(data, options)?;
        let named = heard
            .iter()
            .map(|(name, events)| (name.as_str(), events.clone()));
        let classes = &description.schema.classes;
        let windows = description
            .windowing
            .as_ref()
            .filter(|_| classes.len() == 1);
        return report::print_events(classes, windows, &named.collect::<Vec<_>>());
    }
    let (classes, answers) = board.predict(data, options)?;
    let answers = answers.into_iter().map(|answer| (answer, Vec::new()));
    report::print_answers(&classes, false, answers, None)
}

fn train(board: &mut Board, save_every: u32) -> Result<String> {
    let place = match board.flash()?.is_ram {
        true => "kept the model in RAM, which a loss of power clears",
        false => "saved the model",
    };
    board.train(save_every, &Terminal::default())?;
    if let Some([first, second]) = &board.confusion()? {
        note_confusion([first, second]);
    }
    Ok(match board.status.work_left {
        0 => "the board has already learned all that it was taught".to_owned(),
        _ => format!("trained on {} examples, and {place}", board.status.examples),
    })
}

fn pull(board: &mut Board, args: &Args, path: &Path) -> Result<String> {
    let bytes = match board.fault {
        None if board.is_gauge() => gauge::named_model(board, args)?.to_bytes()?,
        None if board.status.classes == 0 => {
            bail!("the board knows no classes, so there is no model to pull")
        }
        _ => board.pull()?,
    };
    let saved = model::save(path, &bytes, board.status.work_left == 0)?;
    Ok(format!("saved {}", saved.display()))
}

fn push(board: &mut Board, path: &Path, as_factory: bool) -> Result<String> {
    let (model, name) = (ModelFile::open(path)?, path.display());
    (board.push(&model, &Terminal::default())).with_context(|| name.to_string())?;
    // A gauge keeps its factory model beside its references.
    if !board.is_gauge() && (as_factory || model.progress.is_none()) {
        match board.keep_as_factory()? {
            true => log::info!("it is now the factory model, which `reset` goes back to"),
            false => ensure!(
                !as_factory,
                "pushed {name}, but this board has no flash for a factory model"
            ),
        }
    }
    Ok(format!("pushed {name}"))
}
