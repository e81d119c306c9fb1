//! The first sheet of an Excel workbook, as a grid.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::grid::Grid;
use super::limits::{MAX_CELLS, MAX_COLUMNS, MAX_FILE_BYTES};
use super::text;
use crate::output::text::{listed, quoted};

/// It unpacks to about ten times that.
const MAX_WORKBOOK_BYTES: usize = 100 << 20;

pub fn is_one(path: &Path) -> bool {
    ["xlsx", "xlsm"].contains(&text::ending(path).as_str())
}

pub fn read(path: &Path) -> Result<Grid> {
    let (name, bytes) = (text::name(path), text::bytes(path)?);
    ensure!(
        bytes.len() <= MAX_WORKBOOK_BYTES,
        "{name} is over a workbook's limit of {} MiB; save it as CSV",
        MAX_WORKBOOK_BYTES >> 20
    );
    let unreadable = |error| {
        anyhow!(
            "{name} cannot be read as a workbook ({error}); save it again as .xlsx with no password, or as CSV"
        )
    };
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let shown = workbook.sheets_metadata().iter().filter(|sheet| {
        (sheet.typ, sheet.visible) == (SheetType::WorkSheet, SheetVisible::Visible)
    });
    let sheets: Vec<String> = shown.map(|sheet| sheet.name.clone()).collect();
    let (first, others) = sheets
        .split_first()
        .with_context(|| format!("{name} has no sheet of cells"))?;

    let mut grid = Grid::new(name.clone(), encoding_rs::UTF_8, b',');
    if !others.is_empty() {
        grid.notes.push(
            format!(
                "{name}: read the sheet {}, and not {}",
                quoted(first),
                listed(others)
            )
            .into(),
        );
    }
    // Cell by cell, since one far cell would make the whole range vast.
    let mut reader = workbook.worksheet_cells_reader(first).map_err(unreadable)?;
    let (mut cells, mut width, mut size) = (Vec::new(), 0, 0);
    while let Some(cell) = reader.next_cell().map_err(unreadable)? {
        let ((row, column), text) = (cell.get_position(), written(cell.get_value()));
        if !text.is_empty() {
            (width, size) = (width.max(column as usize + 1), size + text.len() as u64);
            cells.push((row, column as usize, text));
        }
        ensure!(
            width <= MAX_COLUMNS && cells.len() <= MAX_CELLS && size <= MAX_FILE_BYTES,
            "{name} is over the limit of {MAX_CELLS} cells; use a sample of its rows"
        );
    }
    let rows = cells.chunk_by(|a, b| a.0 == b.0);
    let margin = cells.iter().map(|cell| cell.1).min().unwrap_or(0);
    ensure!(
        rows.clone().count() * (width - margin) <= MAX_CELLS,
        "{name} is over the limit of {MAX_CELLS} cells; clear the cells that lie far from its table"
    );
    let mut next = 0;
    for row in rows {
        let mut line = vec![""; width - margin];
        row.iter()
            .for_each(|(_, column, text)| line[column - margin] = text);
        grid.push(
            line.into_iter(),
            row[0].0.saturating_add(1),
            row[0].0 > next,
        );
        next = row[0].0.saturating_add(1);
    }
    Ok(grid)
}

/// A cell as a CSV file would have it.
fn written(value: &DataRef<'_>) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::SharedString(text) => text::composed(text).into_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text::composed(text).into_owned()
        }
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{milli:03}")
        }
    }
}
