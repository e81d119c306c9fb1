//! What `train` and `eval` report of anomalies and of drift.

use anyhow::Result;
use serde_json::{Value, json};

use crate::dataset::Description;
use crate::evaluate::Evaluation;
use crate::evaluate::drift::{self, Drift};
use crate::output::text::{counted, listed};
use crate::plot::{self, Axes, Curve};

/// Adds a detector's scores to an object, or nulls if there are none.
pub fn add_detection(facts: &mut Value, prefix: &str, evaluation: Option<&Evaluation>) {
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

/// The same as text. `title` says which rows they are.
pub fn detection(evaluation: &Evaluation, title: &str) -> String {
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

/// The share of normal rows, and of anomalies, that each limit would call strange.
pub fn detection_plot(evaluation: &Evaluation) -> Result<String> {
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

pub fn add_drift(facts: &mut Value, drift: &Drift, description: &Description) {
    facts["drift_row"] = json!(drift.first_row);
    facts["drifted"] = json!(drift::sources(description, &drift.inputs));
}

/// A line if the monitor has spoken.
pub fn drift(drift: &Drift, description: &Description) -> Option<String> {
    let sources = listed(drift::sources(description, &drift.inputs));
    Some(format!(
        "drift: by row {} the input has moved away from what was learned, in {sources}",
        drift.first_row?
    ))
}

pub fn drift_plot(drift: &Drift) -> Result<String> {
    let (rows, levels) = (drift.levels.len(), drift.levels.iter().enumerate());
    let points = levels
        .step_by(rows.div_ceil(2000).max(1))
        .map(|(row, &level)| (row as f64, level));
    let curves = [
        Curve {
            name: "the worst input".into(),
            points: points.collect(),
        },
        Curve {
            name: "the limit".into(),
            points: vec![(0.0, 1.0), (rows as f64, 1.0)],
        },
    ];
    plot::curves(
        &Axes {
            title: "Drift".into(),
            x: "row".into(),
            y: "level".into(),
            log_x: false,
        },
        &curves,
    )
}
