//! A file's columns, as options and messages name them.

use std::collections::HashMap;

use super::names::fold;
use crate::error::{Parameter, Problem};
use crate::output::text::{listed, quoted};

#[derive(Clone, Debug, Default)]
pub struct Heading {
    /// What messages call the file.
    pub file: String,
    /// One name a column. A column that the file does not name has its [`positional_name`].
    pub names: Vec<String>,
    pub has_header: bool,
    /// What the user should know about how the file was read.
    pub notes: Vec<Problem>,
}

/// The name of a column that the file does not name.
pub fn positional_name(column: usize) -> String {
    format!("column {}", column + 1)
}

impl Heading {
    pub fn note(&mut self, note: impl Into<Problem>) {
        let mut note = note.into();
        note.what = format!("{}: {}", self.file, note.what);
        self.notes.push(note);
    }

    /// What messages call a column.
    pub fn title(&self, column: usize) -> String {
        match &self.names[column] {
            name if *name == positional_name(column) => name.clone(),
            name => format!("column {}", quoted(name)),
        }
    }

    /// A column as the value of an option.
    pub fn argument(&self, column: usize) -> String {
        match &self.names[column] {
            name if name.len() < 40
                && name.chars().all(|c| c.is_alphanumeric() || c == '_')
                && self.find(Parameter::Label, name) == Ok(column) =>
            {
                name.clone()
            }
            _ => (column + 1).to_string(),
        }
    }

    /// The column that the user's `parameter` names, by name or else by number.
    pub fn find(&self, parameter: Parameter, wanted: &str) -> Result<usize, Problem> {
        let columns = 0..self.names.len();
        let exact = self.names.iter().position(|name| name == wanted);
        let folded = || {
            columns
                .clone()
                .find(|&column| fold(&self.names[column]) == fold(wanted))
        };
        let numbered = || {
            wanted
                .parse::<usize>()
                .ok()?
                .checked_sub(1)
                .filter(|column| columns.contains(column))
        };
        match exact.or_else(folded).or_else(numbered) {
            Some(column) => Ok(column),
            None => Err(Problem::about(
                parameter,
                format!(
                    "names {}, and {} has no column of that name",
                    quoted(wanted),
                    self.file
                ),
            )
            .advise(format!("name one of {}", listed(&self.names)))
            .advise(format!("give a number from 1 to {}", self.names.len()))),
        }
    }
}

/// Where many files have the same note but for its numbers, the first speaks for them all.
pub fn condensed(notes: Vec<Problem>) -> Vec<Problem> {
    const MOST_ALIKE: usize = 3;
    let kind = |note: &Problem| {
        note.what
            .split_once(": ")
            .map_or("", |parts| parts.1)
            .replace(|c: char| c.is_ascii_digit(), "")
    };
    let mut counts = HashMap::<String, usize>::new();
    notes
        .iter()
        .for_each(|note| *counts.entry(kind(note)).or_default() += 1);
    let shown = |mut note: Problem| match counts.get_mut(&kind(&note))? {
        0 => None,
        1..=MOST_ALIKE => Some(note),
        count => {
            note.what += &format!(" (and {} more such notes)", std::mem::take(count) - 1);
            Some(note)
        }
    };
    notes.into_iter().filter_map(shown).collect()
}
