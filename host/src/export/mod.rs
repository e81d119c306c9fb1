//! `mfld export`: a model as source code or as a graph, which gives what `mfld predict` gives.

mod c;
mod network;
mod onnx;
mod rust;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueEnum;
use mfld::NumberKind;
use mfld::frozen::Frozen;

use crate::model::Model;
use crate::output;
use network::Network;

#[derive(clap::Args)]
pub struct Args {
    model: PathBuf,
    /// What to write
    #[arg(long)]
    format: Format,
    /// Where to write it. In C, the file's stem starts every name
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// One C99 file, which needs our C library only for recordings
    C,
    /// A no_std module that needs the mfld crate
    Rust,
    /// An ONNX graph with the scaler, for tables
    Onnx,
}

pub fn run(args: &Args) -> Result<()> {
    let model = Model::open(&args.model)?;
    output::check_target(&args.out, [args.model.as_path()])?;
    let bytes = match model.number {
        NumberKind::F32 => export::<f32>(args, &model),
        NumberKind::I16 => export::<i16>(args, &model),
    };
    let bytes = bytes.with_context(|| args.model.display().to_string())?;
    output::save(&args.out, &bytes)?;
    output::print(&format!("saved {}", args.out.display()))
}

fn export<N: Target>(args: &Args, model: &Model) -> Result<Vec<u8>> {
    let (mut memory, mut store) = (model.memory::<N>()?, model.memory::<N>()?);
    let network = Network {
        frozen: Frozen::new(&mut model.trainer::<N>(&mut memory)?, store.arena())?,
        particles: model.header.shape.particles,
        description: &model.description,
    };
    Ok(match args.format {
        Format::C => c::source(&network, &args.out).into_bytes(),
        Format::Rust => rust::source(&network).into_bytes(),
        Format::Onnx => onnx::model(&network)?,
    })
}

/// A number type that every format can write.
trait Target: c::Spelling + rust::Spelling + onnx::Arithmetic {}

impl Target for f32 {}
impl Target for i16 {}
