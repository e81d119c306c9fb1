//! The product, in blocks of up to 3 rows by 8 lanes of sums that stay in the registers.
//!
//! It is assembly because the compiler, with nearly every register in use, shuffles sums between
//! them and steps a pointer for each load.

use core::arch::asm;

use crate::kernels::Row;
use crate::kernels::riscv::finish::Finish;
use crate::math::{LANES, Matrix, first_mut};

/// The rows of a full block. With `WIDTH` lanes each, their sums take 24 of the 32 registers, and each
/// term needs 11 loads for 24 multiply-adds.
const FULL: usize = 3;
/// The lanes of a block: half a row.
const WIDTH: usize = 8;

/// Repeats lines for each row of the block. In them, `\i` is its index, `\factor` a register of its
/// own, and `\sum` its sum for one lane: f0 to f7, f10 to f17, or f20 to f27.
#[rustfmt::skip]
macro_rules! each_row {
    (lane $lane:literal: $($text:expr),+) => {
        concat!(
            ".macro block_row i, factor, sum\n",
            ".if \\i < {height}\n", $($text,)+ "\n.endif\n",
            ".endm\n",
            "block_row 0, f28, f", $lane, "\n",
            "block_row 1, f29, f1", $lane, "\n",
            "block_row 2, f30, f2", $lane, "\n",
            ".purgem block_row\n",
        )
    };
    ($($text:expr),+) => {
        each_row!(lane 0: $($text),+)
    };
}

/// Lines for one term: the factors at `address`, times the row that lies `offset` bytes on. Each
/// value is loaded a lane ahead of its use, into f8 and f9 by turns.
#[rustfmt::skip]
macro_rules! term {
    ($address:literal, $offset:literal) => {
        term!($address, $offset, "fmadd.s", ", \\sum")
    };
    ($address:literal, $offset:literal, $instruction:literal, $addend:literal) => {
        concat!(
            each_row!("flw \\factor, ", $address),
            "flw f8, ", $offset, "({row})\n",
            ".macro lane j, value, next\n",
            ".if \\j < 7\n", "flw \\next, ", $offset, " + 4 * \\j + 4({row})\n", ".endif\n",
            each_row!(lane "\\j": $instruction, " \\sum, \\factor, \\value", $addend),
            ".endm\n",
            "lane 0, f8, f9\n", "lane 1, f9, f8\n", "lane 2, f8, f9\n", "lane 3, f9, f8\n",
            "lane 4, f8, f9\n", "lane 5, f9, f8\n", "lane 6, f8, f9\n", "lane 7, f9, f8\n",
            ".purgem lane\n",
        )
    };
}

/// Runs each line for every sum, and then stores the sum. The rows alternate, to hide latency.
#[rustfmt::skip]
macro_rules! finish {
    ($($line:literal),*) => {
        concat!(
            ".irp j, 0, 1, 2, 3, 4, 5, 6, 7\n",
            $(each_row!(lane "\\j": $line),)*
            each_row!(lane "\\j": "fsw \\sum, 64 * \\i + 4 * \\j({out})"),
            ".endr\n",
        )
    };
}

/// Gives Σₖ `matrix[i][k]`·`rows[k]` to `out[i]`, as `finish` says.
#[inline(never)]
pub fn multiply(matrix: &Matrix<'_, f32>, rows: &[Row<f32>], out: &mut [Row<f32>], finish: Finish) {
    let rows = rows.get(..matrix.depth()).unwrap_or(rows);
    let out = first_mut(out, matrix.height());
    if rows.is_empty() {
        // A block starts from its first term, and here there is none: only adding leaves `out` as it is.
        if finish.ending <= 0 {
            out.fill(Row::splat(0.0));
        }
        return;
    }
    let (full, rest) = out.as_chunks_mut::<FULL>();
    let strides = matrix.strides();
    let mut corner = matrix.as_ptr();
    // SAFETY: `out` and `rows` are cut down to the matrix's height and depth, and `corner` follows
    // `out` down the matrix.
    unsafe {
        for out in full {
            blocks::<FULL>(corner, strides, rows, out, finish);
            corner = corner.wrapping_add(FULL * strides.0);
        }
        match rest.len() {
            1 => blocks::<1>(corner, strides, rows, rest, finish),
            2 => blocks::<2>(corner, strides, rows, rest, finish),
            _ => {}
        }
    }
}

