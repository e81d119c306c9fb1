//! `mfld inspect`.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use mfld::model::Header;
use mfld::{Number, NumberKind, Scaling};
use serde::Serialize;
use serde_json::json;

use crate::model::Model;
use crate::output::{self, printable};
use crate::recordings::Windowing;
use crate::transform::Transform;
use crate::units::Unit;

#[derive(clap::Args)]
pub struct Args {
    model: PathBuf,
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
    unit: Unit,
}

pub fn run(args: &Args) -> Result<()> {
    let model = Model::open(&args.model)?;
    match model.number {
        NumberKind::F32 => inspect::<f32>(args, &model),
        NumberKind::I16 => inspect::<i16>(args, &model),
    }
}

fn inspect<N: Number>(args: &Args, model: &Model) -> Result<()> {
    let Header {
        shape,
        settings,
        step,
        ..
    } = model.header;
    let columns = columns::<N>(model)?;
    let transform = Transform::of_model(model)?;
    let window = model.description.windowing.as_ref().map(Windowing::summary);
    let lower = |value: &dyn std::fmt::Debug| format!("{value:?}").to_lowercase();
    // Through text, so that 0.1 is not widened to 0.10000000149.
    let short = |value: f32| value.to_string().parse::<f64>().ok();
    let facts = [
        ("number", json!(N::KIND.name())),
        ("neuron", json!(lower(&shape.neuron))),
        ("inputs", json!(shape.inputs)),
        ("particles", json!(shape.particles)),
        ("classes", json!(model.description.schema.classes)),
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
        ("seed", json!(settings.seed)),
        ("step_size", json!(short(settings.step_size))),
        ("schedule", json!(lower(&settings.schedule))),
        ("temperature", json!(short(settings.temperature))),
        ("anneal", json!(settings.rounds)),
        ("noise", json!(settings.noise)),
        ("decay", json!(short(settings.decay))),
        ("scale", json!(short(settings.scale))),
        ("file_bytes", json!(model.bytes.len())),
        ("arena_bytes", json!(shape.arena_bytes::<N>())),
    ];
    if args.json {
        let all = facts
            .into_iter()
            .chain([("columns", json!(columns)), ("window", json!(window))]);
        return output::print_json(&all.collect::<serde_json::Value>());
    }
    let mut text = String::new();
    for (name, value) in &facts {
        let shown = value.as_str().map_or(value.to_string(), str::to_owned);
        writeln!(text, "{:12} {}", name.replace('_', " "), printable(&shown))?;
    }
    text.extend(window.map(|window| window.to_string()));
    output::print(&(text + &column_table(columns, transform != Transform::None)?))
}

fn columns<N: Number>(model: &Model) -> Result<Vec<Column<'_>>> {
    let mut memory = model.memory::<N>()?;
    let trainer = model.trainer::<N>(&mut memory)?;
    let inputs = trainer.shape().inputs;
    // A column's share of the mixed inputs is the length of its column in the matrix.
    let mut mixed = vec![if trainer.shape().mixing { 0.0 } else { 1.0 }; inputs];
    for (column, entry) in (0..inputs)
        .flat_map(|row| row..inputs)
        .zip(trainer.mixing())
    {
        mixed[column] += f64::from(entry.to_f32(0)).powi(2);
    }
    let described = model
        .description
        .schema
        .columns
        .iter()
        .zip(&model.description.units);
    let columns =
        described
            .zip(trainer.scalings())
            .zip(mixed)
            .map(|(((column, &unit), scaling), mixed)| Column {
                name: &column.name,
                center: f64::from(scaling.center) * unit.step + unit.origin,
                spread: if scaling.gain == 0.0 {
                    0.0
                } else {
                    f64::from(scaling.limit / scaling.gain) / f64::from(Scaling::CLIP) * unit.step
                },
                heavy_tail: scaling.knee != 0.0,
                emphasis: f64::from(scaling.emphasis(inputs)) * mixed.sqrt(),
                unit,
            });
    Ok(columns.collect())
}

/// With a transform, the columns that matter most come first.
fn column_table(mut columns: Vec<Column<'_>>, has_transform: bool) -> Result<String> {
    if has_transform {
        columns.sort_by(|a, b| b.emphasis.total_cmp(&a.emphasis));
    }
    let width = columns
        .iter()
        .map(|column| printable(column.name).chars().count())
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
            "{:width$} {center:>14.4} {spread:>14.4} {emphasis:>8.2}",
            printable(name)
        )?;
        if heavy_tail {
            text += "  heavy tail";
        }
        if unit != Unit::IDENTITY {
            write!(
                text,
                "  reading = (value - {}) / {}",
                unit.origin, unit.step
            )?;
        }
        text.push('\n');
    }
    Ok(text)
}
