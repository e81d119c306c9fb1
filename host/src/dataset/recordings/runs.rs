//! The columns of a recording that change seldom: its labels, and who wore the sensor.

use std::ops::Range;

use anyhow::{Result, bail};

use crate::dataset::classes;
use crate::dataset::schema::Schema;
use crate::dataset::table::labels::{last_column, which_label};
use crate::dataset::table::{columns, groups, one_hot};
use crate::error::{Parameter, Problem};
use crate::read::names::words;
use crate::read::names::{LABEL_NAMES, fold};
use crate::read::options::ReadOptions;
use crate::read::recording::Labelling;
use crate::read::sheet::Sheet;

/// A column that changes on under one row in this many describes the recording, and is no signal.
const SELDOM: usize = 20;
/// Words that name a column of classes, if it changes seldom.
const KINDS: [&str; 4] = ["activity", "gesture", "label", "class"];

/// The column of classes, if there is one, and how it was told.
pub fn label(
    sheet: &mut Sheet,
    options: &ReadOptions,
    model: Option<&Schema>,
    is_log: bool,
) -> Result<Option<(usize, Labelling)>> {
    if let Some(name) = &options.label {
        return Ok(Some((
            sheet.find(Parameter::Label, name)?,
            Labelling::Named,
        )));
    }
    let all = columns::candidates(sheet, options, None)?;
    let channels = model.map_or(&[][..], |model| &model.columns);
    let is_channel = |column: &usize| {
        channels
            .iter()
            .any(|channel| fold(&channel.name) == fold(&sheet.names[*column]))
    };
    let mut spare: Vec<usize> = all
        .iter()
        .copied()
        .filter(|column| !is_channel(column) && all.len() > channels.len())
        .collect();
    let exact = spare
        .iter()
        .find(|&&column| LABEL_NAMES.contains(&fold(&sheet.names[column]).as_str()));
    let exact = exact.copied();
    let has_flags = all.len() > 2
        && spare.len() > 1
        && spare.last() == all.last()
        && (is_log || model.is_some());
    if exact.is_none()
        && has_flags
        && sheet.rows.len() >= SELDOM
        && all.last().is_some_and(|&last| changes_seldom(sheet, last))
        && let Some(merged) = one_hot::merge(sheet, &all)?
    {
        return Ok(Some((merged, Labelling::Named)));
    }
    spare.retain(|&column| changes_seldom(sheet, column) && groups::rank(sheet, column).is_none());
    let is_called = |column: &&usize| match &words(&sheet.names[**column])[..] {
        [word] => KINDS.contains(&word.as_str()),
        [word, filler] => {
            KINDS.contains(&word.as_str())
                && ["id", "name", "code", "label"].contains(&filler.as_str())
        }
        _ => false,
    };
    if let Some(column) = exact.or(spare.iter().find(is_called).copied()) {
        return Ok(Some((column, Labelling::Named)));
    }
    Ok(guessed_label(sheet, options, &spare, model, is_log)?
        .map(|column| (column, Labelling::Guessed)))
}

/// One of the `slow` columns: that which holds a `model`'s classes, or the only one of words, or a log's last.
fn guessed_label(
    sheet: &Sheet,
    options: &ReadOptions,
    slow: &[usize],
    model: Option<&Schema>,
    is_log: bool,
) -> Result<Option<usize>> {
    let is_text = |column: &usize| {
        columns::holds_text(sheet, *column)
            && columns::reason_to_leave_out(sheet, options, *column).is_none()
    };
    let varies = |column: &usize| runs(sheet, [Some(*column)]).len() > 1;
    let mut texts: Vec<usize> = slow.iter().copied().filter(is_text).collect();
    if let Some(model) = model {
        let known = classes::indices(&model.classes);
        let known_rows = |column: usize| {
            let cells = sheet.cells(column).step_by(sheet.rows.len().div_ceil(1000));
            cells
                .filter(|cell| known.contains_key(&classes::key(cell)))
                .count()
        };
        let holding = slow
            .iter()
            .copied()
            .filter(|&column| known_rows(column) > 0);
        if let Some(column) =
            holding.max_by_key(|column| (is_text(column), varies(column), known_rows(*column)))
        {
            return Ok(Some(column));
        }
    }
    if texts.len() > 1 {
        texts.retain(varies);
    }
    if !is_log || model.is_some() {
        return Ok(texts.first().copied().filter(|_| texts.len() == 1));
    }
    texts.retain(varies);
    let last = last_column(sheet, options)?;
    match (&texts[..], slow.contains(&last) && varies(&last)) {
        ([], true) => Ok(Some(last)),
        (&[only], last_could_be) if only == last || !last_could_be => Ok(Some(only)),
        ([], false) => bail!(
            Problem::new(format!(
                "{} has no column whose labels last for many rows",
                sheet.file
            ))
            .advise_with("name it with", Parameter::Label)
            .leave_out(Parameter::Window)
            .outcome("if each row is an example")
        ),
        (_, last_could_be) => {
            texts.extend((last_could_be && !texts.contains(&last)).then_some(last));
            bail!(which_label(sheet, &texts))
        }
    }
}

/// In a log without a header, a first column that holds each value for long. A slow sensor flickers.
pub fn unnamed_wearer(sheet: &Sheet, label: Option<usize>, candidates: &[usize]) -> Option<usize> {
    let is_whole = |cell| sheet.value(cell).is_none_or(|value| value.fract() == 0.0);
    let could_be =
        !sheet.has_header && label.is_some() && candidates.len() > 1 && candidates[0] == 0;
    (could_be
        && runs(sheet, [Some(0)]).iter().all(|run| run.len() >= SELDOM)
        && sheet.cells(0).all(is_whole))
    .then_some(0)
}

pub fn changes_seldom(sheet: &Sheet, column: usize) -> bool {
    let (cells, most) = (sheet.cells(column), sheet.rows.len() / SELDOM);
    let mut changes = cells.clone().zip(cells.skip(1)).filter(|(a, b)| a != b);
    changes.nth(most).is_none()
}

/// The stretches of rows in which none of `columns` changes.
pub fn runs<const COUNT: usize>(
    sheet: &Sheet,
    columns: [Option<usize>; COUNT],
) -> Vec<Range<usize>> {
    let is_same = |a: &str, b: &str| a == b || classes::key(a) == classes::key(b);
    let runs = sheet.rows.chunk_by(|&a, &b| {
        columns
            .iter()
            .flatten()
            .all(|&column| is_same(sheet.grid.cell(a, column), sheet.grid.cell(b, column)))
    });
    runs.scan(0, |end, run| {
        Some(std::mem::replace(end, *end + run.len())..*end)
    })
    .collect()
}
