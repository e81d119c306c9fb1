//! CSV and its relatives: text in which a delimiter parts the cells of each line.

use std::borrow::Cow;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use csv::{Reader, ReaderBuilder, StringRecord};

use super::grid::{Grid, trimmed};
use super::limits::{MAX_CELLS, MAX_COLUMNS, MAX_ROWS};
use super::number::is_number;
use super::options::ReadOptions;
use super::{foreign, plotter, text};

pub fn read(path: &Path, options: &ReadOptions) -> Result<Grid> {
    let name = text::name(path);
    let (text, encoding) = text::read(path, options.encoding)?;
    foreign::refuse_text(&name, &text)?;
    let text = without_monitor_times(&text);
    let text = without_terminators(&text);
    let channels = plotter::channels(&text);
    let delimiter = if channels.is_some() {
        b':'
    } else {
        options.delimiter.unwrap_or_else(|| delimiter(&text))
    };
    let mut grid = Grid::new(name, encoding, delimiter);
    check_size(&grid, &text)?;
    match channels {
        Some(channels) => plotter::split(&text, &channels, &mut grid),
        None => split(&mut grid, &text)?,
    }
    Ok(grid)
}

fn split(grid: &mut Grid, text: &str) -> Result<()> {
    let mut reader = reader(text, grid.delimiter);
    let mut record = StringRecord::new();
    let mut after_blank = false;
    loop {
        let start = reader.position().clone();
        if !reader
            .read_record(&mut record)
            .map_err(|error| anyhow!("{}: {error}", grid.name))?
        {
            return Ok(());
        }
        // The CSV reader passes over empty lines, but they separate a recording's examples.
        let source = &text.as_bytes()[start.byte() as usize..reader.position().byte() as usize];
        let blanks = source.iter().take_while(|&&byte| byte == b'\n').count();
        let row = grid.push(
            record.iter(),
            start.line() as u32 + blanks as u32,
            after_blank || blanks > 0,
        );
        ensure!(
            !record.as_slice().contains('\n')
                || source.iter().filter(|&&byte| byte == b'"').count() % 2 == 0,
            "{}: a quote is opened and never closed; close or remove it",
            grid.at(row)
        );
        // The exact limit is checked once the label and ids are known.
        ensure!(
            row.filled <= 2 * MAX_COLUMNS,
            "{}: {} columns are over the limit of {MAX_COLUMNS}; use fewer",
            grid.at(row),
            row.filled
        );
        after_blank = row.filled == 0;
    }
}

/// Refuses a file past the limits before any of it is stored.
fn check_size(grid: &Grid, text: &str) -> Result<()> {
    let (text, mut rows, mut cells) = (text.trim_matches([' ', '\n']).as_bytes(), 1_u32, 1_u32);
    // With no branch and no state but the sums, it takes many bytes at a time.
    for (&previous, &byte) in text.iter().zip(text.get(1..).unwrap_or_default()) {
        let ends_row = (byte == b'\n') & (previous != b'\n');
        let padding = (byte == b' ') & ((previous == b' ') | (previous == b'\n'));
        rows += u32::from(ends_row);
        cells += u32::from(ends_row | ((byte == grid.delimiter) & !padding));
    }
    let (rows, cells) = (rows as usize, cells as usize);
    // One row may be a header.
    ensure!(
        rows <= MAX_ROWS + 1,
        "{} has {rows} lines, over the limit of {MAX_ROWS} rows; use a sample of them",
        grid.name
    );
    ensure!(
        cells <= MAX_CELLS,
        "{} has {cells} cells, over the limit of {MAX_CELLS}; use a sample of its rows",
        grid.name
    );
    Ok(())
}
/// Removes the "12:34:56.789 -> " that the Arduino serial monitor can put before each line.
fn without_monitor_times(text: &str) -> Cow<'_, str> {
    const SHAPE: &[u8] = b"00:00:00.000 ->";
    fn strip(line: &str) -> Option<&str> {
        let (time, rest) = line.split_at_checked(SHAPE.len())?;
        let shape = time
            .bytes()
            .map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
        shape.eq(SHAPE.iter().copied()).then_some(rest)
    }
    if !text.lines().take(20).any(|line| strip(line).is_some()) {
        return Cow::Borrowed(text);
    }
    text.split_inclusive('\n')
        .map(|line| strip(line).unwrap_or(line))
        .collect()
}

/// Removes the semicolon with which some loggers end each line of commas.
fn without_terminators(text: &str) -> Cow<'_, str> {
    fn strip(line: &str) -> Option<&str> {
        line.trim_end()
            .strip_suffix(';')
            .filter(|rest| !rest.contains(';'))
    }
    let sample = || text.lines().filter(|line| !line.is_empty()).take(50);
    let ended = sample()
        .filter_map(strip)
        .filter(|line| line.matches(',').count() > 1);
    if 2 * ended.count() <= sample().count() {
        return Cow::Borrowed(text);
    }
    text.lines()
        .flat_map(|line| [strip(line).unwrap_or(line), "\n"])
        .collect()
}

/// The delimiter that most lines vote for. A line's is that which leaves the most digits in cells that are
/// numbers, and then the most such cells.
///
/// A general sniffer goes by the count of cells, to which a decimal comma in each is a delimiter and
/// columns that are aligned by spaces are one.
fn delimiter(text: &str) -> u8 {
    /// The last wins a tie.
    const DELIMITERS: &[u8; 5] = b" |\t;,";
    const VOTING_LINES: usize = 100;
    let mut votes = [0; DELIMITERS.len()];
    // From the end, since titles and export details lie at the top.
    let lines = text
        .lines()
        .rev()
        .filter(|line| line.contains(|c: char| c.is_ascii_digit()));
    for line in lines.take(VOTING_LINES) {
        let numbers = |index: usize| {
            let mut is_quoted = false;
            let cells = line.split(|c| {
                is_quoted ^= c == '"';
                !is_quoted && c == char::from(DELIMITERS[index])
            });
            let cells = cells.map(|cell| trimmed(cell).trim_matches('"'));
            let numbers = cells.filter(|cell| is_number(cell) && !cell.ends_with(','));
            numbers.fold((0, 0), |(digits, cells), cell| {
                (
                    digits + cell.bytes().filter(u8::is_ascii_digit).count(),
                    cells + 1,
                )
            })
        };
        let scores = (0..DELIMITERS.len()).map(|index| (numbers(index), index));
        if let Some(((1.., _), best)) = scores.max() {
            votes[best] += 1;
        }
    }
    let winner = votes.iter().zip(DELIMITERS).max_by_key(|&(votes, _)| votes);
    winner.map_or(b',', |(_, &delimiter)| delimiter)
}

fn reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}
