//! Edge Impulse's JSON files, and the `info.labels` that its exports put beside files of any form.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::heading::Heading;
use super::layout::NoNumbers;
use super::limits::{MAX_CELLS, MAX_MAGNITUDE};
use super::rate::Rate;
use super::recording::{Form, Labelling, Recording, Stretch};
use super::text;

pub const INDEX: &str = "info.labels";

#[derive(Deserialize)]
struct Sample {
    payload: Option<Payload>,
}

#[derive(Deserialize)]
struct Payload {
    interval_ms: Option<f64>,
    sensors: Vec<Sensor>,
    /// A number or a list of them for each row. An untagged enum would refuse decimals in a build
    /// where any crate turns on `serde_json`'s `arbitrary_precision`.
    values: Vec<Value>,
}

#[derive(Deserialize)]
struct Sensor {
    name: String,
}

pub fn read(path: &Path) -> Result<Recording> {
    let file = text::name(path);
    let foreign = || {
        NoNumbers(format!(
            "{file} is JSON, but not Edge Impulse's with a `payload` of `sensors` and `values`; save it as CSV"
        ))
    };
    let bytes = text::bytes(path)?;
    ensure!(
        bytes.windows(9).any(|word| word == b"\"payload\""),
        foreign()
    );
    let payload = parse::<Sample>(&file, &bytes)?
        .payload
        .with_context(foreign)?;
    let count = payload.sensors.len();
    ensure!(
        count > 0 && !payload.values.is_empty(),
        NoNumbers(format!("{file} has no values; record it again"))
    );
    ensure!(
        count * payload.values.len() <= MAX_CELLS,
        "{file} is over the limit of {MAX_CELLS} values; use a part of it"
    );
    let mut channels = vec![Vec::new(); count];
    for (row, number) in payload.values.iter().zip(1_usize..) {
        let cells = row
            .as_array()
            .map_or(std::slice::from_ref(row), Vec::as_slice);
        let row: Vec<f64> = cells
            .iter()
            .map(|cell| cell.as_f64().unwrap_or(f64::NAN))
            .collect();
        ensure!(
            row.len() == count && row.iter().all(|value| value.abs() <= MAX_MAGNITUDE),
            "{file}: row {number} of its values must have a number within ±{MAX_MAGNITUDE:e} for each of its {count} sensors; correct it"
        );
        channels
            .iter_mut()
            .zip(row)
            .for_each(|(channel, value)| channel.push(value));
    }
    let names = payload
        .sensors
        .into_iter()
        .map(|sensor| sensor.name)
        .collect();
    let rate = payload
        .interval_ms
        .and_then(|interval| Rate::known(1000.0 / interval));
    Ok(Recording::plain(
        Form::EdgeImpulse,
        Heading {
            file,
            names,
            has_header: true,
            notes: Vec::new(),
        },
        channels,
        rate,
    ))
}

#[derive(Deserialize)]
struct Index {
    files: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    path: String,
    label: Option<Label>,
}

#[derive(Deserialize)]
struct Label {
    label: Option<String>,
    #[serde(default)]
    labels: Vec<Span>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Span {
    label: String,
    start_index: usize,
    /// Its last row.
    end_index: usize,
}

/// A sample that was relabelled in the studio keeps its old name, so the index has the last word. It
/// lies in `folder`, or above the `training` and `testing` folders.
pub fn apply_labels<'a>(
    folder: &Path,
    recordings: impl Iterator<Item = &'a mut Recording>,
) -> Result<()> {
    let folder = std::path::absolute(folder.join("."))?;
    let Some(home) = folder
        .ancestors()
        .take(2)
        .find(|home| home.join(INDEX).is_file())
    else {
        return Ok(());
    };
    let path = home.join(INDEX);
    let index: Index = parse(&text::name(&path), &text::bytes(&path)?)?;
    // The list may name a sample by another of its forms, and from the folder above.
    let key = |path: &Path| text::composed(&path.with_extension("").to_string_lossy()).into_owned();
    let places = |file: &Listed| {
        [Some(home), home.parent()]
            .into_iter()
            .flatten()
            .map(|home| key(&home.join(&file.path)))
            .collect::<Vec<_>>()
    };
    let listed = index
        .files
        .iter()
        .filter_map(|file| Some((places(file), file.label.as_ref()?)));
    let labels: HashMap<String, &Label> = listed
        .flat_map(|(places, label)| places.into_iter().map(move |place| (place, label)))
        .collect();
    for recording in recordings {
        let Some(label) = labels.get(&key(&std::path::absolute(&recording.heading.file)?)) else {
            continue;
        };
        let (rows, mut stretches, mut end) = (recording.rows(), Vec::new(), 0);
        let whole = label.label.iter().map(|class| (class, 0..rows));
        let spans = label.labels.iter().map(|span| {
            (
                &span.label,
                span.start_index..span.end_index.saturating_add(1).min(rows),
            )
        });
        for (class, span) in whole.chain(spans) {
            if span.start >= end && !span.is_empty() {
                stretches.push(Stretch {
                    rows: end..span.start,
                    class: None,
                    group: None,
                });
                end = span.end;
                stretches.push(Stretch {
                    rows: span,
                    class: Some(class.clone()),
                    group: None,
                });
            }
        }
        stretches.push(Stretch {
            rows: end..rows,
            class: None,
            group: None,
        });
        stretches.retain(|stretch| !stretch.rows.is_empty());
        (recording.stretches, recording.labelling) = (stretches, Labelling::Indexed);
    }
    Ok(())
}

fn parse<T: DeserializeOwned>(file: &str, bytes: &[u8]) -> Result<T> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    serde_json::from_str(&text).with_context(|| format!("{file} is not as Edge Impulse exports it"))
}
