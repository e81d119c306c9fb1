//! The names of a data set's columns and classes, by which later files are read.

use crate::read::sheet::Known;

/// What a model remembers of its training table, to read later files the same way.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schema {
    /// The name of the label column.
    pub label: String,
    /// The feature columns, in the order of the model's inputs.
    pub columns: Vec<Column>,
    /// Class names, into which a label is an index. For a regressor, its outputs' names.
    pub classes: Vec<String>,
}

/// A feature column.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    /// The mean over the training rows, which fills empty cells.
    pub mean: f64,
}

impl Schema {
    /// What helps to tell a later file's header and its last row from the lines around them.
    pub(crate) fn known(&self) -> Known<'_> {
        let columns = self.columns.iter().map(|column| column.name.as_str());
        Known {
            columns: columns.chain([self.label.as_str()]).collect(),
            classes: &self.classes,
        }
    }
}
