//! A file as named columns over rows of equal width.

use std::ops::{Deref, DerefMut};
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};

use super::damage::{self, Inspector};
use super::grid::{Grid, Row};
use super::heading::{Heading, positional_name};
use super::layout::{Layout, NoNumbers, header_cells};
use super::limits::MAX_MAGNITUDE;
use super::names::{LABEL_NAMES, fold, tidy};
use super::number::{self, Reading};
use super::options::{Decimal, ReadOptions};
use super::{delimited, foreign, workbook};
use crate::output::text::{counted, quoted};

/// What a file holds, which decides whether a broken first or last line is a fault.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Table,
    /// Copied from a serial port, so it may start and stop in mid-line.
    Recording,
}

/// The names that a model expects, which help to recognise a header and a row of totals.
#[derive(Default)]
pub struct Known<'a> {
    pub columns: Vec<&'a str>,
    pub classes: &'a [String],
}

pub struct Sheet {
    pub grid: Grid,
    pub heading: Heading,
    /// Whether the header leaves the first column unnamed, as pandas and R do their index.
    pub has_index: bool,
    /// The data rows. There is at least one.
    pub rows: Vec<Row>,
    /// The indices of the data rows that follow a repeat of the header, or a sketch's message.
    pub restarts: Vec<usize>,
    /// A recording's broken lines, each with the number of data rows before it.
    pub damaged: Vec<(usize, Row)>,
    /// The mark that settles numbers such as 1,234, if the file or the user gives one.
    decimal: Option<Decimal>,
    decimal_is_given: bool,
}

impl Deref for Sheet {
    type Target = Heading;

    fn deref(&self) -> &Heading {
        &self.heading
    }
}

impl DerefMut for Sheet {
    fn deref_mut(&mut self) -> &mut Heading {
        &mut self.heading
    }
}

impl Sheet {
    pub fn read(path: &Path, options: &ReadOptions, model: Known<'_>, kind: Kind) -> Result<Self> {
        let grid = cells(path, options)?;
        let mut known = LABEL_NAMES.map(String::from).to_vec();
        known.extend(
            options
                .label
                .iter()
                .flat_map(|list| list.split(',').chain([list.as_str()]))
                .filter(|name| !number::is_number(name))
                .map(fold),
        );
        known.extend(model.columns.iter().copied().map(fold));
        let layout = Layout::find(&grid, options.header, &known.into_iter().collect())?;
        let written = written_names(&grid, &layout)?;
        let name = |(column, name): (usize, &&str)| {
            if name.is_empty() {
                positional_name(column)
            } else {
                tidy(name)
            }
        };
        let mut sheet = Self {
            heading: Heading {
                file: grid.name.clone(),
                names: written.iter().enumerate().map(name).collect(),
                has_header: layout.header.is_some(),
                notes: grid.notes.clone(),
            },
            has_index: layout.header.is_some() && ["", "#", "№"].contains(&written[0]),
            grid,
            rows: Vec::new(),
            restarts: Vec::new(),
            damaged: Vec::new(),
            decimal: options.decimal,
            decimal_is_given: options.decimal.is_some(),
        };
        sheet.gather_rows(&layout, model.classes, kind, options)?;
        if let Some(header) = layout.header.map(|index| sheet.grid.rows[index])
            && options.header.is_none()
            && sheet.grid.cells(header).all(number::is_number)
        {
            sheet.note(format!(
                "took line {} for column names; give --header no if it is data",
                header.line
            ));
        }
        // A few names are little to guess a code page from.
        let encoding = sheet.grid.encoding.name();
        if options.encoding.is_none() && !encoding.starts_with("UTF") {
            sheet.note(format!(
                "read as {encoding}; give --encoding if names look wrong"
            ));
        }
        sheet.decimal = sheet.decimal.or_else(|| sheet.shown_decimal());
        Ok(sheet)
    }

