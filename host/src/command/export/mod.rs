//! `mfld export`.

mod sensor;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use mfld::NumberKind;

use super::options::{self, Force, one_of};
use super::terminal;
use crate::export::firmware::{CORES, Core, Firmware};
use crate::export::{Format, Target, arduino, export};
use crate::model::ModelFile;
use crate::output::files::{self, Kind};
use crate::output::folder;
use sensor::{Blank, Store};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Output {
    File(Format),
    Arduino,
    Firmware,
}

const FORMATS: &[(&str, Output, &str)] = &[
    (
        "arduino",
        Output::Arduino,
        "A folder that the Arduino IDE and PlatformIO take as a library",
    ),
    (
        "firmware",
        Output::Firmware,
        "A folder with a header and an archive, for a sensor that learns",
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
    /// Without one, --format firmware gives a sensor that starts blank
    pub model: Option<PathBuf>,
    /// What to write
    #[arg(long, value_parser = one_of(FORMATS))]
    format: Output,
    /// Where to write it. In C, its stem starts every name
    #[arg(long, short, value_name = "PATH")]
    out: PathBuf,
    /// The processor that Cargo builds the sensor for. With it, an Arduino library learns too
    #[arg(long, value_parser = one_of(CORES))]
    core: Option<Core>,
    /// The rows in a second [default: the model's]
    #[arg(long, value_name = "HZ", value_parser = options::rate)]
    rate: Option<f32>,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    store: Store,
    #[command(flatten)]
    blank: Blank,
}

impl Args {
    /// That of a blank sensor.
    pub fn number(&self) -> Option<NumberKind> {
        self.blank
            .number(self.core)
            .filter(|_| self.model.is_none())
    }

    fn firmware<N: Target>(&self, core: Core, model: Option<&ModelFile>) -> Result<Firmware> {
        let design = match model {
            Some(model) => self.store.design(core, self.rate, model)?,
            None => self.blank.design::<N>(core, self.rate, &self.store)?,
        };
        Firmware::build::<N>(&design, &self.out)
    }
}

pub fn run<N: Target>(args: &Args, model: Option<&ModelFile>) -> Result<()> {
    let (out, is_forced) = (&args.out, args.force.is_given);
    let given = || {
        model
            .zip(args.model.as_deref())
            .context("only --format firmware can start blank; give a MODEL")
    };
    match args.format {
        Output::Firmware => {
            let core = args.core.context(
                "firmware is built for one processor; give --core, such as --core cortex-m4",
            )?;
            folder::check(out, is_forced)?;
            args.firmware::<N>(core, model)?
                .files()?
                .write(out, is_forced)?;
        }
        Output::Arduino => {
            let (model, _) = given()?;
            folder::check(out, is_forced)?;
            let rate = arduino::rate(model, args.rate)?;
            let firmware = args
                .core
                .map(|core| anyhow::Ok((args.firmware::<N>(core, Some(model))?, core)));
            arduino::files::<N>(model, out, rate, firmware.transpose()?)?.write(out, is_forced)?;
        }
        Output::File(format) => {
            let (model, path) = given()?;
            ensure!(
                args.core.is_none(),
                "--core goes with --format arduino or firmware"
            );
            ensure!(
                args.rate.is_none(),
                "--rate goes with --format arduino or firmware"
            );
            args.force.check(out, Kind::Export, [path])?;
            let bytes =
                export::<N>(model, format, out).with_context(|| path.display().to_string())?;
            files::save(out, &bytes)?;
        }
    }
    terminal::print(&format!("saved {}", out.display()))
}
