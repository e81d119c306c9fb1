//! `mfld data`.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::options::{Force, Reading};
use super::spelling::CommandLine;
use super::terminal;
use crate::dataset::Column;
use crate::dataset::Data;
use crate::fit::windows;
use crate::output::files::{self, Kind};
use crate::output::text::{counted, printable};
use crate::plot::{self, Panels};

/// The examples of each class that a plot shows, and the classes and channels.
const PLOTTED: (usize, usize, usize) = (3, 32, 7);
const LISTED_COLUMNS: usize = 24;

#[derive(clap::Args)]
pub struct Args {
    /// What `mfld train` takes
    data: PathBuf,
    /// Draw a few examples of each class
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args, line: &CommandLine) -> Result<()> {
    Force::check_plots(line, args.plot.as_deref())?;
    if let Some(path) = &args.plot {
        args.force.check(path, Kind::Plot, [args.data.as_path()])?;
    }
    let data = windows::read(&args.data, &args.reading.options())?;
    let (layout, columns, rate, rows) = match &data {
        Data::Table(table) => ("a table", &table.schema.columns, None, None),
        Data::Recordings(set, rows, _) => (
            set.layout.as_str(),
            &set.schema.columns,
            set.rate,
            Some(*rows),
        ),
    };
    let (classes, groups) = (data.classes(), data.groups());
    let has_outputs = matches!(&data, Data::Table(table) if !table.targets.is_empty());
    let count = |class: usize| {
        data.labels()
            .iter()
            .filter(|&&label| has_outputs || usize::from(label) == class)
            .count()
    };
    let (counts, names): (Vec<usize>, Vec<&String>) = (
        (0..classes.len()).map(count).collect(),
        columns.iter().map(|column| &column.name).collect(),
    );
    if let Some(path) = &args.plot {
        files::save(path, plot::panels(&panels(&data, columns))?.as_bytes())?;
    }
    let title = if has_outputs { "outputs" } else { "classes" };
    if args.json {
        let notes = data.notes().iter().map(|note| line.sentence(note));
        let notes: Vec<String> = notes.collect();
        return terminal::print_json(&json!({
            "layout": layout,
            title: classes,
            "counts": counts,
            "examples": data.labels().len(),
            "channels": names,
            "rows": rows,
            "rate": rate,
            "group": groups.column,
            "sources": groups.count(),
            "notes": notes,
        }));
    }

    let mut text = format!(
        "layout    {layout}\n{title}   {}\nexamples  {}",
        classes.len(),
        data.labels().len()
    );
    writeln!(
        text,
        "{}",
        rows.map_or(String::new(), |rows| format!(
            ", of about {}",
            counted(rows, "row")
        ))
    )?;
    for (class, count) in classes.iter().zip(counts) {
        writeln!(text, "{count:>12} {}", printable(class))?;
    }
    let shown: Vec<String> = names
        .iter()
        .take(LISTED_COLUMNS)
        .map(|name| printable(name))
        .collect();
    let (title, more) = (
        if rows.is_some() {
            "channels"
        } else {
            "columns"
        },
        if names.len() > shown.len() {
            ", …"
        } else {
            ""
        },
    );
    writeln!(
        text,
        "{title:9} {}: {}{more}",
        names.len(),
        shown.join(", ")
    )?;
    if rows.is_some() {
        writeln!(
            text,
            "rate      {}",
            rate.map_or("not known".into(), |rate| format!(
                "{} Hz",
                (rate * 100.0).round() / 100.0
            ))
        )?;
    }
    if let Some(column) = &groups.column {
        writeln!(
            text,
            "groups    {}, by {}",
            groups.count(),
            printable(column)
        )?;
    }
    terminal::print(&text)
}

/// A recording's panel has a line for each channel. A table's has one across its standardised columns.
fn panels(data: &Data, columns: &[Column]) -> Panels {
    let width = columns.len();
    let deviations: Vec<f64> = match data {
        Data::Table(table) => {
            let deviation = |(place, column): (usize, &Column)| {
                let values = table.values[place..].iter().step_by(width);
                let squares: f64 = values.map(|value| (value - column.mean).powi(2)).sum();
                (squares / table.rows() as f64)
                    .sqrt()
                    .max(f64::MIN_POSITIVE)
            };
            columns.iter().enumerate().map(deviation).collect()
        }
        Data::Recordings(..) => Vec::new(),
    };
    let lines = |example: usize| -> Vec<Vec<f64>> {
        match data {
            Data::Table(table) => {
                let standard = |place: usize| {
                    (table.values[example * width + place] - columns[place].mean)
                        / deviations[place]
                };
                vec![(0..width).map(standard).collect()]
            }
            Data::Recordings(set, ..) => (0..width.min(PLOTTED.2))
                .map(|channel| {
                    set.examples[example][channel..]
                        .iter()
                        .step_by(width)
                        .copied()
                        .collect()
                })
                .collect(),
        }
    };
    let row = |(class, label): (&String, u8)| {
        let own: Vec<usize> = (0..data.labels().len())
            .filter(|&example| data.labels()[example] == label)
            .collect();
        let count = own.len().min(PLOTTED.0);
        (
            class.clone(),
            (0..count)
                .map(|index| lines(own[index * own.len() / count]))
                .collect(),
        )
    };
    Panels {
        names: match data {
            Data::Table(_) => vec!["each column, in standard deviations".into()],
            Data::Recordings(..) => columns
                .iter()
                .take(PLOTTED.2)
                .map(|column| column.name.clone())
                .collect(),
        },
        rows: data
            .classes()
            .iter()
            .zip(0..=u8::MAX)
            .take(PLOTTED.1)
            .map(row)
            .collect(),
    }
}
