//! The family for spoken words: mel bands less their noise, in stretches of equal loudness.
//!
//! A word lies anywhere in its window, at any pace and volume, in any steady noise. So each band loses its
//! quietest level, time is counted in loudness and not in rows, and the cosines that sum up each stretch
//! leave out the constant one. Only the first channel is heard.
//!
//! The state is the bands' power in each slot of a few frames. Nothing in it depends on the window's
//! length, so a stream can fill it before it knows where the word ends.

use super::{Code, place};
use crate::kernels::Number;
use crate::math::twiddles::{TURN, cosine};
use crate::math::{SoftFloat, Total, carve, divide, first, first_mut, octaves, words};
use crate::signal::block::{Block, Size, TotalOf};
use crate::signal::frames::{self, Spectrum};
use crate::signal::{Input, Measure};

const BANDS: usize = 32;
/// The bins at which the bands part: even steps in mels, from 100 to 3,800 Hz if the rate is 8 kHz.
pub const EDGES: [u8; BANDS + 1] = [
    3, 5, 6, 8, 9, 11, 13, 15, 17, 19, 22, 24, 27, 29, 32, 35, 38, 42, 45, 49, 53, 57,
    62, 66, 71, 76, 82, 88, 94, 100, 107, 114, 122,
];
/// At first a slot has two frames, so these last 1.5 s at 8 kHz. Once all are full, each two become one.
const SLOTS: usize = 48;
const STRETCHES: usize = 8;
const COSINES: usize = 12;
/// Each power gains this share of their mean, so that silence and what is left of the noise look alike.
const FLOOR_LOG2: i32 = -6;
/// And at least about 2⁻¹⁴ of the greatest, as [`fixed`] has it. Less than that is what rounding leaves of a steady tone.
const LEAST_FLOOR: i32 = 1 << 15;
/// The cosines of the first half of the bands, with 12 bits after the point. The other half mirrors them.
static BASIS: [[i16; BANDS / 2]; COSINES] = {
    let (mut basis, mut cell) = ([[0; BANDS / 2]; COSINES], 0);
    while cell < COSINES * BANDS / 2 {
        let (order, band) = (cell / (BANDS / 2), cell % (BANDS / 2));
        basis[order][band] = (cosine((order + 1) * (2 * band + 1) * (TURN / (4 * BANDS))) / 8) as i16;
        cell += 1;
    }
    basis
};

/// One band's slots. A power is the top half of an `f32`, and these are ordered as the powers are.
type Band = [u16; SLOTS];

pub const fn features(_: Size) -> usize {
    STRETCHES * COSINES
}

pub const fn words_for<N: Number>(_: Size) -> u64 {
    words::<TotalOf<N>>(BANDS as u64) + words::<Band>(BANDS as u64)
}

pub fn input(_: Size, index: usize) -> Input {
    let (stretch, cosine) = place(index, COSINES);
    Input::new(0, "cosine", Measure::Pure(Measure::OCTAVE_BITS)).numbered(cosine + 1, stretch + 1)
}

pub const fn code<N: Number>() -> Code<N> {
    Code { add: None, hear: Some(hear), finish: Some(finish) }
}

/// The powers of the slot that is being filled, and the bands.
#[inline(always)]
fn carved<N: Number>(mut state: &mut [u32]) -> (&mut [TotalOf<N>], &mut [Band]) {
    (carve(&mut state, BANDS), carve(&mut state, BANDS))
}

/// A power over 2^(`top` − 156), which is under 2³⁰ if its biased exponent is at most `top`.
#[inline(always)]
fn fixed(power: u16, top: u16) -> u32 {
    let digits = if power == 0 { 0 } else { u32::from(power & 127 | 128) << 22 };
    digits.unbounded_shr(top.wrapping_sub(power >> 7).into())
}

/// log₂ of the frames in a slot, once this `frame` has been heard.
fn slot_log2(frame: usize) -> u32 {
    (1..usize::BITS).find(|&log2| frame >> log2 < SLOTS).unwrap_or(1)
}

fn hear<N: Number>(spectrum: &Spectrum<'_, N>, state: &mut [u32]) {
    if spectrum.channel > 0 {
        return;
    }
    let ((sums, bands), log2) = (carved::<N>(state), slot_log2(spectrum.frame));
    if log2 > slot_log2(spectrum.frame.saturating_sub(1)) {
        let value = |power: u16| SoftFloat::from_f32(f32::from_bits(u32::from(power) << 16));
        for band in &mut *bands {
            for slot in 0..SLOTS / 2 {
                band[slot] = (value(band[2 * slot]) + value(band[2 * slot + 1])).to_f32().top_half();
            }
        }
    }
    spectrum.add_powers(&EDGES, sums);
    let slot = spectrum.frame.wrapping_shr(log2);
    // A last slot that is not full would pass for the quietest, and counts only if it is the first too.
    let is_full = (spectrum.frame + 1).wrapping_shr(log2) > slot;
    if is_full || spectrum.frame == 0 {
        for (sum, band) in sums.iter().zip(bands) {
            band[slot % SLOTS] = sum.top_half();
        }
    }
    if is_full {
        sums.fill(Default::default());
    }
}

