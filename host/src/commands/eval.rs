//! `mfld eval`.

use std::path::PathBuf;

use anyhow::Result;
use mfld::{Number, NumberKind};
use serde_json::json;

use crate::evaluation::Evaluation;
use crate::input::{self, InputOptions};
use crate::model::Model;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    model: PathBuf,
    /// A labelled table with the model's columns (- for standard input), or a folder of recordings
    data: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputOptions,
}

pub fn run(args: &Args) -> Result<()> {
    let model = Model::open(&args.model)?;
    let evaluation = match model.number {
        NumberKind::F32 => evaluate::<f32>(args, &model),
        NumberKind::I16 => evaluate::<i16>(args, &model),
    }?;
    let classes = &model.description.schema.classes;
    if !args.json {
        return output::print(&evaluation.report("accuracy", classes));
    }
    output::print_json(&json!({
        "accuracy": evaluation.accuracy(),
        "balanced_accuracy": evaluation.balanced_accuracy(),
        "log_loss": evaluation.log_loss(),
        "rows": evaluation.rows(),
        "classes": classes,
        "confusion": evaluation.confusion,
    }))
}

fn evaluate<N: Number>(args: &Args, model: &Model) -> Result<Evaluation> {
    let rows = input::read_labelled::<N>(&args.data, &args.input, &model.description)?;
    let mut memory = model.memory::<N>()?;
    Evaluation::of(&mut model.trainer(&mut memory)?, &rows.samples()?)
}
