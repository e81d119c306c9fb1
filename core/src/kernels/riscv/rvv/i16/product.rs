//! The two products: down the rows for a matrix, and across the lanes for the scores.
//!
//! A widening multiply-add keeps up to seven rows of 32-bit sums in registers. Each is narrowed where it
//! lies, so no sum passes through memory.

use super::narrowed;
use crate::kernels::Row;
use crate::kernels::riscv::rvv::row_type;
use crate::math::integer::{INPUT_BITS, SCORE_BITS, UNIT_BITS};
use crate::math::{LANES, Matrix};

/// The most rows of sums at once. Of the eight groups of registers, the last, v28, holds the row that
/// they are all adding.
pub const TILE: usize = 7;

/// [`each_row`] of the tile whose height the assembler has reached.
macro_rules! each_sum {
    ($($line:expr),+) => {
        each_row!("\\height" => $($line),+)
    };
}

/// Lines that add the next of `rows` to each sum, times the factor at `address`.
#[rustfmt::skip]
macro_rules! add_term {
    ($address:literal) => {
        concat!(
            "vle16.v v28, ({row})\n",
            each_sum!(concat!("lh t\\i, ", $address)),
            "addi {row}, {row}, 32\n",
            each_sum!("vwmacc.vx \\sum, t\\i, v28"),
        )
    };
}

#[inline(always)]
pub unsafe fn product(inputs: &Matrix<'_, i16>, rows: &[Row<i16>], out: &mut [Row<i16>]) {
    // SAFETY: the matrix has a row for each of `out`, and a column for each of `rows`.
    unsafe {
        multiply(
            inputs.as_ptr(),
            inputs.strides(),
            rows,
            out.as_mut_ptr(),
            out.len(),
            false,
        )
    }
}

#[inline(always)]
pub unsafe fn slope(residuals: &Matrix<'_, i16>, rows: &[Row<i16>], tanhs: &mut [Row<i16>]) {
    // SAFETY: as in `product`.
    unsafe {
        multiply(
            residuals.as_ptr(),
            residuals.strides(),
            rows,
            tanhs.as_mut_ptr(),
            tanhs.len(),
            true,
        )
    }
}

/// Takes whole tiles, whose sums stay in registers, and then one of the rows that are left.
///
/// # Safety
///
/// The matrix at `corner` has a column for each of `rows`, and a stride of 1 in one direction. It and
/// `out` have `height` rows, which is not 0. Only a slope reads `out`.
#[inline(never)]
pub unsafe fn multiply(
    corner: *const i16,
    (row_stride, depth_stride): (usize, usize),
    rows: &[Row<i16>],
    out: *mut Row<i16>,
    height: usize,
    is_slope: bool,
) {
    let Some(after_first) = rows.len().checked_sub(1) else {
        // SAFETY: those rows may be written.
        return unsafe { out.write_bytes(0, height) };
    };
    // SAFETY: it reads `rows` and the matrix, and changes `height` rows of `out`.
    unsafe {
        vector_asm!(
            "csrwi vxrm, 0",
            "vsetvl zero, t0, t1",
            ".irp height, 7, 6, 5, 4, 3, 2, 1",
            "li t0, \\height",
            "bltu {left}, t0, 7f",
            "2:",
            "vle16.v v28, ({first})",
            each_sum!(
                "lh t\\i, ({corner})",
                "add a\\i, {corner}, {depth_step}",
                "add {corner}, {corner}, {row_step}"
            ),
            each_sum!("vwmul.vx \\sum, v28, t\\i"),
            "addi {row}, {first}, 32",
            "beq {row}, {end}, 6f",
            "li t0, 2",
            "beq {depth_step}, t0, 4f",

            // A column's entries are adjacent, so a0 alone steps from column to column.
            "3:",
            add_term!("2 * \\i(a0)"),
            "add a0, a0, {depth_step}",
            "bne {row}, {end}, 3b",
            "j 6f",

            // A row's entries are adjacent, so a0 to a6 each step along one row, four terms at a time.
            "4:",
            "beq {row}, {fours_end}, 5f",
            "44:",
            add_term!("0(a\\i)"),
            add_term!("2(a\\i)"),
            add_term!("4(a\\i)"),
            add_term!("6(a\\i)"),
            each_sum!("addi a\\i, a\\i, 8"),
            "bne {row}, {fours_end}, 44b",
            "beq {row}, {end}, 6f",
            "5:",
            add_term!("0(a\\i)"),
            each_sum!("addi a\\i, a\\i, 2"),
            "bne {row}, {end}, 5b",

            "6:",
            "bnez {slope_type}, 66f",
            each_sum!(
                "vnclip.wi v28, \\sum, {input_bits}",
                "vse16.v v28, ({out})",
                "addi {out}, {out}, 32"
            ),
            "j 67f",
            "66:",
            "csrr t0, vtype; li t1, {lanes}; li t2, 1 << {unit_bits}",
            each_sum!(
                "vle16.v v30, ({out})",
                "vwmul.vv v28, v30, v30",
                "vsetvl zero, t1, {slope_type}",
                "vsra.vi v28, v28, {unit_bits}",
                "vrsub.vx v28, v28, t2", // the derivative
                "vssra.vi \\sum, \\sum, {unit_bits}",
                "vmul.vv \\sum, \\sum, v28",
                "vsetvl zero, t1, t0",
                "vnclip.wi v28, \\sum, {unit_bits}",
                "vse16.v v28, ({out})",
                "addi {out}, {out}, 32"
            ),
            "67:",
            ".if \\height == {tile}",
            "addi {left}, {left}, -{tile}",
            "li t0, {tile}",
            "bgeu {left}, t0, 2b",
            "bnez {left}, 7f",
            ".endif",
            "j 8f",
            "7:",
            ".endr",
            "8:";
            left = inout(reg) height => _,
            corner = inout(reg) corner => _,
            row_step = in(reg) row_stride.wrapping_mul(size_of::<i16>()),
            depth_step = in(reg) depth_stride.wrapping_mul(size_of::<i16>()),
            first = in(reg) rows.as_ptr(),
            fours_end = in(reg) rows.as_ptr_range().end.wrapping_sub(after_first % 4),
            end = in(reg) rows.as_ptr_range().end,
            row = out(reg) _,
            out = inout(reg) out => _,
            slope_type = in(reg) if is_slope { row_type() } else { 0 },
            tile = const TILE,
            lanes = const LANES,
            input_bits = const INPUT_BITS,
            unit_bits = const UNIT_BITS,
            inout("t0") LANES => _,
            inout("t1") narrowed(row_type()) => _,
            out("t2") _, out("t3") _, out("t4") _, out("t5") _, out("t6") _,
            out("a0") _, out("a1") _, out("a2") _, out("a3") _, out("a4") _, out("a5") _, out("a6") _,
        );
    }
}

