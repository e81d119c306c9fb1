//! Finds the column of classes, and reads it.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};

use super::indicators::Source;
use super::{columns, ids};
use crate::dataset::classes::{self, Classes};
use crate::dataset::schema::Schema;
use crate::output::text::{listed, quoted};
use crate::read::grid::Row;
use crate::read::limits::{MAX_CLASSES, MAX_NAME_BYTES};
use crate::read::names::{LABEL_NAMES, fold};
use crate::read::options::ReadOptions;
use crate::read::sheet::Sheet;

/// The column that `--label`, the model or a usual name marks as the label.
pub fn named_label(
    sheet: &Sheet,
    options: &ReadOptions,
    model: Option<&Schema>,
) -> Result<Option<usize>> {
    if let Some(wanted) = &options.label {
        return sheet.find("--label", wanted).map(Some);
    }
    let candidates = columns::candidates(sheet, options, None)?;
    let called = |test: &dyn Fn(&str) -> bool| -> Vec<usize> {
        candidates
            .iter()
            .copied()
            .filter(|&column| test(&sheet.names[column]))
            .collect()
    };
    let is_feature = |name: &str| {
        model.is_some_and(|model| {
            model
                .columns
                .iter()
                .any(|column| fold(&column.name) == fold(name))
        })
    };
    let mut found = Vec::new();
    if let Some(model) = model.filter(|model| columns::position(&model.label).is_none()) {
        found = called(&|name| {
            name == model.label || (fold(name) == fold(&model.label) && !is_feature(name))
        });
    }
    if found.is_empty() {
        found = called(&|name| LABEL_NAMES.contains(&fold(name).as_str()) && !is_feature(name));
    }
    ensure!(
        found.len() <= 1,
        "{}: each of {} could hold the classes; choose one with --label, and leave out any copy of it with --ignore",
        sheet.grid.name,
        listed(found.iter().map(|&column| &sheet.names[column]))
    );
    Ok(found.pop())
}

/// The last column, apart from any remarks, ids or timestamps after it.
pub fn last_column(sheet: &Sheet, options: &ReadOptions) -> Result<usize> {
    let candidates = columns::candidates(sheet, options, None)?;
    let could_be_label = |&&column: &&usize| {
        // A full column named "note" or "description" may well hold the classes.
        let remarks =
            columns::holds_remarks(sheet, column) && sheet.cells(column).any(str::is_empty);
        !(remarks
            || (ids::distinct(sheet.cells(column)) && ids::recognise(sheet, column).is_some()))
    };
    Ok(candidates
        .iter()
        .rfind(could_be_label)
        .or(candidates.last())
        .copied()
        .unwrap_or(0))
}

/// The label column of a file read for a model, if the file has one.
pub fn label_for(sheet: &Sheet, options: &ReadOptions, schema: &Schema) -> Result<Option<usize>> {
    if let Some(label) = named_label(sheet, options, Some(schema))? {
        return Ok(Some(label));
    }
    let mut spare = columns::candidates(sheet, options, None)?;
    let sources = Source::all_of(&schema.columns, sheet);
    if columns::have_names(sheet, &Source::wanted(&sources)) {
        if columns::position(&schema.label).is_none() {
            return Ok(None);
        }
        let features: Vec<String> = sources.iter().map(|source| fold(&source.name)).collect();
        spare.retain(|&column| !features.contains(&fold(&sheet.names[column])));
    } else if spare.len() <= sources.len() {
        return Ok(None);
    }
    // Without a name to go by, the label is where it was in training or at either end, and
    // it mostly holds the model's classes.
    let known = classes::indices(&schema.classes);
    let holds_classes = |&column: &usize| {
        let cells = sheet
            .cells(column)
            .filter(|cell| !cell.is_empty())
            .take(1000);
        2 * cells
            .clone()
            .filter(|cell| known.contains_key(&classes::key(cell)))
            .count()
            >= cells.count()
    };
    let trained = columns::position(&schema.label).filter(|column| spare.contains(column));
    Ok([trained, spare.last().copied(), spare.first().copied()]
        .into_iter()
        .flatten()
        .find(holds_classes))
}

