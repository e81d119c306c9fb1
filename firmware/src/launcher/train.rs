//! `train`: the PC reads the files, and the board learns, tests and encodes the model.

use anyhow::{Context, Result, ensure};
use host::evaluation::Evaluation;
use host::input::Rows;
use host::memory::Memory;
use host::model::Model;
use host::output::{self, note};
use host::training::{BackendArg, History, Job, NumberArg, Outcome, Report, Stage, TrainArgs};
use host::transform::Transform;
use mfld::transform::Form;
use mfld::{Number, NumberKind, Trainer};
use serde_json::json;

use super::{Emulator, Image, workspace};
use crate::protocol::{
    BackendName, LOSSES, PREDICTIONS, Request, START_MODEL, TEST_ROWS, TRAINED_MODEL,
    TRAINING_ROWS, Training,
};

/// Below this test accuracy, the sample was not learnt.
const SAMPLE_ACCURACY: f64 = 0.95;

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
    // Only the PC has the time to try a transform out.
    let default = args.resume.is_none().then_some(Transform::None);
    let args = &TrainArgs {
        transform: args.transform.or(default),
        ..args.clone()
    };
    match args.starting_point()? {
        (model, NumberKind::F32) => train(emulator, &Job::<f32>::prepare(args, model)?),
        (model, NumberKind::I16) => train(emulator, &Job::<i16>::prepare(args, model)?),
    }
}

fn train<N: Number>(emulator: &Emulator, job: &Job<'_, N>) -> Result<Option<Evaluation>> {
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

    let report = Report::of(job, |stage| guest.fit(&stage))?;
    let (board, place) = (
        emulator.board.name,
        if place == Place::Ram { "RAM" } else { "flash" },
    );
    report.print(
        &format!("in the {place} of {board}"),
        json!({ "board": board, "rows_in": place }),
    )?;
    Ok(report.outcome.evaluation)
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

impl<N: Number> Guest<'_, N> {
    /// Refuses a job that the board has no room for.
    fn place_for(&self, rows: &Rows<N>) -> Result<Place> {
        let board = self.image.board.name;
        let shape = self.job.shape(rows.count());
        let (ram, flash) = (self.image.free_ram_bytes()?, self.image.free_flash_bytes()?);
        let test_row = (shape.inputs * size_of::<N>()).next_multiple_of(4);
        let scratch =
            usize::from(self.estimates_diagonal()) * 4 * Form::Diagonal.scratch_words(shape.inputs);
        let network = shape.arena_bytes::<N>().saturating_add(test_row + scratch);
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
    fn fit(
        &self,
        &Stage {
            rows, test, out, ..
        }: &Stage<'_, N>,
    ) -> Result<Outcome> {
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
        let diagonal = self.estimates_diagonal();
        let backend: BackendName = machine.ask(&Request::Train(Training {
            rows: rows.count(),
            rows_in_flash: place == Place::Flash,
            test_rows: test.map_or(0, Rows::count),
            load: job.resumed.is_some() || !(diagonal || has_plain_scaler(&mut trainer, rows)?),
            diagonal,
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
            backend: backend.to_string(),
            transform: Transform::of(&trainer),
            history: history(&machine.read(LOSSES)?),
            evaluation: test
                .map(|test| evaluation(&predictions, &test.labels, trainer.shape().classes)),
        })
    }

    /// Whether the board estimates the transform. The `i16` image has no floating point to do it
    /// with, so there the PC does, as it does for the other forms.
    fn estimates_diagonal(&self) -> bool {
        N::KIND == NumberKind::F32
            && self.job.resumed.is_none()
            && self.job.transform() == Transform::Diagonal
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
    let mut evaluation = Evaluation::new(classes);
    for (&[class, ref probability @ ..], &truth) in
        predictions.as_chunks::<5>().0.iter().zip(labels)
    {
        evaluation.add(truth, class, f32::from_le_bytes(*probability));
    }
    evaluation
}
