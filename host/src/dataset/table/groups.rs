//! Finds the column that says who or what each row came from.

use anyhow::{Result, ensure};

use super::ids;
use crate::dataset::groups::Groups;
use crate::error::{Parameter, Problem};
use crate::read::names::words;
use crate::read::options::ReadOptions;
use crate::read::sheet::Sheet;

/// Words that name a source, the wider kinds first.
const SOURCES: [&[&str]; 2] = [
    &[
        "subject",
        "subj",
        "user",
        "participant",
        "person",
        "patient",
        "wearer",
        "volunteer",
        "speaker",
    ],
    &["session"],
];
/// These name one only with a filler, since alone they could be flags.
const NUMBERED: &[&str] = &["run", "recording", "device", "machine"];
/// Words that may go with them.
const FILLERS: &[&str] = &["id", "no", "nr", "num", "number", "name", "code", "index"];

/// The column that the user or a usual name marks.
pub fn find(sheet: &Sheet, options: &ReadOptions, label: Option<usize>) -> Result<Option<usize>> {
    if let Some(wanted) = &options.group {
        let column = sheet.find(Parameter::Group, wanted)?;
        ensure!(
            Some(column) != label,
            Problem::about(
                Parameter::Group,
                format!(
                    "names {}, which holds the labels of {}",
                    sheet.title(column),
                    sheet.file
                )
            )
            .advise("name another column")
        );
        return Ok(Some(column));
    }
    let others = (0..sheet.names.len()).filter(|&column| Some(column) != label);
    Ok(others
        .filter_map(|column| Some((rank(sheet, column)?, column)))
        .min()
        .map(|(_, column)| column))
}

/// Which of `SOURCES` a column is, if it holds text or whole numbers that repeat. Lower is wider.
pub fn rank(sheet: &Sheet, column: usize) -> Option<usize> {
    let mut words = words(&sheet.names[column]);
    let count = words.len();
    words.retain(|word| !FILLERS.contains(&word.as_str()));
    let [word] = &words[..] else {
        return None;
    };
    let stem = FILLERS
        .iter()
        .find_map(|filler| word.strip_suffix(filler))
        .unwrap_or(word);
    let is_numbered = NUMBERED.contains(&stem) && (count > 1 || stem != word);
    let rank = SOURCES
        .iter()
        .position(|names| names.contains(&stem))
        .or(is_numbered.then_some(SOURCES.len()))?;
    let is_name = |cell| sheet.value(cell).is_none_or(|value| value.fract() == 0.0);
    (sheet.cells(column).all(is_name) && !ids::distinct(sheet.cells(column))).then_some(rank)
}

/// The groups of a table's rows.
pub fn of_rows(sheet: &Sheet, options: &ReadOptions, label: usize) -> Result<Groups> {
    let mut groups = Groups::default();
    if let Some(column) = find(sheet, options, Some(label))? {
        sheet.cells(column).for_each(|cell| groups.push(cell));
        groups.column = Some(sheet.names[column].clone());
    } else if sheet.grid.files.len() > 1 {
        let files = sheet
            .rows
            .iter()
            .map(|row| &sheet.grid.files[row.file as usize]);
        files.for_each(|file| groups.push(&file.group));
        groups.column = Some("path".into());
    }
    Ok(groups)
}
