//! What a task adds to the commands: its scores and its answers, in words, JSON and plots.

use anyhow::Result;
use mfld::Number;
use serde_json::Value;

use crate::dataset::Rows;
use crate::fit::Task;
use crate::model::ModelFile;
use crate::output::text::counted;

pub trait Presentation: Task {
    /// Whether its models follow a stream, and so have events and a drift.
    const STREAMS: bool = true;
    /// Whether a labelled log says which events there should be.
    const COUNTS_EVENTS: bool = false;

    /// What a model is made of, as in "trained 64 particles".
    fn size(model: &ModelFile) -> String {
        counted(model.shape().particles, "particle")
    }

    /// Adds what the model answers with, and its scores under keys that start with `prefix`. They are
    /// null if there are none.
    fn add_facts(facts: &mut Value, prefix: &str, model: &ModelFile, scores: Option<&Self::Scores>);

    /// The scores as text. `part` says which rows they are of, and is empty or ends in a space.
    fn describe_scores(part: &str, model: &ModelFile, scores: &Self::Scores) -> String;

    /// Tells of any failure that the scores could hide.
    fn note_weakness(model: &ModelFile, scores: &Self::Scores);

    /// The scores as SVG, if the task has a picture of them.
    fn plot(_model: &ModelFile, _scores: &Self::Scores) -> Option<Result<String>> {
        None
    }

    /// Prints a row of CSV for each of `rows`, with further columns if the user wants `all`.
    fn print_answers<N: Number>(model: &ModelFile, rows: &Rows<N>, all: bool) -> Result<()>;
}
