//! Finds the column of classes, and reads it.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::{Context, Result, ensure};

use super::indicators::Source;
use super::{clock, columns, ids};
use crate::dataset::classes::{self, Classes};
use crate::dataset::schema::Schema;
use crate::error::{Parameter, Problem};
use crate::output::text::{counted, listed, quoted};
use crate::read::grid::Row;
use crate::read::limits::{MAX_CLASSES, MAX_NAME_BYTES};
use crate::read::names::{LABEL_NAMES, fold};
use crate::read::number::is_number;
use crate::read::options::ReadOptions;
use crate::read::options::TaskKind;
use crate::read::sheet::Sheet;

/// Up to this many numbers are classes, if each has a few rows.
pub const FEW_VALUES: usize = 20;

/// The column that the user, the model or a usual name marks as the label.
pub fn named_label(
    sheet: &Sheet,
    options: &ReadOptions,
    model: Option<&Schema>,
) -> Result<Option<usize>> {
    if let Some(wanted) = &options.label {
        return Ok(Some(sheet.find(Parameter::Label, wanted)?));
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
    ensure!(found.len() <= 1, which_label(sheet, &found));
    Ok(found.pop())
}

/// The question which of some `columns` holds the labels.
pub fn which_label(sheet: &Sheet, columns: &[usize]) -> Problem {
    let titles: Vec<String> = columns.iter().map(|&column| sheet.title(column)).collect();
    let question = Problem::new(format!(
        "{}: the labels could be in {}",
        sheet.file,
        titles.join(" or ")
    ));
    columns.iter().fold(question, |question, &column| {
        let spellings = sheet.cells(column).filter(|cell| !is_unlabelled(cell));
        let outcome = match holds_quantities(sheet, column) {
            true => "a quantity".to_owned(),
            false => classes::summary(spellings),
        };
        question.offer(Parameter::Label.is(sheet.argument(column)), outcome)
    })
}

/// Whether a column has more different numbers than classes are likely to be.
pub fn holds_quantities(sheet: &Sheet, column: usize) -> bool {
    let mut seen = HashSet::new();
    let mut new = sheet
        .cells(column)
        .filter(|cell| seen.insert(*cell) && is_number(cell));
    new.nth(FEW_VALUES).is_some()
}

/// The last column, apart from any remarks, ids or timestamps after it.
pub fn last_column(sheet: &Sheet, options: &ReadOptions) -> Result<usize> {
    let candidates = columns::candidates(sheet, options, None)?;
    let could_be_label = |&&column: &&usize| {
        // A quantity that was raised in even steps looks like a counter, but no classes come before it.
        let is_bookkeeping = |kind: ids::Kind| {
            let before = candidates.iter().rfind(|&&other| other < column);
            kind.is_certain()
                || ids::is_named_as_id(&sheet.names[column])
                || clock::mentions_time(&sheet.names[column])
                || before.is_some_and(|&other| {
                    !holds_quantities(sheet, other) && sheet.rows.len() > FEW_VALUES
                })
        };
        let is_id = ids::distinct(sheet.cells(column))
            && ids::recognise(sheet, column).is_some_and(is_bookkeeping);
        !is_id && !columns::holds_remarks(sheet, column)
    };
    let last = candidates
        .iter()
        .rfind(could_be_label)
        .or(candidates.last());
    Ok(last.copied().unwrap_or(0))
}

/// Refuses to take the `last` column for the label if another is as likely: one of words, or a first of
/// a few whole numbers where the last has many. `features` are the columns that would be inputs.
pub fn check_last(
    sheet: &Sheet,
    options: &ReadOptions,
    last: usize,
    features: &[usize],
) -> Result<()> {
    let is_text = |column: usize| columns::holds_text(sheet, column);
    let varies = |column: usize| {
        sheet
            .cells(column)
            .any(|cell| cell != sheet.grid.cell(sheet.rows[0], column))
    };
    let is_code = |column: usize| {
        let is_whole = |cell| {
            is_unlabelled(cell) || sheet.value(cell).is_some_and(|value| value.fract() == 0.0)
        };
        sheet.cells(column).all(is_whole) && !holds_quantities(sheet, column)
    };
    let is_rival = |&column: &usize| match column == features[0] {
        true => is_text(column) || (is_code(column) && holds_quantities(sheet, last)),
        false => is_text(column) && !is_text(last),
    };
    let mut rivals: Vec<usize> = features.iter().copied().filter(is_rival).collect();
    // A column named "note" that is never empty may well hold the classes.
    let later = columns::candidates(sheet, options, None)?
        .into_iter()
        .filter(|&column| column > last);
    rivals.extend(later.filter(|&column| {
        columns::holds_remarks(sheet, column)
            && !sheet.cells(column).any(str::is_empty)
            && !ids::distinct(sheet.cells(column))
    }));
    rivals.retain(|&column| varies(column) && options.task != Some(TaskKind::Regress));
    let is_quantity = holds_quantities(sheet, last);
    // A count after a quantity may be the time that is left.
    let later = columns::candidates(sheet, options, None)?.into_iter();
    rivals.extend(later.filter(|&column| {
        is_quantity
            && column > last
            && ids::recognise(sheet, column) == Some(ids::Kind::Counter)
            && !ids::is_named_as_id(&sheet.names[column])
    }));
    rivals.push(last);
    ensure!(rivals.len() == 1, which_label(sheet, &rivals));
    ensure!(
        !(is_quantity && options.task.is_none() && is_one_of_a_series(sheet, last, features)),
        Problem::new(format!(
            "{}: its last column is named like the inputs, so it may have no labels",
            sheet.file
        ))
        .offer(Parameter::Label.is(sheet.argument(last)), "a quantity")
        .offer(Parameter::Task.is("anomaly"), "every row is normal")
    );
    Ok(())
}

/// Whether two `features` have the name of `column` but for the same one letter, as `ax` and `ay` have that of `az`.
fn is_one_of_a_series(sheet: &Sheet, column: usize, features: &[usize]) -> bool {
    let without = |column: usize, place: usize| {
        let mut letters = Vec::from_iter(sheet.names[column].chars());
        (place < letters.len()).then(|| letters.remove(place))?;
        Some(letters).filter(|rest| !rest.is_empty())
    };
    let has_two = |place: usize| {
        let own = without(column, place);
        let mut alike = features
            .iter()
            .filter(|&&other| without(other, place) == own);
        own.is_some() && alike.nth(1).is_some()
    };
    sheet.has_header && (0..sheet.names[column].len()).any(has_two)
}

/// Leaves out the rows that lack one of the `labels`, with a note.
pub fn drop_unlabelled(sheet: &mut Sheet, labels: &[usize], are_quantities: bool) -> Result<()> {
    let lacks = |sheet: &Sheet, row: Row| {
        let mut cells = labels.iter().map(|&label| sheet.grid.cell(row, label));
        cells.any(|cell| is_unlabelled(cell) || (are_quantities && sheet.lacks_number(cell)))
    };
    let dropped = sheet.drop_rows(lacks);
    let Some(first) = dropped.first() else {
        return Ok(());
    };
    ensure!(
        !sheet.rows.is_empty(),
        Problem::new(format!(
            "{}: {} has a label in no row",
            sheet.file,
            sheet.title(labels[0])
        ))
        .advise("fill it in")
        .advise_with("name another column with", Parameter::Label)
    );
    sheet.note(format!(
        "left out {} with no label, starting with line {}",
        counted(dropped.len(), "row"),
        first.line
    ));
    Ok(())
}

/// Leaves out the rows whose class is not among a model's `names`, with a note.
pub fn drop_unknown(sheet: &mut Sheet, label: usize, names: &[String]) -> Result<()> {
    let indices = classes::indices(names);
    let spellings = sheet.cells(label).collect::<BTreeSet<_>>().into_iter();
    let unknown = spellings.filter(|cell| !indices.contains_key(&classes::key(cell)));
    let unknown: BTreeSet<String> = unknown.map(str::to_owned).collect();
    let dropped = sheet.drop_rows(|sheet, row| unknown.contains(sheet.grid.cell(row, label)));
    ensure!(
        !sheet.rows.is_empty(),
        classes::none_known(&sheet.file, &unknown, names)
    );
    if !dropped.is_empty() {
        sheet.note(classes::left_out(&counted(dropped.len(), "row"), &unknown));
    }
    Ok(())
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
        Problem::new(format!(
            "{file}: {title} has more classes than the limit of {MAX_CLASSES}"
        ))
        .advise("merge some")
        .advise_with("name another column with", Parameter::Label)
    );
    ensure!(
        named || names.len() <= 20 || names.len() < sheet.rows.len(),
        Problem::new(format!("{file}: {title} differs in every row"))
            .advise_with("name the column of classes with", Parameter::Label)
    );
    // A constant last column is more likely a slip than a label.
    ensure!(
        names.len() > 1 || named || names.iter().all(|name| classes::numeric(name).is_none()),
        Problem::new(format!(
            "{file}: {title} has only one class, {}",
            listed(&names)
        ))
        .advise_with("name the column of classes with", Parameter::Label)
        .give(Parameter::Task.is("anomaly"))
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
        Problem::new(format!(
            "{}: {} occurs nowhere else, so the line could be column names or data",
            sheet.at(sheet.rows[0], label),
            quoted(first)
        ))
        .offer(Parameter::Header.is("yes"), "it names the columns")
        .offer(Parameter::Header.is("no"), "it is a row")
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
        let index = spellings
            .entry(cell)
            .or_insert_with(|| indices.get(&classes::key(cell)).copied());
        index.with_context(|| {
            format!(
                "{}: {} is none of the classes",
                sheet.at(row, label),
                quoted(cell)
            )
        })
    };
    sheet.rows.iter().map(index).collect()
}
