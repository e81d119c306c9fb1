//! Finds the examples in recordings that mark none: at their bursts or labels, or by a window that is chosen.

use std::ops::Range;

use anyhow::Result;
use mfld::field::Families;
use nalgebra::DMatrix;

use super::activity::{Activity, bursts, quantile, rank};
use super::ridge;
use super::validation::Validation;
use crate::dataset::Recordings;
use crate::dataset::Table;
use crate::dataset::following::{refusal, whole_or_windows};
use crate::dataset::{Log, Span};
use crate::error::{Parameter, Problem};
use crate::output::text::{counted, listed};

/// The windows that are tried double from the first of these to at most the second.
const WINDOWS: (usize, usize) = (16, 4096);
/// A window must leave each class this many examples.
const FEWEST_EXAMPLES: usize = 8;
/// One class has no error to choose by. It gets the longest window that leaves this many examples.
const NORMAL_EXAMPLES: usize = 100;
/// A longer window answers later, so a shorter one may have this share more mistakes, and this many more.
const NEARLY_AS_GOOD: (f64, f64) = (0.1, 0.005);
/// A stretch is one gesture if it lasts no longer, in seconds or, if the rate is not known, in rows.
const LONGEST_GESTURE: (f32, usize) = (3.0, 300);
/// Bursts are looked for in blocks of about this many seconds, and of at least this many rows.
const BURST_BLOCK: (f32, usize) = (0.02, 4);
/// A pause of fewer blocks does not end a burst.
const BURST_HOLD: usize = 6;
/// A burst is this many times as lively as the pauses.
const BURST_CONTRAST: f64 = 8.0;
const FEWEST_BURSTS: usize = 3;
/// A set of more features would take too long to score.
const MOST_SCORED: usize = 768;

/// Gives `set` examples from its logs, and says whether they are windows cut from longer stretches.
pub fn find_examples(set: &mut Recordings) -> Result<bool> {
    let block = set
        .rate
        .map_or(0, |rate| (rate * BURST_BLOCK.0) as usize)
        .max(BURST_BLOCK.1);
    let found: Vec<_> = set.logs.iter().map(|log| find_bursts(log, block)).collect();
    // One class may be rest.
    let has_bursts = found.iter().flatten().count() >= (found.len() - 1).max(1);
    let mut lengths = vec![Vec::new(); set.schema.classes.len()];
    for (log, found) in set.logs.iter_mut().zip(found) {
        if let Some(found) = found.filter(|_| has_bursts) {
            log.spans = found
                .into_iter()
                .map(|rows| Span {
                    rows,
                    ..log.spans[0].clone()
                })
                .collect();
        }
        log.spans
            .iter()
            .for_each(|span| lengths[usize::from(span.label)].push(span.rows.len()));
    }
    let usual: Vec<usize> = lengths
        .iter()
        .map(|own| rank(own.iter().copied(), 0.5))
        .collect();
    let longest = set.rate.map_or(LONGEST_GESTURE.1, |rate| {
        (rate * LONGEST_GESTURE.0) as usize
    });
    let gestures = lengths
        .iter()
        .zip(&usual)
        .filter(|(own, usual)| own.len() >= FEWEST_BURSTS && (WINDOWS.0..=longest).contains(usual));
    let gestures: Vec<usize> = gestures.map(|(_, &usual)| usual).collect();
    let is_cut = gestures.len() < (usual.len() - 1).max(1);
    const UNMARKED: &str = "the recordings mark no examples, so mfld";
    let how = if is_cut {
        let rows = choose_window(set, &lengths)?;
        Problem::new(format!(
            "{UNMARKED} chose a window of {}",
            counted(rows, "row")
        ))
        .give(Parameter::Window.like("ROWS"))
        .outcome("for another")
    } else {
        let rows = rank(gestures, 0.5);
        set.recut(|_, span| whole_or_windows(span, rows));
        let kind = if has_bursts {
            "burst of movement"
        } else {
            "labelled stretch"
        };
        Problem::new(format!("{UNMARKED} took each {kind} for an example"))
            .give(Parameter::Window.like("ROWS"))
            .outcome("to cut them by length")
    };
    set.notes.push(how);
    let lost = set.drop_empty_classes(0);
    if !lost.is_empty() {
        set.notes.push(
            format!(
                "left out {}, which never lasts for a whole example",
                listed(&lost)
            )
            .into(),
        );
    }
    Ok(is_cut)
}

