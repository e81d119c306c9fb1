//! The file of results: CSV with one row a run.
//!
//! Columns are found by name. `format` comes last, so that a row which was cut short never reads
//! as a whole one.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use csv::{ErrorKind, ReaderBuilder, StringRecord, Trim, WriterBuilder};
use serde::{Deserialize, Serialize};

use crate::output::text::printable;
use crate::research::parity::{Outcome, Setup};

/// Rises only with a change that an earlier release would misread.
pub const FORMAT: u32 = 1;
const MAX_FILE_BYTES: u64 = 1 << 28;

/// A run's place in its sweep.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// Tells the shards of one sweep from those of another.
    pub grid: String,
    /// From 1 to `runs`.
    pub run: usize,
    pub runs: usize,
    pub format: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    pub setup: Setup,
    pub outcome: Outcome,
    pub place: Place,
    /// Where it was read from.
    pub line: u64,
}

/// Values by the name of their column, spelt as they are written.
pub type Cells = BTreeMap<String, String>;

pub fn cells(fields: &impl Serialize) -> Result<Cells> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.serialize(fields)?;
    let text = writer.into_inner()?;
    let mut reader = csv::Reader::from_reader(text.as_slice());
    Ok(reader.deserialize().next().context("there is no row")??)
}

impl Row {
    pub fn fields(&self) -> (&Setup, &Outcome, &Place) {
        (&self.setup, &self.outcome, &self.place)
    }
}

pub fn to_csv<'a>(rows: impl IntoIterator<Item = &'a Row>, with_header: bool) -> Result<Vec<u8>> {
    let mut writer = WriterBuilder::new()
        .has_headers(with_header)
        .from_writer(Vec::new());
    for row in rows {
        writer.serialize(row.fields())?;
    }
    Ok(writer.into_inner()?)
}

/// The bytes of an open file. On Windows, only the handle that holds a lock can read.
pub fn contents(path: &Path, file: &File) -> Result<Vec<u8>> {
    let (name, mut bytes) = (path.display(), Vec::new());
    let size = file.take(MAX_FILE_BYTES).read_to_end(&mut bytes);
    ensure!(
        (size.with_context(|| format!("cannot read {name}"))? as u64) < MAX_FILE_BYTES,
        "{name} is larger than any sweep's results; name another file"
    );
    Ok(bytes)
}

/// A file as it was read.
pub struct Results {
    pub rows: Vec<Row>,
    /// A column that this release does not write.
    pub foreign_column: Option<String>,
}

impl Results {
    pub fn read(path: &Path) -> Result<Self> {
        let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        Self::parse(path, &contents(path, &file)?)
    }

    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self> {
        let file = path.display();
        let mut reader = ReaderBuilder::new()
            .flexible(true)
            .trim(Trim::All)
            .from_reader(bytes);
        let header = StringRecord::from_byte_record_lossy(reader.byte_headers()?.clone());
        let format = header.iter().position(|name| name == "format");
        ensure!(
            bytes.is_empty() || (format.is_some() && header.iter().any(|name| name == "grid")),
            "{file} does not hold a sweep's results with commas between the columns; name another file"
        );

        let mut rows = Vec::new();
        let mut records = reader.byte_records().peekable();
        while let Some(record) = records.next() {
            let record = record?;
            let line = record.position().map_or(0, csv::Position::line);
            let record = StringRecord::from_byte_record_lossy(record);
            let version = format.and_then(|column| record.get(column)).unwrap_or("");
            let is_open_end = records.peek().is_none() && !bytes.ends_with(b"\n");
            if (is_open_end && version.is_empty()) || record.iter().all(str::is_empty) {
                continue;
            }
            ensure!(
                record.len() == header.len(),
                "{file}, line {line}: there are {} cells for {} columns; remove the line",
                record.len(),
                header.len()
            );
            if let Some(later) = version.parse::<u32>().ok().filter(|&found| found > FORMAT) {
                bail!("{file}, line {line}: format {later} needs a later release of mfld");
            }
            let row = Row::parse(&record, &header, line);
            rows.push(row.map_err(|cause| anyhow!("{file}, line {line}{cause}"))?);
        }

        let known = cells(&Row::default().fields())?;
        let foreign = header.iter().find(|name| !known.contains_key(*name));
        Ok(Self {
            rows,
            foreign_column: foreign.map(printable),
        })
    }

    /// The rows of a file that is about to be replaced, which must hold nothing else.
    pub fn into_all_rows(self, path: &Path) -> Result<Vec<Row>> {
        if let Some(column) = self.foreign_column {
            bail!(
                "{} has a column \"{column}\" that writing to it would lose; remove the column, or name another file",
                path.display()
            );
        }
        Ok(self.rows)
    }
}

impl Row {
    /// The error goes after the line's number.
    fn parse(record: &StringRecord, header: &StringRecord, line: u64) -> Result<Self, String> {
        let explain = |error: csv::Error| match error.kind() {
            ErrorKind::Deserialize { err, .. } => {
                let column = err.field().and_then(|column| header.get(column as usize));
                let column = column.map_or(String::new(), |name| format!(", column {name}"));
                printable(&format!("{column}: {}; correct or remove it", err.kind()))
            }
            _ => format!(": {error}"),
        };
        Ok(Self {
            setup: record.deserialize(Some(header)).map_err(explain)?,
            outcome: record.deserialize(Some(header)).map_err(explain)?,
            place: record.deserialize(Some(header)).map_err(explain)?,
            line,
        })
    }
}
