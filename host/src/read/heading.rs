//! A file's columns, as options and messages name them.

use anyhow::{Result, bail};

use super::names::fold;
use crate::output::text::{listed, quoted};

#[derive(Clone, Debug, Default)]
pub struct Heading {
    /// What messages call the file.
    pub file: String,
    /// One name a column. A column that the file does not name has its [`positional_name`].
    pub names: Vec<String>,
    pub has_header: bool,
    /// What the user should know about how the file was read.
    pub notes: Vec<String>,
}

/// The name of a column that the file does not name.
pub fn positional_name(column: usize) -> String {
    format!("column {}", column + 1)
}

impl Heading {
    pub fn note(&mut self, note: String) {
        self.notes.push(format!("{}: {note}", self.file));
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
            name if name.chars().all(char::is_alphanumeric) && name.len() < 40 => name.clone(),
            _ => (column + 1).to_string(),
        }
    }

    /// The column that the user's option names, by name or else by number.
    pub fn find(&self, option: &str, wanted: &str) -> Result<usize> {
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
            None => bail!(
                "{} has no column {}; give {option} one of {}, or a number from 1 to {}",
                self.file,
                quoted(wanted),
                listed(&self.names),
                self.names.len()
            ),
        }
    }
}
