//! Chooses a training file's feature columns, and finds a model's columns in a later file.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};

use super::{groups, ids};
use crate::dataset::schema::Column;
use crate::output::text::{counted, listed, quoted};
use crate::read::heading::{Heading, positional_name};
use crate::read::limits::{MAX_COLUMNS, MAX_NAME_BYTES};
use crate::read::names::fold;
use crate::read::number::{is_missing, is_number};
use crate::read::options::ReadOptions;
use crate::read::sheet::Sheet;

/// The names of text columns that are written for people. Any other may be a feature in words,
/// which is the user's to give up.
const REMARKS: [&str; 7] = [
    "note",
    "remark",
    "comment",
    "description",
    "memo",
    "file",
    "filename",
];

/// Every column but the label, the groups and those that the user leaves out.
pub fn candidates(
    sheet: &Heading,
    options: &ReadOptions,
    label: Option<usize>,
) -> Result<Vec<usize>> {
    let ignored = options
        .ignore
        .iter()
        .map(|name| sheet.find("--ignore", name));
    let mut ignored = ignored.collect::<Result<Vec<_>>>()?;
    // Only a training file needs the column of groups.
    ignored.extend(
        options
            .group
            .iter()
            .flat_map(|name| sheet.find("--group", name)),
    );
    let kept = |column: &usize| Some(*column) != label && !ignored.contains(column);
    Ok((0..sheet.names.len()).filter(kept).collect())
}

/// Whether a column is text under a name such as "Notes".
pub fn holds_remarks(sheet: &Sheet, column: usize) -> bool {
    let name = fold(&sheet.names[column]);

    REMARKS.contains(&name.trim_end_matches('s'))
        && !sheet
            .cells(column)
            .find(|cell| !cell.is_empty())
            .is_some_and(is_number)
}

/// Why a column is no feature, if it is none.
pub fn reason_to_leave_out(sheet: &Sheet, options: &ReadOptions, column: usize) -> Option<String> {
    let Some(first) = sheet.cells(column).find(|cell| !is_missing(cell)) else {
        return Some("is empty".to_owned());
    };
    if holds_remarks(sheet, column) {
        return Some("holds remarks".to_owned());
    }
    let source = groups::rank(sheet, column).map(|_| "the source of each row");
    let kind = source.or_else(|| ids::recognise(sheet, column))?;
    match (is_number(first), options.keep_ids) {
        (true, true) => None,
        (true, false) => Some(format!("looks like {kind}; --keep-ids keeps it")),
        (false, _) => Some(format!("looks like {kind}")),
    }
}

/// The candidates that hold measurements. The others are left out with a note.
pub fn features(
    sheet: &mut Sheet,
    options: &ReadOptions,
    candidates: &[usize],
) -> Result<Vec<usize>> {
    let judged = candidates
        .iter()
        .map(|&column| (column, reason_to_leave_out(sheet, options, column)));
    let judged = judged.collect();
    without_doubts(sheet, judged)
}

/// The columns that have no reason to be left out. The others get a note.
pub fn without_doubts(
    sheet: &mut Heading,
    columns: Vec<(usize, Option<String>)>,
) -> Result<Vec<usize>> {
    let mut features = Vec::new();
    let mut reasons = Vec::new();
    for (column, reason) in columns {
        match reason {
            Some(reason) => reasons.push(format!("{}, which {reason}", sheet.title(column))),
            None => features.push(column),
        }
    }
    if features.is_empty() {
        match reasons.first() {
            Some(reason) => bail!("{} has nothing to learn from but {reason}", sheet.file),
            None => bail!(
                "{} has no columns to learn from; add some, or name the character between its cells with --delimiter",
                sheet.file
            ),
        }
    }
    ensure!(
        features.len() <= MAX_COLUMNS,
        "{} has {} feature columns, over the limit of {MAX_COLUMNS}; use fewer",
        sheet.file,
        features.len()
    );
    for reason in reasons {
        sheet.note(format!("left out {reason}"));
    }
    features
        .iter()
        .try_for_each(|&column| check_name(sheet, column))?;
    Ok(features)
}

pub fn check_name(sheet: &Heading, column: usize) -> Result<()> {
    ensure!(
        sheet.names[column].len() <= MAX_NAME_BYTES,
        "{}: the name of {} is over the limit of {MAX_NAME_BYTES} bytes; shorten it",
        sheet.file,
        sheet.title(column)
    );
    Ok(())
}

/// Why a column of text cannot be a feature.
pub fn text_refusal(sheet: &Sheet, column: usize, could_be_label: bool) -> String {
    let (argument, first) = (
        sheet.argument(column),
        sheet
            .cells(column)
            .find(|cell| !is_missing(cell) && !is_number(cell)),
    );
    let or_label = if could_be_label {
        format!(", or --label {argument} if it holds the classes")
    } else {
        String::new()
    };
    format!(
        "{}: {} holds text such as {}; replace it with numbers, or give --ignore {argument} to leave it out{or_label}",
        sheet.file,
        sheet.title(column),
        quoted(first.unwrap_or(""))
    )
}

