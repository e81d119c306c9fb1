//! What several commands print alike.

use std::fmt::Write as _;
use std::io::{self, Write};

use anyhow::Result;
use mfld::field::{Event, Family, Gate, StreamShape, WindowShape};
use mfld::model::Unit;
use mfld::{Answer, Estimate, Number};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::boards::costs::Cost;
use crate::dataset::Windowing;
use crate::model::ModelFile;
use crate::output::text::{counted, csv_text, printable};

/// Prints a row of CSV for each answer. With `all`, each has every class's probability too. Any
/// `causes` come last.
pub fn print_answers(
    classes: &[String],
    all: bool,
    answers: impl IntoIterator<Item = (Answer, Vec<f32>)>,
    causes: Option<Vec<String>>,
) -> Result<()> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let listed = classes
        .iter()
        .filter(|_| all)
        .map(|name| format!("p({name})"));
    writer.write_record(
        ["label", "probability", "nearest", "strangeness"]
            .map(String::from)
            .into_iter()
            .chain(listed)
            .chain(causes.is_some().then(|| "cause".into())),
    )?;
    let share = |probability: f32| format!("{probability:.6}");
    let mut causes = causes
        .into_iter()
        .flatten()
        .map(|cause| csv_text(&cause).into_owned());
    for (answer, each) in answers {
        let nearest = csv_text(&classes[usize::from(answer.best)]).into_owned();
        let label = answer.class().map_or(String::new(), |_| nearest.clone());
        let cells = [
            label,
            share(answer.probability),
            nearest,
            format!("{:.4}", answer.strangeness),
        ];
        writer.write_record(
            cells
                .into_iter()
                .chain(each.into_iter().map(share))
                .chain(causes.next()),
        )?;
    }
    Ok(io::stdout().write_all(&writer.into_inner()?)?)
}

/// Prints a row of CSV for each row's estimates. With `all`, each has its strangeness too.
pub fn print_estimates(
    model: &ModelFile,
    answers: Vec<(Vec<Estimate>, f32)>,
    all: bool,
) -> Result<()> {
    let strange = answers
        .iter()
        .filter(|(_, strangeness)| *strangeness > 1.0)
        .count();
    if strange > 0 {
        log::info!(
            "the intervals are only guesses for {} unlike those that the model learned from; --all shows each row's strangeness",
            counted(strange, "row")
        );
    }
    let mut writer = csv::Writer::from_writer(Vec::new());
    let titles = model.classes().iter().flat_map(|name| {
        ["value", "low", "high"].map(|part| match model.classes() {
            [_] => part.to_owned(),
            _ => csv_text(&format!("{part}({name})")).into_owned(),
        })
    });
    writer.write_record(titles.chain(all.then(|| "strangeness".to_owned())))?;
    for (estimates, strangeness) in answers {
        let numbers = estimates
            .iter()
            .flat_map(|own| [own.value, own.low, own.high]);
        let cells = numbers.map(|number| number.to_string());
        writer.write_record(cells.chain(all.then(|| format!("{strangeness:.4}"))))?;
    }
    Ok(io::stdout().write_all(&writer.into_inner()?)?)
}

/// Each output's name and meaning.
pub fn output_facts(model: &ModelFile) -> Value {
    let each = model.classes().iter().zip(&model.outputs).map(|(name, output)| {
        json!({ "name": name, "center": short(output.center), "spread": short(output.spread), "margin": short(output.margin) })
    });
    each.collect()
}

/// Prints a row of CSV for each event. Among several recordings, each row also names its own. A detector gives
/// its `windows`, so that each alarm can name its cause.
pub fn print_events(
    classes: &[String],
    windows: Option<&Windowing>,
    recordings: &[(&str, Vec<Event>)],
) -> Result<()> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let are_shown = [
        true,
        true,
        true,
        true,
        recordings.len() > 1,
        windows.is_some(),
        true,
    ];
    let mut write = |cells: [&str; 7]| {
        writer.write_record(
            cells
                .into_iter()
                .zip(are_shown)
                .filter(|cell| cell.1)
                .map(|cell| cell.0),
        )
    };
    write([
        "start",
        "end",
        "label",
        "probability",
        "file",
        "cause",
        "strangeness",
    ])?;
    let features = windows.map(|own| own.columns().0).unwrap_or_default();
    for (name, events) in recordings {
        for event in events {
            write([
                &event.start.to_string(),
                &event.end.to_string(),
                &csv_text(
                    classes
                        .get(usize::from(event.class))
                        .map_or(Event::ANOMALY_NAME, String::as_str),
                ),
                &format!("{:.6}", event.probability),
                &csv_text(name),
                &csv_text(
                    event
                        .cause
                        .and_then(|input| features.get(usize::from(input)))
                        .map_or("", |own| &own.name),
                ),
                &format!("{:.6}", event.strangeness),
            ])?;
        }
    }
    Ok(io::stdout().write_all(&writer.into_inner()?)?)
}

fn family_names(shape: WindowShape) -> Vec<&'static str> {
    shape.families().iter().map(Family::name).collect()
}

