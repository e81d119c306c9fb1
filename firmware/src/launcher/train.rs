//! `train`: the PC reads the files, and the board learns, tests and encodes the model.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use host::evaluation::Evaluation;
use host::input::Rows;
use host::memory::Memory;
use host::model::Model;
use host::output::{self, note};
use host::training::{BackendArg, History, Job, NumberArg, TrainArgs, hold_out};
use host::transform::Transform;
use mfld::{Number, NumberKind, Trainer};
use serde_json::json;

use super::{Emulator, Image, workspace};
use crate::protocol::{
    BackendName, LOSSES, PREDICTIONS, Request, START_MODEL, TEST_ROWS, TRAINED_MODEL,
    TRAINING_ROWS, Training,
};

/// Below this test accuracy, the sample was not learnt.
const SAMPLE_ACCURACY: f64 = 0.95;
/// The floor that `mfld eval` puts under a probability before it takes the logarithm.
const SMALLEST_PROBABILITY: f64 = 1e-7;

/// Learns the pen digits, in the number type that suits the board.
pub(super) fn sample(emulator: &Emulator) -> Result<()> {
    let args = TrainArgs {
        data: workspace().join("data/penbased.train.csv"),
        test: Some(workspace().join("data/penbased.test.csv")),
        number: Some(if emulator.board.has_fpu() {
            NumberArg::F32
        } else {
            NumberArg::I16
        }),
        ..TrainArgs::default()
    };
    let accuracy = run(emulator, &args)?.map_or(0.0, |evaluation| evaluation.accuracy());
    ensure!(
        accuracy >= SAMPLE_ACCURACY,
        "the board did not learn the digits: its accuracy is {accuracy}, under {SAMPLE_ACCURACY}",
    );
    Ok(())
}

pub(super) fn run(emulator: &Emulator, args: &TrainArgs) -> Result<Option<Evaluation>> {
    match args.starting_point()? {
        (model, NumberKind::F32) => train(emulator, &Job::<f32>::prepare(args, model)?),
        (model, NumberKind::I16) => train(emulator, &Job::<i16>::prepare(args, model)?),
    }
}

fn train<N: Number>(emulator: &Emulator, job: &Job<'_, N>) -> Result<Option<Evaluation>> {
    let args = job.args;
    let image = Image::trainer(emulator.board, N::KIND)?;
    let guest = Guest {
        emulator,
        image: &image,
        job,
    };
    let place = guest.place_for(&job.train)?;
    if N::KIND == NumberKind::F32 && !emulator.board.has_fpu() {
        note(&format!(
            "{} has no FPU, so f32 is slow; --number i16 suits it",
            emulator.board.name
        ));
    }

    let started = Instant::now();
    // A resumed model has seen its rows, so none of them could test it.
    let split = hold_out(&job.train.labels, job.settings(job.train.count()).seed)
        .filter(|_| job.test.is_none() && job.resumed.is_none());
    let outcome = match &split {
        None => guest.fit(&job.train, job.test.as_ref(), args.out.as_deref())?,
        Some(split) => {
            let (kept, held) = (job.train.select(&split.kept), job.train.select(&split.held));
            let mut trial = guest.fit(&kept, Some(&held), None)?;
            if args.out.is_some() {
                trial.transform = guest.fit(&job.train, None, args.out.as_deref())?.transform;
            }
            trial
        }
    };
    let seconds = started.elapsed().as_secs_f64();
    if let Some(path) = &args.plot {
        output::save(path, outcome.history.plot()?.as_bytes())?;
    }
    guest.report(&outcome, split.is_some(), place, seconds)?;
    Ok(outcome.evaluation)
}

/// A job, and the board that runs it.
struct Guest<'a, N> {
    emulator: &'a Emulator,
    image: &'a Image,
    job: &'a Job<'a, N>,
}

/// Where the board keeps its training rows.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Ram,
    Flash,
}

/// What one schedule gave.
struct Outcome {
    backend: BackendName,
    history: History,
    transform: Transform,
    evaluation: Option<Evaluation>,
}

