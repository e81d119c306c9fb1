//! A recording as it lies, for following as a stream or for finding examples in.

use std::ops::Range;

use crate::dataset::classes;
use crate::dataset::schema::{Column, Schema};
use crate::read::recording::Recording;

/// Unbroken rows, in the channels of a schema.
#[derive(Clone, Debug, PartialEq)]
pub struct Log {
    pub name: String,
    pub channels: usize,
    /// Row after row. A missing value repeats the one before it, so that it looks like no movement.
    pub values: Vec<f64>,
    /// Its labelled stretches, in order.
    pub spans: Vec<Span>,
    /// Whether a column gave their labels.
    pub has_labels: bool,
    /// The rows whose lines are broken, in order.
    pub damaged: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub rows: Range<usize>,
    pub label: u8,
    /// Who or what it came from.
    pub source: String,
}

impl Log {
    /// `readings` has each channel's values. If it `is_alone`, each stretch is a source of its own.
    pub(super) fn new(
        recording: &Recording,
        readings: &[Vec<f64>],
        schema: &Schema,
        is_alone: bool,
    ) -> Self {
        let known = |(channel, column): (&Vec<f64>, &Column)| {
            channel
                .iter()
                .copied()
                .find(|value| !value.is_nan())
                .unwrap_or(column.mean)
        };
        let mut last: Vec<f64> = readings.iter().zip(&schema.columns).map(known).collect();
        let mut values = Vec::with_capacity(recording.rows() * last.len());
        for row in 0..recording.rows() {
            for (last, channel) in last
                .iter_mut()
                .zip(readings)
                .filter(|(_, channel)| !channel[row].is_nan())
            {
                *last = channel[row];
            }
            values.extend(&last);
        }
        let indices = classes::indices(&schema.classes);
        let spans = recording
            .stretches
            .iter()
            .enumerate()
            .filter_map(|(index, stretch)| {
                Some(Span {
                    rows: stretch.rows.clone(),
                    label: indices[&classes::key(stretch.class.as_ref()?)],
                    source: recording.source(index, is_alone),
                })
            });
        Self {
            name: recording.heading.file.clone(),
            channels: readings.len(),
            values,
            spans: spans.collect(),
            has_labels: recording.has_labels(),
            damaged: recording.marks.damaged.clone(),
        }
    }

    pub fn rows(&self) -> usize {
        self.values.len() / self.channels
    }

    /// The values of some rows.
    pub fn part(&self, rows: Range<usize>) -> &[f64] {
        &self.values[rows.start * self.channels..rows.end * self.channels]
    }
}

/// Whether any of the `damaged` rows, which are in order, is among `rows`.
pub(super) fn is_damaged(damaged: &[usize], rows: &Range<usize>) -> bool {
    let next = damaged.get(damaged.partition_point(|&row| row < rows.start));
    next.is_some_and(|row| rows.contains(row))
}
