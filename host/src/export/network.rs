//! What every format needs to know of a model.

use mfld::Number;
use mfld::frozen::{Frozen, Row};
use mfld::strip::LANES;

use crate::model::Description;
use crate::table::Column;
use crate::units::Unit;

/// Generated lines of numbers are broken before this column.
const LINE_WIDTH: usize = 100;

pub struct Network<'a, N: Number> {
    pub frozen: Frozen<'a, N>,
    pub particles: usize,
    pub description: &'a Description,
}

impl<N: Number> Network<'_, N> {
    pub fn inputs(&self) -> usize {
        self.frozen.columns.len()
    }

    pub fn class_names(&self) -> impl Iterator<Item = &str> {
        self.description.schema.classes.iter().map(String::as_str)
    }

    /// The columns of a row as a user has it, and their units. In a recording they are the
    /// channels, of whose windows the network takes features.
    fn row(&self) -> (&[Column], &[Unit]) {
        match &self.description.windowing {
            Some(windowing) => (&windowing.channels, &windowing.units),
            None => (&self.description.schema.columns, &self.description.units),
        }
    }

    pub fn column_names(&self) -> impl Iterator<Item = &str> {
        self.row().0.iter().map(|column| column.name.as_str())
    }

    /// Each column's unit, unless every value of the training file was a reading as it stood.
    pub fn units(&self) -> Option<&[Unit]> {
        Some(self.row().1).filter(|units| units.iter().any(|unit| *unit != Unit::IDENTITY))
    }

    /// The usual rows in a window, for a model of recordings.
    pub fn window_rows(&self) -> Option<usize> {
        Some(self.description.windowing.as_ref()?.rows)
    }

    /// Fills in the placeholders that the templates of C and Rust share.
    pub fn fill(&self, template: &str) -> String {
        template
            .replace("$title", &self.title())
            .replace("$inputs", &self.inputs().to_string())
            .replace("$columns", &self.column_names().count().to_string())
            .replace("$classes", &self.class_names().count().to_string())
            .replace("$rows", &self.window_rows().unwrap_or(0).to_string())
            .replace("$kind", N::KIND.name())
    }

    /// A particle's weights, and then its bias.
    pub fn weights(&self, particle: usize) -> impl Iterator<Item = N> {
        lane(self.frozen.weights, self.inputs() + 1, particle)
    }

    /// What each output weighs a particle's activation by.
    pub fn heads(&self, particle: usize) -> impl Iterator<Item = N> {
        lane(self.frozen.heads, self.frozen.outputs, particle)
    }

    /// The first line of a generated file. It holds nothing that a user wrote.
    pub fn title(&self) -> String {
        format!(
            "An {} classifier of {} inputs, {} particles and {} classes, written by mfld {}.",
            N::KIND.name(),
            self.inputs(),
            self.particles,
            self.class_names().count(),
            env!("CARGO_PKG_VERSION")
        )
    }
}

fn lane<N: Copy>(rows: &[Row<N>], per_strip: usize, particle: usize) -> impl Iterator<Item = N> {
    let strip = &rows[particle / LANES * per_strip..][..per_strip];
    strip.iter().map(move |row| row[particle % LANES])
}

/// The inside of an array in C or Rust: indented lines, with a comma after each item.
pub fn items(items: impl IntoIterator<Item = String>) -> String {
    let mut text = String::new();
    let mut column = LINE_WIDTH;
    for item in items {
        if column + item.len() + 2 > LINE_WIDTH {
            text.push_str("\n   ");
            column = 3;
        }
        text.extend([" ", &item, ","]);
        column += item.len() + 2;
    }
    text + "\n"
}
