//! What all the recordings of a set share: their classes and their rate.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};

use crate::dataset::classes::{self, Classes};
use crate::dataset::schema::Schema;
use crate::error::{Parameter, Problem};
use crate::output::text::quoted;
use crate::read::limits::{MAX_CLASSES, MAX_NAME_BYTES};
use crate::read::number::is_number;
use crate::read::options::ReadOptions;
use crate::read::rate::Rate;
use crate::read::recording::Recording;

/// Any `model`'s classes, and then the others that the recordings name.
pub fn find_classes(
    name: &str,
    recordings: &[Recording],
    options: &ReadOptions,
    model: Option<&Schema>,
    notes: &mut Vec<Problem>,
) -> Result<Vec<String>> {
    let mut spellings = HashMap::new();
    for recording in recordings {
        for class in recording
            .stretches
            .iter()
            .filter_map(|stretch| stretch.class.as_deref())
        {
            ensure!(
                class.len() <= MAX_NAME_BYTES,
                "{}: the class {} is over the limit of {MAX_NAME_BYTES} bytes; shorten it",
                recording.heading.file,
                quoted(class)
            );
            spellings.insert(class, 1);
        }
    }
    let found = Classes::new(&spellings);
    notes.extend(
        found
            .notes
            .iter()
            .map(|note| Problem::new(format!("{name}: {note}"))),
    );
    let mut all = model.map_or(Vec::new(), |model| model.classes.clone());
    let known = classes::indices(&all);
    all.extend(
        found
            .names
            .into_iter()
            .filter(|class| !known.contains_key(&classes::key(class))),
    );
    if all.len() <= MAX_CLASSES {
        return Ok(all);
    }
    let are_quantities = recordings[0].has_labels() && all.iter().all(|class| is_number(class));
    let cutting =
        (options.window.and(Some(Parameter::Window))).or(options.rate.and(Some(Parameter::Rate)));
    bail!(match cutting.filter(|_| are_quantities && model.is_none()) {
        Some(parameter) => Problem::new(format!(
            "{name} has labels that change from row to row, and such quantities are estimated from single rows"
        ))
        .leave_out(parameter),
        None => Problem::new(format!(
            "{name} would make {} classes, over the limit of {MAX_CLASSES}",
            all.len()
        ))
        .advise("merge some")
        .advise_with("say where they are with", Parameter::Pattern),
    })
}

/// The `model`'s rate, or the `given` one, or else the files' median. What is not overruled must agree.
pub fn common_rate(
    name: &str,
    recordings: &[Recording],
    given: Option<f64>,
    model: Option<f32>,
) -> Result<Option<f32>> {
    if let Some(given) = given.and_then(Rate::known) {
        let hertz = model.unwrap_or(given.hertz as f32);
        given.check(name, hertz.into(), "the model's recordings")?;
        return Ok(Some(hertz));
    }
    let mut rates: Vec<_> = recordings
        .iter()
        .filter_map(|recording| Some((recording.rate?, &recording.heading.file)))
        .collect();
    rates.sort_by(|a, b| a.0.hertz.total_cmp(&b.0.hertz));
    let (hertz, owner) = match (model, rates.get(rates.len() / 2)) {
        (Some(hertz), _) => (hertz, "the model's recordings"),
        (None, Some((rate, file))) => (rate.hertz as f32, file.as_str()),
        (None, None) => return Ok(None),
    };
    rates
        .iter()
        .try_for_each(|(rate, file)| rate.check(file, hertz.into(), owner))?;
    Ok(Some(hertz))
}
