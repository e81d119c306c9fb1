//! The loops that touch each value once: the scaler, tanh and the scores.
//!
//! A result is not ready for the very next instruction, so most loops take several values by turns. tanh
//! is a cubic from a table, since a divide is slow.

use crate::kernels::Row;
use crate::kernels::cortex_m::tanh_table::{self, FRACTION_BITS, PIECES};
use crate::math::float::Column;
use crate::math::{LANES, Matrix};

/// ```text
/// offset = reading - center
/// if knee != 0:
///     offset = copysign((bits(|offset| + knee) - bits(knee)) / 2²³ * knee, offset)
/// out = clamp(offset * gain, ±limit)
/// ```
///
/// The clamp compares bits in the core's registers, since the M4F has no minimum or maximum.
pub fn scale(columns: &[Column], readings: &[f32], out: &mut [f32]) {
    let len = columns.len().min(readings.len()).min(out.len());
    if len == 0 {
        return;
    }
    // SAFETY: the loop covers the first `len` items of each slice.
    unsafe {
        core::arch::asm!(
            "2:",
            "vldm {columns}!, {{s0-s1}}", // center, gain
            "vldm {readings}!, {{s2}}",
            "vsub.f32 s2, s2, s0",
            "ldm {columns}!, {{r4, r5}}", // limit, knee
            "cbnz r5, 5f",
            "3:",
            "vmul.f32 s2, s2, s1",
            "vmov r5, s2",
            "bic {size}, r5, #1 << 31",
            "cmp {size}, r4",
            "bhi 6f",
            "4:",
            "str r5, [{out}], #4",
            "subs {len}, #1",
            "bne 2b",
            "b 7f",
            // The bend.
            "5:",
            "vmov s0, r5",
            "vabs.f32 s3, s2",
            "vadd.f32 s3, s3, s0",
            "vmov {size}, s3",
            "sub {size}, r5",
            "vmov r5, s2",
            "cmp r5, #0",
            "it mi",
            "rsbmi {size}, {size}, #0",
            "vmov s2, {size}",
            "vcvt.f32.s32 s2, s2, #23",
            "vmul.f32 s2, s2, s0",
            "b 3b",
            // The limit, under the value's own sign.
            "6:",
            "bfi r5, r4, #0, #31",
            "b 4b",
            "7:",
            columns = inout(reg) columns.as_ptr() => _,
            readings = inout(reg) readings.as_ptr() => _,
            out = inout(reg) out.as_mut_ptr() => _,
            len = inout(reg) len => _,
            size = out(reg) _,
            out("r4") _, out("r5") _, out("d0") _, out("d1") _,
            options(nostack),
        );
    }
}

static TANH: [[f32; 4]; PIECES] = tanh_table::pieces();

/// Replaces two values by their pieces' cubics. By Horner's rule, each coefficient's register takes the
/// sum so far, and the two take turns so that neither waits.
macro_rules! two_cubics {
    ($piece:ident $x:ident, $other:ident $y:ident) => {
        concat!(
            concat!("vldm ", stringify!($piece), ", {{s4-s7}}\n"),
            concat!("vldm ", stringify!($other), ", {{s8-s11}}\n"),
            multiply_add!(s5 += s4 * $x via s4, s9 += s8 * $y via s8),
            multiply_add!(s6 += s5 * $x via s5, s10 += s9 * $y via s9),
            concat!("vmul.f32 s6, s6, ", stringify!($x), "\n"),
            concat!("vmul.f32 s10, s10, ", stringify!($y), "\n"),
            concat!("vadd.f32 ", stringify!($x), ", s6, s7\n"),
            concat!("vadd.f32 ", stringify!($y), ", s10, s11\n"),
        )
    };
}

