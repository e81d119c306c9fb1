//! Cuts a recording's rows into the examples that it marks, or into windows of a given length.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::{Result, ensure};

use super::brief;
use crate::dataset::classes::key;
use crate::error::{Parameter, Problem};
use crate::output::text::counted;
use crate::read::layout::commonest;
use crate::read::recording::{Form, Recording};

/// Up to this many blocks of rows may be what a stray blank line or a reset left of one.
const FEW_BLOCKS: usize = 3;

/// Some rows of a recording, and the stretch whose class they have.
pub struct Example {
    pub rows: Range<usize>,
    pub stretch: usize,
}

pub enum Cut {
    Examples(Vec<Example>),
    /// The recording marks none. They may yet be found in its readings, and otherwise this is the error.
    Unmarked(Problem),
}

/// How a set is cut.
pub struct Knife {
    window: Option<usize>,
    /// The usual rows of a model's examples. They tell one example from many that lack blank lines.
    trained_rows: Option<usize>,
    /// Whether classes have several files, so that one which marks no examples is one.
    has_takes: bool,
    /// The lengths of the examples that the set marks, unless so few files do that they are strays.
    marked: Vec<usize>,
    /// The classes that are briefer than the window.
    brief: HashSet<String>,
}

impl Knife {
    pub fn new(
        recordings: &[Recording],
        window: Option<usize>,
        trained_rows: Option<usize>,
        has_takes: bool,
    ) -> Self {
        let mut all: Vec<_> = recordings
            .iter()
            .map(blocks)
            .filter(|own| own.len() > 1)
            .collect();
        if 2 * all.len() < recordings.len() {
            all.retain(|own| own.len() > FEW_BLOCKS);
        }
        let logs = recordings.iter().filter(|recording| is_log(recording));
        let runs = logs.flat_map(|log| &log.stretches);
        let runs = runs.filter_map(|run| Some((key(run.class.as_ref()?), run.rows.len())));
        Self {
            brief: brief::classes(runs, window.unwrap_or(0), trained_rows.is_none()),
            marked: all.iter().flatten().map(Range::len).collect(),
            window,
            trained_rows,
            has_takes,
        }
    }

    pub fn cut(&self, recording: &mut Recording) -> Result<Cut> {
        let blocks = match self.window {
            _ if recording.form == Form::Lines => {
                split(recording.rows(), recording.marks.blanks.iter().copied())
            }
            Some(window) => return self.windows(recording, window).map(Cut::Examples),
            None => match self.marked_examples(recording) {
                Ok(blocks) => blocks,
                Err(problem) => return Ok(Cut::Unmarked(problem)),
            },
        };
        let example = |rows: Range<usize>| {
            let stretch = stretch_at(recording, rows.start);
            let is_within = rows.end <= recording.stretches[stretch].rows.end;
            (is_within || !recording.has_labels()).then_some(Example { rows, stretch })
        };
        Ok(Cut::Examples(
            blocks.into_iter().filter_map(example).collect(),
        ))
    }

    fn windows(&self, recording: &mut Recording, window: usize) -> Result<Vec<Example>> {
        ensure!(
            window > 0,
            Problem::about(Parameter::Window, "must be at least 1")
        );
        let rows = recording.rows();
        if !self.has_takes && recording.stretches.len() == 1 {
            ensure!(
                rows >= window,
                Problem::new(format!(
                    "{} has {}, too few for one window of {window}",
                    recording.heading.file,
                    counted(rows, "row")
                ))
                .advise("record more")
                .advise_with("give a smaller", Parameter::Window)
            );
            if let (rest @ 1.., Form::Text) = (rows % window, recording.form) {
                let line = recording.line(rows - rest);
                recording.heading.note(format!("left out the last window, from line {line}, which is cut off after {rest} of {window} rows"));
            }
        }
        let is_brief = |class: &Option<String>| {
            is_log(recording)
                && class
                    .as_ref()
                    .is_some_and(|class| self.brief.contains(&key(class)))
        };
        let brief = recording
            .stretches
            .iter()
            .filter(|run| is_brief(&run.class));
        let brief: Vec<_> = brief.map(|run| run.rows.clone()).collect();
        let mut examples = Vec::new();
        for (stretch, run) in recording.stretches.iter().enumerate() {
            let own = brief
                .binary_search_by_key(&run.rows.start, |rows| rows.start)
                .ok();
            let around = own.and_then(|index| brief::around(&brief, index, window, rows));
            let all = windows(&run.rows, window).into_iter().chain(around);
            examples.extend(all.map(|rows| Example { rows, stretch }));
        }
        Ok(examples)
    }

