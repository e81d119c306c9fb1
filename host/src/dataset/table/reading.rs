//! Reads a table for training, or against a model's schema.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::clock;
use super::indicators::{self, Source};
use super::labels::{
    check_last, drop_unknown, drop_unlabelled, find_classes, holds_quantities, label_for, labels,
    last_column, named_label, spellings,
};
use super::rows::Table;
use super::source;
use super::{columns, doubts, groups, one_hot, quantities};
use crate::dataset::classes::{self, Classes};
use crate::dataset::codes::{self, Role};
use crate::dataset::groups::Groups;
use crate::dataset::schema::{Column, Schema};
use crate::error::{Parameter, Problem};
use crate::output::text::quoted;
use crate::read::limits::MAX_CLASSES;
use crate::read::options::{ReadOptions, TaskKind};
use crate::read::sheet::{Kind, Sheet};

/// A table whose labels last this many rows on average, and whose rows follow each other, may be a log.
const LONG_RUN: usize = 20;

/// Reads a table to train on, and works out its schema. The path `-` is standard input.
pub fn read_training(path: &Path, options: &ReadOptions) -> Result<Table> {
    let mut sheet = source::open(path, options, None)?;
    let listed = quantities::listed_labels(&sheet, options)?;
    let mut named = match &listed {
        Some(labels) => labels.first().copied(),
        None => named_label(&sheet, options, None)?,
    };
    if named.is_none() && options.task != Some(TaskKind::Regress) {
        let candidates = columns::candidates(&sheet, options, None)?;
        named = one_hot::merge(&mut sheet, &candidates)?;
    }
    let label = named.map_or_else(|| last_column(&sheet, options), Ok)?;
    if named.is_none()
        && options.task == Some(TaskKind::Anomaly)
        && !columns::holds_text(&sheet, label)
    {
        return all_normal(sheet, options);
    }
    columns::check_name(&sheet, label)?;
    let outputs = listed.unwrap_or(vec![label]);
    let may_be_quantities = options.task.map_or_else(
        || outputs.len() > 1 || holds_quantities(&sheet, label),
        |task| task == TaskKind::Regress,
    );
    drop_unlabelled(&mut sheet, &outputs, may_be_quantities)?;
    let mut candidates = columns::candidates(&sheet, options, None)?;
    candidates.retain(|column| !outputs.contains(column));
    let mut features = candidates.clone();
    features.retain(|&column| columns::reason_to_leave_out(&sheet, options, column).is_none());
    if named.is_none() && !features.is_empty() {
        check_last(&sheet, options, label, &features)?;
    }
    let groups = groups::of_rows(&sheet, options, label)?;
    let features = doubts::inputs(
        &mut sheet,
        options,
        &candidates,
        &outputs,
        may_be_quantities,
    )?;
    let (described, values) = inputs(&mut sheet, options, &features)?;

    let (classes, labels, targets);
    if outputs.len() > 1
        || quantities::are_quantities(&mut sheet, options, (label, named.is_some()), &values)
    {
        classes = outputs
            .iter()
            .map(|&own| sheet.names[own].clone())
            .collect();
        (labels, targets) = (
            vec![0; sheet.rows.len()],
            quantities::training_values(&sheet, options, &outputs)?,
        );
    } else {
        classes = find_classes(&mut sheet, options, label, named.is_some())?;
        (labels, targets) = (self::labels(&sheet, label, &classes)?, Vec::new());
    }
    Ok(Table {
        schema: Schema {
            label: sheet.names[label].clone(),
            columns: described,
            classes,
        },
        values,
        labels,
        targets,
        groups,
        times: clock::times(&sheet, &outputs),
        notes: sheet.heading.notes,
    })
}

/// The inputs that these columns give, and their values with the empty cells filled.
fn inputs(
    sheet: &mut Sheet,
    options: &ReadOptions,
    features: &[usize],
) -> Result<(Vec<Column>, Vec<f64>)> {
    let sources = features
        .iter()
        .map(|&column| Source::of(sheet, column))
        .collect::<Result<Vec<_>>>()?;
    let mut values = indicators::values(sheet, &sources, features)?;
    let names: Vec<String> = sources.iter().flat_map(Source::inputs).collect();
    for (input, name) in names.iter().enumerate() {
        let own = values.iter().skip(input).step_by(names.len());
        codes::check(&sheet.file, name, Role::Input, own, options)?;
    }
    let described = columns::describe(names.iter(), values.chunks(names.len()));
    columns::fill(sheet, &mut values, &described);
    Ok((described, values))
}

