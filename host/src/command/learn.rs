//! `mfld learn`: what a blank device would learn from some examples.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use mfld::field::Families;
use mfld::{Number, NumberKind};
use serde_json::json;

use super::options::{self, Force, NUMBERS, Reading, one_of};
use super::report;
use super::task::Presentation;
use super::terminal::{self, Terminal};
use crate::boards::Board;
use crate::dataset::{TaskKind, Valued};
use crate::device::{Blank, Guess};
use crate::error::{Parameter, Problem};
use crate::fit::{Input, Recipe, test_examples, with_task};
use crate::model::ModelFile;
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
    /// The families of features, such as statistics,bands [default: words for words, or else all that fit]
    #[arg(long, value_name = "LIST", value_parser = options::families)]
    features: Option<Families>,
    /// Answer each example in the order of DATA and then learn it, with a bounded amount of work
    #[arg(long)]
    online: bool,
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
    ensure!(
        !args.online || input.task() != TaskKind::Anomaly,
        Problem::new("a detector always learns as its rows come").leave_out(Parameter::Online)
    );
    with_task!(input.task(), T => learn::<N, T>(args, &input))
}

fn learn<N: Number, T: Presentation>(args: &Args, input: &Input<'_>) -> Result<()> {
    let blank = Blank {
        board: args.board,
        particles: args.particles,
        examples: args.examples,
        families: args.features,
        is_online: args.online,
    };
    let description = blank.describe::<N>(&input.data, T::KIND)?;
    let examples = T::examples::<N>(&input.data, &description)?;
    let (model, guesses) = blank.learn(T::KIND, description, &examples, &Terminal::default())?;
    let online = online_score(input, &model, &examples, &guesses);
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
        if let Some((key, score)) = online {
            facts[format!("online_{key}")] = json!(score);
        }
        report::add_features::<N>(&mut facts, &model);
        return terminal::print_json(&facts);
    }
    if let Some(scores) = &scores {
        T::note_weakness(&model, scores);
        terminal::print(&T::describe_scores("test ", &model, scores))?;
    }
    if let Some((key, score)) = online {
        terminal::print(&match key {
            "rmse" => format!("online RMSE {} over the last third", report::figure(score)),
            _ => format!("online accuracy {:.1}% over the last third", 100.0 * score),
        })?;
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

/// The name and the value of the score of the last third of the `guesses`, if there are any.
fn online_score<N: Number>(
    input: &Input<'_>,
    model: &ModelFile,
    examples: &Valued<N>,
    guesses: &[Guess],
) -> Option<(&'static str, f64)> {
    let last = guesses
        .iter()
        .enumerate()
        .skip(guesses.len() - guesses.len().div_ceil(3));
    let count = Some(last.len() as f64).filter(|&count| count > 0.0)?;
    if model.is_regressor() {
        let pairs = last.flat_map(|(row, guess)| guess.values.iter().zip(examples.row(row)));
        let squares: Vec<f64> = pairs
            .map(|(guess, truth)| f64::from(guess - truth).powi(2))
            .collect();
        return Some((
            "rmse",
            (squares.iter().sum::<f64>() / squares.len() as f64).sqrt(),
        ));
    }
    // A learner numbers its classes as it meets them.
    let is_right = |&(row, guess): &(usize, &Guess)| {
        let truth = &input.data.classes()[usize::from(examples.rows.labels[row])];
        guess
            .class
            .is_some_and(|class| model.classes()[usize::from(class)] == *truth)
    };
    Some(("accuracy", last.filter(is_right).count() as f64 / count))
}