/// Whether a column has no number at all.
pub fn holds_text(sheet: &Sheet, column: usize) -> bool {
    !sheet.cells(column).any(is_number) && !sheet.cells(column).all(is_missing)
}

/// The position that a name such as "column 3" stands for.
pub fn position(name: &str) -> Option<usize> {
    let column = name
        .strip_prefix("column ")?
        .parse::<usize>()
        .ok()?
        .checked_sub(1)?;
    (positional_name(column) == name).then_some(column)
}

/// Whether the file and the model both have real names to match.
pub fn have_names(sheet: &Heading, wanted: &[Column]) -> bool {
    // A header may really say "column 2", and then it can do so anywhere.
    let moved =
        |(column, name): (usize, &String)| position(name).is_some_and(|place| place != column);
    sheet.has_header
        && (wanted.iter().any(|column| position(&column.name).is_none())
            || sheet.names.iter().enumerate().any(moved))
}

/// Where each wanted column is among the candidates. `owner` is what wants them. Without names to
/// go by, the `doubtful` ones give way if there are too many.
pub fn locate(
    sheet: &mut Heading,
    candidates: &[usize],
    doubtful: &[usize],
    wanted: &[Column],
    owner: &str,
) -> Result<Vec<usize>> {
    if have_names(sheet, wanted) {
        return by_name(sheet, candidates, wanted, owner);
    }
    let mut columns = candidates.to_vec();
    if columns.len() > wanted.len() {
        columns.retain(|column| !doubtful.contains(column));
    }
    ensure!(
        columns.len() == wanted.len(),
        "{} has {} where {owner} has {}, and there are no names to match them by; give it the same columns, or leave some out with --ignore",
        sheet.file,
        counted(candidates.len(), "feature column"),
        wanted.len()
    );
    if wanted.iter().any(|column| position(&column.name).is_none()) {
        sheet.note(format!(
            "has no header, so its columns are taken in the order of {owner}"
        ));
    }
    Ok(columns)
}

fn by_name(
    sheet: &mut Heading,
    candidates: &[usize],
    wanted: &[Column],
    owner: &str,
) -> Result<Vec<usize>> {
    let mut unused = HashMap::<String, Vec<usize>>::new();
    for &column in candidates {
        unused
            .entry(fold(&sheet.names[column]))
            .or_default()
            .push(column);
    }
    let (mut columns, mut missing) = (Vec::new(), Vec::new());
    for Column { name, .. } in wanted {
        // Case decides between t and T, and order between two columns of one name.
        match unused
            .get_mut(&fold(name))
            .filter(|alike| !alike.is_empty())
        {
            Some(alike) => {
                let exact = alike
                    .iter()
                    .position(|&column| sheet.names[column] == *name);
                columns.push(alike.remove(exact.unwrap_or(0)));
            }
            None => missing.push(name),
        }
    }
    ensure!(
        missing.is_empty(),
        "{} lacks {} that {owner} has ({}); add or rename columns to match, as it now has {}",
        sheet.file,
        counted(missing.len(), "column"),
        listed(&missing),
        listed(&sheet.names)
    );
    for Column { name, .. } in wanted {
        if let Some(twin) = unused[&fold(name)]
            .iter()
            .find(|&&column| sheet.names[column] == *name)
        {
            bail!(
                "{} has more columns named {} than {owner}; leave one out, as with --ignore {}",
                sheet.file,
                quoted(name),
                twin + 1
            );
        }
    }
    let mut extra: Vec<usize> = unused.into_values().flatten().collect();
    extra.sort_unstable();
    if !extra.is_empty() {
        let names = listed(extra.iter().map(|&column| &sheet.names[column]));
        sheet.note(format!("left out {names}, which {owner} does not use"));
    }
    Ok(columns)
}

/// Names each column, and takes its mean over the cells that are not NaN.
pub fn describe<'a>(
    names: impl Iterator<Item = &'a String>,
    rows: impl Iterator<Item = &'a [f64]>,
) -> Vec<Column> {
    let mut sums: Vec<_> = names.map(|name| (name, 0.0, 0usize)).collect();
    for row in rows {
        for ((_, sum, count), value) in sums
            .iter_mut()
            .zip(row)
            .filter(|(_, value)| !value.is_nan())
        {
            *sum += value;
            *count += 1;
        }
    }
    let column = |(name, sum, count): (&String, f64, usize)| Column {
        name: name.clone(),
        mean: sum / count.max(1) as f64,
    };
    sums.into_iter().map(column).collect()
}

/// Replaces each NaN with its column's mean, and notes how many there were.
pub fn fill(sheet: &mut Heading, values: &mut [f64], columns: &[Column]) {
    let mut filled = 0;
    for (value, column) in values.iter_mut().zip(columns.iter().cycle()) {
        if value.is_nan() {
            *value = column.mean;
            filled += 1;
        }
    }
    if filled > 0 {
        sheet.note(format!(
            "filled {} with the training mean",
            counted(filled, "empty cell")
        ));
    }
}