pub fn looks_like_a_log(Table { values, labels, .. }: &Table) -> bool {
    let (width, runs) = (values.len() / labels.len(), labels.chunk_by(|a, b| a == b));
    let follows = |&column: &usize| {
        let (mut steps, mut spread, mut start) = (0.0, 0.0, 0);
        for run in runs.clone() {
            let cells = (start..start + run.len()).map(|row| values[row * width + column]);
            let mean = cells.clone().sum::<f64>() / run.len() as f64;
            spread += cells
                .clone()
                .map(|value| (value - mean).powi(2))
                .sum::<f64>();
            steps += cells
                .clone()
                .zip(cells.skip(1))
                .map(|(a, b)| (a - b).powi(2))
                .sum::<f64>();
            start += run.len();
        }
        // Rows that have nothing to do with each other give twice the spread.
        steps < 1.3 * spread
    };
    labels.len() >= LONG_RUN * runs.clone().count()
        && 2 * (0..width).filter(follows).count() > width
}

/// A table with no labels, for a detector.
fn all_normal(mut sheet: Sheet, options: &ReadOptions) -> Result<Table> {
    let candidates = columns::candidates(&sheet, options, None)?;
    let features = columns::features(&mut sheet, options, &candidates)?;
    let (columns, values) = inputs(&mut sheet, options, &features)?;
    Ok(Table {
        targets: Vec::new(),
        schema: Schema {
            label: "label".into(),
            columns,
            classes: vec!["normal".into()],
        },
        values,
        labels: vec![0; sheet.rows.len()],
        groups: groups::of_rows(&sheet, options, usize::MAX)?,
        times: clock::times(&sheet, &[]),
        notes: sheet.heading.notes,
    })
}

/// Reads a table with labels, in the columns and classes of a model.
pub fn read_labelled(path: &Path, options: &ReadOptions, schema: &Schema) -> Result<Table> {
    labelled(path, options, schema, false)
}

/// The same, but a class that the model lacks joins the table's schema.
pub fn read_extending(path: &Path, options: &ReadOptions, schema: &Schema) -> Result<Table> {
    labelled(path, options, schema, true)
}

fn labelled(path: &Path, options: &ReadOptions, schema: &Schema, may_grow: bool) -> Result<Table> {
    let (mut sheet, label) = read_like(path, options, schema)?;
    let Some(label) = label else {
        ensure!(
            !path.is_dir(),
            "{} is a folder with no column {}, but the model was trained on a table; give a table with its columns",
            sheet.file,
            quoted(&schema.label)
        );
        bail!(
            Problem::new(format!(
                "{} has no column {} of the model's classes",
                sheet.file,
                quoted(&schema.label)
            ))
            .advise("add it")
            .advise_with("name it with", Parameter::Label)
        );
    };
    drop_unlabelled(&mut sheet, &[label], false)?;
    let mut schema = schema.clone();
    if may_grow {
        let Classes { mut names, .. } = Classes::new(&spellings(&sheet, label)?);
        names.retain(|name| classes::position(&schema.classes, name).is_none());
        schema.classes.append(&mut names);
        ensure!(
            schema.classes.len() <= MAX_CLASSES,
            "{} takes the model past the limit of {MAX_CLASSES} classes; merge some",
            sheet.grid.name
        );
    } else {
        drop_unknown(&mut sheet, label, &schema.classes)?;
    }
    let labels = labels(&sheet, label, &schema.classes);
    // Rows that may add a class are to be trained on.
    let groups = if may_grow {
        groups::of_rows(&sheet, options, label)?
    } else {
        Groups::default()
    };
    let table = in_columns_of(sheet, options, &schema, Some(label))?;
    Ok(Table {
        labels: labels?,
        groups,
        ..table
    })
}

