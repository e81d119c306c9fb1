//! Cuts examples out of recordings that mark none, as a trained model's own stream would.

use std::ops::Range;

use anyhow::{Result, anyhow, ensure};
use mfld::field::{Gate, Stream, StreamShape, Timing, Vote, WindowShape};

use super::recordings::cut::windows;
use super::recordings::log::{Log, Span};
use super::recordings::set::Recordings;
use super::units;
use super::windowing::Windowing;
use crate::error::{Parameter, Problem};

/// Gives `set` examples from its logs, as a model's were found: by their labels, or by its stream.
pub fn cut_like(set: &mut Recordings, model: &Windowing) -> Result<()> {
    let (rows, thresholds) = (model.shape.rows, model.threshold_readings());
    let mut timing = model.timing();
    // What lies between gestures is no example of them.
    if timing.gate == Gate::GESTURES_AND_REST {
        timing.gate = Gate::GESTURES;
    }
    let shape = StreamShape::new(
        WindowShape::new(model.shape.channels, rows),
        0,
        Timing {
            hop: timing.longest,
            ..timing
        },
    );
    let shape = shape.with_thresholds(&thresholds);
    shape.check::<f32>()?;
    let (mut memory, is_forced) = (vec![0; shape.words::<f32>()], set.unmarked.is_none());
    let mut follow = |log: &Log| -> Result<Vec<Range<usize>>> {
        let (mut stream, mut windows) = (Stream::<f32>::new(shape, &mut memory)?, Vec::new());
        let mut keep = |cut: mfld::field::Cut<'_, f32>| {
            windows.push(cut.start as usize..cut.start as usize + cut.rows);
            Ok(Vote::NONE)
        };
        for row in units::readings(&model.units, &log.values).chunks(log.channels) {
            stream.push(row, &mut keep)?;
        }
        stream.finish(keep)?;
        Ok(windows)
    };
    let mut found = Vec::new();
    for log in set.logs.iter().filter(|log| !log.has_labels) {
        found.push(follow(log)?);
    }
    // Windows that abut show no pause, and so not where the examples start.
    let has_pauses = |windows: &Vec<Range<usize>>| {
        !windows.is_empty()
            && 2 * windows
                .array_windows()
                .filter(|[a, b]| a.end == b.start)
                .count()
                < windows.len()
    };
    ensure!(
        is_forced || found.is_empty() || found.iter().any(has_pauses),
        refusal(set)
    );
    let mut found = found.into_iter();
    let mut own = Vec::new();
    set.recut(|log, span| {
        if !log.has_labels && span.rows.start == 0 {
            own = found.next().unwrap_or_default();
        }
        let within = own.iter().filter(|rows| span.rows.contains(&rows.start));
        match log.has_labels || (own.is_empty() && !is_forced) {
            true => whole_or_windows(span, rows),
            false => within.cloned().collect(),
        }
    });
    ensure!(!set.examples.is_empty(), refusal(set));
    set.notes.push(
        format!(
            "the recordings mark no examples, so mfld cut {} out of them",
            set.examples.len()
        )
        .into(),
    );
    Ok(())
}

pub fn refusal(set: &Recordings) -> anyhow::Error {
    match &set.unmarked {
        Some(unmarked) => anyhow!(unmarked.clone()),
        None => anyhow!(
            Problem::new(format!(
                "nothing in {} moves enough to open the model's gate",
                set.logs[0].name
            ))
            .advise_with(
                "cut it by length instead, with",
                Parameter::Window.like("ROWS")
            )
        ),
    }
}

/// A span as one example, unless it is far longer than the `usual` rows.
pub fn whole_or_windows(span: &Span, usual: usize) -> Vec<Range<usize>> {
    match (usual.min(2)..=3 * usual).contains(&span.rows.len()) {
        true => vec![span.rows.clone()],
        false => windows(&span.rows, usual),
    }
}

/// Each example, moved early or late by less than a `block`. What comes into view mirrors its end.
pub fn unaligned(set: &Recordings, block: usize) -> Vec<Vec<f64>> {
    let (channels, mut turns) = (set.schema.columns.len(), [0.0; 256]);
    let moved = |(values, &label): (&Vec<f64>, &u8)| {
        // Steps of the golden ratio spread any number of a class's examples evenly.
        let turn: &mut f64 = &mut turns[usize::from(label)];
        let last = (values.len() / channels) as isize - 1;
        let shift = ((2.0 * (*turn + 0.5).fract() - 1.0)
            * (block as isize - 1).min(last / 4) as f64)
            .round() as isize;
        *turn += std::f64::consts::GOLDEN_RATIO;
        let source = |row: isize| (last - (last - (row + shift).abs()).abs()) as usize;
        (0..=last)
            .flat_map(|row| &values[source(row) * channels..][..channels])
            .copied()
            .collect()
    };
    set.examples.iter().zip(&set.labels).map(moved).collect()
}
