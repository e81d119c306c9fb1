//! `mfld export`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::options::{Force, one_of};
use super::terminal;
use crate::export::arduino::{self, Archive, CORES, Core};
use crate::export::{Format, Target, export};
use crate::model::ModelFile;
use crate::output::files::{self, Kind};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Output {
    File(Format),
    Arduino,
}

const FORMATS: &[(&str, Output, &str)] = &[
    (
        "arduino",
        Output::Arduino,
        "A folder that the Arduino IDE and PlatformIO take as a library",
    ),
    (
        "c",
        Output::File(Format::C),
        "One C99 file that needs no library",
    ),
    (
        "rust",
        Output::File(Format::Rust),
        "A no_std module that needs the mfld crate",
    ),
    ("onnx", Output::File(Format::Onnx), "An ONNX graph"),
];

#[derive(clap::Args)]
pub struct Args {
    pub model: PathBuf,
    /// What to write
    #[arg(long, value_parser = one_of(FORMATS))]
    format: Output,
    /// Where to write it. In C, the file's stem starts every name
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    /// Have an Arduino library learn too, on a board with this core. Cargo builds the learner
    #[arg(long, value_parser = one_of(CORES))]
    core: Option<Core>,
    /// The checkout of mfld to build it in [default: the one that this command came from]
    #[arg(long, value_name = "FOLDER", requires = "core")]
    source: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
}

pub fn run<N: Target>(args: &Args, model: &ModelFile) -> Result<()> {
    let Output::File(format) = args.format else {
        ensure!(
            args.core.is_none() || !model.is_regressor(),
            "the learning sketch teaches classes, and this model is a regressor; leave out --core"
        );
        arduino::check_folder(&args.out, args.force.is_given)?;
        let archive = args
            .core
            .map(|core| Archive::build(core, args.source.as_deref()));
        arduino::write::<N>(model, &args.out, archive.transpose()?.as_ref())?;
        return terminal::print(&format!("saved {}", args.out.display()));
    };
    ensure!(args.core.is_none(), "--core goes with --format arduino");
    args.force
        .check(&args.out, Kind::Export, [args.model.as_path()])?;
    let bytes =
        export::<N>(model, format, &args.out).with_context(|| args.model.display().to_string())?;
    files::save(&args.out, &bytes)?;
    terminal::print(&format!("saved {}", args.out.display()))
}
