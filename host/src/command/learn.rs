//! `mfld learn`: what a blank device would learn from some examples.

use std::path::PathBuf;

use anyhow::Result;
use mfld::{Number, NumberKind};
use serde_json::json;

use super::options::{self, Force, NUMBERS, Reading, one_of};
use super::report;
use super::task::Presentation;
use super::terminal::{self, Terminal};
use crate::boards::Board;
use crate::device::Blank;
use crate::fit::{Input, Recipe, test_examples, with_task};
use crate::output::files::Kind;
use crate::output::text::counted;

#[derive(clap::Args)]
pub struct Args {
    /// A table with a column of labels, a labelled log, or a folder of recordings
    data: PathBuf,
    /// Where to save the model
    #[arg(long, short, value_name = "MODEL")]
    out: PathBuf,
    /// Examples to score it on [default: DATA's own test part, if it has one]
    #[arg(long, value_name = "DATA")]
    test: Option<PathBuf>,
    /// Take the size and the features of this board's served learner [default: room for all of DATA]
    #[arg(long, value_parser = options::board())]
    board: Option<&'static Board>,
    /// The number type [default: the board's, or f32]
    #[arg(long, value_parser = one_of(NUMBERS))]
    number: Option<NumberKind>,
    /// Hidden units [default: the board's, or 64]
    #[arg(long, value_name = "N")]
    particles: Option<usize>,
    /// The most examples that it keeps
    #[arg(long, value_name = "E")]
    examples: Option<usize>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn number(&self) -> Option<NumberKind> {
        let lacks_fpu = self.board.is_some_and(|board| !board.has_fpu());
        self.number.or(lacks_fpu.then_some(NumberKind::I16))
    }
}

pub fn run<N: Number>(args: &Args) -> Result<()> {
    let in_use = [Some(args.data.as_path()), args.test.as_deref()];
    (args.force).check(&args.out, Kind::Model, in_use.into_iter().flatten())?;
    let recipe = Recipe {
        data: &args.data,
        test: args.test.as_deref(),
        reading: args.reading.options(),
        ..Recipe::default()
    };
    let input = Input::read(recipe, None)?;
    with_task!(input.task(), T => learn::<N, T>(args, &input))
}

fn learn<N: Number, T: Presentation>(args: &Args, input: &Input<'_>) -> Result<()> {
    let blank = Blank {
        board: args.board,
        particles: args.particles,
        examples: args.examples,
    };
    let description = blank.describe::<N>(&input.data, T::KIND)?;
    let examples = T::examples::<N>(&input.data, &description)?;
    let model = blank.learn(T::KIND, description, &examples, &Terminal::default())?;
    let test = test_examples::<N, T>(&input.recipe, &model.description, &input.data, &examples)?;
    let scores = test.map(|test| T::score(&model, &test)).transpose()?;
    let saved = model.save(&args.out)?;

    let (rows, number) = (examples.rows.count(), N::KIND.name());
    if args.json {
        let mut facts = json!({
            "task": T::KIND.name(),
            "number": number,
            "rows": rows,
            "examples": model.stored_examples().max(model.stored_references()),
            "inputs": model.shape().inputs,
            "particles": model.shape().particles,
            "centres": model.centers(),
        });
        T::add_facts(&mut facts, "test_", &model, scores.as_ref());
        report::add_features::<N>(&mut facts, &model);
        return terminal::print_json(&facts);
    }
    if let Some(scores) = &scores {
        T::note_weakness(&model, scores);
        terminal::print(&T::describe_scores("test ", &model, scores))?;
    }
    if let Some(lines) = report::features::<N>(&model) {
        terminal::print(&lines)?;
    }
    terminal::print(&format!(
        "a blank device learned {} from {} ({number}), and saved {}",
        T::size(&model),
        counted(rows, "example"),
        saved.display()
    ))
}