/// A model's windowing, the cost of an answer, and the RAM of an answer within a stream.
fn costs<N: Number>(model: &ModelFile) -> Option<(&Windowing, Cost, usize)> {
    let (windowing, classes) = (model.description.windowing.as_ref()?, model.classes().len());
    let (window, cost) = (
        windowing.shape,
        Cost::of::<N>(
            windowing.shape,
            model.shape().particles,
            classes,
            model.centers(),
        ),
    );
    let stream = StreamShape::new(window, classes, windowing.timing()).words::<N>();
    Some((
        windowing,
        cost,
        cost.ram_bytes + 4 * stream - 4 * window.words::<N>(),
    ))
}

/// Adds what a model of recordings computes, and what that costs. A table's has nulls.
pub fn add_features<N: Number>(facts: &mut Value, model: &ModelFile) {
    let costs = costs::<N>(model);
    for (key, value) in [
        (
            "features",
            json!(costs.map(|(own, ..)| family_names(own.shape))),
        ),
        ("window_rows", json!(costs.map(|(own, ..)| own.shape.rows))),
        ("hop", json!(costs.map(|(own, ..)| own.timing().hop))),
        ("ram_bytes", json!(costs.map(|(_, cost, _)| cost.ram_bytes))),
        ("stream_ram_bytes", json!(costs.map(|(.., stream)| stream))),
        (
            "flash_bytes",
            json!(costs.map(|(_, cost, _)| cost.flash_bytes)),
        ),
        (
            "window_cycles",
            json!(costs.map(|(_, cost, _)| cost.cycles)),
        ),
    ] {
        facts[key] = value;
    }
}

/// The same as text.
pub fn features<N: Number>(model: &ModelFile) -> Option<String> {
    let (Windowing { shape, .. }, cost, stream) = costs::<N>(model)?;
    Some(format!(
        "features: {} ({} inputs from windows of {})\nan answer takes {} bytes of RAM ({stream} in a stream), about {} KB of flash, and about {} thousand cycles on a Cortex-M4F",
        family_names(*shape).join(", "),
        shape.features(),
        counted(shape.rows, "row"),
        cost.ram_bytes,
        cost.flash_bytes.div_ceil(1024),
        cost.cycles.div_ceil(1000),
    ))
}

fn gate_name(gate: Gate) -> &'static str {
    match gate {
        Gate::STATES => "states",
        Gate::GESTURES => "gestures",
        _ => "gestures and rest",
    }
}

pub fn note_examples(model: &ModelFile) {
    if let count @ 1.. = model.stored_examples() {
        log::info!(
            "the model carries the features of {} from your data, so that it can be taught more; `mfld strip` copies it without them",
            counted(count, "example")
        );
    }
}

pub fn formula(unit: &Unit) -> String {
    format!("reading = (value - {}) / {}", unit.origin(), unit.step())
}

fn unit_facts(unit: &Unit) -> Value {
    json!({ "origin": unit.origin(), "step": unit.step() })
}

pub fn serialize_unit<S: Serializer>(unit: &Unit, serializer: S) -> Result<S::Ok, S::Error> {
    unit_facts(unit).serialize(serializer)
}

/// All that a board must know to feed a model of recordings.
pub fn window_facts(windowing: &Windowing) -> Value {
    let channels = windowing.channels.iter().zip(&windowing.units);
    let channels: Vec<Value> = channels
        .map(|(channel, unit)| json!({ "name": channel.name, "unit": unit_facts(unit) }))
        .collect();
    let timing = windowing.timing();
    json!({
        "rows": windowing.shape.rows,
        "cut": windowing.is_cut,
        "hertz": windowing.rate,
        "channels": channels,
        "features": family_names(windowing.shape),
        "stream": {
            "gate": gate_name(timing.gate), "thresholds": windowing.thresholds, "block": timing.block, "hold": timing.hold,
            "least": timing.least, "lead": timing.lead, "tail": timing.tail, "shortest": timing.shortest,
            "longest": timing.longest, "hop": timing.hop, "patience": timing.patience,
        },
    })
}

/// The same as text.
pub fn window_lines(windowing: &Windowing) -> String {
    let marked = if windowing.is_cut {
        ""
    } else {
        ", between blank lines"
    };
    let mut text = format!("window      {} rows{marked}\n", windowing.shape.rows);
    let timing = windowing.timing();
    _ = writeln!(
        text,
        "features    {}",
        family_names(windowing.shape).join(", ")
    );
    _ = writeln!(
        text,
        "stream      {}, with a hop of {}",
        gate_name(timing.gate),
        counted(timing.hop as usize, "row")
    );
    text.extend(
        windowing
            .rate
            .map(|hertz| format!("rate        {hertz:.1} Hz\n")),
    );
    for ((place, channel), unit) in (1..).zip(&windowing.channels).zip(&windowing.units) {
        let unit = if *unit == Unit::IDENTITY {
            String::new()
        } else {
            format!(": {}", formula(unit))
        };
        _ = writeln!(
            text,
            "channel {place:<3} {}{unit}",
            printable(&channel.name)
        );
    }
    text
}

/// A number for JSON. It goes through text, so that 0.1 is not widened to 0.10000000149.
pub fn short(value: f32) -> Option<f64> {
    value.to_string().parse().ok()
}

/// To four digits.
pub fn figure(number: f64) -> String {
    match number.abs().log10().floor() {
        magnitude @ -6.0..9.0 => format!("{number:.*}", (3.0 - magnitude).max(0.0) as usize),
        _ if number == 0.0 => "0".to_owned(),
        _ => format!("{number:.3e}"),
    }
}
