//! Decay and Gaussian noise, one lane at a time with its generator in registers.
//!
//! ```text
//! for each lane, and each two rows:
//!     first, second = next(), next()
//!     u = (first >> 8 | 1) / 2²⁴ = (1 + m) / 2ⁿ, with m from −½ to 0
//!     radius = ±noise * sqrt(n * 2 ln 2 + m * MINUS_TWO_LN(m)), signed by first's lowest bit
//!     x = second / 2³², signed
//!     upper = keep * upper + radius * COS_PI(x²)
//!     lower = keep * lower + radius * x * SIN_PI(x²)
//! ```

use core::f32::consts::LN_2;

use crate::kernels::Row;
use crate::kernels::cortex_m::logarithm::MINUS_TWO_LN;
use crate::kernels::portable::f32::polynomials::{COS_PI, SIN_PI};
use crate::math::float::Rates;
use crate::math::{SoftFloat, Streams};

/// The logarithm is taken to base 2, so that n needs no factor. This turns its root into the radius.
const RADIUS_GAIN: f32 = SoftFloat::from_f32(2.0 * LN_2).sqrt().to_f32();

/// The three highest coefficients go to s1 to s3, and the rest of each polynomial follows.
static CONSTANTS: [f32; 13] = {
    let mut logarithm = MINUS_TWO_LN;
    let mut at = 0;
    while at < logarithm.len() {
        logarithm[at] /= 2.0 * LN_2;
        at += 1;
    }
    let ([l4, l3, l2, l1, l0], [c3, c2, c1, c0], [s3, s2, s1, s0]) = (logarithm, COS_PI, SIN_PI);
    [l4, c3, s3, l3, l2, l1, l0, c2, c1, c0, s2, s1, s0]
};

/// With m in s18, n in s19 and x² in s15: adds the logarithm to s19, and leaves the cosine in s10 and the
/// sine over x in s13. They take turns, so that none waits. The lower coefficients are in s20 to s29.
#[cfg(not(feature = "cortex-m7"))]
macro_rules! polynomials {
    () => {
        "vmul.f32 s7, s1, s18; vmul.f32 s10, s2, s15; vmul.f32 s13, s3, s15
         vadd.f32 s7, s7, s20; vadd.f32 s10, s10, s24
         vmul.f32 s7, s7, s18; vadd.f32 s13, s13, s27
         vadd.f32 s7, s7, s21; vmul.f32 s10, s10, s15
         vmul.f32 s7, s7, s18; vmul.f32 s13, s13, s15
         vadd.f32 s7, s7, s22; vadd.f32 s10, s10, s25
         vmul.f32 s7, s7, s18; vadd.f32 s13, s13, s28
         vadd.f32 s7, s7, s23; vmul.f32 s10, s10, s15
         vmul.f32 s7, s7, s18; vmul.f32 s13, s13, s15
         vadd.f32 s19, s19, s7; vadd.f32 s10, s10, s26; vadd.f32 s13, s13, s29"
    };
}

/// Fused, Horner's rule sums into the lower coefficients, so each pair loads those afresh.
#[cfg(feature = "cortex-m7")]
macro_rules! polynomials {
    () => {
        "vldm {constants}, {{s4-s13}}
         vfma.f32 s4, s1, s18; vfma.f32 s8, s2, s15; vfma.f32 s11, s3, s15
         vfma.f32 s5, s4, s18; vfma.f32 s9, s8, s15; vfma.f32 s12, s11, s15
         vfma.f32 s6, s5, s18; vfma.f32 s10, s9, s15; vfma.f32 s13, s12, s15
         vfma.f32 s7, s6, s18
         vfma.f32 s19, s7, s18"
    };
}

/// One step of xoshiro128++. The state is r0 to r3, but the last rotation of r3 is left to the
/// instructions that read it, and the new r2 is made in `$new` from the old one in `$old`.
macro_rules! next {
    ($word:literal, $old:literal, $new:literal) => {
        concat!(
            concat!("add ", $word, ", r0, r3, ror #21\n"),
            concat!("add ", $word, ", r0, ", $word, ", ror #25\n"),
            concat!("eor ", $old, ", r0\n"),
            "eor r3, r1, r3, ror #21\n",
            concat!("eor ", $new, ", ", $old, ", r1, lsl #9\n"),
            concat!("eor r1, ", $old, "\n"),
            "eor r0, r3\n",
        )
    };
}

