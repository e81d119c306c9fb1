//! `mfld device` on a board that serves a gauge.

use anyhow::{Context, Result, bail};
use mfld::Number;
use serde_json::json;

use super::{Args, Command};
use crate::command::report;
use crate::command::terminal::{self, Terminal};
use crate::dataset::{Data, Valued};
use crate::device::GaugeBoard;
use crate::model::{self, ModelFile};
use crate::output::files::Kind;
use crate::output::text::counted;

pub fn run<N: Number>(mut board: GaugeBoard, args: &Args) -> Result<()> {
    let named = |board: &mut GaugeBoard| {
        let path = args
            .model
            .as_deref()
            .context("a gauge keeps no names of columns; give --model the file that was pushed")?;
        board.model(ModelFile::open(path)?)
    };
    let watcher = Terminal::default();
    let done = match &args.command {
        Command::Info { json } => return info(&board, *json),
        Command::Teach(lesson) => {
            let model = named(&mut board)?;
            let data = Data::read_for_regressor(
                &model.description,
                &lesson.data,
                &lesson.options(),
                true,
            )?;
            let lesson = Valued::<N>::of(&data, &model.description)?;
            board.teach(&lesson, &watcher)?;
            format!(
                "gave {}, and calibrated the board",
                counted(lesson.rows.count(), "reference")
            )
        }
        Command::Train { save_every } => {
            board.train(save_every.get(), &watcher)?;
            "the board has learned from all its references".to_owned()
        }
        Command::Predict {
            data,
            events: false,
            reading,
        } => {
            let model = named(&mut board)?;
            let data =
                Data::read_for_regressor(&model.description, data, &reading.options(), false)?;
            return report::print_estimates(
                &model,
                board.estimate(&data.rows::<N>(&model.description)?)?,
                false,
            );
        }
        Command::Pull { model: path, force } => {
            force.check(path, Kind::Model, [])?;
            let bytes = match board.fault {
                Some(_) => board.pull()?,
                None => named(&mut board)?.to_bytes()?,
            };
            format!(
                "saved {}",
                model::save(path, &bytes, board.status.work_left == 0)?.display()
            )
        }
        Command::Push { model: path, .. } => {
            let name = path.display();
            board
                .push(&ModelFile::open(path)?, &watcher)
                .with_context(|| name.to_string())?;
            format!("pushed {name}")
        }
        Command::Reset => board
            .reset()
            .map(|()| "dropped the references".to_owned())?,
        Command::Undo => board
            .undo()
            .map(|()| "took back the last change".to_owned())?,
        Command::Erase { .. } => board
            .erase()
            .map(|()| "erased the board's model".to_owned())?,
        Command::Predict { .. } | Command::Forget { .. } => {
            bail!("the board serves a gauge, which has no classes or events")
        }
    };
    terminal::print(&done)
}

fn info(board: &GaugeBoard, is_json: bool) -> Result<()> {
    let (status, number) = (board.status, board.number().name());
    if is_json {
        return terminal::print_json(&json!({
            "number": number,
            "particles": status.particles,
            "inputs": status.inputs,
            "outputs": status.outputs,
            "references": status.references,
            "max_references": status.max_references,
            "work_left": status.work_left,
            "checkpoint": status.checkpoint,
            "fault": board.fault,
        }));
    }
    let checkpoint = match (&board.fault, status.checkpoint) {
        (Some(fault), _) => format!("refused: {fault}"),
        (None, sequence) => sequence.map_or("none".to_owned(), |sequence| sequence.to_string()),
    };
    terminal::print(&format!(
        "gauge       {} particles in {number}, from {} to {}\nreferences  {} of {}\nwork left   {}\ncheckpoint  {checkpoint}",
        status.particles,
        counted(status.inputs as usize, "input"),
        counted(status.outputs.into(), "output"),
        status.references,
        status.max_references,
        status.work_left
    ))
}
