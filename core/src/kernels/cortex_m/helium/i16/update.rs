//! Moves the weights by their gradient, decay and Gaussian noise, four lanes at a time.
//!
//! `vqrdmlah` adds a·b/2³¹ to a lane, rounded as the scalar code rounds. With the right powers of
//! two in a and b, it is a shift and an add in one, or a product of two half words and an add.

use core::mem::{MaybeUninit, offset_of};

use super::Sums;
use crate::kernels::Row;
use crate::kernels::portable::i16::tables::{POLAR, Polar, RADII, SINE_BITS};
use crate::math::Streams;
use crate::math::integer::{INPUT_BITS, Rates};

/// The b for which `vqrdmlah` adds a change to a weight.
#[inline(always)]
fn unit(rates: &Rates) -> u32 {
    1 << (31 - rates.shift)
}

#[inline(always)]
pub unsafe fn widen(gradient: &[Row<i16>], sums: &mut [MaybeUninit<Sums>]) {
    // SAFETY: it reads each row and writes its sums.
    unsafe {
        helium_asm!(
            each_quad!(
                "vldrh.s32 q0, [r0], #8",
                "vshl.i32 q0, q0, #{input_bits}",
                "vstrw.32 q0, [{sums}, #\\at]"
            ),
            inout("r0") gradient.as_ptr() => _,
            rows = inout(reg) gradient.len() => _,
            sums = inout(reg) sums.as_mut_ptr() => _,
            input_bits = const INPUT_BITS,
        );
    }
}

#[inline(never)]
pub unsafe fn drift(sums: &[Sums], weights: &mut [Row<i16>], rates: &Rates) {
    // SAFETY: it changes each row, and reads its sums.
    unsafe {
        helium_asm!(
            "vdup.16 q2, {rate}",
            each_quad!(
                "vldrw.u32 q0, [{sums}, #\\at]",
                "vqrshrnb.s32 q0, q0, #{input_bits}",
                "vldrh.s32 q1, [r0]",
                "vmullb.s16 q0, q0, q2",
                "vqrdmlah.s32 q1, q0, {unit}",
                "vqmovnb.s32 q1, q1",
                "vstrh.32 q1, [r0], #8"
            ),
            inout("r0") weights.as_mut_ptr() => _,
            rows = inout(reg) weights.len() => _,
            sums = inout(reg) sums.as_ptr() => _,
            rate = in(reg) i32::from(rates.gradient),
            unit = in(reg) unit(rates),
            input_bits = const INPUT_BITS,
        );
    }
}

/// Lines that move four lanes of the next row by their sums and `$kick`. The low halves of q4 are
/// zero, so narrowing into the high ones gives the gradient times 2¹⁶.
#[rustfmt::skip]
macro_rules! move_quad {
    ($kick:literal, sums_step: $step:literal) => {
        concat!(
            "vldrw.u32 q7, [r4], #", $step, "\n",
            "vqrshrnt.s32 q4, q7, #{input_bits}\n",
            "vldrh.s32 q7, [r5]\n",
            "vqrdmlah.s32 ", $kick, ", q4, r8\n",
            "vmla.s32 ", $kick, ", q7, r9\n",
            "vqrdmlah.s32 q7, ", $kick, ", r11\n",
            "vqmovnb.s32 q7, q7\n",
            "vstrh.32 q7, [r5], #32",
        )
    };
}

/// Goes down four lanes at a time, with their generators in registers.
#[inline(never)]
pub unsafe fn diffuse(
    sums: &[Sums],
    weights: &mut [Row<i16>],
    streams: &mut Streams,
    rates: &Rates,
) {
    // The largest factor is just out of range here, but no radius can tell it from its neighbour.
    let noise = i32::from(rates.noise).saturating_mul(1 << (31 - SINE_BITS));
    // SAFETY: each of the four passes covers a quarter of `streams`, `sums` and `weights`, and leaves
    // out the lower row of the last pair if there is none. Each index is within its table, and the
    // stack is left as it was found.
    unsafe {
        helium_asm!(
            "push {{r6, r7}}",
            "add r6, r12, #{circle}",
            "add r7, r0, #64",
            "vmov.i32 q4, #0",
            // For each quarter.
            "2:",
            "vldrw.u32 q0, [r0]; vldrw.u32 q1, [r0, #64]",
            "vldrw.u32 q2, [r0, #128]; vldrw.u32 q3, [r0, #192]",
            "mov r4, r1",
            "mov r5, r2",
            "mov lr, r3",
            // For each two rows.
            "3:",
            next_words!("q5"),
            "vshr.u32 q6, q5, #23", // the ring
            "vptt.i32 eq, q6, zr",
            "vshrt.u32 q6, q5, #14",
            "vorrt.i32 q6, #{radii}",
            "vldrh.u32 q7, [r12, q6, uxtw #1]", // the radius
            "vshl.i32 q5, q5, #23",
            "vshr.u32 q5, q5, #23",
            "vldrw.u32 q6, [r6, q5, uxtw #2]", // the cosine and sine
            "vqrdmulh.s32 q7, q7, r10",
            "vsli.32 q7, q7, #16", // the amplitude, twice
            "vmullb.s16 q5, q6, q7",
            "vmullt.s16 q6, q6, q7",
            move_quad!("q5", sums_step: 16),
            "subs lr, #2",
            "bmi 4f",
            move_quad!("q6", sums_step: 112),
            "bne 3b",
            "4:",
            "vstrw.32 q3, [r0, #192]; vstrw.32 q2, [r0, #128]",
            "vstrw.32 q1, [r0, #64]; vstrw.32 q0, [r0], #16",
            "adds r1, #32",
            "adds r2, #8",
            "cmp r0, r7",
            "bne 2b",
            "pop {{r6, r7}}",
            circle = const offset_of!(Polar, circle),
            radii = const RADII,
            input_bits = const INPUT_BITS,
            inout("r0") streams => _,
            inout("r1") sums.as_ptr() => _,
            inout("r2") weights.as_mut_ptr() => _,
            in("r3") weights.len(),
            in("r8") i32::from(rates.gradient) << 15,
            in("r9") i32::from(rates.decay),
            in("r10") noise,
            in("r11") unit(rates),
            in("r12") &POLAR,
            out("r4") _, out("r5") _, out("lr") _,
        );
    }
}
