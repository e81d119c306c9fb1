//! `calls`: what each call that users make costs, beside the floor that its arithmetic sets.

use std::fmt::Write;

use anyhow::{Context, Result};
use host::boards::Board;
use mfld::field::{Families, WindowShape};
use mfld::{Number, NumberKind};
use num_format::{Locale, ToFormattedString};

use super::cost::Tally;
use super::families::noise;
use super::functions;
use super::image::Image;
use super::listen::{Subject, follow};
use super::machine::Machine;
use crate::protocol::{Calling, LearnerCall as Call, Manner};

/// Inputs and classes.
const SHAPES: [(usize, u16); 2] = [(16, 10), (78, 7)];
/// A multiply-add with its load, in `f32` and in `i16`, on a Cortex-M4F.
const FLOOR_CYCLES: [usize; 2] = [3, 1];

#[derive(Debug, Default, clap::Args)]
pub struct Args {
    /// Measure only the calls whose names hold this text
    #[arg(long, value_name = "TEXT", default_value = "")]
    only: String,
    /// Split each cost by function, on stderr
    #[arg(long)]
    profile: bool,
}

/// A row of the table.
struct Job {
    name: String,
    work: Work,
    /// The multiply-adds that no method of its kind could avoid.
    products: usize,
}

enum Work {
    Window(WindowShape, Manner),
    Learner(Calling),
}

fn windows() -> impl Iterator<Item = Job> {
    let (motion, sound) = (WindowShape::new(6, 128), WindowShape::new(1, 8000));
    // Frames overlap by half, and a transform takes about log₂ of its length for each sample.
    let (blocks, rows) = (Manner::PushRows, Manner::Push);
    [
        ("Statistics of 6 × 128, by `push_rows`", motion, blocks, 4),
        ("Statistics of 6 × 128, by `push`", motion, rows, 4),
        (
            "Bands of 6 × 128",
            motion.with_features(Families::BANDS),
            blocks,
            9,
        ),
        (
            "Ladder, shape, pairs and moments of 6 × 128",
            motion.with_features(
                Families::LADDER | Families::SHAPE | Families::PAIRS | Families::MOMENTS,
            ),
            blocks,
            20,
        ),
        (
            "Bands and spectrogram of 8,000 samples",
            sound.with_features(Families::BANDS | Families::SPECTROGRAM),
            blocks,
            16,
        ),
        (
            "Words of 8,000 samples",
            WindowShape::for_words(8000),
            blocks,
            16,
        ),
    ]
    .into_iter()
    .map(|(name, shape, manner, each)| Job {
        name: name.into(),
        work: Work::Window(shape, manner),
        products: each * shape.channels * shape.rows,
    })
}

fn learners(particles: usize, (inputs, classes): (usize, u16)) -> impl Iterator<Item = Job> {
    let (network, kept) = (format!("{inputs}-{particles}-{classes}"), Calling::KEPT);
    let [weights, one_output] =
        [classes.into(), 1].map(|outputs: usize| particles * (inputs + 1 + outputs));
    [
        (
            format!("`Model::classify`, {network}"),
            Call::Classify,
            weights + inputs,
        ),
        (
            format!("`Learner::predict`, {network}"),
            Call::Predict,
            weights + inputs,
        ),
        (
            format!("`Learner::teach`, {inputs} inputs"),
            Call::Teach,
            inputs,
        ),
        (
            format!("A lesson of {kept} examples, {network}"),
            Call::Learn,
            2 * kept * weights,
        ),
        (
            format!("A gauge of {kept} references, {inputs} inputs"),
            Call::Calibrate,
            8 * kept * (2 * one_output + kept * (particles + inputs) / 2),
        ),
        (
            format!("`Gauge::estimate`, {inputs} inputs"),
            Call::Estimate,
            one_output + 2 * inputs,
        ),
        (
            format!("`Detector::teach`, {inputs} inputs"),
            Call::Observe,
            kept * inputs,
        ),
        (
            format!("`Detector::predict`, {inputs} inputs"),
            Call::Detect,
            kept * inputs,
        ),
        (
            format!("`Detector::watch`, {inputs} inputs"),
            Call::Watch,
            (kept + 2) * inputs,
        ),
    ]
    .into_iter()
    .map(move |(name, call, products)| Job {
        name,
        work: Work::Learner(Calling {
            call,
            is_float: false,
            inputs,
            classes,
            particles,
        }),
        products,
    })
}

impl Work {
    /// One call's estimated cycles, or its instructions on a core with no timings.
    fn cost<N: Number>(&self, [signal, calls]: &[Image; 2], args: &Args) -> Result<u64> {
        let (image, count, tally): (_, u32, Option<Tally>) = match *self {
            Self::Window(shape, manner) => {
                let readings = [noise::<N>(shape.channels * shape.rows)];
                (
                    signal,
                    1,
                    follow(
                        Machine::new(signal)?,
                        Subject::Window(shape),
                        manner,
                        &readings,
                    )?
                    .tally,
                )
            }
            Self::Learner(job) => {
                let job = Calling {
                    is_float: N::KIND == NumberKind::F32,
                    ..job
                };
                let (count, tally) = Machine::new(calls)?.counting(|machine| machine.ask(&job))?;
                (calls, count, tally)
            }
        };
        let tally = tally.context("calls needs QEMU's plugins")?;
        if args.profile {
            functions::show(image, &tally)?;
        }
        let total = tally.total();
        Ok(total.cycles.unwrap_or(total.instructions) / u64::from(count))
    }
}

/// The table for a board. `note` is handed each figure's name and value.
pub(super) fn table(
    board: &'static Board,
    args: &Args,
    mut note: impl FnMut(String, u64),
) -> Result<String> {
    let images = [
        Image::build(board, "signal", &[])?,
        Image::build(board, "calls", &[])?,
    ];
    let unit = if super::cost::has_timings(&images[0]) {
        "Estimated cycles"
    } else {
        "Instructions"
    };
    let mut table = format!(
        "| Call on `{}` | {unit}, f32 | i16 | Floor on the M4F, f32 | i16 |\n|---|--:|--:|--:|--:|\n",
        board.name
    );
    // A board with little RAM gets its own learner's particles, and the small shape.
    let (particles, shapes) = match board.learner.as_ref().filter(|_| board.ram.1 < 64 << 10) {
        Some(learner) => (learner.particles, &SHAPES[..1]),
        None => (64, &SHAPES[..]),
    };
    let jobs = windows().chain(shapes.iter().flat_map(|&shape| learners(particles, shape)));
    for Job {
        name,
        work,
        products,
    } in jobs.filter(|job| job.name.contains(&args.only))
    {
        let float = board
            .has_fpu()
            .then(|| work.cost::<f32>(&images, args))
            .transpose()?;
        let costs = [float, Some(work.cost::<i16>(&images, args)?)];
        for (number, cost) in ["f32", "i16"].into_iter().zip(costs) {
            cost.into_iter().for_each(|cost| {
                note(
                    format!("{} {number}, {}", board.name, name.replace('`', "")),
                    cost,
                )
            });
        }
        write!(table, "| {name} |")?;
        for figure in costs
            .into_iter()
            .chain(FLOOR_CYCLES.map(|each| Some((each * products) as u64)))
        {
            write!(
                table,
                " {} |",
                figure
                    .map(|own| own.to_formatted_string(&Locale::en))
                    .unwrap_or_default()
            )?;
        }
        table.push('\n');
    }
    Ok(table)
}
