//! Sensor recordings as Arduino sketches save them: a row a reading, and a file a class.
//!
//! Blank lines separate examples. If a `window` is given, it cuts them to that many rows and
//! blank lines mean nothing.

use std::collections::HashMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};

use super::classes::{self, Classes, fold};
use super::layout::commonest;
use super::sheet::{Kind, LABEL_NAMES, Sheet};
use super::wording::{counted, listed, quoted};
use super::{MAX_CELLS, MAX_CLASSES, MAX_NAME_BYTES, ReadOptions, Schema, columns};

/// Raw examples. The schema's columns are the channels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recordings {
    pub schema: Schema,
    /// Each example is row after row, and each row is in the order of `schema.columns`.
    pub examples: Vec<Vec<f64>>,
    /// One class an example, or nothing if the recording was read without labels.
    pub labels: Vec<u8>,
    /// What the user should know about how the files were read.
    pub notes: Vec<String>,
}

impl Recordings {
    /// The median number of rows in an example.
    pub fn typical_rows(&self) -> usize {
        let cells = median(self.examples.iter().map(Vec::len));
        cells.checked_div(self.schema.columns.len()).unwrap_or(0)
    }

    /// Adds a file's examples, from its `values` in the order of the schema.
    fn add(
        &mut self,
        mut sheet: Sheet,
        mut values: Vec<f64>,
        examples: &[Range<usize>],
        label: Option<u8>,
    ) {
        columns::fill(&mut sheet, &mut values, &self.schema.columns);
        let width = self.schema.columns.len();
        for rows in examples {
            self.examples
                .push(values[rows.start * width..rows.end * width].to_vec());
            self.labels.extend(label);
        }
        self.notes.append(&mut sheet.notes);
    }
}

/// Reads a folder to train on, and works out its schema. A file's name is its class.
pub fn read_training(
    folder: &Path,
    options: &ReadOptions,
    window: Option<usize>,
) -> Result<Recordings> {
    let mut recordings = Recordings::default();
    let files = class_files(folder, &mut recordings.notes)?;
    let spellings: HashMap<&str, usize> =
        files.iter().map(|(class, _)| (class.as_str(), 1)).collect();
    let Classes { names, notes } = Classes::new(&spellings);
    ensure!(
        names.len() > 1,
        "{} has only one class, {}; add a recording of another",
        folder.display(),
        listed(&names)
    );
    ensure!(
        names.len() <= MAX_CLASSES,
        "{} has {} classes, over the limit of {MAX_CLASSES}; put all examples of a class in one file",
        folder.display(),
        names.len()
    );
    recordings.notes.extend(
        notes
            .iter()
            .map(|note| format!("{}: {note}", folder.display())),
    );

    let mut sheets = read_sheets(&files, options, None)?;
    // A sketch prints its header only at the start, so some files may have missed it.
    let leader = sheets
        .iter()
        .position(|sheet| sheet.has_header)
        .unwrap_or(0);
    let owner = sheets[leader].grid.name.clone();
    let candidates = channel_candidates(&sheets[leader], options)?;
    let channels = columns::features(&mut sheets[leader], options, &candidates)?;
    let channel_names: Vec<String> = channels
        .iter()
        .map(|&column| sheets[leader].names[column].clone())
        .collect();
    let wanted = columns::describe(channel_names.iter(), std::iter::empty());
    let mut values = Vec::new();
    for sheet in &mut sheets {
        let mut candidates = channel_candidates(sheet, options)?;
        if candidates.len() > wanted.len() {
            candidates.retain(|&column| {
                channel_names.contains(&sheet.names[column]) && sheet.has_header
                    || columns::reason_to_leave_out(sheet, options, column).is_none()
            });
        }
        let channels = columns::locate(sheet, &candidates, &wanted, &owner)?;
        columns::refuse_text(sheet, &channels, false)?;
        values.push(sheet.numbers(&channels)?);
    }

    let indices = classes::indices(&names);
    let rows = values.iter().flat_map(|values| values.chunks(wanted.len()));
    recordings.schema = Schema {
        label: LABEL_NAMES[0].to_owned(),
        columns: columns::describe(channel_names.iter(), rows),
        classes: names,
    };
    for ((mut sheet, values), (class, _)) in sheets.into_iter().zip(values).zip(&files) {
        let examples = cut(&mut sheet, window, None)?;
        recordings.add(
            sheet,
            values,
            &examples,
            Some(indices[&classes::key(class)]),
        );
    }
    Ok(recordings)
}

