//! Moves the weights by their gradient, decay and Gaussian noise.
//!
//! One random word gives the noise for a pair of rows. Its radius and its angle come from the portable
//! code's tables, so the bits are the same.

use core::arch::aarch64::*;
use core::array::from_fn;
use core::mem::{MaybeUninit, transmute};

use super::{BLOCK_ROWS, Sums, join, load};
use crate::kernels::Row;
use crate::kernels::aarch64::neon::random::draw;
use crate::kernels::portable::i16::polar;
use crate::kernels::portable::i16::tables::SINE_BITS;
use crate::math::integer::{INPUT_BITS, Rates};
use crate::math::{LANES, Streams, first_mut};

#[target_feature(enable = "neon")]
pub fn widen(gradient: &[Row<i16>], sums: &mut [MaybeUninit<Sums>]) {
    for (sums, row) in sums.iter_mut().zip(gradient) {
        sums.write(load(row).map(|values| vshll_n_s16::<INPUT_BITS>(values)));
    }
}

#[target_feature(enable = "neon")]
pub fn drift(sums: &[Sums], weights: &mut [Row<i16>], rates: &Rates) {
    for (row, sums) in weights.iter_mut().zip(sums) {
        advance(row, sums, [vdupq_n_s32(0); 4], rates);
    }
}

/// NEON has no gather, so only the tables are read a lane at a time.
#[target_feature(enable = "neon")]
pub fn diffuse(sums: &[Sums], weights: &mut [Row<i16>], streams: &mut Streams, rates: &Rates) {
    let mut staged = [[vdupq_n_u32(0); 4]; BLOCK_ROWS / 2];
    let staged = first_mut(&mut staged, weights.len().div_ceil(2));
    draw(streams, staged);
    for ((rows, sums), words) in weights.chunks_mut(2).zip(sums.chunks(2)).zip(staged) {
        // SAFETY: both are sixteen words, and any bits are valid for either.
        let words = unsafe { transmute::<[uint32x4_t; 4], [u32; LANES]>(*words) };
        let [mut radii, mut cosines, mut sines] = [Row::default(); 3];
        for (lane, word) in words.into_iter().enumerate() {
            (radii[lane], [cosines[lane], sines[lane]]) = polar(word);
        }
        let amplitudes =
            load(&radii).map(|radii| vrshrn_n_s32::<SINE_BITS>(vmull_n_s16(radii, rates.noise)));
        for ((row, sums), direction) in rows.iter_mut().zip(sums).zip([cosines, sines]) {
            let (old, direction) = (load(row), load(&direction));
            let diffusion = from_fn(|at| {
                vmlal_n_s16(
                    vmull_s16(amplitudes[at], direction[at]),
                    old[at],
                    rates.decay,
                )
            });
            advance(row, sums, diffusion, rates);
        }
    }
}

/// `diffusion` is the part of the change that decay and noise make.
#[inline]
#[target_feature(enable = "neon")]
fn advance(row: &mut Row<i16>, sums: &Sums, diffusion: Sums, rates: &Rates) {
    let (old, shift) = (load(row), vdupq_n_s32(-i32::from(rates.shift)));
    *row = join(|at| {
        let change = vmlal_n_s16(
            diffusion[at],
            vqrshrn_n_s32::<INPUT_BITS>(sums[at]),
            rates.gradient,
        );
        vqmovn_s32(vaddw_s16(vrshlq_s32(change, shift), old[at]))
    });
}
