//! Fits "none of these" on the PC.
//!
//! The core weighs the inputs and places the centres, as it does on a chip. What the PC adds takes more
//! than one look at the rows: it keeps glitches out, and sets the radii on rows that the fit has not seen.

use mfld::Number;
use mfld::field::{Measure, WindowShape};
use mfld::model::{NoveltyStore, RunningFit};
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;
use rayon::prelude::*;

use super::holdout::{Basis, Pool, Split};
use crate::dataset::Rows;
use crate::model::Novelty;

pub const DEFAULT_KEEP: f32 = 0.99;
pub const DEFAULT_CENTERS: usize = 32;
/// A centre is the mean of at least this many rows, so that it is none of the user's own.
const FEWEST_ROWS: u8 = 3;
/// A detector must know the rare but normal rows too, so only readings this many bulks out are glitches.
const DETECTOR_MARGIN: f64 = 4.0;
/// An event's limit holds this share of the windows of new groups, or else this share of held-out windows.
const EVENT_KEEP: (f64, f64) = (0.7, 0.85);
/// A limit that grows with the room between the classes starts from this share.
const ROOMY_KEEP: f64 = 0.95;
const MOST_TIGHTENING: f64 = 4.0;
/// The room between the classes is measured on at most this many rows.
const ROOM_ROWS: usize = 200;
/// The most numbers of a class that centres are fitted to.
const MOST_CELLS: usize = 200_000;
/// The most rows of a fold that the radii are set on.
const MOST_HELD: usize = 4000;
/// With fewer rows than this past the limit, it is taken from a tail fitted to twice as many.
const FEWEST_PAST: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub most_centers: usize,
    pub classes: usize,
    pub is_detector: bool,
    pub window: Option<WindowShape>,
    /// The class that is always "none of these", if there is one.
    pub background: Option<u8>,
    /// The share of known rows that must be within the limit.
    pub keep: f32,
    pub seed: u64,
}

/// `nearest` is the network's class for each row, from which its strangeness will be measured.
pub fn fit<N: Number>(pool: &Pool<N>, nearest: &[u8], options: Options) -> Novelty {
    let mut novelty = fit_every_class(pool, nearest, options);
    novelty.edit::<N, _>(0, |store, _| {
        store.background = options.background;
        store.shut_out_background();
        store.end_lesson();
    });
    novelty
}

fn fit_every_class<N: Number>(pool: &Pool<N>, nearest: &[u8], mut options: Options) -> Novelty {
    let mut novelty = place(&pool.rows, None, options);
    if !novelty.is_squared && novelty.centers.count() <= options.classes {
        options.most_centers = 0;
        novelty = place(&pool.rows, None, options);
    }
    if options.keep >= 1.0 {
        novelty.radii.fill(0.0);
        return novelty;
    }
    let power = if novelty.is_squared { 2 } else { 1 };
    let held_out = |split: &Split| {
        let held = split
            .held
            .iter()
            .step_by(split.held.len().div_ceil(MOST_HELD))
            .filter(|&&row| options.background != Some(pool.rows.labels[row]));
        place(
            &pool.rows.select(&split.kept),
            Some(&novelty.discounts),
            options,
        )
        .with(|model| {
            let scores = held.map(|&row| model.strangeness(nearest[row], pool.rows.row(row)));
            Vec::from_iter(scores.map(|score| f64::from(score).powf(1.0 / f64::from(power))))
        })
    };
    let splits: Vec<Split> = pool.splits(options.seed).collect();
    let mut scores: Vec<f64> = splits.par_iter().flat_map_iter(held_out).collect();
    if let Some(usual) = quantile(scores.clone(), 0.9).filter(|_| novelty.is_squared) {
        // As on a chip, a limit that would fall among faults is set without them.
        let nearest = f64::from(RunningFit::NEAREST_FAULT) / novelty.radii[0];
        let fault = (usual * usual * f64::from(RunningFit::FAULT_LOG2).exp2()).max(nearest);
        if quantile(scores.clone(), options.keep.into()).is_some_and(|limit| limit * limit > fault)
        {
            scores.retain(|score| score * score <= fault);
        }
    }
    // Identical rows all score 0, and few rows give no score. The core's own radii then stand in.
    let Some(mut limit) =
        quantile(scores.clone(), options.keep.into()).filter(|&limit| limit > 0.0)
    else {
        return guessed(&pool.rows, options, novelty);
    };
    if !novelty.is_squared && options.window.is_some() && options.keep == DEFAULT_KEEP {
        let tight = if matches!(pool.basis, Basis::Groups(_)) {
            quantile(scores, EVENT_KEEP.0).unwrap_or(limit)
        } else {
            // The next recordings will differ from these by more than these do from each other. As on a
            // chip, the limit grows with the room that the classes leave between them.
            let usual = scores.iter().sum::<f64>() / scores.len() as f64;
            let room = (gap_between_classes(&novelty, &pool.rows) / usual).max(1.0);
            let [tight, loose] = [EVENT_KEEP.1, ROOMY_KEEP]
                .map(|keep| quantile(scores.clone(), keep).unwrap_or(limit) * room.powf(0.375));
            limit = limit.max(loose);
            tight
        };
        let usual = f64::from(novelty.event_sensitivity);
        novelty.event_sensitivity = (usual * (limit / tight).min(MOST_TIGHTENING)).round() as u16;
    }
    for radius in &mut novelty.radii {
        // The margin keeps rows that tie with the limit, however the radius is rounded.
        *radius *= (1.001 * limit).powi(power);
    }
    novelty
}