/// Reads a folder in the channels and classes of a model.
///
/// `trained_rows` is the training set's [`Recordings::typical_rows`]. It tells one example from
/// many that lack blank lines.
pub fn read_labelled(
    folder: &Path,
    options: &ReadOptions,
    window: Option<usize>,
    schema: &Schema,
    trained_rows: usize,
) -> Result<Recordings> {
    let mut recordings = Recordings {
        schema: schema.clone(),
        ..Recordings::default()
    };
    let files = class_files(folder, &mut recordings.notes)?;
    let indices = classes::indices(&schema.classes);
    for (mut sheet, (class, _)) in read_sheets(&files, options, Some(schema))?
        .into_iter()
        .zip(&files)
    {
        let Some(&label) = indices.get(&classes::key(class)) else {
            bail!(
                "{}: {} is not one of the model's classes ({}); rename the file, or train with that class",
                sheet.grid.name,
                quoted(class),
                listed(&schema.classes)
            );
        };
        let values = in_channels_of(&mut sheet, options, schema)?;
        let examples = cut(&mut sheet, window, Some(trained_rows))?;
        recordings.add(sheet, values, &examples, Some(label));
    }
    Ok(recordings)
}

/// Reads one file, or standard input for `-`, in the channels of a model.
///
/// `trained_rows` is as for [`read_labelled`].
pub fn read_unlabelled(
    path: &Path,
    options: &ReadOptions,
    window: Option<usize>,
    schema: &Schema,
    trained_rows: usize,
) -> Result<Recordings> {
    let mut recordings = Recordings {
        schema: schema.clone(),
        ..Recordings::default()
    };
    let mut sheet = Sheet::read(path, options, Some(schema), Kind::Recording)?;
    let values = in_channels_of(&mut sheet, options, schema)?;
    let examples = cut(&mut sheet, window, Some(trained_rows))?;
    recordings.add(sheet, values, &examples, None);
    Ok(recordings)
}

/// The class and path of each recording in a folder, in an order that no file system changes.
fn class_files(folder: &Path, notes: &mut Vec<String>) -> Result<Vec<(String, PathBuf)>> {
    let name = folder.display();
    ensure!(
        !folder.is_file(),
        "{name} is a file; give a folder with one recording a class"
    );
    let entries = fs::read_dir(folder).and_then(|entries| entries.collect::<Result<Vec<_>, _>>());
    let (mut files, mut others) = (Vec::new(), Vec::new());
    for entry in entries.map_err(|error| anyhow!("cannot read {name}: {error}"))? {
        let (path, file_name) = (
            entry.path(),
            entry.file_name().to_string_lossy().into_owned(),
        );
        // Hidden files, and Excel's lock files.
        if file_name.starts_with('.') || file_name.starts_with("~$") {
            continue;
        }
        let (class, extension) = file_name.rsplit_once('.').unwrap_or_default();
        if path.is_dir()
            || !["csv", "tsv", "txt", "log"].contains(&fold(extension).as_str())
            || ["readme", "license", "licence", "notes", ""].contains(&fold(class).as_str())
        {
            others.push(file_name);
            continue;
        }
        ensure!(
            class.len() <= MAX_NAME_BYTES,
            "{}: the class's name is over the limit of {MAX_NAME_BYTES} bytes; shorten it",
            path.display()
        );
        files.push((class.to_owned(), path));
    }
    others.sort();
    ensure!(
        !files.is_empty(),
        "{name} has no recordings{}; give a folder with one CSV file a class",
        if others.is_empty() {
            String::new()
        } else {
            format!(", only {}", listed(&others))
        }
    );
    if !others.is_empty() {
        notes.push(format!("{name}: did not read {}", listed(&others)));
    }
    files.sort_by_cached_key(|(class, path)| (classes::key(class), path.clone()));
    Ok(files)
}

fn read_sheets(
    files: &[(String, PathBuf)],
    options: &ReadOptions,
    model: Option<&Schema>,
) -> Result<Vec<Sheet>> {
    let mut cells = 0;
    let read = |(_, path): &(String, PathBuf)| {
        let sheet = Sheet::read(path, options, model, Kind::Recording)?;
        cells += sheet.rows.len() * sheet.names.len();
        ensure!(
            cells <= MAX_CELLS,
            "{} takes its folder over the limit of {MAX_CELLS} cells; use fewer examples",
            sheet.grid.name
        );
        Ok(sheet)
    };
    files.iter().map(read).collect()
}

/// The columns that could be channels. Some sketches print the class in each row too.
fn channel_candidates(sheet: &Sheet, options: &ReadOptions) -> Result<Vec<usize>> {
    let label = options
        .label
        .as_ref()
        .map(|name| sheet.find("--label", name))
        .transpose()?;
    let mut candidates = columns::candidates(sheet, options, label)?;
    candidates.retain(|&column| {
        let first = sheet.grid.cell(sheet.rows[0], column);
        !(LABEL_NAMES.contains(&fold(&sheet.names[column]).as_str())
            && sheet.cells(column).all(|cell| cell == first))
    });
    Ok(candidates)
}

