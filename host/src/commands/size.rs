//! `mfld size`.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use mfld::{Number, NumberKind, Shape};
use serde_json::json;

use crate::boards::{BOARDS, RESERVED_BYTES};
use crate::model::Model;
use crate::output;
use crate::training::{NeuronArg, NumberArg};

#[derive(clap::Args)]
pub struct Args {
    /// Start from this model's shape
    #[arg(required_unless_present = "inputs")]
    model: Option<PathBuf>,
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
    #[arg(long)]
    neuron: Option<NeuronArg>,
    /// [default: f32]
    #[arg(long)]
    number: Option<NumberArg>,
    /// Training rows to keep in RAM; rows in flash take none
    #[arg(long, default_value_t = 0)]
    rows: u32,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let model = args.model.as_deref().map(Model::open).transpose()?;
    let default = (Shape::new(0, Shape::DEFAULT_PARTICLES, 2), NumberKind::F32);
    let (mut shape, number) = model.map_or(default, |model| (model.header.shape, model.number));
    shape.inputs = args.inputs.unwrap_or(shape.inputs);
    shape.classes = args.classes.unwrap_or(shape.classes);
    shape.particles = args.particles.unwrap_or(shape.particles);
    shape.batch = args.batch.unwrap_or(shape.batch);
    shape.neuron = args.neuron.map_or(shape.neuron, Into::into);
    match args.number.map_or(number, Into::into) {
        NumberKind::F32 => size::<f32>(args, &shape),
        NumberKind::I16 => size::<i16>(args, &shape),
    }
}

fn size<N: Number>(args: &Args, shape: &Shape) -> Result<()> {
    shape
        .check::<N>()
        .with_context(|| format!("this shape cannot be trained in {}", N::KIND.name()))?;
    let arena = shape.arena_bytes::<N>() as u64;
    let row = (shape.inputs * size_of::<N>() + 1) as u64;
    let samples = u64::from(args.rows) * row;
    // The most rows that fit beside the arena, if that fits.
    let room = |ram: usize| Some(((ram - RESERVED_BYTES) as u64).checked_sub(arena)? / row);
    let fits = |ram: usize| room(ram).is_some_and(|rows| rows >= args.rows.into());

    if args.json {
        let boards = BOARDS.map(|board| {
            let ram = board.ram_bytes;
            json!({ "name": board.name, "ram_bytes": ram, "fits": fits(ram), "max_rows": room(ram) })
        });
        return output::print_json(&json!({
            "arena_bytes": arena,
            "row_bytes": row,
            "sample_bytes": samples,
            "total_bytes": arena + samples,
            "boards": boards,
        }));
    }
    let mut text = format!(
        "arena    {arena} bytes\nsamples  {samples} bytes ({} rows of {row})\n",
        args.rows
    );
    writeln!(text, "total    {} bytes\n", arena + samples)?;
    writeln!(
        text,
        "With {RESERVED_BYTES} bytes left for the stack and the rest of the firmware:"
    )?;
    for board in BOARDS {
        let verdict = match room(board.ram_bytes) {
            Some(rows) if fits(board.ram_bytes) => format!("fits, with up to {rows} rows"),
            Some(rows) => format!("too small, with room for only {rows} rows"),
            None => "too small".to_owned(),
        };
        writeln!(
            text,
            "{:14} {:19} {:>5} KiB  {verdict}",
            board.name,
            board.core,
            board.ram_bytes / 1024
        )?;
    }
    output::print(&text)
}
