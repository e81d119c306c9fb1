//! The family of 13 statistics of each channel, kept as running sums.

use super::{Code, place};
use crate::kernels::{Number, RUN_ROWS, Signal, Sums};
use crate::math::{carve, words};
use crate::signal::block::{Block, Size};
use crate::signal::{Input, Measure};

const QUARTERS: usize = 4;

/// One of the statistics of a channel over a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Feature {
    /// A word or two for it.
    pub name: &'static str,
    /// Whether it moves when a constant is added to the channel. The others measure spread.
    pub is_level: bool,
}

impl Feature {
    /// A channel's features, in order. A step is the size of the change from one row to the next.
    pub const ALL: [Self; 13] = [
        Self::level("mean"),
        Self::spread("sd"),
        Self::level("min"),
        Self::level("max"),
        Self::spread("step"),
        Self::level("mean 1/4"),
        Self::spread("step 1/4"),
        Self::level("mean 2/4"),
        Self::spread("step 2/4"),
        Self::level("mean 3/4"),
        Self::spread("step 3/4"),
        Self::level("mean 4/4"),
        Self::spread("step 4/4"),
    ];

    const fn level(name: &'static str) -> Self {
        Self {
            name,
            is_level: true,
        }
    }

    const fn spread(name: &'static str) -> Self {
        Self {
            name,
            is_level: false,
        }
    }
}

const FEATURES: usize = Feature::ALL.len();
/// The features of the whole window, which come before the quarters'.
const WHOLE: usize = FEATURES - 2 * QUARTERS;

pub const fn features(size: Size) -> usize {
    size.channels * FEATURES
}

pub const fn words_for<N: Number>(size: Size) -> u64 {
    words::<N::Sums>(size.channels as u64)
}

pub fn input(_: Size, index: usize) -> Input {
    let (channel, index) = place(index, FEATURES);
    let Feature { name, is_level } = Feature::ALL[index % FEATURES];
    let measure = if is_level { Measure::Level } else { Measure::Spread };
    Input::new(channel, name, measure)
}

pub const fn code<N: Number>() -> Code<N> {
    Code { add: Some(add), hear: None, finish: None }
}

fn add<N: Number>(block: &Block<'_, N>, mut state: &mut [u32], features: &mut [N]) {
    let (all, mut rest): (&mut [N::Sums], _) = (carve(&mut state, block.size.channels), *block);
    let (features, mut end) = (features.as_chunks_mut::<FEATURES>().0, 0);
    for quarter in 0..QUARTERS {
        // In a window of under four rows, several quarters end at once and share their features.
        let start = core::mem::replace(&mut end, ((quarter + 1) * block.rows).div_ceil(QUARTERS));
        if rest.count == 0 || rest.seen >= end {
            continue;
        }
        let taken = rest.take_until(end);
        if taken.seen == 0 {
            all.iter_mut().zip(block.origins).for_each(|(sums, &origin)| *sums = Sums::new(origin));
        }
        N::Signal::add_sums(all, block.origins, taken.readings, taken.count as u16);
        if rest.seen < end {
            if rest.seen.is_multiple_of(RUN_ROWS) {
                all.iter_mut().for_each(Sums::end_run);
            }
            return;
        }
        for ((sums, features), &origin) in all.iter_mut().zip(&mut *features).zip(block.origins) {
            sums.end_run();
            let (pairs, pair) = (features[WHOLE..].as_chunks_mut().0, sums.end_quarter(origin, end - start, end - start.max(1)));
            pairs[quarter] = pair;
            if block.rows < QUARTERS {
                pairs[quarter..].fill(pair);
            }
            if end == block.rows {
                features[..WHOLE].copy_from_slice(&sums.whole(origin, end));
            }
        }
    }
}
