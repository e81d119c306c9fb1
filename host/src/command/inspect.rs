//! `mfld inspect`.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use console::{Alignment, measure_text_width, pad_str};
use mfld::model::{Header, Unit};
use mfld::{Number, Scaling};
use serde::Serialize;
use serde_json::json;

use super::report::{self, short};
use super::terminal;
use crate::fit::transform::Transform;
use crate::model::{ModelFile, Weights};
use crate::output::text::printable;

#[derive(clap::Args)]
pub struct Args {
    pub model: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// A column's scaling, in the units of the training file.
#[derive(Serialize)]
struct Column<'a> {
    name: &'a str,
    center: f64,
    /// How far from the centre one standard deviation is, before any bend.
    spread: f64,
    heavy_tail: bool,
    /// How much the transform amplifies it.
    emphasis: f64,
    #[serde(serialize_with = "report::serialize_unit")]
    unit: Unit,
}

pub fn run<N: Number>(args: &Args, model: &ModelFile) -> Result<()> {
    let Header {
        shape,
        settings,
        step,
        ..
    } = model.weights.header;
    let columns = columns(model);
    // A regressor's columns have clips of their own, and any matrix is folded in.
    let transform = Transform::of(&model.weights);
    let window = model.description.windowing.as_ref();
    let lower = |value: &dyn std::fmt::Debug| format!("{value:?}").to_lowercase();
    let meaning = match model.is_regressor() {
        true => ("outputs", report::output_facts(model)),
        false => ("classes", json!(model.classes())),
    };
    let facts = [
        ("task", json!(model.task_kind().name())),
        ("number", json!(N::KIND.name())),
        ("neuron", json!(lower(&shape.neuron))),
        ("inputs", json!(shape.inputs)),
        ("particles", json!(shape.particles)),
        meaning,
        ("label", json!(model.description.schema.label)),
        ("examples", json!(model.stored_examples())),
        ("centres", json!(model.centers())),
        ("finished", json!(model.is_finished())),
        ("transform", json!(transform.name())),
        ("steps_taken", json!(step)),
        ("steps", json!(settings.steps)),
        (
            "batch",
            if settings.full_batch {
                json!("full")
            } else {
                json!(shape.batch)
            },
        ),
        ("sampling", json!(lower(&settings.sampling))),
        ("smoothing", json!(short(settings.smoothing))),
        ("seed", json!(settings.seed)),
        ("step_size", json!(short(settings.step_size))),
        ("schedule", json!(lower(&settings.schedule))),
        ("temperature", json!(short(settings.temperature))),
        ("anneal", json!(settings.rounds)),
        ("noise", json!(settings.noise)),
        ("decay", json!(short(settings.decay))),
        ("scale", json!(short(settings.scale))),
        ("answer_scale", json!(short(model.weights.answer_scale))),
        (
            "keep",
            json!(model.task.as_ref().map(|(task, _)| short(task.keep))),
        ),
        ("file_bytes", json!(model.to_bytes()?.len())),
        ("arena_bytes", json!(shape.arena_bytes::<N>())),
    ];
    report::note_examples(model);
    if args.json {
        let all = facts.into_iter().chain([
            ("columns", json!(columns)),
            ("window", json!(window.map(report::window_facts))),
        ]);
        return terminal::print_json(&all.collect::<serde_json::Value>());
    }
    let mut text = String::new();
    for (name, value) in facts
        .iter()
        .filter(|(_, value)| !value.is_null() && value != "")
    {
        let shown = value.as_str().map_or(value.to_string(), str::to_owned);
        writeln!(text, "{:12} {}", name.replace('_', " "), printable(&shown))?;
    }
    text.extend(window.map(report::window_lines));
    terminal::print(&(text + &column_table(columns, transform != Transform::None)?))
}

fn columns(model: &ModelFile) -> Vec<Column<'_>> {
    let (
        Weights {
            scalings, mixing, ..
        },
        inputs,
    ) = (&model.weights, model.shape().inputs);
    // A column's share of the mixed inputs is the length of its column in the matrix.
    let mut mixed = vec![if model.shape().mixing { 0.0 } else { 1.0 }; inputs];
    for (column, entry) in (0..inputs).flat_map(|row| row..inputs).zip(mixing) {
        mixed[column] += f64::from(*entry).powi(2);
    }
    let described = model
        .description
        .schema
        .columns
        .iter()
        .zip(&model.description.units);
    let columns = described
        .zip(scalings)
        .zip(mixed)
        .map(|(((column, &unit), scaling), mixed)| Column {
            name: &column.name,
            center: f64::from(scaling.center) * unit.step() + unit.origin(),
            spread: if scaling.gain == 0.0 {
                0.0
            } else {
                f64::from(scaling.limit / scaling.gain) / f64::from(Scaling::CLIP) * unit.step()
            },
            heavy_tail: scaling.knee != 0.0,
            emphasis: match model.is_regressor() {
                true => 1.0,
                false => f64::from(scaling.emphasis(inputs)) * mixed.sqrt(),
            },
            unit,
        });
    columns.collect()
}

/// With a transform, the columns that matter most come first.
fn column_table(mut columns: Vec<Column<'_>>, has_transform: bool) -> Result<String> {
    if has_transform {
        columns.sort_by(|a, b| b.emphasis.total_cmp(&a.emphasis));
    }
    let width = columns
        .iter()
        .map(|column| measure_text_width(&printable(column.name)))
        .fold(6, usize::max);
    let mut text = format!(
        "\n{:width$} {:>14} {:>14} {:>8}\n",
        "column", "centre", "spread", "emphasis"
    );
    for Column {
        name,
        center,
        spread,
        heavy_tail,
        emphasis,
        unit,
    } in columns
    {
        write!(
            text,
            "{} {center:>14.4} {spread:>14.4} {emphasis:>8.2}",
            pad_str(&printable(name), width, Alignment::Left, None)
        )?;
        if heavy_tail {
            text += "  heavy tail";
        }
        if unit != Unit::IDENTITY {
            write!(text, "  {}", report::formula(&unit))?;
        }
        text.push('\n');
    }
    Ok(text)
}
