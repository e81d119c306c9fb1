//! Cuts a window into frames that overlap by half, and gives their spectra to the families that want them.

use super::block::{AccumulatorOf, Block, Size, TotalOf};
use crate::kernels::portable::fft;
use crate::kernels::{Number, Signal, powers};
use crate::math::{Accumulator, SoftFloat, TURN_BITS, carve, divide, pieces_mut, words};

const SHORTEST_LOG2: u32 = 3;
const LENGTHS: usize = 6;

/// A frame is half of the usual window, from 8 to 256 rows.
const fn log2_len(size: Size) -> u32 {
    match size.scale {
        ..=4 => SHORTEST_LOG2,
        scale @ 5..=9 => scale as u32 - 1,
        _ => 8,
    }
}

/// The samples that this many `rows` make. The last may be the mean of fewer than a stride.
const fn samples(size: Size, rows: usize) -> usize {
    divide(rows as u32 + size.stride as u32 - 1, size.stride as u32) as usize
}

/// The frames in a window. One that is too short for any is padded with its last row.
pub const fn count(size: Size, rows: usize) -> usize {
    1 + (samples(size, rows).saturating_sub(1 << log2_len(size)) >> (log2_len(size) - 1))
}

/// The front of the state, which holds a frame only while it is transformed.
#[inline(always)]
pub const fn scratch_words(size: Size) -> usize {
    (1 << log2_len(size)) + 2
}

pub const fn words_for<N: Number>(size: Size) -> u64 {
    scratch_words(size) as u64
        + words::<N>((size.channels as u64) << log2_len(size))
        + (size.stride > 1) as u64 * stride_words::<N>(size)
}

/// The back of the state: each channel's sum so far, and its mean.
const fn stride_words<N: Number>(size: Size) -> u64 {
    size.channels as u64 + words::<N>(size.channels as u64)
}

/// For each length of frame, the first bin of each of `BANDS` − 1 bands, and the end of the last. They
/// are one bin wide until they can widen geometrically.
pub struct Edges<const BANDS: usize>([[u8; BANDS]; LENGTHS]);

impl<const BANDS: usize> Edges<BANDS> {
    pub const GEOMETRIC: Self = {
        let (mut edges, mut length) = ([[1; BANDS]; LENGTHS], 0);
        while length < LENGTHS {
            let (bins, mut band) = (4 << length, 0);
            let bands = if bins < BANDS { bins } else { BANDS - 1 };
            while band < bands {
                // The nearest end e with (e/start)^left = (bins + 1)/start.
                let (start, left) = (edges[length][band] as f64, bands - band);
                let mut end = start + 1.0;
                while start * power((end + 0.5) / start, left) <= (bins + 1) as f64 {
                    end += 1.0;
                }
                band += 1;
                edges[length][band] = end as u8;
            }
            length += 1;
        }
        Self(edges)
    };

    pub fn of(&self, size: Size) -> &[u8] {
        let edges = &self.0[(log2_len(size) - SHORTEST_LOG2) as usize % LENGTHS];
        crate::math::first(edges, bands(size, BANDS - 1) + 1)
    }
}

const fn power(base: f64, exponent: usize) -> f64 {
    if exponent == 0 {
        1.0
    } else {
        base * power(base, exponent - 1)
    }
}

/// The `wanted` bands, or one for each bin if there are fewer.
pub const fn bands(size: Size, wanted: usize) -> usize {
    let bins = 1 << (log2_len(size) - 1);
    if bins < wanted { bins } else { wanted }
}

/// One channel of one frame, less its mean and under a Hann window.
pub struct Spectrum<'a, N: Number> {
    pub size: Size,
    pub channel: usize,
    /// Which of the window's frames it is.
    pub frame: usize,
    pub frames: usize,
    bins: &'a [[N::Accumulator; 2]],
}

impl<N: Number> Spectrum<'_, N> {
    /// Adds each band's power to its sum.
    #[inline(always)]
    pub fn add_powers(&self, edges: &[u8], sums: &mut [TotalOf<N>]) {
        N::Signal::add_powers(self.bins, edges, sums);
    }
}

/// The factor from a band's power, summed over this many `frames`, to the square of the size of a sine that has it.
pub fn share<N: Number>(size: Size, frames: usize) -> SoftFloat {
    SoftFloat::ONE.shifted(-fft::gain_log2::<N::Accumulator>(log2_len(size)))
        / SoftFloat::from_count(frames)
}

/// [`add`] for a stride of more than one row.
pub fn add_strided<N: Number>(
    block: &Block<'_, N>,
    state: &mut [u32],
    hear: &mut dyn FnMut(&Spectrum<'_, N>),
) {
    let (mut rest, size, stride) = (*block, block.size, usize::from(block.size.stride));
    let own = state.len().saturating_sub(stride_words::<N>(size) as usize);
    let (state, mut own) = state.split_at_mut(own);
    let sums: &mut [AccumulatorOf<N>] = carve(&mut own, size.channels);
    let means: &mut [N] = carve(&mut own, size.channels);
    let (mut sample, rows) = (samples(size, rest.seen + 1) - 1, samples(size, rest.rows));
    while rest.count > 0 {
        let (start, end) = (sample * stride, ((sample + 1) * stride).min(rest.rows));
        let (taken, share) = (
            rest.take_until(end),
            divide(1 << TURN_BITS, (end - start) as u32),
        );
        for (channel, (sum, mean)) in sums.iter_mut().zip(&mut *means).enumerate() {
            let before = if taken.seen == start {
                Default::default()
            } else {
                *sum
            };
            *sum = taken
                .offsets(channel)
                .fold(before, |sum, offset| sum + offset);
            let origin = block.origins.get(channel).copied().unwrap_or(N::ZERO);
            *mean = origin.moved(sum.turned(share as i32));
        }
        if rest.seen == end {
            let row = Block {
                size: Size { stride: 1, ..size },
                readings: means,
                seen: sample,
                count: 1,
                rows,
                ..*block
            };
            add(&row, state, hear);
            sample += 1;
        }
    }
}

pub fn add<N: Number>(
    block: &Block<'_, N>,
    mut state: &mut [u32],
    hear: &mut dyn FnMut(&Spectrum<'_, N>),
) {
    let (mut rest, size, log2) = (*block, block.size, log2_len(block.size));
    let (len, half) = (1 << log2, 1 << (log2 - 1));
    let bins: &mut [[AccumulatorOf<N>; 2]] = carve(&mut state, half + 1);
    // A ring of the last frame, for each channel.
    let rings: &mut [N] = carve(&mut state, len * size.channels);
    while rest.count > 0 {
        let end = ((rest.seen | (half - 1)) + 1).max(len);
        let taken = rest.take_until(end);
        for (channel, ring) in pieces_mut(rings, len).enumerate() {
            let places = ring.get_mut(taken.seen & (len - 1)..).unwrap_or_default();
            taken.column(channel).copy_to(places);
            if rest.seen == rest.rows
                && let Some([last, padding @ ..]) = ring.get_mut(rest.rows.wrapping_sub(1)..)
            {
                padding.fill(*last);
            }
            if rest.seen == end || (rest.seen == rest.rows && end == len) {
                let (front, back) = ring.split_at(ring.len() / 2);
                let (early, late) = if end & half == 0 {
                    (front, back)
                } else {
                    (back, front)
                };
                powers::<N, _, N::Signal>(early, late, log2, bins);
                hear(&Spectrum {
                    size,
                    channel,
                    frame: (end >> (log2 - 1)) - 2,
                    frames: count(size, rest.rows),
                    bins,
                });
            }
        }
    }
}
