//! The loops that touch each value once: the scaler, tanh, the scores, and the ends of the products.
//!
//! Helium's shifts and products can round and saturate, so one instruction often does what takes the
//! portable code several. tanh gathers its entries from the portable code's table.

use super::{SCALED_TOGETHER, Sums};
use crate::kernels::Row;
use crate::kernels::portable::i16::tables::{TANH, TANH_STEP_BITS};
use crate::math::integer::{CENTER_BITS, Column, INPUT_BITS, SCORE_BITS, UNIT_BITS};

/// Lines that bend each `$offset` whose column has a knee. `$half` is `b` for the even columns and
/// `t` for the odd ones. They change q0, q6 and q7.
#[rustfmt::skip]
macro_rules! bend {
    ($offset:literal, $half:literal) => {
        concat!(
            "vmovlt.u8 q0, q3\n",
            "vmovl", $half, ".u16 q0, q0\n", // log₂ of the knee
            "vmov.i32 q6, #1\n",
            "vshl.u32 q6, q6, q0\n",
            "vabs.s32 q7, ", $offset, "\n",
            "vadd.i32 q6, q6, q7\n", // raised
            "vclz.i32 q7, q6\n",
            "vadd.i32 q7, q7, q0\n",
            "vsub.i32 q7, q7, {largest}\n", // −octaves
            "vshl.u32 q6, q6, q7\n",
            "vmvn q7, q7\n",
            "vshl.u32 q7, q7, q0\n",
            "vadd.i32 q6, q6, q7\n",
            "vpt.s32 lt, ", $offset, ", zr\n",
            "vnegt.s32 q6, q6\n",
            "vcmp.i32 ne, q0, zr\n",
            "vpsel ", $offset, ", q6, ", $offset,
        )
    };
}

/// The even columns' offsets are in q4, and the odd ones' in q5.
#[inline(always)]
pub unsafe fn scale(columns: &[Column], readings: &[i16], out: &mut [i16]) {
    // SAFETY: all three are the same whole number of vectors.
    unsafe {
        helium_asm!(
            "dls lr, lr",
            "2:",
            "vld40.16 {{q0-q3}}, [{columns}]", // center, limit, fraction and gain, shift and knee
            "vld41.16 {{q0-q3}}, [{columns}]",
            "vld42.16 {{q0-q3}}, [{columns}]",
            "vld43.16 {{q0-q3}}, [{columns}]!",
            "vldrh.u16 q5, [{readings}], #16",
            "vshllb.s16 q4, q5, #{center_bits}; vshllt.s16 q5, q5, #{center_bits}",
            "vshllb.s16 q6, q0, #{center_bits}; vshllt.s16 q7, q0, #{center_bits}",
            "vsub.i32 q4, q4, q6; vsub.i32 q5, q5, q7",
            "vmovlb.u8 q0, q2",
            "vmovlb.u16 q6, q0; vmovlt.u16 q7, q0",
            "vsub.i32 q4, q4, q6; vsub.i32 q5, q5, q7",
            "vmaxv.u16 {largest}, q3",
            "cmp {largest}, #255",
            "bhi 4f",
            "3:",
            "vmovlt.u8 q0, q2",
            "vmovlb.u16 q6, q0; vmovlt.u16 q7, q0",
            "vmul.i32 q4, q4, q6; vmul.i32 q5, q5, q7",
            // A shift reads only the lowest byte of its lane.
            "vneg.s8 q6, q3; vrev32.16 q7, q6",
            "vrshl.s32 q4, q4, q6; vrshl.s32 q5, q5, q7",
            "vqmovnb.s32 q4, q4; vqmovnt.s32 q4, q5",
            "vmin.s16 q4, q4, q1",
            "vneg.s16 q1, q1",
            "vmax.s16 q4, q4, q1",
            "vstrh.16 q4, [{out}], #16",
            "le lr, 2b",
            "b 5f",
            "4:",
            "mov {largest}, #31",
            bend!("q4", "b"),
            bend!("q5", "t"),
            "b 3b",
            "5:",
            columns = inout(reg) columns.as_ptr() => _,
            readings = inout(reg) readings.as_ptr() => _,
            out = inout(reg) out.as_mut_ptr() => _,
            largest = inout(reg) 0 => _,
            center_bits = const CENTER_BITS,
            inout("lr") out.len() / SCALED_TOGETHER => _,
        );
    }
}

#[inline(always)]
pub unsafe fn narrow(sums: &[Sums], out: &mut [Row<i16>]) {
    // SAFETY: it writes each row, and reads its sums.
    unsafe {
        helium_asm!(
            each_quad!(
                "vldrw.u32 q0, [{sums}, #\\at]",
                "vqrshrnb.s32 q0, q0, #{input_bits}",
                "vstrh.32 q0, [r0], #8"
            ),
            inout("r0") out.as_mut_ptr() => _,
            rows = inout(reg) out.len() => _,
            sums = inout(reg) sums.as_ptr() => _,
            input_bits = const INPUT_BITS,
        );
    }
}