/// Reads a table in the columns of a model. A label column may be there, and is not read.
pub fn read_unlabelled(path: &Path, options: &ReadOptions, schema: &Schema) -> Result<Table> {
    let (sheet, label) = read_like(path, options, schema)?;
    in_columns_of(sheet, options, schema, label)
}

/// Reads a table in the columns of a regressor. Unless it `needs_values`, they are not read.
pub fn read_quantities(
    path: &Path,
    options: &ReadOptions,
    schema: &Schema,
    needs_values: bool,
) -> Result<Table> {
    let mut sheet = source::open(path, options, Some(schema))?;
    let (found, mut targets) = (quantities::labels_for(&sheet, options, schema)?, Vec::new());
    if needs_values {
        let labels = quantities::required(&sheet, &found, schema)?;
        drop_unlabelled(&mut sheet, &labels, true)?;
        targets = quantities::values(&sheet, options, &labels)?;
    }
    let rows = sheet.rows.len();
    let mut options = options.clone();
    let others = found.iter().skip(1).flatten();
    options
        .ignore
        .extend(others.map(|&column| sheet.names[column].clone()));
    Ok(Table {
        labels: vec![0; rows],
        targets,
        ..in_columns_of(sheet, &options, schema, found[0])?
    })
}

/// A file for a model, and its column of classes if it has one.
fn read_like(
    path: &Path,
    options: &ReadOptions,
    schema: &Schema,
) -> Result<(Sheet, Option<usize>)> {
    let mut sheet = source::open(path, options, Some(schema))?;
    let merged = if options.label.is_none() {
        one_hot::merge_like(&mut sheet, schema)?
    } else {
        None
    };
    let label = merged.map_or_else(
        || label_for(&sheet, options, schema),
        |label| Ok(Some(label)),
    )?;
    Ok((sheet, label))
}

/// A table of numbers alone: its cells row after row, with NaN for an empty one, and its width.
pub fn read_numbers(path: &Path) -> Result<(Vec<f64>, usize)> {
    let sheet = Sheet::read(
        path,
        &ReadOptions::default(),
        Default::default(),
        Kind::Table,
    )?;
    let columns: Vec<usize> = (usize::from(sheet.has_index)..sheet.names.len()).collect();
    Ok((sheet.numbers(&columns)?, columns.len()))
}

fn in_columns_of(
    mut sheet: Sheet,
    options: &ReadOptions,
    schema: &Schema,
    label: Option<usize>,
) -> Result<Table> {
    let candidates = columns::candidates(&sheet, options, label)?;
    let sources = Source::all_of(&schema.columns, &sheet);
    let wanted = Source::wanted(&sources);
    // A model trained without a header knows each column's place in a file of the same layout.
    let places = wanted.iter().map(|column| {
        columns::position(&column.name).filter(|place| candidates.binary_search(place).is_ok())
    });
    let last = wanted
        .last()
        .and_then(|column| columns::position(&column.name));
    let same_layout = label.is_some()
        && label == columns::position(&schema.label)
        && candidates.last().copied() == last
        && !columns::have_names(&sheet, &wanted);
    let features = match places.collect::<Option<Vec<_>>>() {
        Some(places) if same_layout => places,
        _ => {
            let is_doubtful = |&column: &usize| {
                columns::reason_to_leave_out(&sheet, &ReadOptions::default(), column).is_some()
            };
            let has_spare =
                candidates.len() > wanted.len() && !columns::have_names(&sheet, &wanted);
            let doubtful: Vec<usize> = candidates
                .iter()
                .copied()
                .filter(|column| has_spare && is_doubtful(column))
                .collect();
            columns::locate(&mut sheet, &candidates, &doubtful, &wanted, "the model")?
        }
    };
    let mut values = indicators::values(&mut sheet, &sources, &features)?;
    columns::fill(&mut sheet, &mut values, &schema.columns);
    Ok(Table {
        schema: schema.clone(),
        values,
        labels: Vec::new(),
        targets: Vec::new(),
        groups: Groups::default(),
        times: clock::times(&sheet, label.as_slice()),
        notes: sheet.heading.notes,
    })
}
