//! Fits a column's scaling, in constant memory, so that glitches and offsets do no harm.

use core::hint::cold_path;

use super::moments::{Grid, Moments};
use super::ranks::{from_both_ends, select, spread};
use crate::kernels::Number;
use crate::math::{Scaling, SoftFloat, first_mut};

/// Inputs are clipped at 2² standard deviations.
const CLIP_LOG2: i32 = 2;
/// The ends of the bulk come from at most this many rows. The mean and deviation come from all.
const BULK_ROWS: usize = 1024;
/// The quartiles and the median come from at most this many.
const MIDDLE_ROWS: usize = 127;
/// Fewer rows cannot tell a glitch from a reading.
const ROBUST_ROWS: usize = 5;
/// Fewer rows cannot tell a heavy tail from a rare class.
const TAIL_ROWS: usize = 32;
/// A tail is heavy if the bulk is 2² interquartile ranges wide. A normal's is 2.8.
const HEAVY_TAIL_LOG2: i32 = 2;

/// The scaling that takes four standard deviations of a column to `limit`. It needs a row.
// Not inlined, or its room would stay on the stack through a learner's steps.
#[inline(never)]
pub fn fit_scaling<N: Number>(
    rows: usize,
    reading: impl Fn(usize) -> N,
    limit: SoftFloat,
) -> Scaling {
    let mut room = [0; MIDDLE_ROWS];
    let mut ends = |count: usize, rank: usize| ends(&reading, rows, count, rank, &mut room);
    let rank = usize::from(rows >= ROBUST_ROWS) + rows.min(BULK_ROWS) / 32;
    let (bottom, top) = ends(BULK_ROWS, rank);
    let (low, high) = (bottom.to_soft_float(), top.to_soft_float());
    let bulk = high - low;
    let fences = if bulk == SoftFloat::ZERO {
        ends(rows, 0)
    } else {
        (
            N::from_soft_float(low - bulk),
            N::from_soft_float(high + bulk),
        )
    };
    let keys = (fences.0.sort_key(), fences.1.sort_key());
    let fenced = |reading: N| match reading.sort_key() {
        key if key.wrapping_sub(keys.0) <= keys.1.wrapping_sub(keys.0) => reading,
        key => {
            cold_path();
            if key < keys.0 { fences.0 } else { fences.1 }
        }
    };

    // A column is never far from the end of its bulk, so its variance does not cancel about that.
    let (mut origin, mut knee) = (bottom, SoftFloat::ZERO);
    if rows >= TAIL_ROWS {
        let sample = first_mut(&mut room, rows);
        for (key, row) in sample.iter_mut().zip(spread(rows, MIDDLE_ROWS)) {
            *key = reading(row).sort_key();
        }
        let (quarter, half) = (sample.len() / 4, sample.len() / 2);
        let upper = N::from_sort_key(select(sample, sample.len().saturating_sub(quarter + 1)));
        let sample = first_mut(sample, sample.len() - quarter);
        let middle =
            upper.to_soft_float() - N::from_sort_key(select(sample, quarter)).to_soft_float();
        if bulk.shifted(-HEAVY_TAIL_LOG2) > middle {
            origin = fenced(N::from_sort_key(select(sample, half)));
            knee = SoftFloat::ONE.shifted(middle.log2().max(bulk.log2() - 4) - 1);
        }
    }

    let grid = Grid::new(fences.0, fences.1, origin);
    // No offset on the grid reaches a knee of 2³⁰.
    let knee_counts = if knee == SoftFloat::ZERO {
        1 << 30
    } else {
        1 << (knee.log2() + grid.log2_counts()).clamp(0, 30)
    };
    let mut moments = Moments::default();
    for row in 0..rows {
        moments.add::<N>(bend(grid.counts(fenced(reading(row))), knee_counts));
    }
    let (mean, deviation) = moments.mean_and_deviation(rows);

    // A bent column stays centred on its median, where the bend is.
    let offset = if knee == SoftFloat::ZERO {
        grid.span(mean)
    } else {
        SoftFloat::ZERO
    };
    Scaling {
        center: (origin.to_soft_float() + offset).to_f32(),
        gain: (limit.shifted(-CLIP_LOG2) / grid.span(deviation)).to_f32(),
        limit: limit.to_f32(),
        knee: knee.to_f32(),
    }
}

/// The readings that have `rank` others below and above them, among `count` of the `rows`.
#[inline(never)]
fn ends<N: Number>(
    reading: &impl Fn(usize) -> N,
    rows: usize,
    count: usize,
    rank: usize,
    room: &mut [u32],
) -> (N, N) {
    let keys = spread(rows, count).map(|row| reading(row).sort_key());
    let [low, high] = from_both_ends(keys, rank, room);
    (N::from_sort_key(low), N::from_sort_key(high))
}

/// The bend of [`Scaling`].
#[inline(always)]
fn bend(offset: i32, knee: u32) -> i32 {
    let (mut rest, mut bent) = (offset.unsigned_abs(), 0);
    if rest <= knee {
        return offset;
    }
    while rest > knee {
        (rest, bent) = ((rest - knee) / 2, bent + knee);
    }
    let size = (bent + rest) as i32;
    if offset < 0 { -size } else { size }
}