/// The mean strangeness of `rows` to the nearest class but their own.
fn gap_between_classes<N: Number>(novelty: &Novelty, rows: &Rows<N>) -> f64 {
    let some = (0..rows.count()).step_by(rows.count().div_ceil(ROOM_ROWS));
    let gaps = novelty.with(|model| {
        let gap = |row: usize| {
            let others = (0..=u8::MAX)
                .take(model.radii.len())
                .filter(|&class| class != rows.labels[row]);
            others
                .map(|class| model.strangeness(class, rows.row(row)))
                .reduce(f32::min)
        };
        some.clone().filter_map(gap).sum::<f32>()
    });
    f64::from(gaps) / some.len() as f64
}

/// Gives `novelty` radii where no row could be held out to set them.
fn guessed<N: Number>(rows: &Rows<N>, options: Options, mut novelty: Novelty) -> Novelty {
    if options.most_centers > 0 {
        novelty = means(rows, None, options);
    }
    if novelty.radii.iter().all(|&radius| radius == 0.0) {
        // With one row a class, the only yardstick is how far they lie from each other.
        let gap = |class: usize| -> f64 {
            let pairs = novelty
                .centers
                .row(0)
                .iter()
                .zip(novelty.centers.row(class));
            (pairs.zip(&novelty.weights))
                .map(|((a, b), weight)| f64::from(a - b).abs() * weight)
                .sum()
        };
        let farthest = (0..options.classes).map(gap).fold(1.0, f64::max);
        novelty.radii.fill(farthest);
    }
    novelty
}

/// The weights and the centres, with radii that are right but for a factor.
///
/// A fold takes the whole's `discounts`. Where no column tells the classes apart its own would be chance, and
/// its distances would not be on the whole's scale.
fn place<N: Number>(rows: &Rows<N>, discounts: Option<&[u8]>, options: Options) -> Novelty {
    let Options {
        classes,
        is_detector,
        ..
    } = options;
    let margin = if is_detector { DETECTOR_MARGIN } else { 1.0 };
    let rows = without_glitches(rows, classes, (MOST_CELLS / rows.inputs).max(64), margin);
    let means = means(&rows, discounts, options);
    if options.most_centers < classes {
        return means;
    }
    let mut novelty = Novelty {
        weights: means.weights,
        discounts: means.discounts,
        // Strangeness saturates, so it is measured against a radius that few rows come near.
        radii: vec![rows.inputs as f64; classes],
        is_squared: is_detector,
        ..Novelty::none(rows.inputs, classes)
    };
    let blank = novelty.clone();
    for class in 0..classes {
        let own = cluster(blank.clone(), &rows.select(&rows.of_class(class)), options);
        novelty.centers.append(own.centers);
        novelty.counts.extend(own.counts);
        novelty.masses.extend(own.masses);
    }
    match is_detector {
        true => {
            weigh_within_centers(&mut novelty, &rows, options.window);
            novelty = with_doubts_and_links(novelty, &rows, options);
        }
        false => novelty.counts.fill(NoveltyStore::<N>::FITTED_COUNT),
    }
    novelty
}

