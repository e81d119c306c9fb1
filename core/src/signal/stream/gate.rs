//! Whether anything is happening, for a few additions a reading.
//!
//! Rows are taken in blocks. A channel has moved if its readings lie far from the mean of the block
//! before. For a gesture that is past any fixed threshold, and past a multiple of the quietest that the channel
//! has lately been, so the gate follows the noise.

use core::mem::take;

use bytemuck::{Pod, Zeroable};

use crate::kernels::Number;
use crate::math::{Accumulator, NumberKind, SoftFloat};

/// A floor rises by 2⁻⁸ a block, so it takes some ten windows to double.
const RISE_LOG2: u32 = 8;
/// A floor is first set by this many blocks, since one alone may be far too quiet.
const SETTLING_BLOCKS: u64 = 4;
/// Noise varies so little between blocks of 2⁶ rows that twice the floor is beyond it, and not six times.
const STEADY_BLOCK_LOG2: u32 = 6;

/// When a stream's gate is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Gate(pub u32);

impl Gate {
    /// For lasting states: while every channel moves at least as much as its threshold.
    pub const STATES: Self = Self(0);
    /// For gestures: while any channel moves more than its threshold, if it has one, and well
    /// above the quietest that it has lately been.
    pub const GESTURES: Self = Self(1);
    /// The same where stillness is a class, so that the time between gestures is classified too.
    pub const GESTURES_AND_REST: Self = Self(2);
}

/// One channel of a gate:
/// the mean of the block before, and this block's sums of offsets and of distances from that;
/// then its threshold, its floor, and the last few blocks' mean distances.
pub type Channel<F> = [F; 6];

pub fn channel<F: Accumulator>(threshold: f32, block_log2: u32) -> Channel<F> {
    let (zero, threshold) = (
        F::default(),
        SoftFloat::from_f32(threshold).shifted(block_log2 as i32),
    );
    [zero, zero, zero, F::nearest(threshold), zero, zero]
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

/// Ends a block that has this many `blocks` before it, and says whether it moved.
pub fn end_block<N: Number>(
    channels: &mut [Channel<N::Accumulator>],
    gate: Gate,
    block_log2: u32,
    blocks: u64,
) -> bool {
    let (zero, mut is_any, mut are_all) = (N::Accumulator::default(), false, true);
    // A count, for a reading that flickers.
    let flicker = Accumulator::nearest(
        SoftFloat::from_int((N::KIND == NumberKind::I16).into()).shifted(block_log2 as i32),
    );
    for [base, offsets, distances, threshold, floor, recent] in channels {
        *base = *base + take(offsets).halved(block_log2);
        let distances = take(distances);
        are_all &= distances >= *threshold;
        if gate == Gate::STATES {
            continue;
        }
        // A quarter of each side is compared, so that nothing overflows.
        let noise = match *threshold > zero || block_log2 >= STEADY_BLOCK_LOG2 {
            true => floor.halved(1),
            false => *floor + floor.halved(1),
        };
        let is_settled = blocks > 0 || *threshold > zero;
        is_any |= is_settled && distances > *threshold && (distances - flicker).halved(2) > noise;
        *recent = *recent + (distances - *recent).halved(blocks.min(2) as u32);
        let risen = *floor + floor.halved(RISE_LOG2);
        // With a threshold, the quiet is known, and a stream may start in the middle of a gesture.
        *floor = match *threshold > zero {
            true if blocks == 0 || *recent < threshold.halved(1) => threshold.halved(1),
            false if blocks < SETTLING_BLOCKS => *recent,
            _ if *recent < risen => *recent,
            _ => risen,
        };
        if *floor == zero && distances > zero {
            *floor = recent.halved(RISE_LOG2 - 2);
        }
    }
    if gate == Gate::STATES {
        are_all
    } else {
        is_any
    }
}
