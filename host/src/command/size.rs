//! `mfld size`.

use std::fmt::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use mfld::field::Plan;
use mfld::{Neuron, Number, NumberKind, Shape};
use serde_json::json;

use super::options::{NEURONS, NUMBERS, one_of};
use super::terminal;
use crate::boards::needs::{Need, Subject};
use crate::boards::{self, Board};
use crate::model::ModelFile;

/// RAM that is left for the stack and the rest of the firmware when judging what trains.
const RESERVED_BYTES: u32 = 4096;
/// What is left of that beside a job's own stack and handles, as on the micro:bit that serves.
const FIRMWARE_BYTES: u32 = 1024;
const MEGAHERTZ: u64 = 64;

#[derive(clap::Args)]
pub struct Args {
    /// Start from this model's shape
    #[arg(required_unless_present = "inputs")]
    pub model: Option<PathBuf>,
    /// Readings in a row
    #[arg(long, visible_alias = "dim", value_name = "D")]
    inputs: Option<usize>,
    /// [default: 2]
    #[arg(long, value_name = "K")]
    classes: Option<usize>,
    /// [default: 64]
    #[arg(long, value_name = "N")]
    particles: Option<usize>,
    /// [default: 16]
    #[arg(long, value_name = "B")]
    batch: Option<usize>,
    /// [default: weighted]
    #[arg(long, value_parser = one_of(NEURONS))]
    neuron: Option<Neuron>,
    /// [default: f32]
    #[arg(long, value_parser = one_of(NUMBERS))]
    pub number: Option<NumberKind>,
    /// Training rows to keep in RAM; rows in flash take none
    #[arg(long, default_value_t = 0)]
    rows: u32,
    /// Examples that a learner keeps [default: 64]
    #[arg(long, value_name = "E")]
    examples: Option<usize>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run<N: Number>(args: &Args, model: Option<ModelFile>) -> Result<()> {
    let window = model
        .as_ref()
        .and_then(|model| Some(model.description.windowing.as_ref()?.shape));
    let centers = model.as_ref().map_or(0, ModelFile::centers);
    let mut shape = model.map_or(Shape::new(0, Shape::DEFAULT_PARTICLES, 2), |model| {
        *model.shape()
    });
    shape.inputs = args.inputs.unwrap_or(shape.inputs);
    shape.classes = args.classes.unwrap_or(shape.classes);
    shape.particles = args.particles.unwrap_or(shape.particles);
    shape.batch = args.batch.unwrap_or(shape.batch);
    shape.neuron = args.neuron.unwrap_or(shape.neuron);
    shape
        .check::<N>()
        .with_context(|| format!("this shape cannot be trained in {}", N::KIND.name()))?;
    let arena = shape.arena_bytes::<N>() as u64;
    let row = (shape.inputs * size_of::<N>() + 1) as u64;
    let remembered = shape.with_rows(args.rows as usize).arena_bytes::<N>() as u64 - arena;
    let samples = u64::from(args.rows) * row;
    // The most rows that fit beside the arena, if that fits.
    let room =
        |board: &Board| Some(u64::from(board.ram.1 - RESERVED_BYTES).checked_sub(arena)? / row);
    let fits = |board: &Board| room(board).is_some_and(|rows| rows >= args.rows.into());

    let subject = Subject {
        shape,
        window: window.filter(|window| window.features() == shape.inputs),
        centers: centers.max(shape.classes),
    };
    let examples = args
        .examples
        .unwrap_or(Plan::for_rows(0).examples.max(shape.classes));
    let (predict, mut train) = (subject.to_predict::<N>(), subject.to_train::<N>());
    train.ram_bytes += samples;
    let learn = subject.to_learn::<N>(examples);
    ensure!(
        learn.is_some() || args.examples.is_none(),
        "no learner of this shape keeps {examples} examples; give from one for each class to {}",
        Plan::MAX_EXAMPLES
    );
    let holds = |board: &Board, need: Need| {
        need.ram_bytes + u64::from(FIRMWARE_BYTES) <= board.ram.1.into()
            && need.flash_bytes <= board.code.1.into()
    };
    let learns = |board: &Board, examples| {
        subject
            .to_learn::<N>(examples)
            .is_some_and(|need| holds(board, need))
    };
    let most_examples = |board: &Board| {
        (shape.classes..=examples)
            .rev()
            .find(|&count| learns(board, count))
    };

    if args.json {
        let boards = boards::ALL.iter().map(|board| {
            json!({
                "name": board.name,
                "ram_bytes": board.ram.1,
                "fits": fits(board),
                "max_rows": room(board),
                "predicts": holds(board, predict),
                "learns": learns(board, examples),
            })
        });
        return terminal::print_json(&json!({
            "arena_bytes": arena,
            "row_bytes": row,
            "remembered_bytes": remembered,
            "sample_bytes": samples,
            "total_bytes": arena + samples,
            "predict": predict,
            "train": train,
            "learn": learn,
            "examples": examples,
            "boards": boards.collect::<Vec<_>>(),
        }));
    }
    let mut text = format!(
        "{:8}{:>12}{:>14}  Estimated time on a Cortex-M4F at {MEGAHERTZ} MHz\n",
        "", "RAM, bytes", "Flash, bytes"
    );
    let lesson = match shape.particles {
        0 => "a normal row".to_owned(),
        _ => format!("a lesson, with {examples} examples kept"),
    };
    for (job, need, unit) in [
        ("predict", Some(predict), "an answer"),
        ("train", Some(train), "a sample"),
        ("learn", learn, &lesson),
    ] {
        if let Some(Need {
            ram_bytes,
            flash_bytes,
            cycles,
        }) = need
        {
            let time = Duration::from_micros(cycles / MEGAHERTZ);
            writeln!(
                text,
                "{job:8}{ram_bytes:>12}{flash_bytes:>14}  {time:.1?} {unit}"
            )?;
        }
    }
    writeln!(
        text,
        "\nTraining has an arena of {arena} bytes, and {} rows of {row} in RAM.",
        args.rows
    )?;
    if remembered > 0 {
        writeln!(
            text,
            "With {remembered} more in the arena, it can skip easy rows."
        )?;
    }
    writeln!(text, "\n{:45}{:9}{:24}learn", "", "predict", "train")?;
    for board in boards::ALL {
        let predicts = if holds(board, predict) { "yes" } else { "no" };
        let trains = match room(board) {
            Some(rows) if fits(board) => format!("yes, to {rows} rows"),
            Some(rows) => format!("only {rows} rows"),
            None => "no".to_owned(),
        };
        let learns = match most_examples(board) {
            Some(most) if most == examples => "yes".to_owned(),
            Some(most) => format!("only {most} examples"),
            None => "no".to_owned(),
        };
        let (name, core, kibibytes) = (board.name, board.core, board.ram.1 / 1024);
        writeln!(
            text,
            "{name:14} {core:19} {kibibytes:>4} KiB  {predicts:9}{trains:24}{learns}"
        )?;
    }
    terminal::print(&text)
}