    /// The start of a message about a cell.
    pub fn at(&self, row: Row, column: usize) -> String {
        format!("{}, {}", self.grid.at(row), self.title(column))
    }

    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.rows
            .iter()
            .map(move |&row| self.grid.cell(row, column))
    }

    /// The value of a cell if it is a number that needs no option to read.
    pub fn value(&self, cell: &str) -> Option<f64> {
        if let Some(value) = self.decimal.and_then(|mark| number::parse(cell, mark)) {
            return Some(value);
        }
        match number::read(cell) {
            Reading::Plain(value) | Reading::Marked(_, value) if !self.decimal_is_given => {
                Some(value)
            }
            _ => None,
        }
    }

    /// The given columns of every row, row after row, with NaN for a missing cell.
    pub fn numbers(&self, columns: &[usize]) -> Result<Vec<f64>> {
        let mut values = Vec::with_capacity(self.rows.len() * columns.len());
        for &row in &self.rows {
            for &column in columns {
                let cell = self.grid.cell(row, column);
                values.push(match self.value(cell) {
                    Some(value) if value.abs() <= MAX_MAGNITUDE => value,
                    None if number::is_missing(cell) => f64::NAN,
                    _ => bail!(
                        "{}: {} {}",
                        self.at(row, column),
                        quoted(cell),
                        self.fault(cell)
                    ),
                });
            }
        }
        Ok(values)
    }

    fn fault(&self, cell: &str) -> String {
        match number::read(cell) {
            _ if self.value(cell).is_some() => format!(
                "is over the limit of ±{MAX_MAGNITUDE:e}; correct it or leave the cell empty"
            ),
            Reading::Either { point, comma } => {
                format!("could be {point} or {comma}; give --decimal point or --decimal comma")
            }
            Reading::Marked(..) => {
                "does not have the decimal mark that --decimal gives; correct one of them"
                    .to_owned()
            }
            _ if cell.contains([';', '\t', '|']) || cell.split(' ').all(number::is_number) => {
                "is not a number; name the character between cells with --delimiter".to_owned()
            }
            _ => "is not a number; correct it, or leave the cell empty to use the column's mean"
                .to_owned(),
        }
    }

    /// The decimal mark, if the numbers show one and only one.
    fn shown_decimal(&self) -> Option<Decimal> {
        // Semicolons come from the countries where 1.234 can be a whole number.
        if self.grid.delimiter != b';' && !self.grid.has_commas() {
            return Some(Decimal::Point);
        }
        let mut shown = None;
        let cells = self.rows.iter().flat_map(|&row| self.grid.cells(row));
        for cell in cells.filter(|cell| cell.contains(['.', ','])) {
            let other = |mark| if mark == Decimal::Point { '.' } else { ',' };
            let settled = shown.is_some_and(|mark| {
                cell.bytes()
                    .filter(|byte| b".,".contains(byte))
                    .eq([other(mark) as u8])
            });
            if !settled
                && let Reading::Marked(mark, _) = number::read(cell)
                && *shown.get_or_insert(mark) != mark
            {
                return None;
            }
        }
        let only_points = || {
            !self
                .rows
                .iter()
                .flat_map(|&row| self.grid.cells(row))
                .any(|cell| cell.contains(',') && number::is_number(cell))
        };
        shown.or_else(|| (self.grid.delimiter != b';' && only_points()).then_some(Decimal::Point))
    }

    /// Blames a row's `broken` cell, or else its width.
    fn refusal(&self, row: Row, broken: Option<usize>) -> anyhow::Error {
        let (grid, width) = (&self.grid, self.names.len());
        if let Some(column) = broken {
            let cell = grid.cell(row, column);
            return anyhow!(
                "{}: {} {}",
                self.at(row, column),
                quoted(cell),
                self.fault(cell)
            );
        }
        anyhow!(
            "{}: the row has {} where the table has {}; correct the row, or give --delimiter if cells are not separated by {:?}",
            grid.at(row),
            counted(if row.len < width { row.len } else { row.filled }, "cell"),
            counted(width, "column"),
            char::from(grid.delimiter)
        )
    }

    /// Puts one column, with a cell for each row, in the place of several.
    pub fn merge(&mut self, columns: &[usize], name: String, cells: &[&str]) -> usize {
        let kept: Vec<usize> = (0..self.names.len())
            .filter(|column| !columns.contains(column))
            .collect();
        let mut grid = Grid::new(
            self.grid.name.clone(),
            self.grid.encoding,
            self.grid.delimiter,
        );
        for (&row, &cell) in self.rows.iter().zip(cells) {
            grid.push(
                kept.iter()
                    .map(|&column| self.grid.cell(row, column))
                    .chain([cell]),
                row.line,
                row.after_blank,
            );
        }
        self.names = kept
            .iter()
            .map(|&column| self.names[column].clone())
            .chain([name])
            .collect();
        (self.rows, self.grid) = (grid.rows.clone(), grid);
        kept.len()
    }

    /// Keeps the data rows. A table must have no row of the wrong width, and a recording few.
    fn gather_rows(
        &mut self,
        layout: &Layout,
        classes: &[String],
        kind: Kind,
        options: &ReadOptions,
    ) -> Result<()> {
        let grid = &self.grid;
        let width = self.names.len();
        let (top, body) = grid.rows.split_at(layout.start);
        let footer = body
            .iter()
            .rev()
            .take_while(|&&row| is_footer(grid, body, row, width, classes))
            .count();
        let (body, footer) = body.split_at(body.len() - footer);
        let above = top
            .iter()
            .enumerate()
            .filter(|&(index, &row)| Some(index) != layout.header && !layout.is_comment(grid, row));
        let mut skipped: Vec<Row> = above.map(|(_, &row)| row).collect();
        let inspector =
            (kind == Kind::Recording).then(|| Inspector::new(grid, layout, &self.heading, options));
        let (mut after_blank, mut faults) = (false, Vec::new());
        for (index, &row) in body.iter().enumerate() {
            after_blank |= row.after_blank;
            // A board that restarts, or files joined end to end, repeat the lines at the top.
            let same = |&above: &Row| {
                above.filled == row.filled
                    && grid
                        .cells(above)
                        .zip(grid.cells(row))
                        .all(|(a, b)| a.eq_ignore_ascii_case(b))
            };
            if top.iter().any(same) && !grid.cells(row).all(number::is_number) {
                self.restarts.push(self.rows.len());
            } else if layout.is_comment(grid, row) {
                continue;
            } else if inspector
                .as_ref()
                .is_some_and(|inspector| inspector.is_for_people(body, index))
            {
                self.restarts.push(self.rows.len());
                skipped.push(row);
            } else {
                let (is_last, fits) = (
                    index + 1 == body.len(),
                    row.filled <= width && width <= row.len,
                );
                let is_part = !fits || (is_last && is_cut_off(grid, row, width));
                if inspector.is_some() && (index == 0 || is_last) && row.filled <= width && is_part
                {
                    skipped.push(row);
                    continue;
                }
                let mut row = row;
                row.after_blank = std::mem::take(&mut after_blank);
                let broken = inspector
                    .as_ref()
                    .and_then(|inspector| inspector.broken_cell(row));
                if fits && broken.is_none() {
                    self.rows.push(row);
                    continue;
                }
                self.damaged.push((self.rows.len(), row));
                faults.push(broken.filter(|_| fits));
                if inspector.is_none() || damage::is_too_much(faults.len(), body.len()) {
                    return Err(self.refusal(self.damaged[0].1, faults[0]));
                }
            }
        }
        if let (true, Some(&(_, row))) = (self.rows.is_empty(), self.damaged.first()) {
            return Err(self.refusal(row, faults[0]));
        }
        ensure!(!self.rows.is_empty(), NoNumbers::below_names(grid));
        skipped.extend(footer.iter().filter(|&&row| !layout.is_comment(grid, row)));
        if let Some(&first) = skipped.first() {
            let note = format!(
                "skipped {} with no row of data, starting with line {} ({})",
                counted(skipped.len(), "line"),
                first.line,
                quoted(grid.cell(first, 0))
            );
            self.note(note);
        }
        Ok(())
    }
}

