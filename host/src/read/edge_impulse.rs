//! Edge Impulse's exports: a JSON or CBOR file for each sample, and an index of their labels.
//!
//! The index lies beside samples of any form, CSV and WAV too. It gives a sample one label, none, or a
//! label for each of its spans of rows.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::heading::Heading;
use super::layout::NoNumbers;
use super::limits::{MAX_CELLS, MAX_MAGNITUDE};
use super::rate::Rate;
use super::recording::{Form, Labelling, Recording, Stretch};
use super::text;

/// An export has the first, and a folder that is ready for upload may have the second.
pub const INDEXES: [&str; 2] = ["info.labels", "structured_labels.labels"];

const NOT_AS_EXPORTED: &str = "it is not as Edge Impulse exports it";

#[derive(Deserialize)]
struct Sample {
    payload: Option<Payload>,
}

#[derive(Deserialize)]
struct Payload {
    /// CBOR tells a whole number from a float, and either may stand here.
    interval_ms: Option<Value>,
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
    let bytes = text::bytes(path)?;
    let foreign = || {
        NoNumbers(format!(
            "{file} is not Edge Impulse's, with a `payload` of `sensors` and `values`; save it as CSV"
        ))
    };
    ensure!(bytes.windows(7).any(|word| word == b"payload"), foreign());
    let sample: Result<Sample> = match text::ending(path).as_str() {
        "cbor" => ciborium::from_reader(&bytes[..]).map_err(Into::into),
        _ => serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(Into::into),
    };
    let sample = sample.context(NOT_AS_EXPORTED).context(file.clone())?;
    let payload = sample.payload.with_context(foreign)?;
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
        .and_then(|interval| Rate::known(1000.0 / interval.as_f64()?));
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

/// One JSON value of an index. `info.labels` is one with `files`, or in a large export a line for each file.
#[derive(Deserialize)]
struct IndexPart {
    #[serde(default)]
    files: Vec<Listed>,
    #[serde(rename = "__item")]
    file: Option<Listed>,
    #[serde(default, rename = "structuredLabels")]
    spans: HashMap<String, Vec<Span>>,
}

#[derive(Deserialize)]
struct Listed {
    path: String,
    label: Option<Label>,
}

/// An unlabelled sample's has neither field.
#[derive(Deserialize)]
struct Label {
    label: Option<String>,
    /// A list of spans, or else keys with their values.
    labels: Option<Value>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Span {
    label: String,
    start_index: usize,
    /// Its last row.
    end_index: usize,
}

impl Label {
    fn spans(self) -> Result<Vec<Span>> {
        let whole = |label| Span {
            label,
            start_index: 0,
            end_index: usize::MAX,
        };
        match self.labels {
            None => Ok(self.label.into_iter().map(whole).collect()),
            Some(Value::Object(_)) => {
                bail!(
                    "its labels are keys with values, which name no one class; give each sample one label"
                )
            }
            Some(spans) => Ok(serde_json::from_value(spans)?),
        }
    }
}

/// Each file that an index lists, and its labelled spans.
fn read_index(path: &Path) -> Result<Vec<(String, Vec<Span>)>> {
    let (bytes, mut listed) = (text::bytes(path)?, Vec::new());
    let json = encoding_rs::UTF_8.decode(&bytes).0;
    for part in serde_json::Deserializer::from_str(&json).into_iter::<IndexPart>() {
        let part = part.context(NOT_AS_EXPORTED)?;
        for Listed { path, label } in part.files.into_iter().chain(part.file) {
            listed.extend(
                label
                    .map(Label::spans)
                    .transpose()?
                    .map(|spans| (path, spans)),
            );
        }
        listed.extend(part.spans);
    }
    Ok(listed)
}

/// A sample that was relabelled in the studio keeps its old name, so an index has the last word. It
/// lies beside the sample or in a folder above it, as far up as the one that holds the folder of `data`.
pub fn apply_labels<'a>(
    data: &Path,
    recordings: impl Iterator<Item = &'a mut Recording>,
) -> Result<()> {
    let data = std::path::absolute(data)?;
    // An index may name a sample by another of its forms.
    let key = |path: &Path| text::composed(&path.with_extension("").to_string_lossy()).into_owned();
    let located = recordings.map(|own| Ok((std::path::absolute(&own.heading.file)?, own)));
    let recordings = located.collect::<Result<Vec<_>>>()?;
    let top = data.ancestors().take(if data.is_dir() { 2 } else { 3 });
    let top = top.last().unwrap_or(&data);
    let homes = recordings.iter().flat_map(|(path, _)| {
        let above = path.ancestors().skip(1);
        above.take_while(|home| home.starts_with(top))
    });
    let mut labels = HashMap::new();
    // The nearest index comes last, and so counts.
    for home in BTreeSet::from_iter(homes) {
        for index in INDEXES
            .map(|name| home.join(name))
            .iter()
            .filter(|index| index.is_file())
        {
            for (path, spans) in read_index(index).with_context(|| text::name(index))? {
                // Its paths may start from the folder above.
                for start in home.ancestors().take(2) {
                    labels.insert(key(&start.join(&path)), spans.clone());
                }
            }
        }
    }
    for (path, recording) in recordings {
        if let Some(spans) = labels.get(&key(&path)) {
            label(recording, spans);
        }
    }
    Ok(())
}

/// Where spans overlap the later one counts, as in the studio. Rows outside them all have no class.
fn label(recording: &mut Recording, spans: &[Span]) {
    let mut classes = vec![None; recording.rows()];
    for span in spans {
        let end = span.end_index.saturating_add(1).min(classes.len());
        classes[span.start_index.min(end)..end].fill(Some(&span.label));
    }
    let mut end = 0;
    let stretches = classes.chunk_by(|a, b| a == b).map(|run| {
        end += run.len();
        Stretch {
            rows: end - run.len()..end,
            class: run[0].cloned(),
            group: None,
        }
    });
    (recording.stretches, recording.labelling) = (stretches.collect(), Labelling::Indexed);
}
