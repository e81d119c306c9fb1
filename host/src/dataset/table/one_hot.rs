//! Classes that are given as a column for each, with a 1 in the row's own.
//!
//! They become one column, whose name is what theirs start with and then `*`.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, bail};

use crate::dataset::schema::Schema;
use crate::output::text::listed;
use crate::read::names::{LABEL_NAMES, fold};
use crate::read::sheet::Sheet;

/// In fewer rows, flags could add up to 1 by chance.
const FEWEST_ROWS: usize = 10;
/// A last column with fractions and more values than this is no label.
const MOST_OF_A_RIVAL: usize = 20;
const GAPS: [char; 6] = ['_', '-', '=', '.', ':', ' '];

/// Merges those of the `candidates` that are such columns, and that no likelier label comes after.
pub fn merge(sheet: &mut Sheet, candidates: &[usize]) -> Result<Option<usize>> {
    let mut families = BTreeMap::<String, Vec<usize>>::new();
    for &column in candidates.iter().filter(|_| sheet.has_header) {
        let start = sheet.names[column]
            .split(GAPS)
            .next()
            .map(fold)
            .unwrap_or_default();
        families.entry(start).or_default().push(column);
    }
    let last = candidates.last().copied().unwrap_or(0);
    let has_no_label = {
        let values = sheet.cells(last).collect::<HashSet<_>>();
        values.len() == 1
            || (values.len() > MOST_OF_A_RIVAL
                && values
                    .iter()
                    .any(|cell| sheet.value(cell).is_some_and(|value| value.fract() != 0.0)))
    };
    let mut likely = families.iter().filter(|(start, columns)| {
        LABEL_NAMES.contains(&start.as_str()) || columns.contains(&last) || has_no_label
    });
    let found = likely
        .find_map(|(_, columns)| last_that_add_up(sheet, columns))
        .or_else(|| last_that_add_up(sheet, candidates));
    let Some(columns) =
        found.filter(|columns| columns.len() < candidates.len() && sheet.rows.len() >= FEWEST_ROWS)
    else {
        return Ok(None);
    };
    let names: Vec<&String> = columns.iter().map(|&column| &sheet.names[column]).collect();
    let mut starts = names[0].match_indices(GAPS).map(|(at, _)| &names[0][..=at]);
    let is_shared = |start: &&str| {
        names
            .iter()
            .all(|name| name.starts_with(start) && name != start)
    };
    let start = starts
        .rfind(is_shared)
        .filter(|_| sheet.has_header)
        .unwrap_or("")
        .to_owned();
    let note = format!(
        "took {} for the classes, since each row has a 1 in just one of them",
        listed(names)
    );
    sheet.note(note);
    into_one(sheet, columns, &start).map(Some)
}

/// Merges the columns of `model`'s classes, if it had such and the file has any.
pub fn merge_like(sheet: &mut Sheet, model: &Schema) -> Result<Option<usize>> {
    let Some(start) = model.label.strip_suffix('*') else {
        return Ok(None);
    };
    let is_class = |name: &String| match start {
        "" => model.classes.iter().any(|class| fold(class) == fold(name)),
        _ => {
            name.len() > start.len()
                && name.starts_with(start)
                && !model.columns.iter().any(|column| column.name == *name)
        }
    };
    let columns: Vec<usize> = (0..sheet.names.len())
        .filter(|&column| is_class(&sheet.names[column]))
        .collect();
    (!columns.is_empty())
        .then(|| into_one(sheet, &columns, start))
        .transpose()
}

/// The last two or more of `columns`, if nearly every row has a 1 in one of them and 0 in the rest.
fn last_that_add_up<'a>(sheet: &Sheet, columns: &'a [usize]) -> Option<&'a [usize]> {
    let (mut ones, mut best) = (vec![0.0; sheet.rows.len()], (0, 0));
    for (place, &column) in columns.iter().enumerate().rev() {
        let flags = sheet
            .cells(column)
            .map(|cell| sheet.value(cell).filter(|flag| [0.0, 1.0].contains(flag)));
        if ones
            .iter_mut()
            .zip(flags)
            .any(|(sum, flag)| flag.map(|flag| *sum += flag).is_none())
        {
            break;
        }
        best = best.max((ones.iter().filter(|&&sum| sum == 1.0).count(), place));
    }
    // A lone label and a flag that mostly opposes it are no such pair.
    let (right, found) = (best.0, &columns[best.1..]);
    (found.len() > 1 && (right == ones.len() || (found.len() > 2 && 20 * right >= 19 * ones.len())))
        .then_some(found)
}

fn into_one(sheet: &mut Sheet, columns: &[usize], start: &str) -> Result<usize> {
    let (names, mut classes) = (sheet.names.clone(), Vec::new());
    for &row in &sheet.rows {
        let mut own = columns
            .iter()
            .filter(|&&column| sheet.value(sheet.grid.cell(row, column)) == Some(1.0));
        let (Some(&column), None) = (own.next(), own.next()) else {
            bail!(
                "{}: just one of the classes' columns must be 1; correct the row",
                sheet.grid.at(row)
            );
        };
        classes.push(&names[column][start.len()..]);
    }
    Ok(sheet.merge(columns, format!("{start}*"), &classes))
}