    fn marked_examples(&self, recording: &mut Recording) -> Result<Vec<Range<usize>>, Problem> {
        let (blocks, rows) = (blocks(recording), recording.rows());
        let usual = median(blocks.iter().map(Range::len));
        let is_few = blocks.len() <= FEW_BLOCKS;
        let is_stray = is_few
            && (self.marked.is_empty()
                || self
                    .trained_rows
                    .is_some_and(|trained| usual >= 4 * trained));
        if blocks.len() > 1 && !is_stray {
            return Ok(mended(recording, blocks));
        }
        let is_like_marked = self.marked.iter().any(|&longest| rows < 2 * longest);
        let is_like_trained = |trained: usize| {
            recording.form != Form::Text || (trained / 4..2 * trained).contains(&rows)
        };
        if !is_log(recording)
            && (self.has_takes || is_like_marked || self.trained_rows.is_some_and(is_like_trained))
        {
            return Ok(vec![0..rows; 1]);
        }
        let problem = Problem::new(format!(
            "{} has {}, and does not show where its examples start and end",
            recording.heading.file,
            counted(rows, "row")
        ));
        let problem = match recording.form {
            Form::Text => problem.advise("put a blank line after each"),
            _ => problem.advise("give each a file"),
        };
        let others = (!self.marked.is_empty()).then(|| median(self.marked.iter().copied()));
        Err(match self.trained_rows.or(others) {
            Some(usual) if usual <= rows => problem.offer(
                Parameter::Window.is(usual),
                "cuts every file into examples of the usual length",
            ),
            Some(_) => Problem::new(format!(
                "{} has {}, far fewer than an example",
                recording.heading.file,
                counted(rows, "row")
            ))
            .advise("record more"),
            None if is_log(recording) && recording.form == Form::Text => problem
                .advise_with("give their length with", Parameter::Window.like("ROWS"))
                .give(Parameter::Table)
                .outcome("if each row is an example"),
            None => problem.advise_with("give their length with", Parameter::Window.like("ROWS")),
        })
    }
}

fn is_log(recording: &Recording) -> bool {
    recording.stretches.len() > 1 && recording.has_labels()
}

fn stretch_at(recording: &Recording, row: usize) -> usize {
    recording
        .stretches
        .partition_point(|stretch| stretch.rows.end <= row)
}

pub fn marks_examples(recording: &Recording) -> bool {
    blocks(recording).len() > 1
}

/// The rows between blank lines, or else between a sketch's messages. It is all one block if those follow
/// every row, or pay no heed to a log's labels.
fn blocks(recording: &Recording) -> Vec<Range<usize>> {
    let rows = recording.rows();
    let mut blocks = split(rows, recording.marks.blanks.iter().copied());
    // One or two messages are only restarts, unless they part the rows evenly.
    let by_messages = split(rows, recording.marks.restarts.iter().copied());
    let are_even = by_messages
        .iter()
        .all(|block| block.len() == by_messages[0].len());
    if blocks.len() == 1 && (by_messages.len() > FEW_BLOCKS || are_even) {
        blocks = by_messages;
    }
    let is_example = |block: &&Range<usize>| {
        block.len() > 1
            && (!is_log(recording)
                || stretch_at(recording, block.start) == stretch_at(recording, block.end - 1))
    };
    match 2 * blocks.iter().filter(is_example).count() >= blocks.len() {
        true => blocks,
        false => vec![0..rows; 1],
    }
}

/// Where nearly all blocks have one length, a sketch fixed it. So two that add up to it have a stray blank
/// line between them, a multiple of it has lost one, and a shorter one at either end was cut off.
fn mended(recording: &mut Recording, blocks: Vec<Range<usize>>) -> Vec<Range<usize>> {
    let usual = commonest(blocks.iter().map(Range::len)).unwrap_or(1);
    let agreeing = blocks.iter().filter(|block| block.len() == usual).count();
    if agreeing < 3 || 3 * agreeing < 2 * blocks.len() {
        return blocks;
    }
    let mut examples: Vec<Range<usize>> = Vec::new();
    for block in blocks {
        match examples.last_mut() {
            Some(last) if last.len() + block.len() == usual => last.end = block.end,
            _ if block.len() > usual && block.len() % usual == 0 => {
                let line = recording.line(block.start);
                recording.heading.note(format!(
                    "took the {} rows from line {line} for examples of {usual} rows",
                    block.len()
                ));
                examples.extend(windows(&block, usual));
            }
            _ => examples.push(block),
        }
    }
    let rows = recording.rows();
    for example in examples.extract_if(.., |own| {
        own.len() < usual && (own.start == 0 || own.end == rows)
    }) {
        let line = recording.line(example.start);
        recording.heading.note(format!(
            "left out the example at line {line}, which is cut off after {} of {usual} rows",
            example.len()
        ));
    }
    examples
}

/// The whole windows that abut from the start of some rows.
pub fn windows(rows: &Range<usize>, len: usize) -> Vec<Range<usize>> {
    (0..rows.len() / len)
        .map(|index| rows.start + index * len..rows.start + (index + 1) * len)
        .collect()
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
