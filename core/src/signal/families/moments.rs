//! Skew and log kurtosis, which tell knocks from hum.

use super::{Code, place};
use crate::kernels::Number;
use crate::math::{Accumulator, NumberKind, SoftFloat, Total, carve, words};
use crate::signal::block::{Block, Size, TotalOf};
use crate::signal::{Input, Measure};

const SKEW_BITS: i32 = 10;
const PER_CHANNEL: [(&str, Measure); 2] = [
    ("skew", Measure::Pure(SKEW_BITS)),
    ("log kurtosis", Measure::Pure(Measure::OCTAVE_BITS)),
];

pub const fn features(size: Size) -> usize {
    size.channels * PER_CHANNEL.len()
}

pub const fn words_for<N: Number>(size: Size) -> u64 {
    size.channels as u64 + words::<[TotalOf<N>; 4]>(size.channels as u64)
}

pub fn input(_: Size, index: usize) -> Input {
    let (channel, index) = place(index, PER_CHANNEL.len());
    let (name, measure) = PER_CHANNEL[index % PER_CHANNEL.len()];
    Input::new(channel, name, measure)
}

pub const fn code<N: Number>() -> Code<N> {
    Code { add: Some(add), hear: None, finish: Some(finish) }
}

/// For each channel, the sums of the first four powers, and the times that its offsets are halved first.
#[inline(always)]
fn carved<N: Number>(size: Size, mut state: &mut [u32]) -> (&mut [[TotalOf<N>; 4]], &mut [u32]) {
    (carve(&mut state, size.channels), state)
}

fn add<N: Number>(block: &Block<'_, N>, state: &mut [u32], _: &mut [N]) {
    let (all, halvings) = carved::<N>(block.size, state);
    for (channel, (stored, halvings)) in all.iter_mut().zip(halvings).enumerate() {
        let mut sums = *stored;
        for offset in block.offsets(channel) {
            while !offset.halved(*halvings).has_small_powers() {
                *halvings += 1;
                sums = core::array::from_fn(|power| sums[power].halved(power as u32 + 1));
            }
            let x = if N::KIND == NumberKind::I16 { offset.halved(*halvings) } else { offset };
            let square = x * x;
            let powers = [x.total(), square.total(), square.product(x), square.product(square)];
            sums = core::array::from_fn(|power| sums[power] + powers[power]);
        }
        *stored = sums;
    }
}

fn finish<N: Number>(block: &Block<'_, N>, state: &mut [u32], features: &mut [N]) {
    let (share, three) = (SoftFloat::ONE / SoftFloat::from_count(block.rows), const { SoftFloat::from_int(3) });
    for (sums, pair) in carved::<N>(block.size, state).0.iter().zip(features.as_chunks_mut().0) {
        let [mean, second, third, fourth] = sums.map(|sum| sum.soft_float() * share);
        let variance = second - mean * mean;
        let skewed = third - mean * (three * variance + mean * mean);
        let peaked = fourth - mean * (skewed.shifted(2) + mean * ((three * variance).shifted(1) + mean * mean));
        let skew = (skewed / (variance * variance.sqrt())).shifted(SKEW_BITS).round();
        let kurtosis = (peaked / (variance * variance)).octaves();
        *pair = [skew.clamp(-i32::from(i16::MAX), i16::MAX.into()), kurtosis.max(0)].map(N::from_int);
    }
}