/// ```text
/// fixed = saturate(x * 2²⁸)
/// x = polynomial(TANH[fixed >> 25], fixed / 2²⁸)
/// ```
pub fn tanh(rows: &mut [Row<f32>]) {
    if rows.is_empty() {
        return;
    }
    // SAFETY: the loop covers `rows`, and the top seven bits of any word number a piece.
    unsafe {
        core::arch::asm!(
            "2:",
            "vldm {at}, {{s0-s3}}",
            ".irp x, s0, s1, s2, s3",
            "vcvt.s32.f32 \\x, \\x, #{fraction}",
            ".endr",
            "vmov r0, r1, s0, s1",
            "vmov r2, r3, s2, s3",
            ".irp piece, r0, r1, r2, r3",
            "lsrs \\piece, \\piece, #{shift}",
            "add \\piece, {table}, \\piece, lsl #{piece_bits}",
            ".endr",
            ".irp x, s0, s1, s2, s3",
            "vcvt.f32.s32 \\x, \\x, #{fraction}",
            ".endr",
            two_cubics!(r0 s0, r1 s1),
            two_cubics!(r2 s2, r3 s3),
            "subs {fours}, #1",
            "vstm {at}!, {{s0-s3}}",
            "bne 2b",
            fours = inout(reg) rows.len() * (LANES / 4) => _,
            at = inout(reg) rows.as_mut_ptr() => _,
            table = in(reg) &TANH,
            piece_bits = const size_of::<[f32; 4]>().ilog2(),
            fraction = const FRACTION_BITS,
            shift = const 32 - PIECES.ilog2(),
            out("r0") _, out("r1") _, out("r2") _, out("r3") _,
            out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _, out("d5") _,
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
    if activations.is_empty() {
        return;
    }
    // SAFETY: the loop reads `head` and `activations`, and the caller vouches for `column`.
    unsafe {
        fpu_asm!(
            "vldm {head}, {{s16-s31}}",
            "2:",
            "vldm {activations}!, {{s0-s15}}",
            // Even and odd lanes have a sum each, so that neither waits for the other.
            "vmul.f32 s0, s0, s16; vmul.f32 s1, s1, s17",
            multiply_add!(s0 += s2 * s18 via s2, s1 += s3 * s19 via s3),
            multiply_add!(s0 += s4 * s20 via s4, s1 += s5 * s21 via s5),
            multiply_add!(s0 += s6 * s22 via s6, s1 += s7 * s23 via s7),
            multiply_add!(s0 += s8 * s24 via s8, s1 += s9 * s25 via s9),
            multiply_add!(s0 += s10 * s26 via s10, s1 += s11 * s27 via s11),
            multiply_add!(s0 += s12 * s28 via s12, s1 += s13 * s29 via s13),
            multiply_add!(s0 += s14 * s30 via s14, s1 += s15 * s31 via s15),
            "vldr s2, [{column}]",
            "vadd.f32 s0, s0, s1",
            "vmov s3, {share}",
            "vmul.f32 s0, s0, s3",
            "subs {count}, #1",
            "vadd.f32 s2, s2, s0",
            "vstr s2, [{column}]",
            "add {column}, {stride}",
            "bne 2b",
            head = in(reg) head,
            activations = inout(reg) activations.as_ptr() => _,
            count = inout(reg) activations.len() => _,
            share = in(reg) share.to_bits(),
            column = inout(reg) column => _,
            stride = in(reg) stride * size_of::<f32>(),
        );
    }
}

/// `tanhs[i]` = (1 − `tanhs[i]`²)·`residuals[i][0]`·`row`, one half of the lanes at a time.
#[inline(never)]
pub fn slope_of_one(residuals: &Matrix<'_, f32>, row: &Row<f32>, tanhs: &mut [Row<f32>]) {
    let count = residuals.height().min(tanhs.len());
    if count == 0 || residuals.depth() == 0 {
        return;
    }
    // SAFETY: the matrix has a first column, and both it and `tanhs` have `count` rows.
    unsafe {
        fpu_asm!(
            "2:",
            "vldm {row}!, {{s24-s31}}",
            "mov {residual}, {residuals}",
            "mov {at}, {tanhs}",
            "3:",
            "vldr s16, [{residual}]",
            "vldm {at}, {{s0-s7}}",
            eight!("vmul.f32", B, D, s16),
            eight!("vmul.f32", A, A, A),
            multiply_add_eight!(B -= A * B),
            "add {residual}, {stride}",
            "vstm {at}, {{s8-s15}}",
            "add {at}, #64",
            "cmp {at}, {end}",
            "blo 3b",
            // The first half stops at the end of `tanhs`, and the second half past it.
            "add {tanhs}, #{half}",
            "beq 2b",
            row = inout(reg) row => _,
            residuals = in(reg) residuals.as_ptr(),
            stride = in(reg) residuals.strides().0 * size_of::<f32>(),
            tanhs = inout(reg) tanhs.as_mut_ptr() => _,
            end = in(reg) tanhs.as_ptr().wrapping_add(count),
            residual = out(reg) _,
            at = out(reg) _,
            half = const LANES / 2 * size_of::<f32>(),
        );
    }
}

/// `row` += `rate`·`other`.
pub fn add_scaled(row: &mut Row<f32>, rate: f32, other: &Row<f32>) {
    // SAFETY: the two halves cover the two rows.
    unsafe {
        core::arch::asm!(
            ".rept 2",
            "vmov s8, {rate}",
            "vldm {other}!, {{s0-s7}}",
            eight!("vmul.f32", A, A, s8),
            "vldm {row}, {{s8-s15}}",
            eight!("vadd.f32", B, B, A),
            "vstm {row}!, {{s8-s15}}",
            ".endr",
            row = inout(reg) row => _,
            other = inout(reg) other => _,
            rate = in(reg) rate.to_bits(),
            out("d0") _, out("d1") _, out("d2") _, out("d3") _,
            out("d4") _, out("d5") _, out("d6") _, out("d7") _,
            options(nostack, preserves_flags),
        );
    }
}
