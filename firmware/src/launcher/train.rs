//! `train`: the PC reads the files, and the board learns, tests and encodes the model.

use anyhow::{Context, Result, bail, ensure};
use clap::{Args as _, FromArgMatches};
use host::command::task::Presentation;
use host::command::terminal;
use host::command::train::{Args, Report};
use host::dataset::{Rows, TaskKind};
use host::evaluate::Evaluation;
use host::fit::transform::Transform;
use host::fit::{Classes, Effort, History, Input, Job, Normal, Setup, Stage};
use host::model::ModelFile;
use mfld::model::Reader;
use mfld::transform::Form;
use mfld::{Number, NumberKind, Shape, Trainer};
use serde_json::json;

use super::cost::Tally;
use super::functions;
use super::image::{Image, workspace};
use super::machine::Emulator;
use crate::protocol::{
    BackendName, LOSSES, Request, START_MODEL, TEST_ROWS, TRAINED_MODEL, TRAINING_ROWS, Training,
};

/// Below this test accuracy, the sample was not learnt.
const SAMPLE_ACCURACY: f64 = 0.95;

/// Learns the pen digits.
pub(super) fn sample<N: Number>(emulator: &Emulator) -> Result<()> {
    let [train, test] =
        ["train", "test"].map(|part| workspace().join(format!("data/penbased.{part}.csv")));
    let words = ["train".into(), train, "--test".into(), test];
    let args = Args::from_arg_matches(
        &Args::augment_args(clap::Command::new("train")).try_get_matches_from(words)?,
    )?;
    let accuracy =
        run::<N>(emulator, args, false, None)?.map_or(0.0, |evaluation| evaluation.accuracy());
    ensure!(
        accuracy >= SAMPLE_ACCURACY,
        "the board did not learn the digits: its accuracy is {accuracy}, under {SAMPLE_ACCURACY}",
    );
    Ok(())
}

pub(super) fn run<N: Number>(
    emulator: &Emulator,
    mut args: Args,
    shows_profile: bool,
    resumed: Option<ModelFile>,
) -> Result<Option<Evaluation>> {
    ensure!(
        args.effort == Effort::Normal,
        "--effort high takes a PC; `mfld train` has it"
    );
    // Only the PC has the time to try a transform out.
    args.transform = args
        .transform
        .or(resumed.is_none().then_some(Transform::None));
    // Such a board's kernels are the scalar ones, and the PC's trials must agree with them.
    args.compute.is_scalar |= N::KIND == NumberKind::F32 && !emulator.board.has_fpu();
    let input = args.input(resumed)?;
    match input.task() {
        TaskKind::Classify => train::<N, Classes>(emulator, &args, input, shows_profile),
        TaskKind::Anomaly => train::<N, Normal>(emulator, &args, input, shows_profile),
        TaskKind::Regress => bail!(
            "the labels are quantities, and a regressor is trained on the PC; use `mfld train`, or give --task classify"
        ),
    }
}

fn train<N: Number, T: Presentation<Scores = Evaluation>>(
    emulator: &Emulator,
    args: &Args,
    input: Input<'_>,
    shows_profile: bool,
) -> Result<Option<Evaluation>> {
    let job = &Job::<N, T>::prepare(input)?;
    let image = Image::trainer(emulator.board, N::KIND)?;
    let guest = Guest {
        emulator,
        image: &image,
        setup: &job.setup,
        is_scalar: args.compute.is_scalar,
    };
    let (place, _) = guest.place_for(job.shape(), &job.setup.train.rows)?;
    if N::KIND == NumberKind::F32 && !emulator.board.has_fpu() {
        log::info!(
            "{} has no FPU, so f32 is slow; --number i16 suits it",
            emulator.board.name
        );
    }

    // With a hold-out the board may run several times, and the last run makes the model that is saved.
    let (mut last, mut correct) = (None, None);
    let report = Report::of(args, job, &(), &mut |trainer, stage| {
        let (history, boot) = guest.fit(trainer, stage)?;
        if stage.test.is_some() {
            *correct.get_or_insert(0) += boot.correct;
        }
        last = Some(boot);
        Ok(history)
    })?;
    let Some(boot) = last else {
        log::info!("whitening takes floats, which the i16 image lacks, so the board did not run");
        report.print("on the PC", job.setup.backend::<f32>().name(), json!({}))?;
        return Ok(report.fitted.scores);
    };
    let (board, place) = (
        emulator.board.name,
        if place == Place::Ram { "RAM" } else { "flash" },
    );
    let cost = boot.tally.as_ref().map(Tally::total);
    let facts = json!({
        "board": board,
        "rows_in": place,
        "correct_on_board": correct,
        "instructions": cost.map(|cost| cost.instructions),
        "cycles": cost.and_then(|cost| cost.cycles),
        "counted_rows": boot.rows,
    });
    report.print(&format!("in the {place} of {board}"), &boot.backend, facts)?;
    if let Some(cost) = cost.filter(|_| !args.json) {
        let rows = boot.rows;
        terminal::print(&format!("the run on {rows} rows took {cost}"))?;
    }
    if let Some(tally) = boot.tally.filter(|_| shows_profile) {
        functions::show(&image, &tally)?;
    }
    Ok(report.fitted.scores)
}

