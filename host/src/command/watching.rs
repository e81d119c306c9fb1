//! What `eval` reports of drift: where the input left what the model learned from.

use anyhow::Result;
use serde_json::{Value, json};

use crate::dataset::Description;
use crate::evaluate::drift::{self, Drift};
use crate::output::text::listed;
use crate::plot::{self, Axes, Curve};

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