/// Whether the way that a log moves tells its classes far better than any `table` of its rows does.
pub fn beats_rows(set: &Recordings, is_cut: bool, table: Option<&Table>) -> Result<bool> {
    let (wrong, motion) = (
        table.map_or(1.0, wrong_by_nearest_row),
        Families::BANDS | Families::LADDER,
    );
    let validation = Validation::new(set, is_cut);
    if wrong < 0.1
        || validation.shape(motion).features() > MOST_SCORED
        || set.labels.len() < FEWEST_BURSTS * set.schema.classes.len()
    {
        return Ok(false);
    }
    let score = validation.score(motion)?;
    Ok(score.wrong < wrong / 2.0 && score.error < 0.7)
}

/// The share of some rows whose nearest other has another class.
fn wrong_by_nearest_row(table: &Table) -> f64 {
    let (width, count) = (table.schema.columns.len(), table.rows().min(1000));
    let picked = |index: usize| index * table.rows() / count;
    let sample = DMatrix::from_fn(count, width, |index, column| {
        table.values[picked(index) * width + column]
    });
    let sample = ridge::standardised(sample).transpose();
    let is_wrong = |&index: &usize| {
        // Its neighbours in time would give it away.
        let others = (0..count).filter(|other| other.abs_diff(index) > count / 100);
        let distances = others.map(|other| {
            (
                sample.column(index).metric_distance(&sample.column(other)),
                other,
            )
        });
        let nearest = distances.min_by(|a, b| a.0.total_cmp(&b.0));
        nearest.is_some_and(|(_, other)| table.labels[picked(other)] != table.labels[picked(index)])
    };
    (0..count).filter(is_wrong).count() as f64 / count as f64
}

/// The rows of a log's bursts, if it is of one class, and mostly still between several of them.
fn find_bursts(log: &Log, block: usize) -> Option<Vec<Range<usize>>> {
    let activity = (log.spans.len() == 1 && !log.has_labels)
        .then(|| Activity::of(&log.values, log.channels, block))?;
    let threshold = |channel: &Vec<f64>| {
        let [calm, lively] = [0.15, 0.97].map(|share| quantile(channel.iter().copied(), share));
        if lively > BURST_CONTRAST * calm {
            (4.0 * calm).max(lively / 32.0)
        } else {
            f64::MAX
        }
    };
    let thresholds: Vec<f64> = activity.0.iter().map(threshold).collect();
    let mut found = bursts(&activity.moving(&thresholds, false), BURST_HOLD);
    let usual = rank(
        found
            .iter()
            .flat_map(|burst| vec![burst.len(); burst.len()]),
        0.5,
    );
    found.retain(|burst| 4 * burst.len() >= usual);
    let rows = |burst: &Range<usize>| {
        burst.start.saturating_sub(1) * block..((burst.end + 1) * block).min(log.rows())
    };
    (found.len() >= FEWEST_BURSTS && usual * block >= WINDOWS.0)
        .then(|| found.iter().map(rows).collect())
}

/// Cuts `set` by the shortest window that is nearly as good as the best. `lengths` are each class's spans'.
fn choose_window(set: &mut Recordings, lengths: &[Vec<usize>]) -> Result<usize> {
    let total: usize = lengths.iter().flatten().sum();
    // A class that is only a moment of a log does not hold the others back.
    let is_enough = |&rows: &usize| {
        let mut classes = lengths
            .iter()
            .filter(|own| 20 * lengths.len() * own.iter().sum::<usize>() >= total);
        classes.all(|own| own.iter().map(|len| len / rows).sum::<usize>() >= FEWEST_EXAMPLES)
            && 2 * rows <= rank(lengths.iter().flatten().copied(), 0.5)
    };
    let tried = std::iter::successors(Some(WINDOWS.0), |rows| {
        (*rows < WINDOWS.1).then_some(2 * rows)
    });
    let tried = tried.take_while(is_enough);
    let best = if lengths.len() == 1 {
        let is_plenty = |rows: &usize| total / rows >= NORMAL_EXAMPLES && *rows <= WINDOWS.1 / 4;
        tried
            .filter(|rows| *rows == WINDOWS.0 || is_plenty(rows))
            .last()
    } else {
        let mut scores = Vec::new();
        for rows in tried {
            set.cut_windows(rows);
            let wrong = Validation::new(set, true).wrong_when_blank()?;
            scores.push((rows, wrong));
            if wrong <= NEARLY_AS_GOOD.1 {
                break;
            }
        }
        let least = scores.iter().map(|score| score.1).fold(1.0, f64::min);
        let enough = least + NEARLY_AS_GOOD.0 * least.min(1.0 - least) + NEARLY_AS_GOOD.1;
        scores
            .iter()
            .find(|score| score.1 <= enough)
            .map(|score| score.0)
    };
    let rows = best.ok_or_else(|| refusal(set))?;
    set.cut_windows(rows);
    Ok(rows)
}
