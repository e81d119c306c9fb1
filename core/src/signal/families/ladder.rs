//! The octave ladder: the size and sign of first and second differences, at lags of 1, 2, 4 and so on.
//!
//! Each rung hands the next its signal, added to itself at its own lag. From the second rung on, only
//! every other sum is handed on, so a lag is two of a rung's own samples and the state stays small.

use super::{Code, place};
use crate::kernels::Number;
use crate::math::{Accumulator, SoftFloat, Total, carve, first_mut, pieces, pieces_mut, words};
use crate::signal::block::{Block, AccumulatorOf, Size, TotalOf};
use crate::signal::input::octaves;
use crate::signal::{Input, Measure};

/// So many rows climb each rung together.
const ROWS_AT_ONCE: usize = 64;
const SIGN_BITS: i32 = 12;
const PER_RUNG: [(&str, Measure); 4] = [
    ("slope", Measure::Octaves),
    ("slope sign", Measure::Pure(SIGN_BITS)),
    ("bend", Measure::Octaves),
    ("bend sign", Measure::Pure(SIGN_BITS)),
];

/// The longest lag is at most an eighth of the usual window.
const fn rungs(size: Size) -> usize {
    size.scale.saturating_sub(2) as usize
}

pub const fn features(size: Size) -> usize {
    size.channels * rungs(size) * PER_RUNG.len()
}

pub const fn words_for<N: Number>(size: Size) -> u64 {
    let rungs = (size.channels * rungs(size)) as u64;
    words::<Rung<N::Accumulator>>(rungs) + words::<[TotalOf<N>; 2]>(rungs) + 2 * rungs
}

pub fn input(size: Size, index: usize) -> Input {
    let (channel, index) = place(index, rungs(size) * PER_RUNG.len());
    let (name, measure) = PER_RUNG[index % PER_RUNG.len()];
    Input::new(channel, name, measure).numbered(1 << (index / PER_RUNG.len() % 8), 0)
}

pub const fn code<N: Number>() -> Code<N> {
    Code { add: Some(add), hear: None, finish: Some(finish) }
}

/// A rung's last two samples, and the slopes that they ended.
type Rung<F> = [[F; 2]; 2];

/// The rungs, and for each its sums of the sizes and of the signs of slopes and of bends.
type State<'a, N> = (&'a mut [Rung<AccumulatorOf<N>>], &'a mut [[TotalOf<N>; 2]], &'a mut [[i32; 2]]);

#[inline(always)]
fn carved<N: Number>(size: Size, mut state: &mut [u32]) -> State<'_, N> {
    let count = size.channels * rungs(size);
    (carve(&mut state, count), carve(&mut state, count), carve(&mut state, count))
}

fn add<N: Number>(block: &Block<'_, N>, state: &mut [u32], _: &mut [N]) {
    let ((rungs_of_all, sizes, signs), count) = (carved::<N>(block.size, state), rungs(block.size));
    let ladders = pieces_mut(rungs_of_all, count).zip(pieces_mut(sizes, count)).zip(pieces_mut(signs, count));
    let mut room = [N::Accumulator::default(); ROWS_AT_ONCE];
    for (channel, ladder) in ladders.enumerate() {
        let ((rungs, sizes), signs) = ladder;
        let (mut offsets, mut seen) = (block.offsets(channel), block.seen);
        while let count @ 1.. = room.iter_mut().zip(&mut offsets).map(|(to, from)| *to = from).count() {
            let mut samples = Samples { values: first_mut(&mut room, count), stride: 1, index: seen };
            let mut ladder = rungs.iter_mut().zip(&mut *sizes).zip(&mut *signs);
            if let Some(((rung, sizes), signs)) = ladder.next() {
                climb::<_, 1>(rung, sizes, signs, &mut samples);
            }
            while !samples.values.is_empty() && let Some(((rung, sizes), signs)) = ladder.next() {
                climb::<_, 2>(rung, sizes, signs, &mut samples);
            }
            seen += count;
        }
    }
}

