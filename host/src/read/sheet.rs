//! A file as named columns over rows of equal width.

use std::ops::{Deref, DerefMut};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use rayon::prelude::*;

use super::body::Body;
use super::damage::Inspector;
use super::grid::{File, Grid, Row};
use super::heading::{Heading, condensed, positional_name};
use super::layout::{Layout, NoNumbers, header_cells};
use super::limits::MAX_MAGNITUDE;
use super::names::{LABEL_NAMES, fold, tidy};
use super::number::{self, Reading};
use super::options::{Decimal, ReadOptions};
use super::{delimited, foreign, workbook};
use crate::error::{Parameter, Problem};
use crate::output::text::{counted, quoted};
use crate::runtime::threads::ROWS_PER_THREAD;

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
    /// The numbers that stand for a missing value.
    codes: Vec<f64>,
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
        let mut grid = cells(path, options)?;
        if let marks @ [_, ..] = &options.missing_marks()[..] {
            grid.mark_missing(marks);
        }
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
            codes: options.missing_numbers(),
        };
        let inspector = (kind == Kind::Recording)
            .then(|| Inspector::new(&sheet.grid, &layout, &sheet.heading, options));
        let width = sheet.names.len();
        sheet.take(Body::find(
            &sheet.grid,
            &layout,
            width,
            model.classes,
            inspector,
        ))?;
        if let Some(header) = layout.header.map(|index| sheet.grid.rows[index])
            && options.header.is_none()
            && sheet.grid.cells(header).all(number::is_number)
        {
            sheet.note(
                Problem::new(format!("took line {} for column names", header.line))
                    .give(Parameter::Header.is("no"))
                    .outcome("if it is data"),
            );
        }
        // A few names are little to guess a code page from.
        let encoding = sheet.grid.encoding.name();
        if options.encoding.is_none() && !encoding.starts_with("UTF") {
            sheet.note(
                Problem::new(format!("read as {encoding}"))
                    .give(Parameter::Encoding)
                    .outcome("if names look wrong"),
            );
        }
        sheet.decimal = sheet.decimal.or_else(|| sheet.shown_decimal());
        Ok(sheet)
    }

    /// The rows of several sheets, each with its group, in the columns of the `leader` among them.
    pub fn join(name: String, sheets: Vec<(String, Self)>, leader: usize) -> Result<Self> {
        let first = &sheets[leader].1;
        let mut grid = Grid::new(name.clone(), first.grid.encoding, b',');
        let mut notes = Vec::new();
        for (group, sheet) in &sheets {
            let place = |wanted: &String| {
                let mut names = sheet.names.iter();
                let exact = names.clone().position(|own| own == wanted);
                exact
                    .or_else(|| names.position(|own| fold(own) == fold(wanted)))
                    .with_context(|| {
                        format!(
                            "{} lacks the column {} of {}; give every file the same columns",
                            sheet.file,
                            quoted(wanted),
                            first.file
                        )
                    })
            };
            let columns = first.names.iter().map(place).collect::<Result<Vec<_>>>()?;
            grid.files.push(File {
                name: sheet.file.clone(),
                group: group.clone(),
            });
            for &row in &sheet.rows {
                grid.push(
                    columns.iter().map(|&column| sheet.grid.cell(row, column)),
                    row.line,
                    row.after_blank,
                );
            }
            notes.extend(sheet.notes.iter().cloned());
        }
        Ok(Self {
            heading: Heading {
                file: name,
                notes: condensed(notes),
                ..first.heading.clone()
            },
            rows: grid.rows.clone(),
            grid,
            restarts: Vec::new(),
            damaged: Vec::new(),
            codes: first.codes.clone(),
            ..*first
        })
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

    /// Whether a cell has a mark or a code for a missing number.
    pub fn lacks_number(&self, cell: &str) -> bool {
        let is_code = || {
            self.value(cell)
                .is_some_and(|value| self.codes.contains(&value))
        };
        number::is_missing(cell) || (!self.codes.is_empty() && is_code())
    }

    /// The given columns of every row, row after row, with NaN for a missing cell.
    pub fn numbers(&self, columns: &[usize]) -> Result<Vec<f64>, Problem> {
        let mut values = vec![0.0; self.rows.len() * columns.len()];
        let rows = values.par_chunks_mut(columns.len().max(1)).zip(&self.rows);
        let fault = rows
            .with_min_len(ROWS_PER_THREAD)
            .find_map_first(|(values, &row)| {
                for (place, &column) in values.iter_mut().zip(columns) {
                    let cell = self.grid.cell(row, column);
                    *place = match self.value(cell) {
                        Some(value) if self.codes.contains(&value) => f64::NAN,
                        Some(value) if value.abs() <= MAX_MAGNITUDE => value,
                        None if number::is_missing(cell) => f64::NAN,
                        _ => return Some((row, column)),
                    };
                }
                None
            });
        fault.map_or(Ok(values), |(row, column)| Err(self.fault(row, column)))
    }

    /// Why a cell cannot be read as a number.
    fn fault(&self, row: Row, column: usize) -> Problem {
        let cell = self.grid.cell(row, column);
        let says =
            |what: &str| Problem::new(format!("{}: {} {what}", self.at(row, column), quoted(cell)));
        let as_missing = |problem: Problem| {
            problem
                .advise("correct it")
                .give(Parameter::Missing.is(cell))
                .outcome("if it marks a missing value")
        };
        match number::read(cell) {
            _ if self.value(cell).is_some() => {
                as_missing(says(&format!("is over the limit of ±{MAX_MAGNITUDE:e}")))
            }
            Reading::Either { point, comma } => says("could be either of two numbers")
                .offer(Parameter::Decimal.is("point"), format!("it is {point}"))
                .offer(Parameter::Decimal.is("comma"), format!("it is {comma}")),
            Reading::Marked(..) => says("has another decimal mark than was given")
                .advise("correct it")
                .leave_out(Parameter::Decimal),
            _ if cell.contains([';', '\t', '|']) || cell.split(' ').all(number::is_number) => {
                says("is not a number").advise_with(
                    "name the character between cells with",
                    Parameter::Delimiter,
                )
            }
            _ => as_missing(says("is not a number")),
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
            return self.fault(row, column).into();
        }
        anyhow!(
            Problem::new(format!(
                "{}: the row has {} where the table has {}",
                grid.at(row),
                counted(if row.len < width { row.len } else { row.filled }, "cell"),
                counted(width, "column")
            ))
            .advise("correct the row")
            .give(Parameter::Delimiter)
            .outcome(format!(
                "if cells are not separated by {:?}",
                char::from(grid.delimiter)
            ))
        )
    }

    /// Takes away the rows that pass a test, and returns them.
    pub fn drop_rows(&mut self, test: impl Fn(&Self, Row) -> bool) -> Vec<Row> {
        let (dropped, kept) = self.rows.iter().partition(|&&row| test(self, row));
        self.rows = kept;
        dropped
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
        grid.files = std::mem::take(&mut self.grid.files);
        for (new, old) in grid.rows.iter_mut().zip(&self.rows) {
            new.file = old.file;
        }
        (self.rows, self.grid) = (grid.rows.clone(), grid);
        kept.len()
    }

    /// Takes the rows of `body`, unless it has a fault that cannot be passed over.
    fn take(&mut self, body: Body) -> Result<()> {
        if let Some((row, column)) = body.fault {
            return Err(self.refusal(row, column));
        }
        ensure!(!body.rows.is_empty(), NoNumbers::below_names(&self.grid));
        if let Some(&first) = body.skipped.first() {
            let note = format!(
                "skipped {} with no row of data, starting with line {} ({})",
                counted(body.skipped.len(), "line"),
                first.line,
                quoted(self.grid.cell(first, 0))
            );
            self.note(note);
        }
        (self.rows, self.restarts, self.damaged) = (body.rows, body.restarts, body.damaged);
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
        Problem::new(format!(
            "{}: the header has {} but the rows have {} cells",
            grid.at(header),
            counted(names.len(), "name"),
            layout.width
        ))
        .advise("correct it")
        .give(Parameter::Delimiter)
        .give(Parameter::Header.is("no"))
        .outcome("if the line is a title")
    );
    Ok(names)
}

fn has_row_numbers(grid: &Grid, layout: &Layout) -> bool {
    let mut rows = grid.rows[layout.start..].iter().zip(1usize..);
    rows.all(|(&row, number)| grid.cell(row, 0).parse() == Ok(number))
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