fn in_channels_of(sheet: &mut Sheet, options: &ReadOptions, schema: &Schema) -> Result<Vec<f64>> {
    let candidates = channel_candidates(sheet, options)?;
    let channels = columns::locate(sheet, &candidates, &schema.columns, "the model")?;
    sheet.numbers(&channels)
}

/// The rows of each example in a file. There is at least one.
fn cut(
    sheet: &mut Sheet,
    window: Option<usize>,
    trained_rows: Option<usize>,
) -> Result<Vec<Range<usize>>> {
    let Some(window) = window else {
        return between_blank_lines(sheet, trained_rows);
    };
    let rows = sheet.rows.len();
    ensure!(window > 0, "--window must be at least 1");
    ensure!(
        rows >= window,
        "{} has {}, too few for one window of {window}; record more, or give a smaller --window",
        sheet.grid.name,
        counted(rows, "row")
    );
    let rest = rows % window;
    if rest > 0 {
        let line = sheet.rows[rows - rest].line;
        sheet.note(format!("left out the last window, from line {line}, which is cut off after {rest} of {window} rows"));
    }
    Ok((0..rows / window)
        .map(|index| index * window..(index + 1) * window)
        .collect())
}

fn between_blank_lines(
    sheet: &mut Sheet,
    trained_rows: Option<usize>,
) -> Result<Vec<Range<usize>>> {
    const REMEDY: &str =
        "put a blank line after each example, or give their length with --window ROWS";
    let rows = sheet.rows.len();
    let mut blocks = split(rows, (0..rows).filter(|&row| sheet.rows[row].after_blank));
    // Some sketches print the header before each example. One or two repeats are only restarts.
    let by_headers = split(rows, sheet.restarts.iter().copied());
    if blocks.len() == 1 && by_headers.len() > 3 {
        blocks = by_headers;
    }

    let lengths = || blocks.iter().map(Range::len);
    let mode = commonest(lengths()).unwrap_or(rows);
    let agreeing = lengths().filter(|&length| length == mode).count();
    let fixed = agreeing > 1 && 2 * agreeing >= blocks.len();
    let usual = if fixed { mode } else { median(lengths()) };
    let name = &sheet.grid.name;
    match trained_rows {
        Some(trained) => ensure!(
            usual < 2 * trained && 4 * usual >= trained,
            "{name} has {} between blank lines where the model's examples have {trained}; put a blank line after each example, or give --window {trained}",
            counted(usual, "row")
        ),
        // A stray blank line or two in an unbroken recording must not make it a few examples.
        None => ensure!(
            usual > 1 && (fixed || blocks.len() > 3),
            "{name} does not show where its examples start and end; {REMEDY}"
        ),
    }

    // Gestures differ in length, but a fixed length that doubles has lost a blank line.
    let too_long = if fixed {
        usual + usual.div_ceil(2)
    } else {
        4 * usual
    };
    if let Some(block) = blocks.iter().find(|block| block.len() >= too_long) {
        bail!(
            "{}: this example has {} rows where others have {usual}; {REMEDY}",
            sheet.grid.at(sheet.rows[block.start]),
            block.len()
        );
    }
    // The same holds for a stray blank line within an example of fixed length.
    let mut examples: Vec<Range<usize>> = Vec::new();
    for block in blocks {
        match examples.last_mut() {
            Some(last) if fixed && last.len() + block.len() == usual => last.end = block.end,
            _ => examples.push(block),
        }
    }
    examples.retain(|example| {
        let at_an_end = example.start == 0 || example.end == rows;
        let whole = example.len() >= if fixed && at_an_end { usual } else { usual / 4 };
        if !whole {
            let line = sheet.rows[example.start].line;
            sheet.note(format!(
                "left out the example at line {line}, which is cut off after {} of {usual} rows",
                example.len()
            ));
        }
        whole
    });
    Ok(examples)
}

/// The stretches of `0..rows` between rising boundaries, none of them empty.
fn split(rows: usize, boundaries: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
    let mut start = 0;
    let stretches = boundaries
        .chain([rows])
        .map(|end| std::mem::replace(&mut start, end)..end);
    stretches.filter(|stretch| !stretch.is_empty()).collect()
}

fn median(values: impl Iterator<Item = usize>) -> usize {
    let mut values: Vec<usize> = values.collect();
    values.sort_unstable();
    values.get(values.len() / 2).copied().unwrap_or(0)
}