impl<N: Number> Guest<'_, N> {
    /// Refuses a job that the board has no room for.
    fn place_for(&self, rows: &Rows<N>) -> Result<Place> {
        let board = self.image.board.name;
        let shape = self.job.shape(rows.count());
        let (ram, flash) = (self.image.free_ram_bytes()?, self.image.free_flash_bytes()?);
        let test_row = (shape.inputs * size_of::<N>()).next_multiple_of(4);
        let network = shape.arena_bytes::<N>().saturating_add(test_row);
        ensure!(
            network <= ram,
            "{} particles with {} inputs, {} classes and batch {} need {network} bytes of RAM in {}, \
             and {board} has {ram} free; use fewer --particles, a smaller --batch{} or a larger --board",
            shape.particles,
            shape.inputs,
            shape.classes,
            shape.batch,
            N::KIND.name(),
            if N::KIND == NumberKind::F32 {
                ", --number i16"
            } else {
                ""
            },
        );
        let bytes = (size_of_val(&rows.readings[..]) + rows.count()).next_multiple_of(4);
        if bytes <= ram - network {
            return Ok(Place::Ram);
        }
        ensure!(
            bytes <= flash,
            "{}: its {} rows need {bytes} bytes, and {board} has {} free in RAM and {flash} in flash; \
             use fewer rows or a larger --board",
            self.job.args.data.display(),
            rows.count(),
            ram - network,
        );
        Ok(Place::Flash)
    }

    /// Boots the board once: it trains on `rows` and tests on `test`.
    fn fit(&self, rows: &Rows<N>, test: Option<&Rows<N>>, out: Option<&Path>) -> Result<Outcome> {
        let job = self.job;
        let place = self.place_for(rows)?;
        let mut memory = Memory::new::<N>(&job.shape(rows.count()))?;
        let mut trainer = job.start(rows, &mut memory)?;

        let mut machine = self.emulator.machine(self.image)?;
        machine.write(START_MODEL, &job.description.encode(&trainer)?)?;
        let training_rows = [bytemuck::cast_slice(&rows.readings), &rows.labels[..]].concat();
        match place {
            Place::Ram => machine.write(TRAINING_ROWS, &training_rows)?,
            Place::Flash => machine.program(TRAINING_ROWS, &training_rows)?,
        }
        machine.write(TEST_ROWS, &test.map(row_after_row).unwrap_or_default())?;
        let backend = machine.ask(&Request::Train(Training {
            rows: rows.count(),
            rows_in_flash: place == Place::Flash,
            test_rows: test.map_or(0, Rows::count),
            load: job.resumed.is_some() || !has_plain_scaler(&mut trainer, rows)?,
            scalar: job.args.backend == BackendArg::Scalar,
        }))?;

        // The board's model has no names. Loading it checks it, and encoding it again adds them.
        Model::from_bytes(machine.read(TRAINED_MODEL)?)
            .and_then(|model| model.load_into(&mut trainer))
            .context("the board's model cannot be used")?;
        if let Some(path) = out {
            output::save(path, &job.description.encode(&trainer)?)?;
        }
        let predictions = machine.read(PREDICTIONS)?;
        Ok(Outcome {
            backend,
            transform: Transform::of(&trainer),
            history: history(&machine.read(LOSSES)?),
            evaluation: test
                .map(|test| evaluation(&predictions, &test.labels, trainer.shape().classes)),
        })
    }

    fn report(
        &self,
        outcome: &Outcome,
        is_held_out: bool,
        place: Place,
        seconds: f64,
    ) -> Result<()> {
        let Self { job, image, .. } = self;
        let (evaluation, backend) = (outcome.evaluation.as_ref(), outcome.backend.as_str());
        let (board, number, rows) = (image.board.name, N::KIND.name(), job.train.count());
        let (shape, settings) = (job.shape(rows), job.settings(rows));
        let classes = &job.description.schema.classes;
        let place = if place == Place::Ram { "RAM" } else { "flash" };
        if evaluation.is_none() {
            note("the model has seen every row, so accuracy was not measured; --test gives others");
        }
        if job.args.json {
            return output::print_json(&json!({
                "board": board,
                "test_accuracy": evaluation.map(Evaluation::accuracy),
                "test_balanced_accuracy": evaluation.map(Evaluation::balanced_accuracy),
                "test_log_loss": evaluation.map(|evaluation| evaluation.log_loss),
                "test_rows": evaluation.map(Evaluation::rows),
                "held_out": is_held_out,
                "classes": classes,
                "confusion": evaluation.map(|evaluation| &evaluation.confusion),
                "rows": rows,
                "rows_in": place,
                "inputs": shape.inputs,
                "particles": shape.particles,
                "steps": settings.steps,
                "seed": settings.seed,
                "number": number,
                "transform": outcome.transform.name(),
                "backend": backend,
                "seconds": seconds,
            }));
        }
        if let Some(evaluation) = evaluation {
            let title = if is_held_out {
                "hold-out accuracy"
            } else {
                "test accuracy"
            };
            output::print(&evaluation.report(title, classes))?;
        }
        let saved = job
            .args
            .out
            .as_ref()
            .map(|path| format!(", and saved {}", path.display()));
        output::print(&format!(
            "{board} trained {} particles on {rows} rows in its {place} ({number}, {backend}){}",
            shape.particles,
            saved.unwrap_or_default(),
        ))
    }
}

/// Whether the board would come to the same scaler by fitting one itself. It refits `trainer`'s.
fn has_plain_scaler<N: Number>(trainer: &mut Trainer<'_, N>, rows: &Rows<N>) -> Result<bool> {
    let chosen: Vec<_> = trainer.scalings().collect();
    trainer.fit_scaler(&rows.samples()?)?;
    Ok(!trainer.shape().mixing && trainer.scalings().eq(chosen))
}

fn row_after_row<N: Number>(rows: &Rows<N>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (row, &label) in rows.labels.iter().enumerate() {
        bytes.extend_from_slice(bytemuck::cast_slice(rows.row(row)));
        bytes.push(label);
    }
    bytes
}

fn history(losses: &[u8]) -> History {
    let words = losses.as_chunks().0.as_chunks().0;
    let point = |pair: &[[u8; 4]; 2]| {
        let [step, millinats] = pair.map(|word| f64::from(u32::from_le_bytes(word)));
        (step, millinats / 1000.0)
    };
    History {
        training: words.iter().map(point).collect(),
        ..History::default()
    }
}

fn evaluation(predictions: &[u8], labels: &[u8], classes: usize) -> Evaluation {
    let mut confusion = vec![vec![0; classes]; classes];
    let mut total_loss = 0.0;
    for (&[class, ref probability @ ..], &truth) in
        predictions.as_chunks::<5>().0.iter().zip(labels)
    {
        confusion[usize::from(truth)][usize::from(class)] += 1;
        total_loss -= f64::from(f32::from_le_bytes(*probability))
            .max(SMALLEST_PROBABILITY)
            .ln();
    }
    Evaluation {
        confusion,
        log_loss: total_loss / labels.len() as f64,
    }
}
