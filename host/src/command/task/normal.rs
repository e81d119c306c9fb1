//! What the commands say of a detector: its false alarms, the anomalies that it finds, and their causes.

use anyhow::Result;
use mfld::{Answer, Number};
use serde_json::{Value, json};

use super::presentation::Presentation;
use crate::command::report;
use crate::dataset::Rows;
use crate::evaluate::{self, Evaluation, drift};
use crate::fit::{Classes, Normal};
use crate::model::ModelFile;
use crate::output::text::counted;
use crate::plot::{self, Axes, Curve};

impl Presentation for Normal {
    fn size(model: &ModelFile) -> String {
        format!("a detector of {}", counted(model.centers(), "centre"))
    }

    fn add_facts(
        facts: &mut Value,
        prefix: &str,
        model: &ModelFile,
        evaluation: Option<&Evaluation>,
    ) {
        Classes::add_facts(facts, prefix, model, evaluation);
        let share = |part: usize, whole: usize| (whole > 0).then(|| part as f64 / whole as f64);
        for (key, value) in [
            ("auc", evaluation.and_then(Evaluation::auc)),
            (
                "false_alarms",
                evaluation.and_then(|test| share(test.refused, test.rows())),
            ),
            (
                "detected",
                evaluation.and_then(|test| share(test.anomalies().1, test.anomalies().0)),
            ),
        ] {
            facts[format!("{prefix}{key}")] = json!(value);
        }
    }

    fn describe_scores(title: &str, _: &ModelFile, evaluation: &Evaluation) -> String {
        let ((anomalies, found), (normal, alarms)) = (
            evaluation.anomalies(),
            (evaluation.rows(), evaluation.refused),
        );
        let line = |what: &str, part: usize, whole: usize, kind: &str| {
            (whole > 0).then(|| {
                format!(
                    "{title}{what}: {:.2}% ({part} of {})",
                    100.0 * part as f64 / whole as f64,
                    counted(whole, kind)
                )
            })
        };
        let lines = [
            line("false alarms", alarms, normal, "normal row"),
            line("anomalies found", found, anomalies, "other row"),
            evaluation.auc().map(|auc| format!("{title}AUC: {auc:.4}")),
        ];
        lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
    }

    fn note_weakness(model: &ModelFile, evaluation: &Evaluation) {
        Classes::note_weakness(model, evaluation);
    }

    fn plot(_: &ModelFile, evaluation: &Evaluation) -> Option<Result<String>> {
        Some(alarms(evaluation))
    }

    fn print_answers<N: Number>(model: &ModelFile, rows: &Rows<N>, all: bool) -> Result<()> {
        let (answers, mut memory) = (evaluate::answers(model, rows, all)?, Vec::new());
        let loaded = model.model(&mut memory)?;
        let cause = |(row, (answer, _)): (usize, &(Answer, _))| {
            let input = loaded
                .known
                .strangest(answer.best, rows.row(row))
                .filter(|_| answer.class().is_none());
            drift::sources(&model.description, input.as_slice()).concat()
        };
        let causes = answers.iter().enumerate().map(cause).collect();
        report::print_answers(model.classes(), all, answers, Some(causes))
    }
}

/// The share of normal rows, and of anomalies, that each limit would call strange.
fn alarms(evaluation: &Evaluation) -> Result<String> {
    let curve = |name: &str, is_wanted: bool| {
        let mut own: Vec<f64> = evaluation
            .strangeness
            .iter()
            .filter(|row| row.1 == is_wanted)
            .map(|row| row.0.into())
            .collect();
        own.sort_by(f64::total_cmp);
        let points = own
            .iter()
            .enumerate()
            .step_by(own.len().div_ceil(500).max(1));
        Curve {
            name: name.into(),
            points: points
                .map(|(rank, &limit)| (limit, 1.0 - rank as f64 / own.len() as f64))
                .collect(),
        }
    };
    let mut curves = vec![
        curve("normal rows", true),
        curve("anomalies", false),
        Curve {
            name: "the limit".into(),
            points: vec![(1.0, 0.0), (1.0, 1.0)],
        },
    ];
    curves.retain(|curve| !curve.points.is_empty());
    plot::curves(
        &Axes {
            title: "Alarms".into(),
            x: "strangeness".into(),
            y: "share of rows that reach it".into(),
            log_x: true,
        },
        &curves,
    )
}
