//! `mfld predict`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use mfld::{Number, NumberKind};

use crate::input::{self, InputOptions};
use crate::model::Model;
use crate::table::csv_text;

#[derive(clap::Args)]
pub struct Args {
    model: PathBuf,
    /// A table with the model's columns (- for standard input), or a recording
    data: PathBuf,
    /// Add a column with the probability of each class
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    input: InputOptions,
}

pub fn run(args: &Args) -> Result<()> {
    let model = Model::open(&args.model)?;
    match model.number {
        NumberKind::F32 => predict::<f32>(args, &model),
        NumberKind::I16 => predict::<i16>(args, &model),
    }
}

fn predict<N: Number>(args: &Args, model: &Model) -> Result<()> {
    let rows = input::read_unlabelled::<N>(&args.data, &args.input, &model.description)?;
    let mut memory = model.memory::<N>()?;
    let mut trainer = model.trainer::<N>(&mut memory)?;
    let classes = &model.description.schema.classes;
    let listed = if args.all { classes.as_slice() } else { &[] };

    let mut writer = csv::Writer::from_writer(Vec::new());
    let header = ["label".to_owned(), "probability".to_owned()];
    let mut written = writer.write_record(
        header
            .into_iter()
            .chain(listed.iter().map(|name| format!("p({name})"))),
    );
    trainer.predict_all(&rows.samples()?, |_, prediction| {
        let best = prediction.class();
        let shown = [best].into_iter().chain((0..=u8::MAX).take(listed.len()));
        let label = csv_text(&classes[usize::from(best)]).into_owned();
        let cells = [label]
            .into_iter()
            .chain(shown.map(|class| format!("{:.6}", prediction.probability(class))));
        if written.is_ok() {
            written = writer.write_record(cells);
        }
    })?;
    written?;
    Ok(io::stdout().write_all(&writer.into_inner()?)?)
}
