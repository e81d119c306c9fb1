//! Chooses a training file's feature columns, and finds a model's columns in a later file.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};

use super::{groups, ids};
use crate::dataset::schema::Column;
use crate::error::{Parameter, Problem};
use crate::output::text::{counted, listed, quoted};
use crate::read::heading::{Heading, positional_name};
use crate::read::limits::{MAX_COLUMNS, MAX_NAME_BYTES};
use crate::read::names::fold;
use crate::read::number::{is_missing, is_number};
use crate::read::options::ReadOptions;
use crate::read::recording::Doubt;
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
        .map(|name| sheet.find(Parameter::Ignore, name));
    let mut ignored = ignored.collect::<Result<Vec<_>, _>>()?;
    // Only a training file needs the column of groups.
    ignored.extend(
        options
            .group
            .iter()
            .flat_map(|name| sheet.find(Parameter::Group, name)),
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

/// Whether the user vouches for a column as an input, whatever it looks like.
pub fn is_trusted(sheet: &Heading, options: &ReadOptions, column: usize) -> bool {
    let names_it = |name: &String| sheet.find(Parameter::Use, name) == Ok(column);
    options.keep_ids || options.used.iter().any(names_it)
}

/// Why a column is no feature, if it is none.
pub fn reason_to_leave_out(sheet: &Sheet, options: &ReadOptions, column: usize) -> Option<Doubt> {
    let Some(first) = sheet.cells(column).find(|cell| !is_missing(cell)) else {
        return Some(Doubt::of_text("is empty"));
    };
    if holds_remarks(sheet, column) {
        return Some(Doubt::of_text("holds remarks"));
    }
    let source = groups::rank(sheet, column).map(|_| "the source of each row");
    let kind = source.or_else(|| ids::recognise(sheet, column).map(ids::Kind::name))?;
    match (is_number(first), is_trusted(sheet, options, column)) {
        (true, true) => None,
        (true, false) => Some(Doubt::of_numbers(format!("looks like {kind}"))),
        (false, _) => Some(Doubt::of_text(format!("looks like {kind}"))),
    }
}

/// The candidates that hold measurements. The others are left out with a note.
pub fn features(
    sheet: &mut Sheet,
    options: &ReadOptions,
    candidates: &[usize],
) -> Result<Vec<usize>> {
    check_used(sheet, options)?;
    let judged = candidates
        .iter()
        .map(|&column| (column, reason_to_leave_out(sheet, options, column)));
    let judged = judged.collect();
    without_doubts(sheet, judged)
}

/// Refuses to vouch for a column that the file lacks.
pub fn check_used(sheet: &Heading, options: &ReadOptions) -> Result<()> {
    for name in &options.used {
        sheet.find(Parameter::Use, name)?;
    }
    Ok(())
}

/// The columns that have no reason to be left out. The others get a note.
pub fn without_doubts(
    sheet: &mut Heading,
    columns: Vec<(usize, Option<Doubt>)>,
) -> Result<Vec<usize>> {
    let (mut features, mut doubts) = (Vec::new(), Vec::new());
    for (column, doubt) in columns {
        match doubt {
            Some(doubt) => doubts.push((sheet.title(column), sheet.argument(column), doubt)),
            None => features.push(column),
        }
    }
    let told = |start: &str, (title, argument, doubt): &(String, String, Doubt)| {
        let problem = Problem::new(format!("{start} {title}, which {}", doubt.reason));
        match doubt.holds_numbers {
            true => problem
                .give(Parameter::Use.is(argument))
                .outcome("to keep it"),
            false => problem,
        }
    };
    if features.is_empty() {
        bail!(match doubts.first() {
            Some(doubt) => told(
                &format!("{} has nothing to learn from but", sheet.file),
                doubt
            ),
            None => Problem::new(format!("{} has no columns to learn from", sheet.file))
                .advise("add some")
                .advise_with(
                    "name the character between its cells with",
                    Parameter::Delimiter
                ),
        });
    }
    ensure!(
        features.len() <= MAX_COLUMNS,
        "{} has {} feature columns, over the limit of {MAX_COLUMNS}; use fewer",
        sheet.file,
        features.len()
    );
    for doubt in &doubts {
        sheet.note(told("left out", doubt));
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
pub fn text_refusal(sheet: &Sheet, column: usize, could_be_label: bool) -> Problem {
    let (argument, first) = (
        sheet.argument(column),
        sheet
            .cells(column)
            .find(|cell| !is_missing(cell) && !is_number(cell)),
    );
    let what = format!(
        "{}: {} holds text such as {}",
        sheet.file,
        sheet.title(column),
        quoted(first.unwrap_or(""))
    );
    let problem = Problem::new(what).offer(Parameter::Ignore.is(&argument), "leaves it out");
    match could_be_label {
        true => problem.offer(Parameter::Label.is(argument), "takes it for the classes"),
        false => problem,
    }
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
        Problem::new(format!(
            "{} has {} where {owner} has {}, and there are no names to match them by",
            sheet.file,
            counted(candidates.len(), "feature column"),
            wanted.len()
        ))
        .advise("give it the same columns")
        .advise_with("leave some out with", Parameter::Ignore)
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
                Problem::new(format!(
                    "{} has more columns named {} than {owner}",
                    sheet.file,
                    quoted(name)
                ))
                .advise_with("leave one out, as with", Parameter::Ignore.is(twin + 1))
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
