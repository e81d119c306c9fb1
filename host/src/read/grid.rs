//! Rows of trimmed cells, in which every format of table ends.

use crate::error::Problem;
use encoding_rs::Encoding;

/// Every row of a file that is not empty.
pub struct Grid {
    /// What messages call the file.
    pub name: String,
    pub encoding: &'static Encoding,
    pub delimiter: u8,
    pub rows: Vec<Row>,
    /// The files that it was joined from, if it was.
    pub files: Vec<File>,
    pub notes: Vec<Problem>,
    /// All cells, end to end. The limit on a file's size keeps offsets within 32 bits.
    text: String,
    /// Cell i is `text[bounds[i]..bounds[i + 1]]`.
    bounds: Vec<u32>,
}

#[derive(Clone)]
pub struct File {
    pub name: String,
    /// Who or what its rows came from.
    pub group: String,
}

/// A row's place in the file and in its [`Grid`].
#[derive(Clone, Copy)]
pub struct Row {
    first: u32,
    /// The number of cells.
    pub len: usize,
    /// The number of cells up to the last one that is not empty.
    pub filled: usize,
    pub line: u32,
    /// Its place among the grid's files.
    pub file: u32,
    pub after_blank: bool,
}

impl Grid {
    pub fn new(name: String, encoding: &'static Encoding, delimiter: u8) -> Self {
        Self {
            name,
            encoding,
            delimiter,
            rows: Vec::new(),
            files: Vec::new(),
            notes: Vec::new(),
            text: String::new(),
            bounds: vec![0],
        }
    }

    /// A cell, which is empty past the end of its row.
    pub fn cell(&self, row: Row, column: usize) -> &str {
        if column >= row.len {
            return "";
        }
        let index = row.first as usize + column;
        &self.text[self.bounds[index] as usize..self.bounds[index + 1] as usize]
    }

    /// A row's cells, without the empty ones at its end.
    pub fn cells(&self, row: Row) -> impl Iterator<Item = &str> + Clone {
        (0..row.filled).map(move |column| self.cell(row, column))
    }

    /// Puts the usual mark for a missing value in the place of each of these.
    pub fn mark_missing(&mut self, marks: &[&str]) {
        let (old, mut start) = (std::mem::take(&mut self.text), 0);
        for end in &mut self.bounds[1..] {
            let cell = &old[std::mem::replace(&mut start, *end as usize)..*end as usize];
            let is_mark = marks.iter().any(|mark| mark.eq_ignore_ascii_case(cell));
            self.text.push_str(if is_mark { "?" } else { cell });
            *end = self.text.len() as u32;
        }
    }

    /// Whether any cell holds a comma.
    pub fn has_commas(&self) -> bool {
        self.text.contains(',')
    }

    /// The start of a message about a row.
    pub fn at(&self, row: Row) -> String {
        let file = self.files.get(row.file as usize);
        format!(
            "{}, line {}",
            file.map_or(&self.name, |file| &file.name),
            row.line
        )
    }

    /// Adds a row, unless all its cells are empty.
    pub fn push<'a>(
        &mut self,
        cells: impl Iterator<Item = &'a str>,
        line: u32,
        after_blank: bool,
    ) -> Row {
        let first = self.bounds.len() as u32 - 1;
        let mut row = Row {
            first,
            len: 0,
            filled: 0,
            line,
            file: self.files.len().saturating_sub(1) as u32,
            after_blank,
        };
        // Spaces align columns, so a run of them is one delimiter.
        for cell in cells.filter(|cell| self.delimiter != b' ' || !cell.is_empty()) {
            let cell = trimmed(cell);
            self.text.push_str(cell);
            self.bounds.push(self.text.len() as u32);
            row.len += 1;
            if !cell.is_empty() {
                row.filled = row.len;
            }
        }
        if row.filled > 0 {
            self.rows.push(row);
        }
        row
    }
}

/// A cell without its padding, or the quotes that padding hid from the CSV reader.
pub fn trimmed(cell: &str) -> &str {
    // Files joined end to end keep their byte-order marks.
    let padding = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}');
    let bare = cell.trim_matches(padding);
    match bare
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    {
        Some(inner) if cell.starts_with(padding) => inner.trim_matches(padding),
        _ => bare,
    }
}
