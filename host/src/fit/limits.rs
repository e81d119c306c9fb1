//! Sets "none of these" to keep a share of rows that it was not fitted to.

use mfld::Number;

use super::Pool;
use crate::dataset::Rows;
use crate::model::Limits;

pub const DEFAULT_KEEP: f32 = 0.99;
/// More rows of a class add little to its centre and spread.
const MOST_OF_A_CLASS: usize = 1000;
/// With fewer rows than this past the limit, it is taken from a tail fitted to twice as many.
const FEWEST_PAST: usize = 4;

/// `nearest` is the network's class for each row, from which its strangeness will be measured.
pub fn fit<N: Number>(
    pool: &Pool<N>,
    classes: usize,
    nearest: &[u8],
    keep: f32,
    seed: u64,
) -> Limits {
    let (rows, mut scores) = (&pool.rows, Vec::new());
    let fitted = |rows: &Rows<N>| {
        Limits::fit(
            &without_glitches(rows, classes, MOST_OF_A_CLASS, 1.0),
            classes,
        )
    };
    let mut limits = fitted(rows);
    if keep >= 1.0 {
        limits.reaches.fill(0.0);
        return limits;
    }
    for split in pool.splits(seed) {
        fitted(&rows.select(&split.kept)).with(|known| {
            let held = split
                .held
                .iter()
                .map(|&row| known.strangeness(nearest[row], rows.row(row)));
            scores.extend(held.map(f64::from));
        });
    }
    if limits.reaches.iter().all(|&reach| reach == 0.0) {
        // With one row a class, the only yardstick is how far they lie from each other.
        let centers: Vec<&[f32]> = limits.centers.chunks(rows.inputs).collect();
        let gap = |a: &[f32], b: &[f32]| -> f64 {
            a.iter()
                .zip(b)
                .zip(&limits.weights)
                .map(|((a, b), weight)| f64::from(a - b).abs() * weight)
                .sum()
        };
        let farthest = centers
            .iter()
            .map(|other| gap(centers[0], other))
            .fold(1.0, f64::max);
        limits.reaches.fill(farthest);
    }
    // Identical examples all score 0, and keep the least reach.
    if let Some(limit) = quantile(scores, keep.into()).filter(|&limit| limit > 0.0) {
        // The margin keeps rows that tie with the limit, however the reach is rounded.
        limits
            .reaches
            .iter_mut()
            .for_each(|reach| *reach *= 1.001 * limit);
    }
    limits
}

/// At `most` so many rows of each class, with its columns clamped a `margin` of their bulk's width beyond it.
pub fn without_glitches<N: Number>(
    rows: &Rows<N>,
    classes: usize,
    most: usize,
    margin: f64,
) -> Rows<N> {
    let mut rows = rows.some_of_each(classes, most);
    for class in 0..classes {
        let own = rows.of_class(class);
        for column in (0..rows.inputs).filter(|_| own.len() >= 5) {
            let (sorted, dropped) = (rows.sorted(&own, column), 1 + own.len() / 32);
            let (low, high) = (sorted[dropped], sorted[own.len() - 1 - dropped]);
            for &row in own.iter().filter(|_| low < high) {
                let value = rows
                    .value(row, column)
                    .clamp(low - margin * (high - low), high + margin * (high - low));
                rows.readings[row * rows.inputs + column] = N::from_f32(value as f32, 0);
            }
        }
    }
    rows
}

/// The score that a new row stays within with probability `keep`.
pub fn quantile(mut scores: Vec<f64>, keep: f64) -> Option<f64> {
    scores.sort_by(|a, b| b.total_cmp(a));
    let past = (1.0 - keep) * (scores.len() + 1) as f64;
    let tail = (2 * FEWEST_PAST).min(scores.len().checked_sub(1).filter(|&last| last > 0)?);
    if past >= FEWEST_PAST as f64 {
        return Some(scores[(past as usize).min(scores.len()) - 1]);
    }
    // An exponential tail, whose length is itself uncertain. A glitch counts as thrice its start.
    let (start, count) = (scores[tail], tail as f64);
    let excess: f64 = scores[..tail]
        .iter()
        .map(|score| (score - start).min(2.0 * start))
        .sum();
    Some(start + excess * (((count + 1.0) / past).powf(1.0 / count) - 1.0))
}