fn finish<N: Number>(block: &Block<'_, N>, state: &mut [u32], features: &mut [N]) {
    let ((_, bands), frames) = (carved::<N>(state), frames::count(block.size, block.rows));
    let slots = frames.wrapping_shr(slot_log2(frames - 1)).clamp(1, SLOTS);
    take_logs(bands, slots);
    let mut room = [0; SLOTS];
    let loudness = first_mut(&mut room, slots);
    measure_loudness(bands, loudness);
    for (stretch, features) in features.as_chunks_mut::<COSINES>().0.iter_mut().enumerate() {
        let means = means_in_stretch(bands, loudness, stretch as u32);
        // The odd orders take the differences of mirrored bands, and the even ones their sums.
        let folded: [[i32; BANDS / 2]; 2] =
            [-1, 1].map(|sign| core::array::from_fn(|band| means[band] as i32 + sign * means[BANDS - 1 - band] as i32));
        for (order, (feature, cosines)) in features.iter_mut().zip(&BASIS).enumerate() {
            let sum: i32 = folded[order % 2].iter().zip(cosines).map(|(mean, &cosine)| mean * i32::from(cosine)).sum();
            // The cosines had 12 bits after the point, and their squares sum to 2⁴.
            *feature = N::from_int(sum >> 16);
        }
    }
}

/// Replaces each power by the logarithm of what stands above the noise, in 256ths of an octave over the floor.
fn take_logs(bands: &mut [Band], slots: usize) {
    let (mut noises, mut top) = ([0; BANDS], 0);
    for (band, noise) in bands.iter().zip(&mut noises) {
        let (least, most) = first(band, slots).iter().fold((u16::MAX, 0), |(least, most), &own| (own.min(least), own.max(most)));
        // The quietest slot is under the noise's mean, so twice that is taken off.
        *noise = if least == 0 { 0 } else { least.wrapping_add(128) };
        top = top.max(most >> 7);
    }
    let clear = |power: u16, noise: u16| (power > noise).then(|| fixed(power, top).wrapping_sub(fixed(noise, top)));
    let mut total = 0;
    for (band, &noise) in bands.iter().zip(&noises) {
        total += first(band, slots).iter().filter_map(|&power| clear(power, noise)).map(i64::from).sum::<i64>();
    }
    let floor = (SoftFloat::new(total, FLOOR_LOG2) / SoftFloat::from_count(BANDS * slots)).round().max(LEAST_FLOOR) as u32;
    let log = |value: u32| octaves(-(value.leading_zeros() as i32), value.wrapping_shl(value.leading_zeros()));
    for (band, &noise) in bands.iter_mut().zip(&noises) {
        for power in first_mut(band, slots) {
            *power = clear(*power, noise).map_or(0, |clear| (log(clear.wrapping_add(floor)) - log(floor)).max(0) as u16);
        }
    }
}

/// A slot's loudness is its mean logarithm over the quietest slot's, and at least 1.
fn measure_loudness(bands: &[Band], loudness: &mut [u16]) {
    let mut least = u16::MAX;
    for (slot, own) in (0..SLOTS).zip(&mut *loudness) {
        *own = (bands.iter().map(|band| u32::from(band[slot % SLOTS])).sum::<u32>() / BANDS as u32) as u16;
        least = least.min(*own);
    }
    loudness.iter_mut().for_each(|own| *own = *own - least + 1);
}

/// Each band's mean over one stretch's share of the loudness. A slot that lies across its edge counts in part.
fn means_in_stretch(bands: &[Band], loudness: &[u16], stretch: u32) -> [u32; BANDS] {
    let width: u32 = loudness.iter().map(|&own| u32::from(own)).sum();
    let (mut start, mut sums) = (0, [0; BANDS]);
    for (slot, &own) in (0..SLOTS).zip(loudness) {
        let end = start + STRETCHES as u32 * u32::from(own);
        if let weight @ 1.. = end.min((stretch + 1) * width).saturating_sub(start.max(stretch * width)) {
            sums.iter_mut().zip(bands).for_each(|(sum, band)| *sum += u32::from(band[slot % SLOTS]) * weight);
        }
        start = end;
    }
    sums.map(|sum| divide(sum, width))
}
