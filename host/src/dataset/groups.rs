//! Who or what each example came from. Examples of one source are too alike to test each other.

use std::collections::HashMap;

use super::classes;

/// The source of each row or example.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Groups {
    /// The column that gave them. Otherwise a table has none, and a recording's is its file.
    pub column: Option<String>,
    pub ids: Vec<u32>,
    numbers: HashMap<String, u32>,
}

impl Groups {
    /// Adds a row from the source of this name.
    pub fn push(&mut self, name: &str) {
        let next = self.numbers.len() as u32;
        self.ids
            .push(*self.numbers.entry(classes::key(name)).or_insert(next));
    }

    pub fn count(&self) -> usize {
        self.numbers.len()
    }
}
