//! What a model finds in a stream, and how that compares with a log's labels.

use std::iter::repeat;
use std::ops::Range;

use anyhow::{Context, Result};
use mfld::field::{Event, Stream};
use mfld::model::Unit;
use mfld::{Model, Number};

use crate::dataset::{Log, units};

/// The events that a board would give for a recording's rows, with the model's own hop or another.
pub fn find<N: Number>(model: &Model<'_, N>, log: &Log, hop: Option<usize>) -> Result<Vec<Event>> {
    let mut shape = model.stream().context("the model takes no recordings")?;
    if let Some(hop) = hop {
        // The same length of time is more windows, or fewer.
        let doubt = u64::from(shape.timing.patience) * u64::from(shape.timing.hop);
        shape.timing = shape.timing.with_hop(hop);
        shape.timing.patience = doubt.div_ceil(shape.timing.hop.into()).try_into()?;
    }
    shape.check::<N>()?;
    let (mut memory, mut scratch) = (
        vec![0; shape.words::<N>()],
        vec![N::default(); model.scratch_len()],
    );
    let (mut stream, mut events) = (Stream::new(shape, &mut memory)?, Vec::new());
    let own = model.units.chain(repeat(Unit::IDENTITY)).take(log.channels);
    for row in units::readings(&Vec::from_iter(own), &log.values).chunks(log.channels) {
        events.extend(stream.push(row, |cut| model.judge(cut, &mut scratch))?);
    }
    while let Some(event) = stream.finish(|cut| model.judge(cut, &mut scratch))? {
        events.push(event);
    }
    Ok(events)
}

/// An event's rows.
pub fn rows(event: &Event) -> Range<usize> {
    event.start as usize..event.end as usize + 1
}

/// A log's labelled stretches, with neighbours of one class as one.
pub fn truths(log: &Log) -> Vec<(Range<usize>, u8)> {
    let runs = log
        .spans
        .chunk_by(|a, b| a.label == b.label && a.rows.end == b.rows.start);
    runs.map(|run| (run[0].rows.start..run[run.len() - 1].rows.end, run[0].label))
        .collect()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// The labelled stretches that have an event of their class, over at least half of the shorter of the two.
    pub found: usize,
    pub missed: usize,
    /// The other events, and so a second one in a stretch too.
    pub unfounded: usize,
}

impl Tally {
    /// Counts the `events` of a log, which are in order. An alarm matches any class past the `known` ones.
    pub fn add(&mut self, known: usize, log: &Log, events: &[Event]) {
        let (truths, mut next, mut found) = (truths(log), 0, 0);
        for (truth, class) in &truths {
            let matches = |event: &Event| {
                let own = rows(event);
                let shared = own
                    .end
                    .min(truth.end)
                    .saturating_sub(own.start.max(truth.start));
                (event.class == *class || (event.cause.is_some() && usize::from(*class) >= known))
                    && 2 * shared >= own.len().min(truth.len())
            };
            next += events[next..].partition_point(|event| rows(event).end <= truth.start);
            let mut near = events[next..]
                .iter()
                .take_while(|event| rows(event).start < truth.end);
            if let Some(skipped) = near.position(matches) {
                (next, found) = (next + skipped + 1, found + 1);
            }
        }
        self.found += found;
        self.missed += truths.len() - found;
        self.unfounded += events.len() - found;
    }
}
