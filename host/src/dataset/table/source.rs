//! Where a table's rows come from: one file, or a folder of files with the same columns.

use std::path::Path;

use anyhow::{Result, bail};

use super::labels::{holds_quantities, named_label};
use super::quantities::listed_labels;
use crate::dataset::folder::{self, Entry};
use crate::dataset::schema::Schema;
use crate::error::{Parameter, Problem};
use crate::output::text::listed;
use crate::read::names::fold;
use crate::read::options::{ReadOptions, TaskKind};
use crate::read::sheet::{Kind, Sheet};
use crate::read::text;

/// So many of a folder's files are looked at to tell what it holds, since the first may be a stray.
const JUDGED_FILES: usize = 3;
/// A log's labels last for at least this many rows, on average.
const SHORTEST_RUN: usize = 4;

fn read(path: &Path, options: &ReadOptions, model: Option<&Schema>, kind: Kind) -> Result<Sheet> {
    Sheet::read(
        path,
        options,
        model.map(Schema::known).unwrap_or_default(),
        kind,
    )
}

/// The rows of a file, or of a folder's files end to end. Each of those files is then a group.
pub fn open(path: &Path, options: &ReadOptions, model: Option<&Schema>) -> Result<Sheet> {
    if !path.is_dir() {
        return read(path, options, model, Kind::Table);
    }
    let listing = folder::list(path, options)?;
    let mut notes = Vec::new();
    let each = |entry: &Entry| read(&entry.file, options, model, Kind::Table);
    let (mut sheets, mut others) = listing.read(
        each,
        |sheet| sheet.rows.len() * sheet.names.len(),
        &mut notes,
    )?;
    // The columns that most rows have.
    let names = |sheet: &Sheet| {
        sheet
            .names
            .iter()
            .map(|name| fold(name))
            .collect::<Vec<_>>()
    };
    let mut rows = std::collections::BTreeMap::<Vec<String>, usize>::new();
    for (_, sheet) in &sheets {
        *rows.entry(names(sheet)).or_default() += sheet.rows.len();
    }
    let usual = rows
        .into_iter()
        .max_by_key(|&(_, rows)| rows)
        .unwrap_or_default()
        .0;
    let is_stray = |sheet: &Sheet| {
        2 * names(sheet)
            .iter()
            .filter(|name| usual.contains(name))
            .count()
            <= usual.len()
    };
    others.extend(
        sheets
            .extract_if(.., |(_, sheet)| is_stray(sheet))
            .map(|(entry, _)| entry.shown),
    );
    let leader = sheets.iter().position(|(_, sheet)| names(sheet) == usual);
    let grouped = sheets
        .into_iter()
        .map(|(entry, sheet)| (entry.said.group.unwrap_or(entry.shown), sheet));
    let mut sheet = Sheet::join(text::name(path), grouped.collect(), leader.unwrap_or(0))?;
    sheet.notes.append(&mut notes);
    if !others.is_empty() {
        others.sort();
        sheet.note(format!("did not read {}", listed(&others)));
    }
    Ok(sheet)
}

/// Whether each row of a folder's files is an example, since its label is a quantity or does not
/// last, or the user says so.
pub fn is_folder_of_tables(path: &Path, options: &ReadOptions) -> Result<bool> {
    let entries = folder::list(path, options)?.entries;
    if options.class_by.is_some() || entries[0].said.class.is_some() {
        return Ok(false);
    }
    let is_regress = options.task == Some(TaskKind::Regress);
    let spread = entries.iter().step_by(entries.len().div_ceil(JUDGED_FILES));
    let is_text =
        |entry: &&Entry| !["wav", "json", "cbor"].contains(&text::ending(&entry.file).as_str());
    let sheets = spread
        .filter(is_text)
        .flat_map(|entry| read(&entry.file, options, None, Kind::Recording));
    let mut has_sheets = false;
    for sheet in sheets {
        has_sheets = true;
        if matches!(listed_labels(&sheet, options), Ok(Some(_))) {
            return Ok(true);
        }
        if let Ok(Some(label)) = named_label(&sheet, options, None) {
            let may_regress = options.task.is_none() || is_regress;
            return Ok(options.is_table
                || (may_regress && holds_quantities(&sheet, label))
                || is_shuffled(&sheet, label));
        }
    }
    // Recordings are named by their quantities, as in 1200/take-1.csv.
    let has_levels = entries
        .iter()
        .any(|entry| entry.path[0].starts_with(|c: char| c.is_ascii_digit() || c == '-'));
    if is_regress && has_sheets && (!has_levels || options.is_table) {
        return Ok(true);
    }
    if options.is_table && options.label.is_none() {
        bail!(
            Problem::new(format!(
                "{} has no column that is named as the label",
                path.display()
            ))
            .advise_with("name it with", Parameter::Label)
            .leave_out(Parameter::Table)
            .outcome("if its paths give the classes")
        );
    }
    Ok(options.is_table)
}

/// Whether a label changes too often for any window to have one.
fn is_shuffled(sheet: &Sheet, label: usize) -> bool {
    let pairs = sheet.cells(label).zip(sheet.cells(label).skip(1));
    SHORTEST_RUN * pairs.filter(|(a, b)| a != b).count() > sheet.rows.len()
}
