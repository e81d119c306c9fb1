//! Decay and Gaussian noise, four lanes at a time with their generators in registers.
//!
//! ```text
//! for each quarter of the lanes, and each two rows:
//!     first, second = next(), next()
//!     u = (first >> 8 | 1) / 2²⁴ = (1 + m) / 2ⁿ, with m from −½ to 0
//!     radius = ±sqrt(n * 2 ln 2 + m * MINUS_TWO_LN(m)), signed by first's lowest bit
//!     x = second / 2³², signed
//!     upper = keep * upper + noise * radius * COS_PI(x²)
//!     lower = keep * lower + noise * radius * x * SIN_PI(x²)
//! ```
//!
//! Each polynomial is divided by its leading coefficient, which makes its first step an add, and the
//! root comes out too large by a constant. The last multiplication undoes all of that at once.

use core::f32::consts::LN_2;

use crate::kernels::Row;
use crate::kernels::cortex_m::logarithm::MINUS_TWO_LN;
use crate::kernels::portable::f32::polynomials::{COS_PI, SIN_PI};
use crate::math::float::Rates;
use crate::math::{SoftFloat, Streams};

/// For any positive normal a, the float y with the bits (this − a's bits)/2 is within 3% of a
/// constant over √a. Two steps of y ← y·(a·y² − k) then make a·y = [`ROOT_GAIN`]·√a within 4e-7.
const ROOT_SEED: u32 = 0xbe40_0000;
/// Each k is the one that gives the same result at both ends of the step's range.
const ROOT_STEPS: [f32; 2] = [2.389_245, 6.053_899];
const ROOT_GAIN: f32 = 5.733_248;
/// The true radius over the one that the loop finds.
const RADIUS_GAIN: f32 = SoftFloat::from_f32(MINUS_TWO_LN[0]).sqrt().to_f32() / ROOT_GAIN;

/// The core's registers cannot hold all of these, so the loop loads each half in turn.
#[repr(C)]
struct Constants {
    logarithm: [f32; 4],
    octave: f32,
    root_seed: u32,
    root_steps: [f32; 2],

    cosine: [f32; 3],
    sine: [f32; 3],
}

static CONSTANTS: Constants = Constants {
    logarithm: monic(&MINUS_TWO_LN),
    octave: -2.0 * LN_2 / MINUS_TWO_LN[0],
    root_seed: ROOT_SEED,
    root_steps: [-ROOT_STEPS[0], -ROOT_STEPS[1]],
    cosine: monic(&COS_PI),
    sine: monic(&SIN_PI),
};

/// The coefficients after the leading one, each divided by it.
const fn monic<const REST: usize>(coefficients: &[f32]) -> [f32; REST] {
    let mut rest = [0.0; REST];
    let mut at = 0;
    while at < REST {
        rest[at] = coefficients[at + 1] / coefficients[0];
        at += 1;
    }
    rest
}

/// x ← keep·x + noise·ξ.
#[inline(never)]
pub fn diffuse(weights: &mut [Row<f32>], streams: &mut Streams, rates: &Rates) {
    if weights.is_empty() {
        return;
    }
    let middle = (&raw const CONSTANTS).wrapping_byte_add(core::mem::offset_of!(Constants, cosine));
    // SAFETY: each of the four passes covers a quarter of `streams` and of `weights`, and leaves out
    // the lower row of the last pair if there is none. The stack is left as it was found.
    unsafe {
        helium_asm!(
            "add r3, r0, #64",
            // For each quarter.
            "2:",
            "push {{r0-r3, r8, r9}}",
            "vldrw.u32 q0, [r0]; vldrw.u32 q1, [r0, #64]",
            "vldrw.u32 q2, [r0, #128]; vldrw.u32 q3, [r0, #192]",
            "mov r12, r1",
            "mov lr, r2",
            // For each two rows.
            "3:",
            "ldmdb r11, {{r0-r5, r8, r9}}",
            next_words!("q5"),
            "vshl.i32 q4, q5, #31", // the sign
            "vbic.i32 q5, #0xff",
            "vorr.i32 q5, #0x100",
            "vclz.i32 q6, q5",
            // 1 + m has its top bit set, so read as signed it is m.
            "vshl.u32 q5, q5, q6",
            "vcvt.f32.s32 q5, q5, #32", // m
            "vcvt.f32.s32 q6, q6",      // n
            "vadd.f32 q7, q5, r0",
            "vfmas.f32 q7, q5, r1",
            "vfmas.f32 q7, q5, r2",
            "vfmas.f32 q7, q5, r3",
            "vmul.f32 q6, q6, r4",
            "vfms.f32 q6, q7, q5", // a, the radius squared
            "vdup.32 q5, r5",
            "vhsub.u32 q5, q5, q6", // y
            "vmul.f32 q7, q6, q5",
            "vfmas.f32 q7, q5, r8",
            "vmul.f32 q5, q5, q7",
            "vmul.f32 q6, q6, q5",
            "vfmas.f32 q5, q6, r9",
            "vmul.f32 q5, q5, q6",
            "veor q4, q4, q5", // the radius
            "ldm r11, {{r0-r5}}",
            "ldrd r8, r9, [sp, #16]",
            next_words!("q5"),
            "vcvt.f32.s32 q5, q5, #32", // x
            "vmul.f32 q6, q5, q5",
            "vadd.f32 q7, q6, r0",
            "vfmas.f32 q7, q6, r1",
            "vfmas.f32 q7, q6, r2",
            "vmul.f32 q7, q7, q4", // radius·cosine
            "vmul.f32 q4, q4, q5",
            "vldrw.u32 q5, [r12]",
            "vmul.f32 q5, q5, r10",
            "subs lr, #2",
            "vfma.f32 q5, q7, r8",
            "vstrw.32 q5, [r12], #128",
            "bmi 4f",
            "vadd.f32 q7, q6, r3",
            "vfmas.f32 q7, q6, r4",
            "vfmas.f32 q7, q6, r5",
            "vmul.f32 q7, q7, q4", // radius·sine
            "vldrw.u32 q5, [r12, #-64]",
            "vmul.f32 q5, q5, r10",
            "vfma.f32 q5, q7, r9",
            "vstrw.32 q5, [r12, #-64]",
            "bne 3b",
            "4:",
            "pop {{r0-r3, r8, r9}}",
            "vstrw.32 q3, [r0, #192]; vstrw.32 q2, [r0, #128]",
            "vstrw.32 q1, [r0, #64]; vstrw.32 q0, [r0], #16",
            "adds r1, #16",
            "cmp r0, r3",
            "bne 2b",
            inout("r0") streams => _,
            inout("r1") weights.as_mut_ptr() => _,
            inout("r2") weights.len() => _,
            in("r8") (rates.noise * (RADIUS_GAIN * COS_PI[0])).to_bits(),
            in("r9") (rates.noise * (RADIUS_GAIN * SIN_PI[0])).to_bits(),
            in("r10") rates.keep.to_bits(),
            in("r11") middle,
            out("r3") _, out("r4") _, out("r5") _, out("r12") _, out("lr") _,
        );
    }
}
