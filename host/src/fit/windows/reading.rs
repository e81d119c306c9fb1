//! Reads what a new model will learn from, and decides whether its examples are rows or windows.

use std::path::Path;

use anyhow::Result;

use super::examples::{beats_rows, find_examples};
use super::nature;
use crate::dataset::Recordings;
use crate::dataset::Table;
use crate::dataset::check_suits_table;
use crate::dataset::{Data, part};
use crate::dataset::{layouts, table};
use crate::error::{Parameter, Problem};
use crate::read::options::{ReadOptions, TaskKind};
use crate::read::text;

/// A take is long if it lasts for more seconds, and for more rows.
const LONGEST_TAKE: (f32, usize) = (3.0, 2048);

/// Reads what a new model will learn from: a table, or recordings.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Data> {
    let path = &part(path, false);
    let is_cut = options.window.is_some() || options.axes.is_some() || options.rate.is_some();
    if path.is_dir() && !is_cut && table::is_folder_of_tables(path, options)? {
        return Ok(Data::Table(table::read_training(path, options)?).noted());
    }
    if layouts::is_recordings(path) || is_cut {
        return of_recordings(
            without_long_takes(layouts::read_training(path, options)?, options),
            options,
        );
    }
    check_suits_table(path, options)?;
    let table = table::read_training(path, options);
    let of_classes = table.as_ref().ok().filter(|table| table.targets.is_empty());
    let may_be_log = !options.is_table
        && options.task != Some(TaskKind::Regress)
        && of_classes.is_none_or(table::looks_like_a_log);
    if may_be_log && let Some(log) = as_log(path, options, of_classes) {
        return Ok(log);
    }
    let mut table = table?;
    if may_be_log && table.targets.is_empty() {
        table.notes.push(
            Problem::new(format!(
                "{}: is read as a table, so each row is classified alone",
                text::name(path)
            ))
            .give(Parameter::Window.like("ROWS"))
            .outcome("if it is a sensor's log"),
        );
    }
    Ok(Data::Table(table).noted())
}

/// Makes the examples logs that mark none, if they are long and steady. A device would otherwise have to
/// keep a whole one, and wait for its end.
fn without_long_takes(mut set: Recordings, options: &ReadOptions) -> Recordings {
    let rows = set.typical_rows();
    let is_long = rows > LONGEST_TAKE.1
        && set
            .rate
            .is_none_or(|rate| rows as f32 > LONGEST_TAKE.0 * rate);
    if is_long
        && options.window.is_none()
        && set.targets.is_empty()
        && nature::words_window(&set).is_none()
        && nature::are_states(&set)
    {
        set.unmark();
    }
    set
}

/// A file as a log, if that does far better than its `table`. One that pauses between its labels has none.
fn as_log(path: &Path, options: &ReadOptions, table: Option<&Table>) -> Option<Data> {
    // Standard input cannot be read again.
    let mut set = layouts::read_training((path != "-").then_some(path)?, options).ok()?;
    let pauses = set
        .logs
        .first()?
        .spans
        .array_windows()
        .filter(|[a, b]| b.rows.start > a.rows.end + 1);
    (table.is_some() || pauses.count() > 1).then_some(())?;
    let is_cut = find_examples(&mut set).ok()?;
    beats_rows(&set, is_cut, table).ok()?.then_some(())?;
    set.notes.push(
        Problem::new(format!(
            "{}: is read as a sensor's log, since windows tell its classes far better than rows do",
            path.display()
        ))
        .give(Parameter::Table)
        .outcome("to classify each row alone"),
    );
    Some(with_rows(set, is_cut))
}

/// Recordings that set a model's window. If they mark no examples, those are found.
pub fn of_recordings(mut recordings: Recordings, options: &ReadOptions) -> Result<Data> {
    let is_cut = match recordings.examples.is_empty() {
        true => find_examples(&mut recordings)?,
        false => options.window.is_some(),
    };
    Ok(with_rows(recordings, is_cut))
}

fn with_rows(recordings: Recordings, is_cut: bool) -> Data {
    let rows = recordings.typical_rows();
    Data::Recordings(recordings, rows, is_cut).noted()
}
