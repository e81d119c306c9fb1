//! One notion of a recording, whatever kind of file it came from.

use std::ops::Range;

use super::heading::Heading;
use super::rate::Rate;
use crate::error::Problem;

/// Readings through time.
#[derive(Clone, Debug)]
pub struct Recording {
    pub form: Form,
    pub heading: Heading,
    /// One for each of the heading's columns, but none for a label or for what the user leaves out.
    pub series: Vec<Option<Series>>,
    pub rate: Option<Rate>,
    /// What its clock says of each row, if it has one.
    pub times: Vec<f64>,
    /// They are in order, and there is at least one.
    pub stretches: Vec<Stretch>,
    pub labelling: Labelling,
    /// The column that gave the labels, if one did.
    pub label_column: Option<usize>,
    /// What gave the stretches' groups.
    pub group_column: Option<String>,
    pub marks: Marks,
}

/// Whether anything but its path gives a recording classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Labelling {
    None,
    /// A column that could hold them.
    Guessed,
    /// A column that its name or the user marks.
    Named,
    /// A list of the files.
    Indexed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Text,
    /// A whole signal on each line.
    Lines,
    /// Merged from a file for each sensor.
    Sensors,
    Sound,
    EdgeImpulse,
}

impl Form {
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "rows of readings",
            Self::Lines => "a signal on each line",
            Self::Sensors => "a file for each sensor",
            Self::Sound => "WAV",
            Self::EdgeImpulse => "Edge Impulse samples",
        }
    }
}

/// A column that could be a channel.
#[derive(Clone, Debug)]
pub struct Series {
    /// One for each row, with NaN for a missing one. Or else what to say if they turn out to be needed.
    pub values: Result<Vec<f64>, Problem>,
    pub doubt: Option<Doubt>,
}

/// Why a column seems to be no input.
#[derive(Clone, Debug)]
pub struct Doubt {
    /// Such as "looks like a timestamp".
    pub reason: String,
    /// Whether the user could keep it all the same.
    pub holds_numbers: bool,
}

impl Doubt {
    pub fn of_numbers(reason: impl Into<String>) -> Self {
        Self {
            reason: reason.into(),
            holds_numbers: true,
        }
    }

    pub fn of_text(reason: impl Into<String>) -> Self {
        Self {
            reason: reason.into(),
            holds_numbers: false,
        }
    }
}

/// Rows of one class, from one source.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub rows: Range<usize>,
    pub class: Option<String>,
    pub group: Option<String>,
}

/// What the lines of a text say of its rows. Each list is in order.
#[derive(Clone, Debug, Default)]
pub struct Marks {
    /// Each row's line.
    pub lines: Vec<u32>,
    /// The rows that follow a blank line.
    pub blanks: Vec<usize>,
    /// The rows that follow a repeat of the header, or a message.
    pub restarts: Vec<usize>,
    /// The rows whose lines are broken.
    pub damaged: Vec<usize>,
}

impl Recording {
    /// One unbroken stretch with no label. The `channels` are equally long.
    pub fn plain(
        form: Form,
        heading: Heading,
        channels: Vec<Vec<f64>>,
        rate: Option<Rate>,
    ) -> Self {
        let rows = 0..channels.first().map_or(0, Vec::len);
        let series = channels.into_iter().map(|values| {
            Some(Series {
                values: Ok(values),
                doubt: None,
            })
        });
        Self {
            form,
            heading,
            series: series.collect(),
            rate,
            times: Vec::new(),
            stretches: vec![Stretch {
                rows,
                class: None,
                group: None,
            }],
            labelling: Labelling::None,
            label_column: None,
            group_column: None,
            marks: Marks::default(),
        }
    }

    pub fn rows(&self) -> usize {
        self.stretches.last().map_or(0, |stretch| stretch.rows.end)
    }

    pub fn has_labels(&self) -> bool {
        self.labelling != Labelling::None
    }

    /// Makes all of it one class.
    pub fn label(&mut self, class: &str) {
        self.labelling = Labelling::None;
        self.stretches
            .iter_mut()
            .for_each(|stretch| stretch.class = Some(class.to_owned()));
        self.stretches.dedup_by(|next, last| {
            let is_same = next.group == last.group;
            if is_same {
                last.rows.end = next.rows.end;
            }
            is_same
        });
    }

    /// Who or what a stretch came from. In a lone log each is a source of its own, and otherwise each file is.
    pub fn source(&self, stretch: usize, is_alone: bool) -> String {
        match &self.stretches[stretch].group {
            Some(group) => group.clone(),
            None if is_alone => stretch.to_string(),
            None => self.heading.file.clone(),
        }
    }

    /// The line of a row, or its number if the file has no lines.
    pub fn line(&self, row: usize) -> usize {
        self.marks
            .lines
            .get(row)
            .map_or(row + 1, |&line| line as usize)
    }
}