/// ```text
/// for each half of the lanes:
///     sum[i] = matrix[i][0]·rows[0]
///     for each later k, for each lane, for each i: sum[i] += matrix[i][k]·rows[k]
///     out[i] = finish(out[i], sum[i])
/// ```
///
/// # Safety
///
/// `out` must have `HEIGHT` rows, and `rows` at least one. The matrix at `corner` must have `HEIGHT`
/// rows, a column for each of `rows`, and a stride of 1 in one direction.
#[inline(always)]
unsafe fn blocks<const HEIGHT: usize>(
    corner: *const f32,
    (row_stride, depth_stride): (usize, usize),
    rows: &[Row<f32>],
    out: &mut [Row<f32>],
    finish: Finish,
) {
    const HALF_BYTES: usize = WIDTH * size_of::<f32>();
    const { assert!(2 * WIDTH == LANES) };
    // The first terms go one at a time, until a multiple of four is left.
    let single_terms = (rows.len() - 1) % 4 + 1;
    // SAFETY: it reads `rows` and those entries of the matrix, and changes `HEIGHT` rows of `out`.
    unsafe {
        asm!(
            "2:",
            "mv {row}, {rows}",
            "add {stop}, {row}, {single_bytes}",
            "mv a0, {corner}", // a0 to a2 each step along one row of the matrix.
            ".if {height} > 1", "add a1, a0, {row_stride}", ".endif",
            ".if {height} > 2", "add a2, a1, {row_stride}", ".endif",
            term!("0(a\\i)", 0, "fmul.s", ""),
            "addi {row}, {row}, 64",
            "beq {row}, {stop}, 4f",
            "3:",
            each_row!("add a\\i, a\\i, {depth_stride}"),
            term!("0(a\\i)", 0),
            "addi {row}, {row}, 64",
            "bne {row}, {stop}, 3b",
            "4:",
            "add {stop}, {rows}, {all_bytes}",
            "beq {row}, {stop}, 7f",
            "addi {scratch}, {depth_stride}, -4",
            "bnez {scratch}, 6f",

            "5:", // A row's entries are adjacent.
            term!("4(a\\i)", 0),
            term!("8(a\\i)", 64),
            term!("12(a\\i)", 128),
            term!("16(a\\i)", 192),
            each_row!("addi a\\i, a\\i, 16"),
            "addi {row}, {row}, 256",
            "bne {row}, {stop}, 5b",
            "j 7f",

            "6:", // A column's entries are adjacent, so a0 alone will do.
            "add a0, a0, {depth_stride}", term!("4 * \\i(a0)", 0),
            "add a0, a0, {depth_stride}", term!("4 * \\i(a0)", 64),
            "add a0, a0, {depth_stride}", term!("4 * \\i(a0)", 128),
            "add a0, a0, {depth_stride}", term!("4 * \\i(a0)", 192),
            "addi {row}, {row}, 256",
            "bne {row}, {stop}, 6b",

            "7:",
            "bltz {ending}, 8f",
            "beqz {ending}, 9f",
            finish!( // Add
                "flw \\factor, 64 * \\i + 4 * \\j({out})",
                "fmadd.s \\sum, \\sum, {rate}, \\factor"
            ),
            "j 22f",
            "8:",
            finish!( // Slope, as sum − out²·sum
                "flw \\factor, 64 * \\i + 4 * \\j({out})",
                "fmul.s \\factor, \\factor, \\factor",
                "fnmsub.s \\sum, \\sum, \\factor, \\sum"
            ),
            "j 22f",
            "9:",
            finish!(), // Store

            "22:",
            "bne {out}, {first_out}, 23f",
            "addi {out}, {out}, {half}",
            "addi {rows}, {rows}, {half}",
            "j 2b",
            "23:",
            height = const HEIGHT,
            half = const HALF_BYTES,
            corner = in(reg) corner,
            row_stride = in(reg) row_stride.wrapping_mul(size_of::<f32>()),
            depth_stride = in(reg) depth_stride.wrapping_mul(size_of::<f32>()),
            rows = inout(reg) rows.as_ptr() => _,
            single_bytes = in(reg) single_terms * size_of::<Row<f32>>(),
            all_bytes = in(reg) size_of_val(rows),
            first_out = in(reg) out.as_ptr(),
            out = inout(reg) out.as_mut_ptr() => _,
            ending = in(reg) finish.ending,
            rate = in(freg) finish.rate,
            row = out(reg) _, stop = out(reg) _, scratch = out(reg) _,
            out("a0") _, out("a1") _, out("a2") _,
            out("f0") _, out("f1") _, out("f2") _, out("f3") _,
            out("f4") _, out("f5") _, out("f6") _, out("f7") _,
            out("f10") _, out("f11") _, out("f12") _, out("f13") _,
            out("f14") _, out("f15") _, out("f16") _, out("f17") _,
            out("f20") _, out("f21") _, out("f22") _, out("f23") _,
            out("f24") _, out("f25") _, out("f26") _, out("f27") _,
            out("f8") _, out("f9") _, out("f28") _, out("f29") _, out("f30") _,
            options(nostack),
        );
    }
}
