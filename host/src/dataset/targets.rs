//! What a program says of its examples, as the classes and quantities that a file would give.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use mfld::Output;

use super::classes::{self, Classes};
use super::values::UNNAMED;
use crate::output::text::{counted, quoted};
use crate::read::limits::{MAX_CLASSES, MAX_MAGNITUDE};
use crate::read::names::tidy;

/// Features are chosen by how well they tell classes, so a quantity of many values is cut into this many.
const LEVELS: usize = 8;

/// What a model is to say of each example.
pub enum Targets {
    /// That it is normal.
    Normal,
    Classes {
        /// What they are classes of.
        label: Option<String>,
        names: Vec<String>,
        /// Each example's, as a place in `names`.
        places: Vec<usize>,
    },
    Quantities {
        names: Option<Vec<String>>,
        /// Example after example.
        values: Vec<f64>,
    },
}

/// The same in the terms of a table.
pub(super) struct Labelled {
    pub label: Option<String>,
    pub classes: Vec<String>,
    pub labels: Vec<u8>,
    pub values: Vec<f64>,
}

impl Targets {
    pub(super) fn labelled(self, examples: usize, are_windows: bool) -> Result<Labelled> {
        let labelled = match self {
            Self::Normal => {
                of_classes(Some("label".into()), &["normal".into()], &vec![0; examples])
            }
            Self::Classes {
                label,
                names,
                places,
            } => of_classes(label, &names, &places),
            Self::Quantities { names, values } => {
                of_quantities(names, values, examples, are_windows)
            }
        }?;
        ensure!(
            labelled.labels.len() == examples,
            "there are {} for {}; give one for each",
            counted(labelled.labels.len(), "label"),
            counted(examples, "example")
        );
        Ok(labelled)
    }
}

/// They get the names and the order that they would from a file.
fn of_classes(label: Option<String>, names: &[String], places: &[usize]) -> Result<Labelled> {
    ensure!(
        names.len() <= MAX_CLASSES,
        "there are {} classes, over the limit of {MAX_CLASSES}; merge some",
        names.len()
    );
    let mut by_key = HashMap::new();
    for name in names {
        ensure!(
            !tidy(name).is_empty(),
            "a class has a blank name, which a model keeps for \"none of these\"; rename it"
        );
        if let Some(twin) = by_key.insert(classes::key(name), name) {
            bail!(
                "a model takes {} and {} for spellings of one class; rename one, or number the classes",
                quoted(twin),
                quoted(name)
            );
        }
    }
    let classes = Classes::new(&names.iter().map(|name| (name.as_str(), 1)).collect()).names;
    let indices = classes::indices(&classes);
    let index = |name: &String| indices.get(&classes::key(name)).copied();
    let indices: Vec<Option<u8>> = names.iter().map(index).collect();
    let labels: Option<_> = places.iter().map(|&place| *indices.get(place)?).collect();
    Ok(Labelled {
        label,
        classes,
        labels: labels.context("a label is none of the classes")?,
        values: Vec::new(),
    })
}

fn of_quantities(
    names: Option<Vec<String>>,
    values: Vec<f64>,
    examples: usize,
    are_windows: bool,
) -> Result<Labelled> {
    let outputs = values.len() / examples;
    let names = names.unwrap_or_else(|| match outputs {
        1 => vec![UNNAMED.to_owned()],
        _ => (1..=outputs).map(|n| format!("{UNNAMED} {n}")).collect(),
    });
    ensure!(
        outputs > 0 && values.len() == names.len() * examples,
        "there are {} for {}; give each one value of each output",
        counted(values.len(), "value"),
        counted(examples, "example")
    );
    let most = if are_windows { 1 } else { Output::MAX };
    ensure!(
        outputs <= most,
        "a regressor of {} has at most {}, and there are {outputs}; train several",
        if are_windows { "windows" } else { "a table" },
        counted(most, "output")
    );
    ensure!(
        values.iter().all(|value| value.abs() <= MAX_MAGNITUDE),
        "a true value is missing, or beyond the limit of ±{MAX_MAGNITUDE:e}"
    );
    let label = names.first().cloned();
    let (classes, labels) = match are_windows {
        true => levels(&values),
        false => (names, vec![0; examples]),
    };
    Ok(Labelled {
        label,
        classes,
        labels,
        values,
    })
}

/// Classes for a quantity, each named by its least value, and each example's. Values that repeat are the
/// classes themselves, as where they name folders of recordings.
fn levels(values: &[f64]) -> (Vec<String>, Vec<u8>) {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let mut floors = sorted.clone();
    floors.dedup();
    if floors.len() > MAX_CLASSES.min(values.len() / 2) {
        let count = LEVELS.min(values.len().div_ceil(2));
        floors = (0..count)
            .map(|level| sorted[level * sorted.len() / count])
            .collect();
        floors.dedup();
    }
    let level = |value: &f64| (floors.partition_point(|floor| floor <= value) - 1) as u8;
    (
        floors.iter().map(f64::to_string).collect(),
        values.iter().map(level).collect(),
    )
}