/// x ← keep·x + noise·ξ.
#[inline(never)]
pub fn diffuse(weights: &mut [Row<f32>], streams: &mut Streams, rates: &Rates) {
    if weights.is_empty() {
        return;
    }
    // SAFETY: each of the 16 passes covers one lane of `streams` and of `weights`, and leaves out the
    // lower row of the last pair if there is none. The stack is left as it was found.
    unsafe {
        core::arch::asm!(
            "vldm {constants}!, {{s1-s3}}",
            "vldm {constants}, {{s20-s29}}",
            "vmov s14, r3",
            "add r3, r0, #64",
            "mov {low_bits}, #0x100",
            // For each lane.
            "2:",
            "push {{r0-r3}}",
            "mov {at}, r1",
            "mov {left}, r2",
            "ldr r1, [r0, #64]",
            "ldr r2, [r0, #128]",
            "ldr r3, [r0, #192]",
            "ldr r0, [r0]",
            "ror r3, r3, #11",
            next!("r4", "r2", "{spare}"),
            next!("r5", "{spare}", "r2"),
            // For each two rows.
            "3:",
            "eor {spare}, {deviation}, r4, lsl #31",
            "vmov s16, s17, r5, {spare}",
            "bfi r4, {low_bits}, #0, #9",
            "clz r5, r4",
            // 1 + m has its top bit set, so read as signed it is m.
            "lsl r4, r5",
            "vmov s18, s19, r4, r5",
            "vcvt.f32.s32 s16, s16, #32", // x
            "vcvt.f32.s32 s18, s18, #32", // m
            "vmul.f32 s15, s16, s16",
            "vcvt.f32.s32 s19, s19", // n
            polynomials!(),
            "vsqrt.f32 s19, s19",
            // Integer instructions run beside the root, so the next pair's words cost little.
            "subs {left}, #2",
            "ble 5f",
            next!("r4", "r2", "{spare}"),
            next!("r5", "{spare}", "r2"),
            "5:",
            "vldr s4, [{at}]",
            "vmul.f32 s19, s19, s17", // radius
            "vmul.f32 s4, s4, s14",
            "vmul.f32 s10, s10, s19",
            "vmul.f32 s13, s13, s16",
            "vadd.f32 s4, s4, s10",
            "vmul.f32 s13, s13, s19",
            "vstr s4, [{at}]",
            "bmi 4f",
            "vldr s4, [{at}, #64]",
            "vmul.f32 s4, s4, s14",
            "add {at}, #128",
            "vadd.f32 s4, s4, s13",
            "vstr s4, [{at}, #-64]",
            "bne 3b",
            "4:",
            "ldr r4, [sp]",
            "ror r3, r3, #21",
            "str r0, [r4]",
            "str r1, [r4, #64]",
            "str r2, [r4, #128]",
            "str r3, [r4, #192]",
            "pop {{r0-r3}}",
            "adds r0, #4",
            "adds r1, #4",
            "cmp r0, r3",
            "bne 2b",
            inout("r0") streams => _,
            inout("r1") weights.as_mut_ptr() => _,
            inout("r2") weights.len() => _,
            inout("r3") rates.keep.to_bits() => _,
            out("r4") _, out("r5") _,
            constants = inout(reg) &CONSTANTS => _,
            deviation = in(reg) (rates.noise * RADIUS_GAIN).to_bits(),
            low_bits = out(reg) _,
            at = out(reg) _,
            left = out(reg) _,
            spare = out(reg) _,
            out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _,
            out("d5") _, out("d6") _, out("d7") _, out("d8") _, out("d9") _,
            out("d10") _, out("d11") _, out("d12") _, out("d13") _, out("d14") _,
        );
    }
}
