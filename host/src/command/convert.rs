//! `mfld convert`: carries a model to the other number type, and scores the result.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use mfld::{Number, NumberKind};

use super::options::{Force, NUMBERS, Reading, one_of};
use super::task::Presentation;
use super::terminal;
use crate::fit::Purpose;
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

pub fn run<N: Number, T: Presentation>(args: &Args, model: ModelFile) -> Result<()> {
    let number = N::KIND.name();
    ensure!(
        model.number != N::KIND,
        "{} is in {number} already",
        args.model.display()
    );
    args.force
        .check(&args.out, Kind::Model, [args.data.as_path()])?;
    let options = args.reading.options();
    let data = T::read(&model.description, &args.data, &options, Purpose::Testing)?;
    let description = data.redescribe(&model.description, N::KIND);
    let model = model.converted(N::KIND, description)?;
    let scores = T::score(&model, &T::examples::<N>(&data, &model.description)?)?;
    let saved = model.save(&args.out)?;
    terminal::print(&T::describe_scores("", &model, &scores))?;
    terminal::print(&format!("saved {} in {number}", saved.display()))
}
