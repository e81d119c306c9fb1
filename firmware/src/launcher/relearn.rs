//! `relearn`: how long the owner of a default learner waits after teaching it one more class.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use host::command::options::{NUMBERS, Reading, one_of};
use mfld::{Number, NumberKind};
use serde::Serialize;

use super::cost::Cost;
use super::functions;
use super::image::Image;
use super::machine::Emulator;
use super::train::row_after_row;
use crate::protocol::{Relearning, Relearnt, TEST_ROWS, TRAINING_ROWS};

#[derive(clap::Args)]
pub struct Args {
    /// A folder with one recording for each class, or a table
    data: PathBuf,
    /// The number type [default: f32 with an FPU, and i16 without]
    #[arg(long, value_parser = one_of(NUMBERS))]
    pub number: Option<NumberKind>,
    /// Chooses the starting particles, the batches and the noise
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Split the cost by function, on stderr
    #[arg(long)]
    profile: bool,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Debug, Serialize)]
pub struct Report {
    board: &'static str,
    number: &'static str,
    inputs: usize,
    particles: usize,
    classes: usize,
    examples: usize,
    calls: u32,
    #[serde(flatten)]
    cost: Cost,
    /// On the examples that were not taught, if there are any.
    test_accuracy: Option<f64>,
}

pub(super) fn measure<N: Number>(emulator: &Emulator, args: &Args) -> Result<Report> {
    let data = host::fit::windows::read(&args.data, &args.reading.options())?;
    let (rows, classes) = (
        data.rows::<N>(&data.describe(N::KIND))?,
        data.classes().len(),
    );
    let mut job = Relearning {
        is_float: N::KIND == NumberKind::F32,
        inputs: rows.inputs,
        classes: classes.try_into()?,
        old_rows: 0,
        new_rows: 0,
        test_rows: 0,
        seed: args.seed,
    };
    let plan = job.plan();
    plan.check::<N>()?;

    let taught = spread(&rows.labels, classes, plan.examples);
    let others: Vec<_> = (0..rows.count())
        .filter(|row| !taught.contains(row))
        .collect();
    job.old_rows = taught.partition_point(|&row| usize::from(rows.labels[row]) + 1 < classes);
    (job.new_rows, job.test_rows) = (taught.len() - job.old_rows, others.len());

    let image = Image::build(emulator.board, "relearn", &[])?;
    let needed = 4 * plan.words::<N>() + size_of_val(rows.row(0));
    let (board, free) = (emulator.board.name, image.free_ram_bytes()?);
    ensure!(
        needed <= free,
        "a default learner of this data needs {needed} bytes of RAM, and {board} has {free} free; use a larger --board"
    );
    let mut machine = emulator.machine(&image)?;
    machine.write(TRAINING_ROWS, &row_after_row(&rows.select(&taught)))?;
    machine.write(TEST_ROWS, &row_after_row(&rows.select(&others)))?;
    let (Relearnt { calls, correct }, tally) = machine.counting(|machine| machine.ask(&job))?;
    let tally = tally.context("relearn needs QEMU's plugins")?;
    if args.profile {
        functions::show(&image, &tally)?;
    }
    Ok(Report {
        board,
        number: N::KIND.name(),
        inputs: plan.inputs,
        particles: plan.particles,
        classes,
        examples: taught.len(),
        calls,
        cost: tally.total(),
        test_accuracy: (!others.is_empty()).then(|| correct as f64 / others.len() as f64),
    })
}

/// Up to `room` rows, class after class. Classes share them evenly, and each spaces its own evenly.
fn spread(labels: &[u8], classes: usize, room: usize) -> Vec<usize> {
    let mut members = vec![Vec::new(); classes];
    for (row, &label) in labels.iter().enumerate() {
        members[usize::from(label)].push(row);
    }
    let members = &members;
    let mut shares = vec![0; classes];
    (0..room)
        .flat_map(|round| (0..classes).filter(move |&class| round < members[class].len()))
        .take(room)
        .for_each(|class| shares[class] += 1);
    (members.iter().zip(shares))
        .flat_map(|(rows, share)| (0..share).map(move |pick| rows[pick * rows.len() / share]))
        .collect()
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            board,
            number,
            inputs,
            particles,
            classes,
            examples,
            calls,
            cost,
            test_accuracy,
        } = self;
        writeln!(
            f,
            "{board}, {number}: {inputs} inputs, {particles} particles, {classes} classes, {examples} examples"
        )?;
        write!(f, "{calls} calls of work took {cost}")?;
        test_accuracy.map_or(Ok(()), |share| {
            write!(f, "\n{:.2}% of the other examples are right", 100.0 * share)
        })
    }
}
