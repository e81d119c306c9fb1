//! What the commands say of a classifier: its confusion matrix and accuracy, and each row's class.

use std::fmt::Write as _;

use anyhow::Result;
use console::{Alignment, measure_text_width, pad_str};
use mfld::Number;
use serde_json::{Value, json};

use super::presentation::Presentation;
use crate::command::report;
use crate::dataset::Rows;
use crate::evaluate::{self, Evaluation};
use crate::fit::Classes;
use crate::model::ModelFile;
use crate::output::text::{listed, printable, quoted};

impl Presentation for Classes {
    const COUNTS_EVENTS: bool = true;

    fn add_facts(
        facts: &mut Value,
        prefix: &str,
        model: &ModelFile,
        evaluation: Option<&Evaluation>,
    ) {
        facts["classes"] = json!(model.classes());
        // A script finds the same keys for a classifier and for a detector.
        for key in ["auc", "false_alarms", "detected"] {
            facts[format!("{prefix}{key}")] = Value::Null;
        }
        for (key, value) in [
            ("accuracy", json!(evaluation.map(Evaluation::accuracy))),
            (
                "balanced_accuracy",
                json!(evaluation.map(Evaluation::balanced_accuracy)),
            ),
            (
                "baseline_accuracy",
                json!(evaluation.map(|test| test.baseline().1)),
            ),
            ("log_loss", json!(evaluation.map(Evaluation::log_loss))),
            (
                "refused",
                json!(evaluation.map(|test| test.refused as f64 / test.rows() as f64)),
            ),
            ("rows", json!(evaluation.map(Evaluation::rows))),
        ] {
            facts[format!("{prefix}{key}")] = value;
        }
        facts["confusion"] = json!(evaluation.map(|test| &test.confusion));
    }

    fn describe_scores(part: &str, model: &ModelFile, evaluation: &Evaluation) -> String {
        confusion(evaluation, &format!("{part}accuracy"), model.classes())
    }

    fn note_weakness(model: &ModelFile, evaluation: &Evaluation) {
        if evaluation.missed().next().is_some() {
            let missed = listed(evaluation.missed().map(|class| &model.classes()[class]));
            log::info!("the model never finds {missed}: the recall is 0");
        }
    }

    fn print_answers<N: Number>(model: &ModelFile, rows: &Rows<N>, all: bool) -> Result<()> {
        report::print_answers(
            model.classes(),
            all,
            evaluate::answers(model, rows, all)?,
            None,
        )
    }
}

/// The confusion matrix and then a summary, which starts with `title`.
fn confusion(evaluation: &Evaluation, title: &str, classes: &[String]) -> String {
    const CORNER: &str = "true \\ predicted";
    let names: Vec<String> = classes.iter().map(|name| printable(name)).collect();
    let side = names
        .iter()
        .map(|name| measure_text_width(name))
        .fold(CORNER.len(), usize::max);
    let digits = evaluation
        .confusion
        .iter()
        .flatten()
        .max()
        .map_or(1, |count| count.to_string().len());
    let mut text = String::new();
    let mut line = |first: &str, cells: Vec<String>, last: &str| {
        text += &pad_str(first, side, Alignment::Left, None);
        for (cell, name) in cells.iter().zip(&names) {
            text += &pad_str(
                cell,
                2 + measure_text_width(name).max(digits),
                Alignment::Right,
                None,
            );
        }
        _ = writeln!(text, "{last:>9}");
    };
    line(CORNER, names.clone(), "recall");
    for (truth, row) in evaluation.confusion.iter().enumerate() {
        let recall = evaluation
            .recall(truth)
            .map_or("-".to_owned(), |recall| format!("{:.1}%", 100.0 * recall));
        line(
            &names[truth],
            row.iter().map(usize::to_string).collect(),
            &recall,
        );
    }
    let (share, loss) = (100.0 * evaluation.accuracy(), evaluation.log_loss());
    let (correct, rows, refused) = (evaluation.correct(), evaluation.rows(), evaluation.refused);
    _ = write!(
        text,
        "\n{title}: {share:.2}% ({correct} of {rows} rows), log loss {loss:.4}"
    );
    let (commonest, baseline) = evaluation.baseline();
    _ = write!(
        text,
        "\nalways answering {} gives {:.2}%, and the mean recall is {:.2}%",
        quoted(&classes[commonest]),
        100.0 * baseline,
        100.0 * evaluation.balanced_accuracy()
    );
    if refused > 0 {
        _ = write!(
            text,
            "\n\"none of these\" is the answer to {refused} of the rows, which count above by their nearest class"
        );
    }
    text
}
