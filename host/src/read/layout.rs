//! Finds the header and the first data row among titles, comments and units.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use anyhow::{Result, bail, ensure};

use super::grid::{Grid, Row};
use super::names::fold;
use super::number::{is_missing, is_number};
use super::options::Header;
use crate::output::text::quoted;

/// The rows at the top of a file that show its shape.
const SAMPLE_ROWS: usize = 1000;

/// The fault of a file that holds no data at all, which in a folder may be a stray.
#[derive(Debug)]
pub struct NoNumbers(pub String);

impl NoNumbers {
    pub fn below_names(grid: &Grid) -> Self {
        Self(format!(
            "{} has column names but no rows of numbers; add some",
            grid.name
        ))
    }
}

impl fmt::Display for NoNumbers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Where a table lies in its grid.
pub struct Layout {
    /// The index of the row that names the columns.
    pub header: Option<usize>,
    /// The index of the first data row.
    pub start: usize,
    /// The usual number of cells in a data row, without empty ones at its end.
    pub width: usize,
    /// Whether each of those columns holds mostly numbers.
    numeric: Vec<bool>,
}

impl Layout {
    /// `known` holds folded names that would mark a row as the header.
    pub fn find(grid: &Grid, header: Option<Header>, known: &HashSet<String>) -> Result<Self> {
        let sample = &grid.rows[..grid.rows.len().min(SAMPLE_ROWS)];
        ensure!(
            sample.len() > 1
                || grid
                    .cells(sample[0])
                    .any(|cell| !cell.starts_with(char::is_alphabetic)),
            NoNumbers::below_names(grid)
        );
        let with_numbers: Vec<Row> = sample
            .iter()
            .copied()
            .filter(|&row| grid.cells(row).any(is_number))
            .collect();
        let Some(width) = commonest(with_numbers.iter().map(|row| row.filled)) else {
            let row = sample[sample.len() / 2];
            bail!(NoNumbers(format!(
                "{}: {} is not a number, and the file has no rows of numbers; replace text with numbers",
                grid.at(row),
                quoted(grid.cell(row, 0))
            )));
        };
        let typical: Vec<Row> = with_numbers
            .into_iter()
            .filter(|row| row.filled == width)
            .collect();
        let typical = &typical[typical.len().saturating_sub(25)..];
        let numeric = (0..width).map(|column| {
            let cells = typical.iter().map(|&row| grid.cell(row, column));
            let numbers = cells.clone().filter(|cell| is_number(cell)).count();
            numbers > 0 && 2 * numbers >= cells.filter(|cell| !is_missing(cell)).count()
        });
        let mut layout = Self {
            header: None,
            start: 0,
            width,
            numeric: numeric.collect(),
        };

        let full = |&row: &Row| {
            let (numbers, words) = layout.tally(grid, row);
            row.len >= width && numbers > words && !layout.is_comment(grid, row)
        };
        let first_full = sample.iter().position(full);
        let first_full = first_full
            .or(sample.iter().position(|&row| layout.tally(grid, row).0 > 0))
            .unwrap_or(0);
        let (above, data) = sample.split_at(first_full);
        if header != Some(Header::No) {
            let of_numbers = header == Some(Header::Yes) || names_with_numbers(grid, data, known);
            let above = layout.header_among(grid, above, data, known);
            layout.header = above.or(of_numbers.then_some(first_full));
        }
        // Faulty rows above the first full one are data too, so that they are reported.
        layout.start = match layout.header {
            Some(header) => {
                let units =
                    |&&row: &&Row| is_units(grid, row) && !layout.is_failed_data(grid, row, data);
                header + 1 + above.iter().skip(header + 1).take_while(units).count()
            }
            None => {
                let faulty = |&&row: &&Row| {
                    layout.is_fragment(grid, row)
                        || (row.filled == width && layout.is_failed_data(grid, row, data))
                };
                first_full - above.iter().rev().take_while(faulty).count()
            }
        };
        Ok(layout)
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.numeric.get(column) == Some(&true)
    }

    /// Whether a row is a remark, and not data whose first cell happens to start with `#`.
    pub fn is_comment(&self, grid: &Grid, row: Row) -> bool {
        let first = grid.cell(row, 0);
        // A spreadsheet's #N/A or #DIV/0! is a fault to report.
        let error_value =
            first == "#N/A" || (first.ends_with(['!', '?']) && !first.contains(char::is_lowercase));
        (first.starts_with('#') || first.starts_with("//"))
            && !error_value
            && (self.numeric[0] || row.len < self.width || self.tally(grid, row).0 == 0)
    }

    /// How many of a row's cells in number columns are numbers, and how many are words.
    pub fn tally(&self, grid: &Grid, row: Row) -> (usize, usize) {
        let cells = grid
            .cells(row)
            .zip(&self.numeric)
            .filter(|(cell, numeric)| **numeric && !is_missing(cell));
        let numbers = cells.clone().filter(|(cell, _)| is_number(cell)).count();
        (numbers, cells.count() - numbers)
    }

    fn is_fragment(&self, grid: &Grid, row: Row) -> bool {
        let (numbers, words) = self.tally(grid, row);
        numbers > words || (numbers > 0 && row.filled == self.width)
    }