/// How often each label occurs, as it is spelled.
pub fn spellings(sheet: &Sheet, label: usize) -> Result<HashMap<&str, usize>> {
    let mut spellings = HashMap::<&str, usize>::new();
    for &row in &sheet.rows {
        let cell = label_cell(sheet, row, label)?;
        *spellings.entry(cell).or_default() += 1;
        // Far past the limit, there is no need to see the rest.
        if spellings.len() > 64 * MAX_CLASSES {
            break;
        }
    }
    Ok(spellings)
}

pub fn find_classes(
    sheet: &mut Sheet,
    options: &ReadOptions,
    label: usize,
    named: bool,
) -> Result<Vec<String>> {
    let spellings = spellings(sheet, label)?;
    let Classes { names, notes } = Classes::new(&spellings);
    let (file, title) = (&sheet.grid.name, sheet.title(label));
    ensure!(
        names.len() <= MAX_CLASSES,
        "{file}: {title} has more classes than the limit of {MAX_CLASSES}; merge some, name another column with --label, or give --task regress if they are quantities"
    );
    ensure!(
        named || names.len() <= 20 || names.len() < sheet.rows.len(),
        "{file}: {title} differs in every row; name the column of classes with --label"
    );
    // A constant last column is more likely a slip than a label.
    ensure!(
        names.len() > 1 || named || names.iter().all(|name| classes::numeric(name).is_none()),
        "{file}: {title} has only one class, {}; name the column of classes with --label, or give --task anomaly",
        listed(&names)
    );
    // Numbers can name columns, and then only the label's name gives the header away.
    let first = sheet.grid.cell(sheet.rows[0], label);
    let lone =
        spellings.values().filter(|&&count| count == 1).count() == 1 && spellings[first] == 1;
    let own_class = spellings
        .keys()
        .filter(|other| classes::key(other) == classes::key(first))
        .count()
        == 1;
    ensure!(
        sheet.has_header
            || options.header.is_some()
            || names.len() == 2
            || sheet.rows.len() < 10
            || !lone
            || !own_class
            || classes::numeric(first).is_some(),
        "{}: {} occurs nowhere else, so the line could be column names or data; give --header yes or --header no",
        sheet.at(sheet.rows[0], label),
        quoted(first)
    );
    for note in notes {
        sheet.note(note);
    }
    Ok(names)
}

/// "NA" and "null" may well be classes.
pub fn is_unlabelled(cell: &str) -> bool {
    ["", "?", "nan", "#n/a"]
        .iter()
        .any(|word| cell.eq_ignore_ascii_case(word))
}

fn label_cell(sheet: &Sheet, row: Row, label: usize) -> Result<&str> {
    let cell = sheet.grid.cell(row, label);
    ensure!(
        !is_unlabelled(cell),
        "{}: the label is missing; give the row a class, or remove it",
        sheet.at(row, label)
    );
    ensure!(
        cell.len() <= MAX_NAME_BYTES,
        "{}: the label {} is over the limit of {MAX_NAME_BYTES} bytes; shorten it",
        sheet.at(row, label),
        quoted(cell)
    );
    Ok(cell)
}

pub fn labels(sheet: &Sheet, label: usize, names: &[String]) -> Result<Vec<u8>> {
    let indices = classes::indices(names);
    let mut spellings = HashMap::<&str, Option<u8>>::new();
    let index = |&row| {
        let cell = label_cell(sheet, row, label)?;
        match *spellings
            .entry(cell)
            .or_insert_with(|| indices.get(&classes::key(cell)).copied())
        {
            Some(index) => Ok(index),
            None => bail!(
                "{}: {} is not one of the model's classes ({}); correct it, or add the class with `mfld train --resume`",
                sheet.at(row, label),
                quoted(cell),
                listed(names)
            ),
        }
    };
    sheet.rows.iter().map(index).collect()
}
