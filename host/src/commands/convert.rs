//! `mfld convert`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use mfld::{Number, NumberKind, Trainer};

use crate::convert::convert;
use crate::evaluation::Evaluation;
use crate::input::{self, InputOptions};
use crate::memory::Memory;
use crate::model::Model;
use crate::output;
use crate::training::NumberArg;

#[derive(clap::Args)]
pub struct Args {
    model: PathBuf,
    /// Labelled rows, which show how to quantise each column and test the result
    data: PathBuf,
    /// The type to convert to
    #[arg(long, default_value = "i16")]
    number: NumberArg,
    /// Where to save the converted model
    #[arg(long, short, value_name = "MODEL")]
    out: PathBuf,
    #[command(flatten)]
    input: InputOptions,
}

pub fn run(args: &Args) -> Result<()> {
    let model = Model::open(&args.model)?;
    let number = NumberKind::from(args.number);
    ensure!(
        model.number != number,
        "{} is in {} already",
        args.model.display(),
        number.name()
    );
    output::check_target(&args.out, [args.data.as_path()])?;
    match number {
        NumberKind::F32 => convert_to::<f32>(args, &model),
        NumberKind::I16 => convert_to::<i16>(args, &model),
    }
}

fn convert_to<N: Number>(args: &Args, model: &Model) -> Result<()> {
    let (description, rows) =
        input::read_converted::<N>(&args.data, &args.input, &model.description)?;
    let mut memory = Memory::new::<N>(&model.header.shape)?;
    let mut trainer = Trainer::<N>::new(model.header.shape, model.header.settings, memory.arena())?;
    convert(model, &description.units, &mut trainer)?;
    let accuracy = Evaluation::of(&mut trainer, &rows.samples()?)?.accuracy();
    output::save(&args.out, &description.encode(&trainer)?)?;
    let (out, data) = (args.out.display(), args.data.display());
    output::print(&format!(
        "saved {out} in {}: {:.2}% on {data}",
        N::KIND.name(),
        100.0 * accuracy
    ))
}
