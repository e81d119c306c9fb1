//! The window's shape: its mean over each of a few even stretches.

use super::{Code, place};
use crate::kernels::Number;
use crate::math::{Accumulator, carve, pieces_mut, words};
use crate::signal::block::{Block, Size, TotalOf, part};
use crate::signal::{Input, Measure};

const fn points(size: Size) -> usize {
    match size.channels {
        1 => 32,
        2 | 3 => 16,
        _ => 8,
    }
}

pub const fn features(size: Size) -> usize {
    size.channels * points(size)
}

pub const fn words_for<N: Number>(size: Size) -> u64 {
    2 + words::<TotalOf<N>>(size.channels as u64)
}

pub fn input(size: Size, index: usize) -> Input {
    let (channel, point) = place(index, points(size));
    Input::new(channel, "point", Measure::Level).numbered(point + 1, 0)
}

pub const fn code<N: Number>() -> Code<N> {
    Code { add: Some(add), hear: None, finish: None }
}

fn add<N: Number>(block: &Block<'_, N>, state: &mut [u32], features: &mut [N]) {
    // The point that is being summed, and the end of its rows.
    let [point, end, sums @ ..] = state else {
        return;
    };
    let sums: &mut [TotalOf<N>] = carve(&mut &mut *sums, block.size.channels);
    let (mut rest, points) = (*block, points(block.size));
    let rows_of = |point: u32| part(point as usize, points, block.rows);
    while rest.count > 0 && (*point as usize) < points {
        if *end == 0 {
            *end = rows_of(*point).end as u32;
        }
        let taken = rest.take_until(*end as usize);
        for (channel, sum) in sums.iter_mut().enumerate() {
            *sum = taken.offsets(channel).fold(N::Accumulator::resumed(*sum), |sum, offset| sum + offset).settled(*sum);
        }
        if rest.seen < *end as usize {
            return;
        }
        // With fewer rows than points, several points have the same row.
        while (*point as usize) < points && let rows = rows_of(*point) && rows.end == rest.seen {
            for ((sum, origin), features) in sums.iter().zip(block.origins).zip(pieces_mut(features, points)) {
                if let Some(feature) = features.get_mut(*point as usize) {
                    *feature = origin.mean(*sum, rows.len());
                }
            }
            *point += 1;
        }
        sums.fill(Default::default());
        *end = 0;
    }
}
