//! Moves the weights by their gradient, decay and Gaussian noise, all sixteen lanes at once.
//!
//! The gradient is taken a block of rows at a time, so that the generators are loaded once for the block.

use core::mem::MaybeUninit;

use super::narrowed;
use super::product::{TILE, multiply};
use crate::kernels::Row;
use crate::kernels::portable::i16::tables::{ANGLES, POLAR, RADII, SINE_BITS};
use crate::kernels::riscv::rvv::row_type;
use crate::math::integer::Rates;
use crate::math::{LANES, Matrix, Streams, first_mut};

/// The rows of gradient that are on the stack at once: whole tiles, and whole pairs for the noise.
const BLOCK_ROWS: usize = 6 * TILE;

#[inline(always)]
pub unsafe fn descend(
    inputs: &Matrix<'_, i16>,
    deltas: &[Row<i16>],
    weights: &mut [Row<i16>],
    mut noise: Option<&mut Streams>,
    rates: &Rates,
) {
    let mut gradient = [MaybeUninit::<Row<i16>>::uninit(); BLOCK_ROWS];
    let (mut corner, strides) = (inputs.as_ptr(), inputs.strides());
    for weights in weights.chunks_mut(BLOCK_ROWS) {
        let gradient = first_mut(&mut gradient, weights.len());
        // SAFETY: `corner` follows the weights down the matrix, and the product writes each of their rows.
        unsafe {
            multiply(
                corner,
                strides,
                deltas,
                gradient.as_mut_ptr().cast(),
                gradient.len(),
                false,
            );
            update(
                gradient.assume_init_ref(),
                weights,
                noise.as_deref_mut(),
                rates,
            );
        }
        corner = corner.wrapping_add(BLOCK_ROWS.wrapping_mul(strides.0));
    }
}

#[inline(always)]
pub unsafe fn update(
    gradient: &[Row<i16>],
    weights: &mut [Row<i16>],
    noise: Option<&mut Streams>,
    rates: &Rates,
) {
    // SAFETY: both loops need only what this one is promised.
    unsafe {
        match noise {
            Some(streams) => diffuse(gradient, weights, streams, rates),
            None => drift(gradient, weights, rates),
        }
    }
}

/// The factor of a weight in its change, and whether the weight has then still to be added.
///
/// One `vnclip` shifts a change and saturates it, which is right only if it holds the whole weight or
/// fits 16 bits. The weight goes in if its factor fits them, and otherwise the shift is so long that
/// the change does.
#[inline(always)]
fn weight_factor(decay: i16, shift: u16) -> (i32, usize) {
    match (1 << shift) + i32::from(decay) {
        whole @ ..0x8000 => (whole, 0),
        _ => (decay.into(), 1),
    }
}

#[inline(always)]
unsafe fn drift(gradient: &[Row<i16>], weights: &mut [Row<i16>], rates: &Rates) {
    let (factor, adds_weight) = weight_factor(0, rates.shift);
    // SAFETY: each round takes at most what is left of the weights, and of their gradient.
    unsafe {
        vector_asm!(
            "csrwi vxrm, 0",
            "2:",
            "vsetvli {count}, {left}, e16, m4, ta, ma",
            "vle16.v v0, ({gradient})",
            "vle16.v v4, ({weights})",
            "vwmul.vx v8, v0, {rate}",
            "vwmacc.vx v8, {factor}, v4",
            "vnclip.wx v0, v8, {shift}",
            "beqz {adds_weight}, 3f",
            "vsadd.vv v0, v0, v4",
            "3:",
            "vse16.v v0, ({weights})",
            "sub {left}, {left}, {count}",
            "slli {count}, {count}, 1",
            "add {gradient}, {gradient}, {count}",
            "add {weights}, {weights}, {count}",
            "bnez {left}, 2b";
            left = inout(reg) weights.len() * LANES => _,
            gradient = inout(reg) gradient.as_ptr() => _,
            weights = inout(reg) weights.as_mut_ptr() => _,
            count = out(reg) _,
            factor = in(reg) factor,
            adds_weight = in(reg) adds_weight,
            rate = in(reg) i32::from(rates.gradient),
            shift = in(reg) u32::from(rates.shift),
        );
    }
}

/// Lines that move the next row by its gradient, and by the amplitude v12 times `$direction`.
#[rustfmt::skip]
macro_rules! step_row {
    ($direction:literal) => {
        concat!(
            "vle16.v v8, ({gradient})\n",
            "vle16.v v14, ({row})\n",
            "vwmul.vv v4, v12, ", $direction, "\n",
            "vwmacc.vx v4, {rate}, v8\n",
            "vwmacc.vx v4, {factor}, v14\n",
            "vnclip.wx v8, v4, {shift}\n",
            "beqz {adds_weight}, 4f\n",
            "vsadd.vv v8, v8, v14\n",
            "4:\n",
            "vse16.v v8, ({row})\n",
            "addi {gradient}, {gradient}, 32\n",
            "addi {row}, {row}, 32",
        )
    };
}

#[inline(never)]
unsafe fn diffuse(
    gradient: &[Row<i16>],
    weights: &mut [Row<i16>],
    streams: &mut Streams,
    rates: &Rates,
) {
    let rows = weights.as_mut_ptr_range();
    let (factor, adds_weight) = weight_factor(rates.decay, rates.shift);
    // SAFETY: it changes `streams`, and `weights` a row at a time up to its end. Each index is within
    // its table.
    unsafe {
        vector_asm!(
            "csrwi vxrm, 0",
            "vsetvl zero, {lanes}, {sums_type}",
            move_state!("vle32.v"),
            "2:",
            "vsetvl zero, {lanes}, {sums_type}",
            next_words!("v4"),
            "vsrl.vi v8, v4, 23", // the ring
            "vsrl.vi v12, v4, 14",
            "vmseq.vi v0, v8, 0",
            "vadd.vx v12, v12, {radii}",
            "vmerge.vvm v8, v8, v12, v0",
            "vsll.vi v8, v8, 1",
            "vand.vx v4, v4, {last_angle}",
            "vsll.vi v4, v4, 2",
            "vsetvl zero, {lanes}, {row_type}",
            "vluxei32.v v12, ({radius}), v8",
            "vluxei32.v v0, ({cosine}), v4",
            "vluxei32.v v2, ({sine}), v4",
            "vwmul.vx v8, v12, {noise}",
            "vnclip.wi v12, v8, {sine_bits}", // the amplitude
            step_row!("v0"),
            "beq {row}, {end}, 3f",
            step_row!("v2"),
            "bne {row}, {end}, 2b",
            "3:",
            move_state!("vse32.v");
            lanes = in(reg) LANES,
            sums_type = in(reg) row_type(),
            row_type = in(reg) narrowed(row_type()),
            streams = in(reg) streams,
            gradient = inout(reg) gradient.as_ptr() => _,
            row = inout(reg) rows.start => _,
            end = in(reg) rows.end,
            scratch = out(reg) _,
            radii = in(reg) RADII,
            last_angle = in(reg) ANGLES - 1,
            radius = in(reg) POLAR.radius.as_ptr(),
            cosine = in(reg) POLAR.circle.as_ptr(),
            sine = in(reg) POLAR.circle.as_ptr().wrapping_add(1),
            rate = in(reg) i32::from(rates.gradient),
            factor = in(reg) factor,
            adds_weight = in(reg) adds_weight,
            noise = in(reg) i32::from(rates.noise),
            shift = in(reg) u32::from(rates.shift),
            sine_bits = const SINE_BITS,
        );
    }
}