/// One centre a class. A classifier's inputs count for as much as they tell of its classes.
fn means<N: Number>(rows: &Rows<N>, discounts: Option<&[u8]>, options: Options) -> Novelty {
    let (mut novelty, classes) = (Novelty::none(rows.inputs, options.classes), options.classes);
    let examples = rows.examples(classes, options.window);
    novelty.edit(classes, |store, _| {
        match discounts {
            Some(discounts) => store.discounts.copy_from_slice(discounts),
            None if options.is_detector || classes == 1 => {}
            None => store.fit_discounts(&examples),
        }
        store.fit(&examples);
    });
    novelty
}

/// Gives a `blank` model the centres of one class's `rows`.
fn cluster<N: Number>(mut blank: Novelty, rows: &Rows<N>, options: Options) -> Novelty {
    let most = (options.most_centers / options.classes).min(rows.count().div_ceil(2));
    blank.edit(most, |store, _| {
        for row in shuffled(rows, options) {
            store.cluster(rows.labels[row], rows.row(row));
        }
        store.merge_lighter_than(FEWEST_ROWS);
    });
    blank
}

/// The core forgets its oldest rows, so they must not come in their order.
fn shuffled<N: Number>(rows: &Rows<N>, options: Options) -> Vec<usize> {
    let mut generator = Xoshiro128PlusPlus::seed_from_u64(options.seed);
    let mut order: Vec<usize> = (0..rows.count()).collect();
    order.sort_by_cached_key(|_| generator.next_u32());
    order
}

fn with_doubts_and_links<N: Number>(
    mut novelty: Novelty,
    rows: &Rows<N>,
    options: Options,
) -> Novelty {
    if options.window.is_none() {
        novelty = novelty.with_room_for_links();
    }
    novelty.edit::<N, _>(0, |store, fit| {
        (0..store.len).for_each(|center| store.weigh_doubt(center));
        let some = shuffled(rows, options).into_iter().take(MOST_HELD);
        if !store.means.is_empty() && some.len() >= RunningFit::FEWEST_ROWS + 4 * rows.inputs {
            some.clone().for_each(|row| fit.measure(rows.row(row)));
            store.link(fit.moments, fit.covariances, some.len() as u32);
        }
    });
    novelty
}

/// A detector's spreads are mostly those within its operating states. But a level of a `window` keeps its own,
/// which allows for a sensor's zero to move.
fn weigh_within_centers<N: Number>(
    novelty: &mut Novelty,
    rows: &Rows<N>,
    window: Option<WindowShape>,
) {
    let mut squares = vec![0.0; rows.inputs];
    novelty.with(|model| {
        for (row, &class) in rows.labels.iter().enumerate() {
            for (sum, gap) in squares.iter_mut().zip(model.gaps(class, rows.row(row))) {
                *sum += (f64::from(gap) / 256.0).powi(2);
            }
        }
    });
    for (squares, input) in squares
        .iter_mut()
        .zip(window.iter().flat_map(WindowShape::inputs))
    {
        *squares *= f64::from(input.measure != Measure::Level);
    }
    let freedom = (rows.count() - novelty.counts.len()).max(1) as f64;
    for (weight, squares) in novelty.weights.iter_mut().zip(squares) {
        if squares > 0.0 {
            *weight /= (squares / freedom).sqrt() + 0.125;
        }
    }
}

/// At `most` this many rows of each class, with its columns clamped a `margin` of their bulk's width beyond it.
fn without_glitches<N: Number>(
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
fn quantile(mut scores: Vec<f64>, keep: f64) -> Option<f64> {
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
