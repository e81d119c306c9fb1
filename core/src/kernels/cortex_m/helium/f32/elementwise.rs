//! The loops that touch each value once: the scaler, tanh and the scores.
//!
//! Helium cannot divide, so tanh is a cubic whose coefficients each lane gathers from a table.

use crate::kernels::cortex_m::tanh_table::{self, FRACTION_BITS, PIECES};
use crate::kernels::{Row, portable};
use crate::math::Matrix;
use crate::math::float::Column;

/// ```text
/// offset = reading - center
/// if knee != 0:
///     offset = copysign((bits(|offset| + knee) - bits(knee)) / 2²³ * knee, offset)
/// out = clamp(offset * gain, ±limit)
/// ```
pub fn scale(columns: &[Column], readings: &[f32], out: &mut [f32]) {
    let len = columns.len().min(readings.len()).min(out.len());
    if len < 4 {
        return scale_few(columns, readings, out);
    }
    // The load that splits columns into fields cannot be cut short, so a last, partial vector backs up
    // and does some values again.
    let overlap = len.wrapping_neg() % 4;
    // SAFETY: every vector lies within the first `len` items of each slice.
    unsafe {
        core::arch::asm!(
            ".arch armv8.1-m.main",
            ".arch_extension mve.fp",
            "dls lr, lr",
            "2:",
            "vld40.32 {{q0-q3}}, [{columns}]", // center, gain, limit, knee
            "vld41.32 {{q0-q3}}, [{columns}]",
            "vld42.32 {{q0-q3}}, [{columns}]",
            "vld43.32 {{q0-q3}}, [{columns}]!",
            "vldrw.u32 q4, [{readings}], #16",
            "vsub.f32 q0, q4, q0",
            "vmaxv.u32 r4, q3",
            "cbnz r4, 4f",
            "3:",
            "vmul.f32 q0, q0, q1",
            "vminnm.f32 q0, q0, q2",
            "vneg.f32 q2, q2",
            "vmaxnm.f32 q0, q0, q2",
            "vstrw.32 q0, [{out}], #16",
            "le lr, 2b",
            "cbz r5, 5f",
            "sub {columns}, {columns}, r5, lsl #4",
            "sub {readings}, {readings}, r5, lsl #2",
            "sub {out}, {out}, r5, lsl #2",
            "movs r5, #0",
            "mov lr, #1",
            "b 2b",
            // The bend, in the lanes that have a knee.
            "4:",
            "movs r4, #0",
            "vabs.f32 q4, q0",
            "vadd.f32 q4, q4, q3",
            "vsub.i32 q4, q4, q3",
            "vcvt.f32.s32 q4, q4, #23",
            "vpt.s32 lt, q0, zr",
            "vnegt.f32 q4, q4",
            "vpt.i32 ne, q3, zr",
            "vmult.f32 q0, q4, q3",
            "b 3b",
            "5:",
            columns = inout(reg) columns.as_ptr() => _,
            readings = inout(reg) readings.as_ptr() => _,
            out = inout(reg) out.as_mut_ptr() => _,
            inout("r4") 0 => _,
            inout("r5") overlap => _,
            inout("lr") len / 4 => _,
            out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _,
            out("d5") _, out("d6") _, out("d7") _, out("d8") _, out("d9") _,
            options(nostack),
        );
    }
}

#[inline(never)]
fn scale_few(columns: &[Column], readings: &[f32], out: &mut [f32]) {
    portable::scale(columns, readings, out);
}

/// A table for each power, highest first, so that the piece's number is the index of a gather.
static TANH: [[f32; PIECES]; 4] = {
    let pieces: [[f32; 4]; PIECES] = tanh_table::pieces();
    let mut powers = [[0.0; PIECES]; 4];
    let mut at = 0;
    while at < 4 * PIECES {
        powers[at % 4][at / 4] = pieces[at / 4][at % 4];
        at += 1;
    }
    powers
};

/// ```text
/// fixed = saturate(x * 2²⁸)
/// x = polynomial(TANH[..][fixed >> 25], fixed / 2²⁸)
/// ```
pub fn tanh(rows: &mut [Row<f32>]) {
    // SAFETY: the loop covers `rows`, and the top seven bits of any word number a piece.
    unsafe {
        core::arch::asm!(
            ".arch armv8.1-m.main",
            ".arch_extension mve.fp",
            "wls lr, lr, 3f",
            "2:",
            ".rept 4",
            "vldrw.u32 q0, [{at}]",
            "vcvt.s32.f32 q0, q0, #{fraction}",
            "vshr.u32 q1, q0, #{shift}",
            "vldrw.u32 q2, [{cubic}, q1, uxtw #2]",
            "vcvt.f32.s32 q0, q0, #{fraction}",
            "vldrw.u32 q3, [{square}, q1, uxtw #2]",
            "vfma.f32 q3, q2, q0",
            "vldrw.u32 q2, [{linear}, q1, uxtw #2]",
            "vfma.f32 q2, q3, q0",
            "vldrw.u32 q3, [{constant}, q1, uxtw #2]",
            "vfma.f32 q3, q2, q0",
            "vstrw.32 q3, [{at}], #16",
            ".endr",
            "le lr, 2b",
            "3:",
            at = inout(reg) rows.as_mut_ptr() => _,
            cubic = in(reg) &TANH[0],
            square = in(reg) &TANH[1],
            linear = in(reg) &TANH[2],
            constant = in(reg) &TANH[3],
            fraction = const FRACTION_BITS,
            shift = const 32 - PIECES.ilog2(),
            inout("lr") rows.len() => _,
            out("d0") _, out("d1") _, out("d2") _, out("d3") _,
            out("d4") _, out("d5") _, out("d6") _, out("d7") _,
            options(nostack),
        );
    }
}

