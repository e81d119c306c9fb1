//! A column of words as inputs: one for each word, which is 1 where the row has it.
//!
//! Such an input is named `column=word`, and that is all that a model needs to remember.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Result, ensure};

use super::columns;
use crate::dataset::classes::{self, Classes};
use crate::dataset::schema::Column;
use crate::error::{Parameter, Problem};
use crate::output::text::{counted, listed};
use crate::read::limits::{MAX_CELLS, MAX_COLUMNS, MAX_NAME_BYTES};
use crate::read::names::fold;
use crate::read::number::{is_missing, is_number};
use crate::read::sheet::Sheet;

/// A column with more words than this, or with under two rows for each, holds names or prose.
const MOST_WORDS: usize = 64;
/// Numbers count as words in a column with so few values, of which a tenth of the rows are text.
const MOST_MIXED: usize = 8;

/// A column of a file, and what it becomes.
pub struct Source {
    pub name: String,
    /// None for a column of numbers.
    words: Vec<String>,
}

impl Source {
    /// For a column of a training file.
    pub fn of(sheet: &mut Sheet, column: usize) -> Result<Self> {
        let (name, cells) = (
            sheet.names[column].clone(),
            sheet.cells(column).filter(|cell| !is_missing(cell)),
        );
        let (is_text, mut spellings) = (
            columns::holds_text(sheet, column),
            HashMap::<&str, usize>::new(),
        );
        for cell in cells {
            *spellings.entry(cell).or_default() += 1;
            if spellings.len() > if is_text { 4 * MOST_WORDS } else { MOST_MIXED } {
                break;
            }
        }
        let in_words = spellings
            .iter()
            .filter(|(cell, _)| !is_number(cell) && cell.contains(char::is_alphabetic));
        let in_words: usize = in_words.map(|(_, count)| count).sum();
        let is_mixed =
            spellings.len() <= MOST_MIXED && in_words >= 5 && 10 * in_words >= sheet.rows.len();
        if !is_text && !is_mixed {
            return Ok(Self {
                name,
                words: Vec::new(),
            });
        }
        let source = Self {
            name,
            words: Classes::new(&spellings).names,
        };
        let fits = source.words.len() <= MOST_WORDS.min(sheet.rows.len() / 2)
            && source
                .inputs()
                .iter()
                .all(|input| input.len() <= MAX_NAME_BYTES);
        ensure!(fits, columns::text_refusal(sheet, column, false));
        let note = format!(
            "made an input of each word in {}: {}",
            sheet.title(column),
            listed(&source.words)
        );
        sheet.note(note);
        Ok(source)
    }

    /// Those of a model's `inputs`. A file that has such an input under its own name gives it as a number.
    pub fn all_of(inputs: &[Column], sheet: &Sheet) -> Vec<Self> {
        let names: HashSet<String> = sheet.names.iter().map(|name| fold(name)).collect();
        let (mut sources, has) = (Vec::<Self>::new(), |name: &str| names.contains(&fold(name)));
        for Column { name, .. } in inputs {
            let mut cuts = name
                .match_indices('=')
                .map(|(at, _)| (&name[..at], &name[at + 1..]));
            let cut = cuts.clone().find(|(column, _)| has(column)).or(cuts.next());
            match (cut.filter(|_| !has(name)), sources.last_mut()) {
                (Some((column, word)), Some(last))
                    if last.name == column && !last.words.is_empty() =>
                {
                    last.words.push(word.into())
                }
                (Some((column, word)), _) => sources.push(Self {
                    name: column.into(),
                    words: vec![word.into()],
                }),
                (None, _) => sources.push(Self {
                    name: name.clone(),
                    words: Vec::new(),
                }),
            }
        }
        sources
    }

    /// The columns to look for in a file.
    pub fn wanted(sources: &[Self]) -> Vec<Column> {
        sources
            .iter()
            .map(|source| Column {
                name: source.name.clone(),
                mean: 0.0,
            })
            .collect()
    }

    /// The names of the inputs that it gives.
    pub fn inputs(&self) -> Vec<String> {
        match &self.words[..] {
            [] => vec![self.name.clone()],
            words => words
                .iter()
                .map(|word| format!("{}={word}", self.name))
                .collect(),
        }
    }
}

/// Every input of every row, with NaN for a missing one. Each source lies in its one of `columns`.
pub fn values(sheet: &mut Sheet, sources: &[Source], columns: &[usize]) -> Result<Vec<f64>> {
    if sources.iter().all(|source| source.words.is_empty()) {
        return Ok(sheet.numbers(columns)?);
    }
    let width: usize = sources.iter().map(|source| source.words.len().max(1)).sum();
    ensure!(
        width <= MAX_COLUMNS && width * sheet.rows.len() <= MAX_CELLS,
        Problem::new(format!(
            "{}: its words would make {width} inputs, which is over the limit",
            sheet.file
        ))
        .advise_with("leave some columns out with", Parameter::Ignore)
    );
    let (mut values, mut start) = (vec![0.0; width * sheet.rows.len()], 0);
    for (source, &column) in sources.iter().zip(columns) {
        let (count, indices) = (source.words.len().max(1), classes::indices(&source.words));
        start += count;
        if source.words.is_empty() {
            values
                .chunks_mut(width)
                .zip(sheet.numbers(&[column])?)
                .for_each(|(row, value)| row[start - 1] = value);
            continue;
        }
        let mut unknown = BTreeMap::<&str, usize>::new();
        let places = values
            .chunks_mut(width)
            .map(|row| &mut row[start - count..start]);
        for (places, cell) in places.zip(sheet.cells(column)) {
            match indices.get(&classes::key(cell)) {
                Some(&index) => places[usize::from(index)] = 1.0,
                None if is_missing(cell) => places.fill(f64::NAN),
                None => *unknown.entry(cell).or_default() += 1,
            }
        }
        if !unknown.is_empty() {
            let rows = counted(unknown.values().sum(), "row");
            let note = format!(
                "{} has words that the model has not seen in {rows} ({}), which count as none of its own",
                sheet.title(column),
                listed(unknown.keys())
            );
            sheet.note(note);
        }
    }
    Ok(values)
}
