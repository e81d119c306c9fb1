//! The columns of a folder's recordings that behave like labels, and so rival their paths.

use std::collections::BTreeSet;

use super::found::Found;
use crate::dataset::classes::{self, key};
use crate::read::recording::Recording;

/// A label lasts for at least this many rows, as a rule. A slow sensor flickers between its values.
const LASTING_ROWS: usize = 5;

/// The labels that a recording's column or index gives it.
pub fn labels_of(found: &Found) -> BTreeSet<String> {
    let stretches = found.recording.stretches.iter();
    stretches
        .filter_map(|stretch| stretch.class.as_deref().map(key))
        .collect()
}

/// A column that nothing names as the label, but that behaves like one.
pub struct LabelColumn {
    pub title: String,
    pub argument: String,
    pub summary: String,
    pub is_text: bool,
    /// Whether it changes within at least half of the files.
    pub changes: bool,
}

/// The column of words that was guessed to be the label, and those of a few whole numbers that last.
pub fn label_columns(found: &[Found]) -> Vec<LabelColumn> {
    const MOST_LABELS: usize = 64;
    let heading = &found[0].recording.heading;
    let of_column = |column: usize| {
        let is_text = found[0].recording.label_column == Some(column);
        let each = found.iter().map(|found| match is_text {
            true => found.recording.has_labels().then(|| labels_of(found)),
            false => lasting_values(&found.recording, &heading.names[column]),
        });
        let each: Vec<BTreeSet<String>> = each.collect::<Option<_>>()?;
        let all: BTreeSet<&str> = each.iter().flatten().map(String::as_str).collect();
        (2..=MOST_LABELS).contains(&all.len()).then(|| LabelColumn {
            title: heading.title(column),
            argument: heading.argument(column),
            summary: classes::summary(all),
            is_text,
            changes: 2 * each.iter().filter(|own| own.len() > 1).count() >= found.len(),
        })
    };
    (0..heading.names.len()).filter_map(of_column).collect()
}

/// The values of the column of this `name`, if they are whole numbers that last as labels do.
fn lasting_values(recording: &Recording, name: &str) -> Option<BTreeSet<String>> {
    let column = recording.heading.names.iter().position(|own| own == name)?;
    let series = recording.series[column]
        .as_ref()
        .filter(|series| series.doubt.is_none())?;
    let mut values = series.values.as_ref().ok()?.clone();
    values.retain(|value| !value.is_nan());
    let runs = values.chunk_by(|a, b| a == b);
    let (count, brief) = (
        runs.clone().count(),
        runs.clone().filter(|run| run.len() < LASTING_ROWS).count(),
    );
    let lasts = 4 * LASTING_ROWS * count <= values.len() && 10 * brief <= count;
    (lasts && values.iter().all(|value| value.fract() == 0.0))
        .then(|| runs.map(|run| run[0].to_string()).collect())
}