/// A job, and the board that runs it.
struct Guest<'a, N: Number> {
    emulator: &'a Emulator,
    image: &'a Image,
    setup: &'a Setup<'a, N>,
    is_scalar: bool,
}

/// What one run of the board gave, beside the model.
struct Boot {
    backend: BackendName,
    /// The test rows that it got right.
    correct: usize,
    rows: usize,
    tally: Option<Tally>,
}

/// Where the board keeps its training rows.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Ram,
    Flash,
}

impl<N: Number> Guest<'_, N> {
    /// Refuses a job that the board has no room for. Also gives the rows whose ease it can remember.
    fn place_for(&self, shape: Shape, rows: &Rows<N>) -> Result<(Place, usize)> {
        let board = self.image.board.name;
        let (ram, flash) = (self.image.free_ram_bytes()?, self.image.free_flash_bytes()?);
        let test_row = (shape.inputs * size_of::<N>()).next_multiple_of(4);
        let scratch =
            usize::from(self.estimates_diagonal()) * 4 * Form::Diagonal.scratch_words(shape.inputs);
        let network = shape
            .with_rows(0)
            .arena_bytes::<N>()
            .saturating_add(test_row + scratch);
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
        let remembered = shape.rows.min((ram - network) / 4 * 8);
        let network = network + 4 * remembered.div_ceil(8);
        let bytes = (size_of_val(&rows.readings[..]) + rows.count()).next_multiple_of(4);
        if bytes <= ram - network {
            return Ok((Place::Ram, remembered));
        }
        ensure!(
            bytes <= flash,
            "{}: its {} rows need {bytes} bytes, and {board} has {} free in RAM and {flash} in flash; \
             use fewer rows or a larger --board",
            self.setup.recipe.data.display(),
            rows.count(),
            ram - network,
        );
        Ok((Place::Flash, remembered))
    }

    /// Boots the board once: it trains on `rows` and tests on `test`.
    fn fit(
        &self,
        trainer: &mut Trainer<'_, N>,
        &Stage { rows, test, .. }: &Stage<'_, N>,
    ) -> Result<(History, Boot)> {
        let (setup, (place, remembered_rows)) =
            (self.setup, self.place_for(*trainer.shape(), rows)?);
        let mut machine = self.emulator.machine(self.image)?;
        machine.write(
            START_MODEL,
            &ModelFile::new(trainer, setup.description.clone()).to_bytes()?,
        )?;
        let training_rows = [bytemuck::cast_slice(&rows.readings), &rows.labels[..]].concat();
        match place {
            Place::Ram => machine.write(TRAINING_ROWS, &training_rows)?,
            Place::Flash => machine.program(TRAINING_ROWS, &training_rows)?,
        }
        machine.write(TEST_ROWS, &test.map_or(Vec::new(), row_after_row))?;
        let diagonal = self.estimates_diagonal();
        let request = Request::Train(Training {
            rows: rows.count(),
            rows_in_flash: place == Place::Flash,
            remembered_rows,
            test_rows: test.map_or(0, Rows::count),
            fit: setup.resumed.is_none(),
            load: setup.resumed.is_some() || !(diagonal || has_plain_scaler(trainer, rows)?),
            diagonal,
            scalar: self.is_scalar,
        });
        let ((backend, correct), tally) = machine.counting(|machine| machine.ask(&request))?;
        let trained = machine.read(TRAINED_MODEL)?;
        Reader::open(&mut &trained[..])
            .and_then(|mut reader| trainer.load(&mut reader))
            .context("the board's model cannot be used")?;
        let boot = Boot {
            backend,
            correct,
            rows: rows.count(),
            tally,
        };
        Ok((history(&machine.read(LOSSES)?), boot))
    }

    /// Whether the board estimates the transform. The `i16` image has no floating point to do it
    /// with, so there the PC does, as it does for the other forms.
    fn estimates_diagonal(&self) -> bool {
        N::KIND == NumberKind::F32
            && self.setup.resumed.is_none()
            && self.setup.transform() == Transform::Diagonal
    }
}

/// Whether the board would come to the same scaler by fitting one itself. It refits `trainer`'s.
fn has_plain_scaler<N: Number>(trainer: &mut Trainer<'_, N>, rows: &Rows<N>) -> Result<bool> {
    let chosen: Vec<_> = trainer.scalings().collect();
    trainer.fit_scaler(&rows.samples()?)?;
    Ok(!trainer.shape().mixing && trainer.scalings().eq(chosen))
}

pub(super) fn row_after_row<N: Number>(rows: &Rows<N>) -> Vec<u8> {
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