/// Heads or activations, whichever are more, lie along the vector, so nothing is reduced.
#[inline(always)]
pub unsafe fn score(heads: &[Row<i16>], activations: &[Row<i16>], share: i16, scores: &mut [i16]) {
    let sides = ((heads, 1), (activations, heads.len()));
    let ((many, many_stride), (few, few_stride)) = if heads.len() > activations.len() {
        sides
    } else {
        (sides.1, sides.0)
    };
    for (group, many) in many.chunks(LANES).enumerate() {
        for (index, one) in few.iter().enumerate() {
            let first = group * LANES * many_stride + index * few_stride;
            // SAFETY: it reads `one` and each of `many`, and changes the score of each such pair.
            unsafe {
                vector_asm!(
                    "csrwi vxrm, 0",
                    "vsetvli zero, {count}, e32, m4, ta, ma",
                    "vmv.v.i v0, 0",
                    "vsetvli zero, zero, e16, m2, ta, ma",
                    ".irp four, 0, 8, 16, 24",
                    "vlsseg4e16.v v8, ({many}), {row_bytes}",
                    "addi {many}, {many}, 8",
                    "lh {factor}, \\four({one}); vwmacc.vx v0, {factor}, v8",
                    "lh {factor}, \\four + 2({one}); vwmacc.vx v0, {factor}, v10",
                    "lh {factor}, \\four + 4({one}); vwmacc.vx v0, {factor}, v12",
                    "lh {factor}, \\four + 6({one}); vwmacc.vx v0, {factor}, v14",
                    ".endr",
                    "vsetvli zero, zero, e32, m4, ta, ma",
                    "vsra.vi v0, v0, {unit_bits}",
                    "vmul.vx v0, v0, {share}",
                    "vsetvli zero, zero, e16, m2, ta, ma",
                    "vlse16.v v8, ({score}), {step}",
                    "vnclip.wi v4, v0, {shift}",
                    "vadd.vv v8, v8, v4",
                    "vsse16.v v8, ({score}), {step}";
                    count = in(reg) many.len(),
                    one = in(reg) one,
                    many = inout(reg) many.as_ptr() => _,
                    row_bytes = in(reg) size_of::<Row<i16>>(),
                    score = in(reg) scores.as_mut_ptr().wrapping_add(first),
                    step = in(reg) many_stride * size_of::<i16>(),
                    share = in(reg) i32::from(share),
                    factor = out(reg) _,
                    unit_bits = const UNIT_BITS,
                    shift = const 2 * UNIT_BITS - SCORE_BITS,
                );
            }
        }
    }
}
