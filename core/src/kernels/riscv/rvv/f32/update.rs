//! Moves the weights by decay and Gaussian noise, all sixteen lanes at once.
//!
//! Box-Muller turns two random words into two normals, one for each of a pair of rows.

use core::f32::consts::{FRAC_1_SQRT_2, LN_2};

use crate::kernels::Row;
use crate::kernels::portable::f32::polynomials::{COS_PI, MINUS_TWO_LN, SIN_PI};
use crate::kernels::riscv::rvv::row_type;
use crate::math::float::Rates;
use crate::math::{LANES, Streams};

/// Lines that decay the next row, and move it by the radius v0 times `direction`. They overwrite v8.
#[rustfmt::skip]
macro_rules! move_row {
    ($direction:literal) => {
        concat!(
            "vle32.v v8, ({row})\n",
            "vfmul.vf v8, v8, {keep}\n",
            "vfmacc.vv v8, v0, ", $direction, "\n",
            "vse32.v v8, ({row})\n",
            "addi {row}, {row}, 64",
        )
    };
}

/// x ← keep·x + noise·ξ.
///
/// ```text
/// for each two rows:
///     first, second = the next two words
///     (1 + x)·2ᵉ = (first >> 8 | 1)/2²⁴, with 1 + x from √½ to √2
///     radius = ±√(−2·ln(1 + x) − 2·e·ln 2), negative if first is odd
///     angle = π·second/2³²
///     row = keep·row + radius·noise·cos(angle)
///     the next row, if there is one, likewise with sin(angle)
/// ```
#[inline(never)]
pub fn diffuse(weights: &mut [Row<f32>], streams: &mut Streams, rates: &Rates) {
    if weights.is_empty() {
        return;
    }
    let rows = weights.as_mut_ptr_range();
    // The noise's size rides on the coefficients, which saves a multiplication for each pair.
    let [cos, sin] = [COS_PI, SIN_PI].map(|terms| terms.map(|term| term * rates.noise));
    let ln = MINUS_TWO_LN;
    // SAFETY: it changes the four rows of `streams`, and `weights` a row at a time up to its end.
    unsafe {
        vector_asm!(
            "vsetvl zero, {lanes}, {row_type}",
            move_state!("vle32.v"),
            "2:",
            next_words!("v0"),
            "vsrl.vi v4, v0, 8",
            "vor.vi v4, v4, 1",
            "vfcvt.f.x.v v4, v4",
            "vsub.vx v4, v4, {pivot}",
            "vsra.vi v8, v4, 23",
            "vfcvt.f.x.v v8, v8", // e
            "vand.vx v4, v4, {fraction_bits}",
            "vadd.vx v4, v4, {root_half}",
            "vfsub.vf v4, v4, {one}", // x
            polynomial!("v12", "v4", ["{l5}", "{l4}", "{l3}", "{l2}", "{l1}", "{l0}"]),
            "vfmul.vv v12, v12, v4",
            "vfmacc.vf v12, {per_octave}, v8",
            "vfsqrt.v v8, v12",
            next_words!("v4"), // It overlaps the slow square root.
            "vsll.vi v0, v0, 31",
            "vfsgnj.vv v0, v8, v0", // radius
            "vfcvt.f.x.v v4, v4",
            "vfmul.vf v4, v4, {per_word}", // angle/π
            "vfmul.vv v8, v4, v4",
            polynomial!("v12", "v8", ["{s3}", "{s2}", "{s1}", "{s0}"]),
            "vfmul.vv v4, v4, v12", // noise·sin
            polynomial!("v12", "v8", ["{c3}", "{c2}", "{c1}", "{c0}"]),
            move_row!("v12"),
            "beq {row}, {end}, 3f",
            move_row!("v4"),
            "bne {row}, {end}, 2b",
            "3:",
            move_state!("vse32.v");
            lanes = in(reg) LANES,
            row_type = in(reg) row_type(),
            streams = in(reg) streams,
            row = inout(reg) rows.start => _,
            end = in(reg) rows.end,
            scratch = out(reg) _,
            pivot = in(reg) (FRAC_1_SQRT_2 * (1 << 24) as f32).to_bits(),
            fraction_bits = in(reg) (1 << 23) - 1,
            root_half = in(reg) FRAC_1_SQRT_2.to_bits(),
            keep = in(freg) rates.keep,
            one = in(freg) 1.0_f32,
            per_octave = in(freg) -2.0 * LN_2,
            per_word = in(freg) 1.0 / (1_u64 << 32) as f32,
            l5 = in(freg) ln[0], l4 = in(freg) ln[1], l3 = in(freg) ln[2],
            l2 = in(freg) ln[3], l1 = in(freg) ln[4], l0 = in(freg) ln[5],
            s3 = in(freg) sin[0], s2 = in(freg) sin[1], s1 = in(freg) sin[2], s0 = in(freg) sin[3],
            c3 = in(freg) cos[0], c2 = in(freg) cos[1], c1 = in(freg) cos[2], c0 = in(freg) cos[3],
        );
    }
}
