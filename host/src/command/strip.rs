//! `mfld strip`.

use std::path::PathBuf;

use anyhow::Result;

use super::options::Force;
use super::terminal;
use crate::model::ModelFile;
use crate::output::files::Kind;
use crate::output::text::counted;

#[derive(clap::Args)]
pub struct Args {
    pub model: PathBuf,
    /// Where to save it. It gives the same answers, but a learner must be taught every class anew
    #[arg(long, short, value_name = "MODEL")]
    out: PathBuf,
    #[command(flatten)]
    force: Force,
}

pub fn run(args: &Args, mut model: ModelFile) -> Result<()> {
    args.force.check(&args.out, Kind::Model, [])?;
    let dropped = match model.references.take() {
        Some(_) => "reference readings".to_owned(),
        None => counted(model.stored_examples(), "example"),
    };
    model.examples = None;
    terminal::print(&format!(
        "saved {} without its {dropped}",
        model.save(&args.out)?.display()
    ))
}
