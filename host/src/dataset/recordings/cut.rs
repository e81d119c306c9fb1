//! Cuts a recording's rows into examples.

use std::fmt;
use std::ops::Range;

use anyhow::{Result, bail, ensure};

use crate::output::text::counted;
use crate::read::layout::commonest;
use crate::read::recording::{Form, Recording};

/// Why a recording that marks no examples gave none. They may yet be found in its readings.
#[derive(Clone, Debug, PartialEq)]
pub struct Unmarked(String);

impl fmt::Display for Unmarked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// How a set is cut.
#[derive(Clone, Copy)]
pub struct Knife {
    pub window: Option<usize>,
    /// The usual rows of a model's examples. They tell one example from many that lack blank lines.
    pub trained_rows: Option<usize>,
    /// Whether classes have several files, so that one which marks no examples is one.
    pub has_takes: bool,
}

impl Knife {
    /// The rows of each example in a file.
    pub fn cut(self, recording: &mut Recording) -> Result<Vec<Range<usize>>> {
        let whole = vec![0..recording.rows(); 1];
        let is_log = recording.stretches.len() > 1 && recording.has_labels();
        if recording.form == Form::Lines {
            return Ok(split(
                recording.rows(),
                recording.marks.blanks.iter().copied(),
            ));
        }
        let Some(window) = self.window else {
            let is_take =
                self.has_takes || (self.trained_rows.is_some() && recording.form != Form::Text);
            // A take is judged by its own lines alone.
            return match between_blank_lines(
                recording,
                self.trained_rows.filter(|_| !is_take || is_log),
            ) {
                Err(_) if is_take && !is_log && !has_examples(recording) => Ok(whole),
                examples => examples,
            };
        };
        ensure!(window > 0, "--window must be at least 1");
        let rows = recording.rows();
        if !self.has_takes && recording.stretches.len() == 1 {
            ensure!(
                rows >= window,
                "{} has {}, too few for one window of {window}; record more, or give a smaller --window",
                recording.heading.file,
                counted(rows, "row")
            );
            if let (rest @ 1.., Form::Text) = (rows % window, recording.form) {
                let line = recording.line(rows - rest);
                recording.heading.note(format!("left out the last window, from line {line}, which is cut off after {rest} of {window} rows"));
            }
        }
        let windows = |rows: Range<usize>| {
            (0..rows.len() / window)
                .map(move |index| rows.start + index * window..rows.start + (index + 1) * window)
        };
        Ok(recording
            .stretches
            .iter()
            .flat_map(|stretch| windows(stretch.rows.clone()))
            .collect())
    }
}

/// Whether it has more blank lines than a stray or two, but not one after every row.
fn has_examples(recording: &Recording) -> bool {
    let blanks = recording.marks.blanks.len();
    blanks > 3 && 2 * blanks < recording.rows()
}

fn between_blank_lines(
    recording: &mut Recording,
    trained_rows: Option<usize>,
) -> Result<Vec<Range<usize>>> {
    const REMEDY: &str =
        "put a blank line after each example, or give their length with --window ROWS";
    let rows = recording.rows();
    let mut blocks = split(rows, recording.marks.blanks.iter().copied());
    // Some sketches print the header or a message before each example. One or two are only restarts.
    let by_headers = split(rows, recording.marks.restarts.iter().copied());
    let are_alike = by_headers.len() > 1
        && by_headers
            .iter()
            .all(|block| block.len() == by_headers[0].len());
    if blocks.len() == 1 && (by_headers.len() > 3 || are_alike) {
        blocks = by_headers;
    }

    let lengths = || blocks.iter().map(Range::len);
    let mode = commonest(lengths()).unwrap_or(rows);
    let agreeing = lengths().filter(|&length| length == mode).count();
    let fixed = agreeing > 1 && 2 * agreeing >= blocks.len();
    let usual = if fixed { mode } else { median(lengths()) };
    let name = &recording.heading.file;
    match trained_rows {
        Some(trained) if blocks.len() <= 3 && usual >= 2 * trained => bail!(Unmarked(format!(
            "{name} has {} between blank lines where the model's examples have {trained}; put a blank line after each example, or give --window {trained}, or --events",
            counted(usual, "row")
        ))),
        Some(trained) => ensure!(
            usual < 2 * trained && 4 * usual >= trained,
            "{name} has {} between blank lines where the model's examples have {trained}; put a blank line after each example, or give --window {trained}",
            counted(usual, "row")
        ),
        // A stray blank line or two in an unbroken recording must not make it a few examples.
        None if recording.form != Form::Text => bail!(Unmarked(format!(
            "{name} is the only recording of its class; give --window ROWS to cut it into examples"
        ))),
        None => ensure!(
            usual > 1 && (fixed || blocks.len() > 3),
            Unmarked(format!(
                "{name} does not show where its examples start and end; {REMEDY}"
            ))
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
            "{name}, line {}: this example has {} rows where others have {usual}; {REMEDY}",
            recording.line(block.start),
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
            let line = recording.line(example.start);
            recording.heading.note(format!(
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

/// The upper median, or 0 of no values.
pub fn median(values: impl Iterator<Item = usize>) -> usize {
    let mut values: Vec<usize> = values.collect();
    values.sort_unstable();
    values.get(values.len() / 2).copied().unwrap_or(0)
}