/// One name a column, which is empty where the file gives none.
fn written_names<'a>(grid: &'a Grid, layout: &Layout) -> Result<Vec<&'a str>> {
    let Some(header) = layout.header.map(|index| grid.rows[index]) else {
        let rows = grid.rows[layout.start..]
            .iter()
            .filter(|&&row| !layout.is_comment(grid, row));
        // The last columns may be empty in most rows.
        let shortest = rows.clone().map(|row| row.len).min().unwrap_or(0);
        let longest = rows.map(|row| row.filled).max().unwrap_or(0);
        return Ok(vec![""; layout.width.max(shortest.min(longest))]);
    };
    let mut names = header_cells(grid, header);
    if names.len() < layout.width && header.len >= layout.width {
        names.resize(layout.width, "");
    } else if names.len() + 1 == layout.width && has_row_numbers(grid, layout) {
        // R's write.table gives its row names no cell in the header.
        names.insert(0, "");
    }
    ensure!(
        names.len() >= layout.width,
        "{}: the header has {} but the rows have {} cells; correct it, or give --delimiter, or --header no if the line is a title",
        grid.at(header),
        counted(names.len(), "name"),
        layout.width
    );
    Ok(names)
}

fn has_row_numbers(grid: &Grid, layout: &Layout) -> bool {
    let mut rows = grid.rows[layout.start..].iter().zip(1usize..);
    rows.all(|(&row, number)| grid.cell(row, 0).parse() == Ok(number))
}

/// Whether a row at the end is a remark or a spreadsheet's totals.
fn is_footer(grid: &Grid, body: &[Row], row: Row, width: usize, classes: &[String]) -> bool {
    const SUMMARIES: [&str; 6] = ["total", "totals", "grandtotal", "sum", "mean", "average"];
    let summary = |(column, cell): (usize, &str)| {
        SUMMARIES.contains(&fold(cell).trim_end_matches(':'))
            && !classes.iter().any(|class| fold(class) == fold(cell))
            && body
                .iter()
                .filter(|&&other| grid.cell(other, column) == cell)
                .count()
                == 1
    };
    let first = grid.cell(row, 0);
    let remark = (first.contains(char::is_alphabetic) || first.starts_with("```"))
        && first.parse::<f64>().is_err()
        && !number::is_number(first)
        && width > 1
        && (row.filled == 1
            || (row.len != width
                && grid
                    .cells(row)
                    .filter(|cell| number::is_number(cell))
                    .count()
                    * 2
                    < row.filled));
    remark || grid.cells(row).enumerate().any(summary)
}

/// Whether the line stops before its last number: just after the delimiter, or after a sign.
fn is_cut_off(grid: &Grid, row: Row, width: usize) -> bool {
    grid.cell(row, width - 1) == "-"
        || (row.filled < width
            && grid
                .rows
                .iter()
                .all(|other| other.line == row.line || other.filled != row.filled))
}

/// The cells of a file, in whichever format it has them.
fn cells(path: &Path, options: &ReadOptions) -> Result<Grid> {
    foreign::refuse(path)?;
    let grid = if workbook::is_one(path) {
        workbook::read(path)
    } else {
        delimited::read(path, options)
    }?;
    ensure!(
        !grid.rows.is_empty(),
        NoNumbers(format!("{} is empty; it needs rows of numbers", grid.name))
    );
    Ok(grid)
}