/// Some of a rung's samples: every `stride`th of the values, of which the first has this `index`.
struct Samples<'a, F> {
    values: &'a mut [F],
    stride: usize,
    index: usize,
}

impl<F> Samples<'_, F> {
    #[inline(always)]
    fn skip_one(&mut self) {
        self.values = core::mem::take(&mut self.values).get_mut(self.stride..).unwrap_or_default();
        self.index += 1;
    }
}

/// Takes a rung's samples, and leaves the next rung's in their place.
#[inline(always)]
fn climb<F: Accumulator, const LAG: usize>(
    [earlier, slopes]: &mut Rung<F>,
    sizes: &mut [F::Total; 2],
    signs: &mut [i32; 2],
    samples: &mut Samples<'_, F>,
) {
    while samples.index < LAG && let Some(&sample) = samples.values.first() {
        earlier[samples.index % LAG] = sample;
        samples.skip_one();
    }
    // The first slopes end no bend. As their own forerunners, they end one of 0.
    for index in samples.index..2 * LAG {
        if let Some(&sample) = samples.values.get((index - samples.index) * samples.stride) {
            slopes[index % LAG] = sample - earlier[index % LAG];
        }
    }
    // Copies stay in registers. The pair whose turn it is comes first.
    let pair = |index: usize| (earlier[index % LAG], slopes[index % LAG]);
    let (mut due, mut other) = (pair(samples.index), pair(samples.index + 1));
    let (mut own_sizes, mut own_signs, mut index, mut place) = (sizes.map(F::resumed), *signs, samples.index, 0);
    while let Some(value) = samples.values.get_mut(place) {
        let (sample, slope) = (*value, *value - due.0);
        for (order, difference) in [slope, slope - due.1].into_iter().enumerate() {
            own_sizes[order] = own_sizes[order] + difference.size();
            own_signs[order] += difference.sign();
        }
        *value = sample + due.0;
        (due, other) = (if LAG == 1 { (sample, slope) } else { other }, (sample, slope));
        (index, place) = (index + 1, place + samples.stride);
    }
    (earlier[(index + 1) % LAG], slopes[(index + 1) % LAG]) = other;
    (earlier[index % LAG], slopes[index % LAG]) = due;
    (*sizes, *signs) = ([own_sizes[0].settled(sizes[0]), own_sizes[1].settled(sizes[1])], own_signs);
    if !samples.index.is_multiple_of(LAG) {
        samples.skip_one();
    }
    (samples.index, samples.stride) = (samples.index.saturating_sub(LAG) / LAG, samples.stride * LAG);
}

fn finish<N: Number>(block: &Block<'_, N>, state: &mut [u32], features: &mut [N]) {
    let ((_, sizes, signs), count) = (carved::<N>(block.size, state), rungs(block.size));
    let (features, mut samples) = (features.as_chunks_mut::<2>().0, block.rows);
    for rung in 0..count {
        let lag = 1 + usize::from(rung > 0);
        for order in 0..2 {
            let share = SoftFloat::ONE / SoftFloat::from_count(samples.saturating_sub((order + 1) * lag));
            let channels = pieces(sizes, count).zip(pieces(signs, count));
            for ((sizes, signs), features) in channels.zip(pieces_mut(features, 2 * count)) {
                if let Some(((sizes, signs), pair)) =
                    sizes.get(rung).zip(signs.get(rung)).zip(features.get_mut(2 * rung + order))
                {
                    let size = (sizes[order].soft_float() * share).shifted(-(rung as i32));
                    let sign = (SoftFloat::from_int(signs[order]) * share).shifted(SIGN_BITS);
                    *pair = [octaves::<N>(size, 1), sign.round()].map(N::from_int);
                }
            }
        }
        samples = samples.saturating_sub(lag).div_ceil(lag);
    }
}