/// `column[i * stride]` += `share`·(`activations[i]`·`head`).
///
/// # Safety
///
/// `column` must be valid at each of those places.
pub unsafe fn score(
    head: &Row<f32>,
    activations: &[Row<f32>],
    share: f32,
    column: *mut f32,
    stride: usize,
) {
    // SAFETY: the loop reads `head` and `activations`, and the caller vouches for `column`.
    unsafe {
        helium_asm!(
            "vldm {head}, {{d8-d15}}",
            "vmov s12, {share}",
            "wls lr, lr, 3f",
            "2:",
            "vldrw.u32 q1, [{activations}], #16; vmul.f32 q0, q1, q4",
            "vldrw.u32 q2, [{activations}], #16; vfma.f32 q0, q2, q5",
            "vldrw.u32 q1, [{activations}], #16; vfma.f32 q0, q1, q6",
            "vldrw.u32 q2, [{activations}], #16; vfma.f32 q0, q2, q7",
            "vldr s13, [{column}]",
            // No instruction sums floats across lanes, but a complex add leaves each pair's sum in
            // its odd lane.
            "vcadd.f32 q1, q0, q0, #90",
            "vadd.f32 s0, s5, s7",
            "vfma.f32 s13, s0, s12",
            "vstr s13, [{column}]",
            "add {column}, {stride}",
            "le lr, 2b",
            "3:",
            head = in(reg) head,
            activations = inout(reg) activations.as_ptr() => _,
            share = in(reg) share.to_bits(),
            column = inout(reg) column => _,
            stride = in(reg) stride * size_of::<f32>(),
            inout("lr") activations.len() => _,
        );
    }
}

/// `tanhs[i]` = (`tanhs[i]`² − 1)·−`row`·`residuals[i][0]`.
#[inline(never)]
pub fn slope_of_one(residuals: &Matrix<'_, f32>, row: &Row<f32>, tanhs: &mut [Row<f32>]) {
    if residuals.depth() == 0 {
        return;
    }
    // SAFETY: the matrix has a first column, and the loop covers the rows that `tanhs` has too.
    unsafe {
        helium_asm!(
            "vldm {row}, {{d8-d15}}",
            ".irp quarter, q4, q5, q6, q7",
            "vneg.f32 \\quarter, \\quarter",
            ".endr",
            "wls lr, lr, 3f",
            "2:",
            "ldr {residual}, [{residuals}]",
            "add {residuals}, {stride}",
            ".irp quarter, q4, q5, q6, q7",
            "vmul.f32 q1, \\quarter, {residual}",
            "vldrw.u32 q0, [{tanhs}]",
            "vfmas.f32 q0, q0, {minus_one}",
            "vmul.f32 q0, q0, q1",
            "vstrw.32 q0, [{tanhs}], #16",
            ".endr",
            "le lr, 2b",
            "3:",
            row = in(reg) row,
            residuals = inout(reg) residuals.as_ptr() => _,
            stride = in(reg) residuals.strides().0 * size_of::<f32>(),
            tanhs = inout(reg) tanhs.as_mut_ptr() => _,
            minus_one = in(reg) (-1.0_f32).to_bits(),
            residual = out(reg) _,
            inout("lr") residuals.height().min(tanhs.len()) => _,
        );
    }
}

/// `row` += `rate`·`other`.
pub fn add_scaled(row: &mut Row<f32>, rate: f32, other: &Row<f32>) {
    // SAFETY: it covers the two rows.
    unsafe {
        core::arch::asm!(
            ".arch armv8.1-m.main",
            ".arch_extension mve.fp",
            ".irp offset, 0, 16, 32, 48",
            "vldrw.u32 q0, [{row}, #\\offset]",
            "vldrw.u32 q1, [{other}, #\\offset]",
            "vfma.f32 q0, q1, {rate}",
            "vstrw.32 q0, [{row}, #\\offset]",
            ".endr",
            row = in(reg) row,
            other = in(reg) other,
            rate = in(reg) rate.to_bits(),
            out("d0") _, out("d1") _, out("d2") _, out("d3") _,
            options(nostack),
        );
    }
}
