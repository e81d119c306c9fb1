//! Whether anything is happening, for a few additions a reading.
//!
//! Rows are taken in blocks. A channel has moved if its readings lie far from the mean of the block
//! before: past a fixed threshold, or past a multiple of the quietest that it has lately been.

use core::mem::take;

use bytemuck::{Pod, Zeroable};

use crate::kernels::Number;
use crate::math::{Accumulator, NumberKind, SoftFloat};

/// A floor rises by 2⁻⁸ a block, so it takes some ten windows to double.
const RISE_LOG2: u32 = 8;
/// A floor is first set by this many blocks, since one alone may be far too quiet.
const SETTLING_BLOCKS: u64 = 4;

/// When a stream's gate is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Gate(pub u32);

impl Gate {
    /// For lasting states: while every channel moves at least as much as its threshold.
    pub const STATES: Self = Self(0);
    /// For gestures: while any channel moves more than its threshold. Without thresholds, they follow
    /// the quietest that the stream has lately been.
    pub const GESTURES: Self = Self(1);
    /// The same where stillness is a class, so that the time between gestures is classified too.
    pub const GESTURES_AND_REST: Self = Self(2);
}

/// One channel of a gate:
/// the mean of the block before, and this block's sums of offsets and of distances from that;
/// then a fixed gate's threshold or an adaptive one's floor, and the last few blocks' mean distances.
pub type Channel<F> = [F; 5];

pub fn channel<F: Accumulator>(threshold: f32, block_log2: u32) -> Channel<F> {
    let (zero, threshold) = (
        F::default(),
        SoftFloat::from_f32(threshold).shifted(block_log2 as i32),
    );
    [zero, zero, zero, F::nearest(threshold), zero]
}

#[inline(always)]
pub fn add<N: Number>(
    [base, offsets, distances, ..]: &mut Channel<N::Accumulator>,
    reading: N,
    is_first: bool,
) {
    let reading = reading.offset(N::ZERO);
    if is_first {
        *base = reading;
    }
    let offset = reading - *base;
    (*offsets, *distances) = (*offsets + offset, *distances + offset.size());
}

/// Ends a block, and says whether it moved. An adaptive gate gets the number of blocks before it.
pub fn end_block<N: Number>(
    channels: &mut [Channel<N::Accumulator>],
    gate: Gate,
    block_log2: u32,
    adaptive: Option<u64>,
) -> bool {
    let (zero, mut is_any, mut are_all) = (N::Accumulator::default(), false, true);
    for [base, offsets, distances, level, recent] in channels {
        *base = *base + take(offsets).halved(block_log2);
        let distances = take(distances);
        let Some(blocks) = adaptive else {
            (is_any, are_all) = (is_any || distances > *level, are_all && distances >= *level);
            continue;
        };
        // Six times the floor, and a count for a reading that flickers.
        let flicker = Accumulator::nearest(
            SoftFloat::from_int((N::KIND == NumberKind::I16).into()).shifted(block_log2 as i32),
        );
        is_any |= blocks > 0 && (distances - flicker).halved(2) > *level + level.halved(1);
        *recent = *recent + (distances - *recent).halved(blocks.min(2) as u32);
        let risen = *level + level.halved(RISE_LOG2);
        let is_new_floor = blocks < SETTLING_BLOCKS || *recent < risen;
        *level = if is_new_floor { *recent } else { risen };
        if *level == zero && distances > zero {
            *level = recent.halved(RISE_LOG2 - 2);
        }
    }
    if gate == Gate::STATES {
        are_all
    } else {
        is_any
    }
}