    /// Whether a row above the data is data whose numbers failed: it holds a mark such as NaN, or a label of
    /// the rows below.
    fn is_failed_data(&self, grid: &Grid, row: Row, data: &[Row]) -> bool {
        grid.cells(row)
            .zip(&self.numeric)
            .enumerate()
            .any(|(column, (cell, &numeric))| {
                let recurs = || {
                    data.iter().any(|&below| {
                        grid.cell(below, column) == cell && self.tally(grid, below).0 > 0
                    })
                };
                if numeric {
                    is_mark(cell)
                } else {
                    !cell.is_empty() && recurs()
                }
            })
    }

    /// The likeliest header among the rows above the data.
    fn header_among(
        &self,
        grid: &Grid,
        rows: &[Row],
        data: &[Row],
        known: &HashSet<String>,
    ) -> Option<usize> {
        let candidates = rows.iter().enumerate().filter_map(|(index, &row)| {
            let names: Vec<String> = header_cells(grid, row).into_iter().map(fold).collect();
            let fits = names.len() == self.width;
            let named = names.iter().filter(|name| !name.is_empty()).count();
            let (numbers, words) = self.tally(grid, row);
            let is_known = names.iter().any(|name| known.contains(name));
            let comment = self.is_comment(grid, row);
            // One name over two columns may be one column with decimal commas.
            let split = self.numeric == [true, true]
                && grid.delimiter == b','
                && index + 1 == rows.len()
                && !data[0].after_blank
                && !grid.cells(data[0]).any(|cell| cell.contains('.'));
            let title = !fits && ((named < 2 && !split) || (comment && !is_known));
            let failed = grid.cells(row).any(is_mark);
            if title || failed || (numbers >= words && !(is_known && fits)) {
                return None;
            }
            let near = names.len().abs_diff(self.width) <= 1;
            let units = grid
                .cells(row)
                .any(|cell| cell.starts_with(['(', '[']) || ["-", "%"].contains(&cell));
            let plain = !comment && !units && !self.is_failed_data(grid, row, data);
            let distinct = names
                .iter()
                .filter(|name| !name.is_empty())
                .collect::<HashSet<_>>()
                .len();
            Some(((is_known && near, fits, plain, distinct), index))
        });
        candidates.max().map(|(_, index)| index)
    }
}

/// A header's cells, without the `#` that NumPy and gnuplot put before them.
pub fn header_cells(grid: &Grid, row: Row) -> Vec<&str> {
    let mut cells: Vec<&str> = grid.cells(row).collect();
    match cells[0].strip_prefix('#').map(str::trim_start) {
        Some("") if grid.delimiter == b' ' => drop(cells.remove(0)),
        Some("") | None => {}
        Some(name) => cells[0] = name,
    }
    cells
}

/// Whether a cell is a mark for a missing value. Sodium is not.
fn is_mark(cell: &str) -> bool {
    !["", "Na", "na"].contains(&cell) && is_missing(cell)
}

/// The value that occurs most often, and the largest of those that tie.
pub fn commonest(values: impl Iterator<Item = usize>) -> Option<usize> {
    let mut counts = BTreeMap::<usize, usize>::new();
    for value in values {
        *counts.entry(value).or_default() += 1;
    }
    counts
        .into_iter()
        .max_by_key(|&(_, count)| count)
        .map(|(value, _)| value)
}

/// Whether a row below the header gives units or a rule, and not data that failed.
fn is_units(grid: &Grid, row: Row) -> bool {
    let failed = |cell: &str| cell.parse::<f64>().is_ok() || is_number(cell) || is_mark(cell);
    !grid.cells(row).any(failed)
        && (grid.cell(row, 0).starts_with('#')
            || grid.cells(row).filter(|cell| !cell.is_empty()).count() > 1
            || row.len == 1)
}

/// Whether the first row is a header although it holds numbers, such as wavelengths or the
/// 0, 1, 2… of pandas.
fn names_with_numbers(grid: &Grid, rows: &[Row], known: &HashSet<String>) -> bool {
    let first = rows[0];
    let unique = |column: usize| {
        rows[1..]
            .iter()
            .all(|&row| grid.cell(row, column) != grid.cell(first, column))
    };
    let is_known = |cell: &str| known.contains(&fold(cell));
    let mut cells = grid.cells(first).enumerate();
    if cells.any(|(column, cell)| !is_number(cell) && is_known(cell) && unique(column))
        || (first.filled > 1 && grid.cells(first).all(is_known))
    {
        return true;
    }
    let skipped = usize::from(grid.cell(first, 0).is_empty());
    let names = grid.cells(first).skip(skipped).enumerate();
    let counting = names
        .take_while(|(index, cell)| cell.parse() == Ok(*index))
        .count();
    let last = first.filled - 1;
    let whole_row = skipped + counting == first.filled
        || (skipped + counting == last && !is_number(grid.cell(first, last)) && unique(last));
    rows.len() > 1
        && whole_row
        && (counting >= 4 || (counting >= 2 && (skipped..first.filled).all(unique)))
}
