//! What a serial port leaves among a recording's rows: the sketch's messages, and broken lines.

use super::grid::{Grid, Row};
use super::heading::Heading;
use super::layout::Layout;
use super::names::{LABEL_NAMES, fold};
use super::number::{is_missing, is_number};
use super::options::ReadOptions;
use crate::error::Parameter;

/// What firmware prints for a number that it cannot.
const FAILURES: [&str; 4] = ["ovf", "inf", "-inf", "-nan"];

/// Whether this many `broken` lines mean that the file has been misread, or its port is too bad to trust.
pub fn is_too_much(broken: usize, lines: usize) -> bool {
    broken > 2 && 20 * broken > lines
}

pub struct Inspector<'a> {
    grid: &'a Grid,
    layout: &'a Layout,
    /// Each column of numbers, and whether it lacks so many that a slower sensor must fill it.
    columns: Vec<(usize, bool)>,
}

impl<'a> Inspector<'a> {
    pub fn new(
        grid: &'a Grid,
        layout: &'a Layout,
        heading: &Heading,
        options: &ReadOptions,
    ) -> Self {
        let named = options
            .ignore
            .iter()
            .chain(&options.label)
            .chain(&options.group);
        let spared: Vec<usize> = named
            .flat_map(|name| heading.find(Parameter::Ignore, name))
            .collect();
        let is_read = |&column: &usize| {
            layout.is_numeric(column)
                && !spared.contains(&column)
                && !LABEL_NAMES.contains(&fold(&heading.names[column]).as_str())
        };
        let is_sparse = |column| {
            let cells = grid.rows.iter().map(|&row| grid.cell(row, column));
            10 * cells
                .filter(|cell| !cell.is_empty() && is_missing(cell))
                .count()
                > grid.rows.len()
        };
        let columns = (0..heading.names.len())
            .filter(is_read)
            .map(|column| (column, is_sparse(column)));
        Self {
            grid,
            layout,
            columns: columns.collect(),
        }
    }

    /// Whether one of `rows` is a message, or part of a countdown.
    pub fn is_for_people(&self, rows: &[Row], index: usize) -> bool {
        let is_count = |row: &Row| {
            self.layout.width > 1 && row.len == 1 && self.grid.cell(*row, 0).parse::<u8>().is_ok()
        };
        let mut beside = [index.wrapping_sub(1), index + 1]
            .into_iter()
            .filter_map(|index| rows.get(index));
        self.is_message(rows[index])
            || (is_count(&rows[index]) && beside.any(|row| is_count(row) || self.is_message(*row)))
    }

    /// Whether a line is such as "Saved take 3", "2 of 10" or "-----".
    fn is_message(&self, row: Row) -> bool {
        let (grid, has_digit) = (self.grid, |cell: &str| {
            cell.contains(|c: char| c.is_ascii_digit())
        });
        if row.filled >= self.layout.width && grid.cell(row, 0).parse::<f64>().is_ok() {
            return false;
        }
        let has_failed = |cell: &str| {
            !cell.is_empty() && (is_missing(cell) || FAILURES.contains(&fold(cell).as_str()))
        };
        let (numbers, words) = self.layout.tally(grid, row);
        let is_wordy =
            words > numbers || (words > 0 && words == numbers && row.filled != self.layout.width);
        // Line noise has letters too, but seldom two together.
        let has_word = |cell: &str| {
            cell.split(|c: char| !c.is_alphabetic())
                .any(|word| word.chars().nth(1).is_some())
        };
        ((is_wordy && grid.cells(row).any(has_word))
            || (numbers == 0 && !grid.cells(row).any(has_digit)))
            && !grid.cells(row).any(has_failed)
    }

    /// The first column that should hold a number and does not.
    pub fn broken_cell(&self, row: Row) -> Option<usize> {
        let is_sound = |cell: &str, is_sparse| {
            cell.is_empty() || is_number(cell) || (is_sparse && is_missing(cell))
        };
        let broken = self
            .columns
            .iter()
            .find(|&&(column, is_sparse)| !is_sound(self.grid.cell(row, column), is_sparse));
        broken.map(|&(column, _)| column)
    }
}
