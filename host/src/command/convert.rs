//! `mfld convert`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use mfld::{Number, NumberKind};

use super::options::{Force, NUMBERS, Reading, one_of};
use super::{regress, terminal};
use crate::dataset::{Data, Labels};
use crate::evaluate::Evaluation;
use crate::model::ModelFile;
use crate::output::files::Kind;

#[derive(clap::Args)]
pub struct Args {
    pub model: PathBuf,
    /// Labelled rows, which show how to quantise each column and test the result
    data: PathBuf,
    /// The type to convert to
    #[arg(long, value_parser = one_of(NUMBERS), default_value = "i16")]
    pub number: NumberKind,
    /// Where to save the converted model
    #[arg(long, short, value_name = "MODEL")]
    out: PathBuf,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    reading: Reading,
}

pub fn run<N: Number>(args: &Args, model: ModelFile) -> Result<()> {
    let number = N::KIND.name();
    ensure!(
        model.number != N::KIND,
        "{} is in {number} already",
        args.model.display()
    );
    args.force
        .check(&args.out, Kind::Model, [args.data.as_path()])?;
    if model.is_regressor() {
        return regress::convert::<N>(model, &args.data, &args.reading.options(), &args.out);
    }
    let data = Data::read_like(
        &model.description,
        &args.data,
        &args.reading.options(),
        Labels::Known,
    )?;
    let description = data.redescribe(&model.description, N::KIND);
    let model = model.converted(N::KIND, description)?;
    let accuracy =
        100.0 * Evaluation::of_file(&model, &data.rows::<N>(&model.description)?)?.accuracy();
    let saved = model.save(&args.out)?;
    let (out, data) = (saved.display(), args.data.display());
    terminal::print(&format!(
        "saved {out} in {number}: {accuracy:.2}% on {data}"
    ))
}
