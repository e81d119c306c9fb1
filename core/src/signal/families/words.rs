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
use crate::math::{SoftFloat, divide, first, first_mut, words};
use crate::signal::block::{Block, Size};
use crate::signal::frames::{self, Spectrum};
use crate::signal::input::whole;
use crate::signal::{Input, Measure, fft};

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

/// One band's slots. A power is the top half of an `f32`, and these are ordered as the powers are.
type Band = [u16; SLOTS];

pub const fn features(_: Size) -> usize {
    STRETCHES * COSINES
}

#[expect(clippy::extra_unused_type_parameters, reason = "every family has this signature")]
pub const fn words_for<N: Number>(_: Size) -> u64 {
    words::<Band>(BANDS as u64)
}

pub fn input(_: Size, index: usize) -> Input {
    let (stretch, cosine) = place(index, COSINES);
    Input::new(0, "cosine", Measure::Pure(Measure::OCTAVE_BITS)).numbered(cosine + 1, stretch + 1)
}

pub const fn code<N: Number>() -> Code<N> {
    Code { add: None, hear: Some(hear), finish: Some(finish) }
}

fn bands(state: &mut [u32]) -> &mut [Band] {
    bytemuck::must_cast_slice_mut::<u32, u16>(state).as_chunks_mut().0
}

fn pack(power: SoftFloat) -> u16 {
    ((power.to_f32().to_bits() + (1 << 15)) >> 16).min(f32::MAX.to_bits() >> 16) as u16
}

fn unpack(power: u16) -> SoftFloat {
    SoftFloat::from_f32(f32::from_bits(u32::from(power) << 16))
}

/// log₂ of the frames in a slot, once this `frame` has been heard.
fn slot_log2(frame: usize) -> u32 {
    (1..usize::BITS).find(|&log2| frame >> log2 < SLOTS).unwrap_or(1)
}

fn hear<N: Number>(spectrum: &Spectrum<'_, N>, state: &mut [u32]) {
    if spectrum.channel > 0 {
        return;
    }
    let log2 = slot_log2(spectrum.frame);
    let is_full = log2 > slot_log2(spectrum.frame.saturating_sub(1));
    for (power, band) in spectrum.powers(&EDGES).zip(bands(state)) {
        if is_full {
            for slot in 0..SLOTS / 2 {
                band[slot] = pack(unpack(band[2 * slot]) + unpack(band[2 * slot + 1]));
            }
            band[SLOTS / 2..].fill(0);
        }
        if let Some(slot) = band.get_mut(spectrum.frame.wrapping_shr(log2)) {
            *slot = pack(unpack(*slot) + power);
        }
    }
}

fn finish<N: Number>(block: &Block<'_, N>, state: &mut [u32], features: &mut [N]) {
    let (bands, frames) = (bands(state), frames::count(block.size, block.rows));
    // A last slot that is not full would pass for the quietest.
    let slots = frames.wrapping_shr(slot_log2(frames - 1)).clamp(1, SLOTS);
    take_logs(bands, slots);
    let mut room = [0; SLOTS];
    let loudness = first_mut(&mut room, slots);
    measure_loudness(bands, loudness);
    for (stretch, features) in features.as_chunks_mut::<COSINES>().0.iter_mut().enumerate() {
        let mut sums = [0; COSINES];
        for (place, band) in bands.iter().enumerate() {
            let mean = mean_in_stretch(band, loudness, stretch as u32) as i32;
            for (order, sum) in (1..).zip(&mut sums) {
                let angle = order * (2 * place + 1) * (fft::TURN / (4 * BANDS));
                let term = mean * (fft::cosine(angle) >> 3);
                *sum += if angle % fft::TURN < fft::TURN / 2 { term } else { -term };
            }
        }
        // The cosines had 12 bits after the point, and their squares sum to 2⁴.
        *features = sums.map(|sum| whole(sum >> 16));
    }
}

/// Replaces each power by the logarithm of what stands above the noise, in 256ths of an octave over the floor.
fn take_logs(bands: &mut [Band], slots: usize) {
    let mut total = SoftFloat::ZERO;
    for band in &mut *bands {
        // The quietest slot is under the noise's mean, so twice that is taken off.
        let noise = unpack(first(band, slots).iter().fold(u16::MAX, |least, &own| own.min(least))).shifted(1);
        for power in first_mut(band, slots) {
            let clear = (unpack(*power) - noise).max(SoftFloat::ZERO);
            (total, *power) = (total + clear, pack(clear));
        }
    }
    let floor = total.shifted(FLOOR_LOG2) / SoftFloat::from_count(BANDS * slots);
    for power in bands.iter_mut().flat_map(|band| first_mut(band, slots)) {
        *power = ((unpack(*power) + floor).octaves() - floor.octaves()).max(0) as u16;
    }
}

/// A slot's loudness is its mean logarithm over the quietest slot's, and at least 1.
fn measure_loudness(bands: &[Band], loudness: &mut [u16]) {
    let mut least = u16::MAX;
    for (slot, own) in (0..SLOTS).zip(&mut *loudness) {
        *own = (bands.iter().map(|band| u32::from(band[slot])).sum::<u32>() / BANDS as u32) as u16;
        least = least.min(*own);
    }
    loudness.iter_mut().for_each(|own| *own = *own - least + 1);
}

/// A band's mean over one stretch's share of the loudness. A slot that lies across its edge counts in part.
fn mean_in_stretch(band: &Band, loudness: &[u16], stretch: u32) -> u32 {
    let width: u32 = loudness.iter().map(|&own| u32::from(own)).sum();
    let (mut start, mut sum) = (0, 0);
    for (&log, &own) in band.iter().zip(loudness) {
        let end = start + STRETCHES as u32 * u32::from(own);
        sum += u32::from(log) * end.min((stretch + 1) * width).saturating_sub(start.max(stretch * width));
        start = end;
    }
    divide(sum, width)
}
