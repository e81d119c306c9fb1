//! The matrix product, in blocks of up to seven rows whose sums stay in registers.
//!
//! Each term loads one row, and adds it to every row of sums, times that row's factor.

use super::FULL;
use crate::kernels::Row;
use crate::kernels::riscv::finish::Finish;
use crate::kernels::riscv::rvv::row_type;
use crate::math::{LANES, Matrix, first_mut};

/// Lines that add the next of `rows` to each sum, times the factor at `address`.
#[rustfmt::skip]
macro_rules! add_term {
    ($address:literal) => {
        concat!(
            "vle32.v v28, ({row})\n",
            each_row!(concat!("flw ft\\i, ", $address)),
            "addi {row}, {row}, 64\n",
            each_row!("vfmacc.vf \\sum, ft\\i, v28"),
        )
    };
}

/// Gives Σₖ `matrix[i][k]`·`rows[k]` to `out[i]`, as `finish` says.
#[inline(never)]
pub fn multiply(matrix: &Matrix<'_, f32>, rows: &[Row<f32>], out: &mut [Row<f32>], finish: Finish) {
    let rows = rows.get(..matrix.depth()).unwrap_or(rows);
    let (full, rest) = first_mut(out, matrix.height()).as_chunks_mut::<FULL>();
    let strides = matrix.strides();
    let mut corner = matrix.as_ptr();
    // SAFETY: `out` and `rows` are cut down to the matrix's height and depth, and `corner` follows
    // `out` down the matrix.
    unsafe {
        for out in full {
            block::<FULL>(corner, strides, rows, out, finish);
            corner = corner.wrapping_add(FULL * strides.0);
        }
        match rest.len() {
            1 => block::<1>(corner, strides, rows, rest, finish),
            2 => block::<2>(corner, strides, rows, rest, finish),
            3 => block::<3>(corner, strides, rows, rest, finish),
            4 => block::<4>(corner, strides, rows, rest, finish),
            5 => block::<5>(corner, strides, rows, rest, finish),
            6 => block::<6>(corner, strides, rows, rest, finish),
            _ => {}
        }
    }
}

/// ```text
/// sum[i] = 0
/// for each k, for each i: sum[i] += matrix[i][k]·rows[k]
/// out[i] = finish(out[i], sum[i])
/// ```
///
/// # Safety
///
/// `out` must have `HEIGHT` rows. The matrix at `corner` must have as many, a column for each of
/// `rows`, and a stride of 1 in one direction.
#[inline(always)]
unsafe fn block<const HEIGHT: usize>(
    corner: *const f32,
    (row_stride, depth_stride): (usize, usize),
    rows: &[Row<f32>],
    out: &mut [Row<f32>],
    finish: Finish,
) {
    // Only a full block is unrolled, by four terms.
    let unrolled = if HEIGHT == FULL { rows.len() & !3 } else { 0 };
    let has_adjacent_rows = row_stride == 1;
    let stride = if has_adjacent_rows {
        depth_stride
    } else {
        row_stride
    };
    // SAFETY: it reads `rows` and those entries of the matrix, and changes `HEIGHT` rows of `out`.
    unsafe {
        vector_asm!(
            "vsetvl zero, {lanes}, {row_type}",
            each_row!("vmv.v.i \\sum, 0"),
            "beq {row}, {end}, 6f",
            "beqz {has_adjacent_rows}, 3f",

            // A column's entries are adjacent, so a0 alone steps from column to column.
            ".if {is_unrolled}",
            "beq {row}, {unrolled_end}, 2f",
            "22:",
            ".rept 4",
            add_term!("4 * \\i(a0)"),
            "add a0, a0, {stride}",
            ".endr",
            "bne {row}, {unrolled_end}, 22b",
            "beq {row}, {end}, 6f",
            ".endif",
            "2:",
            add_term!("4 * \\i(a0)"),
            "add a0, a0, {stride}",
            "bne {row}, {end}, 2b",
            "j 6f",

            // A row's entries are adjacent, so a0 to a6 each step along one row.
            "3:",
            ".macro point i, to, from",
            ".if \\i < {height}",
            "add \\to, \\from, {stride}",
            ".endif",
            ".endm",
            "point 1, a1, a0", "point 2, a2, a1", "point 3, a3, a2",
            "point 4, a4, a3", "point 5, a5, a4", "point 6, a6, a5",
            ".purgem point",
            ".if {is_unrolled}",
            "beq {row}, {unrolled_end}, 5f",
            "4:",
            add_term!("0(a\\i)"),
            add_term!("4(a\\i)"),
            add_term!("8(a\\i)"),
            add_term!("12(a\\i)"),
            each_row!("addi a\\i, a\\i, 16"),
            "bne {row}, {unrolled_end}, 4b",
            "beq {row}, {end}, 6f",
            ".endif",
            "5:",
            add_term!("0(a\\i)"),
            each_row!("addi a\\i, a\\i, 4"),
            "bne {row}, {end}, 5b",

            "6:",
            "beqz {ending}, 8f",
            "bltz {ending}, 7f",
            each_row!( // Add
                "vle32.v v28, ({out})",
                "vfmadd.vf \\sum, {rate}, v28",
                "vse32.v \\sum, ({out})",
                "addi {out}, {out}, 64"
            ),
            "j 9f",
            "7:",
            each_row!( // Slope, as sum − out²·sum
                "vle32.v v28, ({out})",
                "vfmul.vv v28, v28, v28",
                "vfnmsac.vv \\sum, \\sum, v28",
                "vse32.v \\sum, ({out})",
                "addi {out}, {out}, 64"
            ),
            "j 9f",
            "8:",
            each_row!("vse32.v \\sum, ({out})", "addi {out}, {out}, 64"), // Store
            "9:";
            height = const HEIGHT,
            is_unrolled = const (HEIGHT == FULL) as u8,
            lanes = in(reg) LANES,
            row_type = in(reg) row_type(),
            row = inout(reg) rows.as_ptr() => _,
            unrolled_end = in(reg) rows.as_ptr().wrapping_add(unrolled),
            end = in(reg) rows.as_ptr_range().end,
            has_adjacent_rows = in(reg) usize::from(has_adjacent_rows),
            stride = in(reg) stride.wrapping_mul(size_of::<f32>()),
            out = inout(reg) out.as_mut_ptr() => _,
            ending = in(reg) finish.ending,
            rate = in(freg) finish.rate,
            inout("a0") corner => _,
            out("a1") _, out("a2") _, out("a3") _, out("a4") _, out("a5") _, out("a6") _,
            out("ft0") _, out("ft1") _, out("ft2") _, out("ft3") _,
            out("ft4") _, out("ft5") _, out("ft6") _,
        );
    }
}