/// The table never falls, so the interpolation can be unsigned.
#[inline(always)]
pub unsafe fn tanh(rows: &mut [Row<i16>]) {
    // SAFETY: it changes each half of each row, and the table spans every `i16`.
    unsafe {
        helium_asm!(
            "dls lr, lr",
            "2:",
            ".rept 2",
            "vldrh.u16 q0, [{values}]",
            "vshr.s16 q1, q0, #{step_bits}",
            "vadd.i16 q1, q1, {middle}",
            "vldrh.u16 q2, [{below}, q1, uxtw #1]",
            "vshl.i16 q0, q0, #16 - {step_bits}",
            "vldrh.u16 q3, [{above}, q1, uxtw #1]",
            "vsub.i16 q3, q3, q2",
            "vrmulh.u16 q3, q3, q0",
            "vadd.i16 q2, q2, q3",
            "vstrh.16 q2, [{values}], #16",
            ".endr",
            "le lr, 2b",
            values = inout(reg) rows.as_mut_ptr() => _,
            middle = in(reg) TANH.len() / 2,
            below = in(reg) TANH.as_ptr(),
            above = in(reg) TANH.as_ptr().wrapping_add(1),
            step_bits = const TANH_STEP_BITS,
            inout("lr") rows.len() => _,
        );
    }
}

/// `share` is a power of two, so one rounded product gives what the scalar code's two shifts do.
#[inline(always)]
pub unsafe fn score(heads: &[Row<i16>], activations: &[Row<i16>], share: i16, scores: &mut [i16]) {
    let factor = i32::from(share) << (32 + SCORE_BITS - 3 * UNIT_BITS);
    let (mut corner, step) = (scores.as_mut_ptr(), heads.len() * size_of::<i16>());
    let (threes, rest) = heads.as_chunks::<3>();
    // SAFETY: `corner` follows the heads along the first row of scores.
    unsafe {
        for heads in threes {
            score_columns(heads, activations, factor, corner, step);
            corner = corner.add(heads.len());
        }
        if let Some(heads) = rest.first_chunk::<2>() {
            score_columns(heads, activations, factor, corner, step);
        } else if let Some(heads) = rest.first_chunk::<1>() {
            score_columns(heads, activations, factor, corner, step);
        }
    }
}

/// Up to three heads stay in registers while the activations go by.
///
/// # Safety
///
/// There are activations, and for each `HEADS` scores: the first at `corner`, and then every `step` bytes.
#[inline(always)]
unsafe fn score_columns<const HEADS: usize>(
    heads: &[Row<i16>; HEADS],
    activations: &[Row<i16>],
    factor: i32,
    corner: *mut i16,
    step: usize,
) {
    // SAFETY: it reads the heads and each activation, and changes those scores.
    unsafe {
        helium_asm!(
            ".macro each_head action",
            "\\action 0, q0, q1",
            ".if {heads} > 1", "\\action 1, q2, q3", ".endif",
            ".if {heads} > 2", "\\action 2, q4, q5", ".endif",
            ".endm",
            ".macro load_head index, low, high",
            "vldrh.u16 \\low, [r0], #16; vldrh.u16 \\high, [r0], #16",
            ".endm",
            ".macro add_score index, low, high",
            "vmlav.s16 r0, q6, \\low",
            "ldrh r1, [{score}, #2 * \\index]",
            "vmlava.s16 r0, q7, \\high",
            "smmlar r1, r0, {factor}, r1",
            "strh r1, [{score}, #2 * \\index]",
            ".endm",

            "each_head load_head",
            "dls lr, lr",
            "2:",
            "vldrh.u16 q6, [{activation}], #16; vldrh.u16 q7, [{activation}], #16",
            "each_head add_score",
            "add {score}, {step}",
            "le lr, 2b",
            ".purgem each_head; .purgem load_head; .purgem add_score",
            heads = const HEADS,
            activation = inout(reg) activations.as_ptr() => _,
            score = inout(reg) corner => _,
            step = in(reg) step,
            factor = in(reg) factor,
            inout("r0") heads => _,
            inout("lr") activations.len() => _,
            out("r1") _,
        );
    }
}

/// With u = 2¹³, the derivative u − ⌊t²/u⌋ is ⌊−(t² − u² − u + 1)/u⌋, which takes two instructions.
#[inline(always)]
pub unsafe fn chain(sums: &[Sums], tanhs: &mut [Row<i16>]) {
    const UNIT: i32 = 1 << UNIT_BITS;
    // SAFETY: it changes each row, and reads its sums.
    unsafe {
        helium_asm!(
            each_quad!(
                "vldrh.s32 q0, [r0]",
                "vmlas.s32 q0, q0, {offset}",
                "vldrw.u32 q1, [{sums}, #\\at]",
                "vqdmulh.s32 q0, q0, {divide}",
                "vrshr.s32 q1, q1, #{unit_bits}",
                "vmul.i32 q0, q0, q1",
                "vqrshrnb.s32 q0, q0, #{unit_bits}",
                "vstrh.32 q0, [r0], #8"
            ),
            inout("r0") tanhs.as_mut_ptr() => _,
            rows = inout(reg) tanhs.len() => _,
            sums = inout(reg) sums.as_ptr() => _,
            offset = in(reg) 1 - UNIT - UNIT * UNIT,
            divide = in(reg) -1 << (31 - UNIT_BITS),
            unit_bits = const UNIT_BITS,
        );
    }
}
