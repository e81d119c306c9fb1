//! The correlation of each pair of channels.

use super::Code;
use crate::kernels::Number;
use crate::math::{Accumulator, SoftFloat, Total, carve, first_mut, words};
use crate::signal::block::{Block, Size, TotalOf};
use crate::signal::{Input, Measure};

/// More channels would have too many pairs, and get none.
const MAX_CHANNELS: usize = 8;
const BITS: i32 = 12;

const fn channels(size: Size) -> usize {
    if size.channels <= MAX_CHANNELS { size.channels } else { 0 }
}

pub const fn features(size: Size) -> usize {
    channels(size) * channels(size).saturating_sub(1) / 2
}

pub const fn words_for<N: Number>(size: Size) -> u64 {
    words::<TotalOf<N>>((2 * channels(size) + features(size)) as u64)
}

/// Each channel is paired with those before it.
pub fn input(_: Size, mut index: usize) -> Input {
    let mut channel = 1;
    while index >= channel {
        (index, channel) = (index - channel, channel + 1);
    }
    Input::new(channel, "with channel", Measure::Pure(BITS)).numbered(index + 1, 0)
}

pub const fn code<N: Number>() -> Code<N> {
    Code { add: Some(add), hear: None, finish: Some(finish) }
}

/// Each channel's sums of offsets and of their squares, and each pair's sum of products.
#[inline(always)]
fn carved<N: Number>(size: Size, mut state: &mut [u32]) -> (&mut [[TotalOf<N>; 2]], &mut [TotalOf<N>]) {
    (carve(&mut state, channels(size)), carve(&mut state, features(size)))
}

fn add<N: Number>(block: &Block<'_, N>, state: &mut [u32], _: &mut [N]) {
    let (own, products) = carved::<N>(block.size, state);
    let mut products = products.iter_mut();
    for (channel, ([total, squares], &origin)) in own.iter_mut().zip(block.origins).enumerate() {
        let add = |(sum, squares), offset: N::Accumulator| (sum + offset, squares + offset.product(offset));
        let (sum, own_squares) = block.offsets(channel).fold((N::Accumulator::resumed(*total), *squares), add);
        (*total, *squares) = (sum.settled(*total), own_squares);
        for ((other, &its_origin), product) in (0..channel).zip(block.origins).zip(&mut products) {
            *product = block.column(channel).fold_with(block.column(other), *product, |sum, (own, its)| {
                sum + own.offset(origin).product(its.offset(its_origin))
            });
        }
    }
}

fn finish<N: Number>(block: &Block<'_, N>, state: &mut [u32], features: &mut [N]) {
    let ((own, products), share) = (carved::<N>(block.size, state), SoftFloat::ONE / SoftFloat::from_count(block.rows));
    // Each channel's sum, and one over the root of its squares about the mean.
    let mut room = [[SoftFloat::ZERO; 2]; MAX_CHANNELS];
    let mut pairs = products.iter().zip(features);
    for (channel, [sum, squares]) in own.iter().enumerate() {
        let Some((entry, earlier)) = first_mut(&mut room, channel + 1).split_last_mut() else {
            return;
        };
        let sum = sum.soft_float();
        *entry = [sum, SoftFloat::ONE / (squares.soft_float() - sum * sum * share).sqrt()];
        for (&[other, gain], (product, feature)) in earlier.iter().zip(&mut pairs) {
            let correlation = (product.soft_float() - sum * other * share) * gain * entry[1];
            *feature = N::from_int(correlation.shifted(BITS).round().clamp(-1 << BITS, 1 << BITS));
        }
    }
}
