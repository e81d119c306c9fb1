//! `listen`: what a model of recordings costs, from samples to answers.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use host::command::options::Reading;
use host::dataset::{Data, Labels, units};
use host::model::ModelFile;
use mfld::field::WindowShape;
use mfld::{Number, NumberKind};
use serde::Serialize;

use super::cost::{Cost, Tally};
use super::functions;
use super::image::Image;
use super::machine::{Emulator, Machine};
use crate::protocol::{ANSWERS, Followed, Following, Manner, START_MODEL, TEST_ROWS};

#[derive(clap::Args)]
pub struct Args {
    pub model: PathBuf,
    /// One recording
    data: PathBuf,
    /// Split each cost by function, on stderr
    #[arg(long)]
    profile: bool,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    reading: Reading,
}

/// What the rows go through.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Window(WindowShape),
    Model(&'a ModelFile),
}

pub struct Outcome {
    pub memory: Followed,
    /// As [`Following`] has them.
    pub answers: Vec<u8>,
    /// If QEMU can count.
    pub tally: Option<Tally>,
}

/// Takes recordings through a `machine` that holds the `signal` image.
pub fn follow<N: Number>(
    mut machine: Machine<'_>,
    subject: Subject<'_>,
    manner: Manner,
    recordings: &[Vec<N>],
) -> Result<Outcome> {
    let (shape, window) = match subject {
        Subject::Window(shape) => (shape, Some((shape.channels, shape.code()))),
        Subject::Model(model) => {
            machine.write(START_MODEL, &model.to_bytes()?)?;
            let windowing = model.description.windowing.as_ref();
            (
                windowing.context("the model takes no recordings")?.shape,
                None,
            )
        }
    };
    let mut bytes = Vec::new();
    for readings in recordings {
        bytes.extend(u32::try_from(readings.len() / shape.channels)?.to_le_bytes());
        bytes.extend_from_slice(bytemuck::cast_slice(readings));
    }
    machine.write(TEST_ROWS, &bytes)?;
    let job = Following {
        is_float: N::KIND == NumberKind::F32,
        recordings: recordings.len(),
        manner,
        window,
    };
    let (memory, tally) = machine.counting(|machine| machine.ask(&job))?;
    Ok(Outcome {
        memory,
        answers: machine.read(ANSWERS)?,
        tally,
    })
}

#[derive(Debug, Serialize)]
pub struct Report {
    board: &'static str,
    number: &'static str,
    push: Run,
    push_rows: Run,
    stream: Run,
}

/// The cost is that of all its rows.
#[derive(Debug, Serialize)]
struct Run {
    /// Examples, or for a stream whole recordings.
    recordings: usize,
    rows: usize,
    #[serde(flatten)]
    cost: Cost,
    #[serde(flatten)]
    memory: Followed,
}

pub(super) fn measure<N: Number>(emulator: &Emulator, args: &Args) -> Result<Report> {
    let (model, options) = (ModelFile::open(&args.model)?, args.reading.options());
    ensure!(
        model.description.windowing.is_some(),
        "the model was trained on a table; give a model of recordings"
    );
    let units = model.description.row().1;
    let data = Data::read_like(&model.description, &args.data, &options, Labels::Unread)?;
    let examples: Vec<Vec<N>> = data
        .examples()
        .iter()
        .map(|values| units::readings(units, values))
        .collect();
    let logs = model.description.logs(&args.data, &options)?;
    let logs: Vec<Vec<N>> = logs
        .iter()
        .map(|log| units::readings(units, &log.values))
        .collect();

    let image = Image::build(emulator.board, "signal", &[])?;
    let run = |manner, recordings: &[Vec<N>]| -> Result<Run> {
        let outcome = follow(
            emulator.machine(&image)?,
            Subject::Model(&model),
            manner,
            recordings,
        )?;
        let tally = outcome.tally.context("listen needs QEMU's plugins")?;
        if args.profile {
            functions::show(&image, &tally)?;
        }
        Ok(Run {
            recordings: recordings.len(),
            rows: recordings.iter().map(Vec::len).sum::<usize>() / units.len(),
            cost: tally.total(),
            memory: outcome.memory,
        })
    };
    Ok(Report {
        board: emulator.board.name,
        number: N::KIND.name(),
        push: run(Manner::Push, &examples)?,
        push_rows: run(Manner::PushRows, &examples)?,
        stream: run(Manner::Stream, &logs)?,
    })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}, {}, with the model in flash:",
            self.board, self.number
        )?;
        for (name, run, unit, count) in [
            ("push", &self.push, "an example", self.push.recordings),
            (
                "push_rows",
                &self.push_rows,
                "an example",
                self.push_rows.recordings,
            ),
            ("stream", &self.stream, "a row", self.stream.rows),
        ] {
            let mean = |total: u64| total.div_ceil(count.max(1) as u64);
            let cost = Cost {
                instructions: mean(run.cost.instructions),
                cycles: run.cost.cycles.map(mean),
            };
            let Followed {
                ram_bytes,
                stack_bytes,
            } = run.memory;
            write!(
                f,
                "\n{name:<9}  {cost} {unit}, in {ram_bytes} bytes of RAM and {stack_bytes} of stack"
            )?;
        }
        Ok(())
    }
}
