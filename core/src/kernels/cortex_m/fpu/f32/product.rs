//! Matrix products, sixteen sums at a time.
//!
//! ```text
//! for each tile (two rows of `out` by eight lanes, or an odd last row by all sixteen):
//!     sums[i][lane] = sum over k of factors[i][k] * rows[k][lane]
//!     finish(sums, out)
//! ```
//!
//! The sums are banks C and D, the lanes of `rows[k]` pass through bank A, and the factors through
//! bank B. Two rows by eight lanes load 10 words for 16 multiply-adds, where one by sixteen loads 17.
//! A build for size has only the one-row tile.

use core::arch::naked_asm;

use super::shallow;
use crate::kernels::Row;
use crate::kernels::cortex_m::finish::Finish;
use crate::math::{LANES, Matrix};

const HALF: usize = LANES / 2;

/// The first term of a two-row tile, given the registers that hold its two factors. It starts the sums.
macro_rules! first_term {
    ($upper:ident, $lower:ident) => {
        concat!(
            "vldm {rows}, {{s0-s7}}\n",
            "add {rows}, #64\n",
            eight!("vmul.f32", C, A, $upper),
            eight!("vmul.f32", D, A, $lower),
        )
    };
}

/// Any later term. It may change s15.
macro_rules! term {
    ($upper:ident, $lower:ident) => {
        term!($upper, $lower: s0 s16 s24, s1 s17 s25, s2 s18 s26, s3 s19 s27,
                              s4 s20 s28, s5 s21 s29, s6 s22 s30, s7 s23 s31)
    };
    ($upper:ident, $lower:ident: $($lane:ident $above:ident $below:ident),+) => {
        concat!(
            "vldm {rows}, {{s0-s7}}\n",
            "add {rows}, #64\n",
            $(multiply_add!($above += $lane * $upper via s15, $below += $lane * $lower via $lane),)+
        )
    };
}

/// A two-row tile, from the code that loads one term's factors into s8 and s9, and that for four terms.
macro_rules! tile {
    (factors: [$($factors:expr),+], four: [$($four:expr),+], $($operand:tt)+) => {
        fpu_asm!(
            $($factors,)+
            first_term!(s8, s9),
            "ands lr, {later}, #3",
            "beq 3f",
            "2:",
            $($factors,)+
            term!(s8, s9),
            "subs lr, #1",
            "bne 2b",
            "3:",
            "lsrs lr, {later}, #2",
            "beq 5f",
            "4:",
            $($four,)+
            "subs lr, #1",
            "bne 4b",
            "5:",
            "add r1, r0, #64",
            "blx {finisher}",
            $($operand)+
            out("r1") _,
            out("lr") _,
        )
    };
}

/// Finishes `out[i]` with Σₖ `factors[i][k]`·`rows[k]`. It is inlined so that only the finishers in use are linked.
#[inline(always)]
pub fn multiply(
    factors: &Matrix<'_, f32>,
    rows: &[Row<f32>],
    out: &mut [Row<f32>],
    finish: Finish,
) {
    match finish {
        Finish::Store => tiles(factors, rows, out, store, 0.0),
        Finish::Add { rate } => {
            if !shallow::try_add(factors, rows, out, rate) {
                tiles(factors, rows, out, add, rate);
            }
        }
        Finish::Slope => tiles(factors, rows, out, slope, 0.0),
    }
}

#[inline(never)]
fn tiles(
    factors: &Matrix<'_, f32>,
    rows: &[Row<f32>],
    out: &mut [Row<f32>],
    finisher: Finisher,
    rate: f32,
) {
    let factors = factors.within(out.len(), rows.len());
    let (depth, (row_stride, depth_stride)) = (factors.depth(), factors.strides());
    let (mut upper, mut out, rows) = (factors.as_ptr(), out.as_mut_ptr(), rows.as_ptr());

    let has_pairs = depth > 0 && !cfg!(for_size);
    let paired = if has_pairs { factors.height() & !1 } else { 0 };

    // The two halves of a pair of rows take turns, which keeps the compiler from copying each tile.
    let mut lane = 0;
    for _ in 0..paired {
        let rows = rows.cast::<f32>().wrapping_add(lane);
        let tile = out.cast::<f32>().wrapping_add(lane);
        if depth_stride == 1 {
            // SAFETY: the matrix has these two rows of `depth` adjacent factors, `rows` has `depth`
            // rows, and `out` has the two that the tile lies in.
            unsafe {
                tile!(
                    factors: ["vldm {upper}!, {{s8}}", "vldm {lower}!, {{s9}}"],
                    four: [
                        "vldm {upper}!, {{s8-s11}}",
                        "vldm {lower}!, {{s12-s14}}",
                        term!(s8, s12),
                        term!(s9, s13),
                        term!(s10, s14),
                        "vldm {lower}!, {{s12}}",
                        term!(s11, s12)
                    ],
                    upper = inout(reg) upper => _,
                    lower = inout(reg) upper.wrapping_add(row_stride) => _,
                    rows = inout(reg) rows => _,
                    later = in(reg) depth - 1,
                    finisher = in(reg) finisher,
                    in("r0") tile,
                    in("r2") rate.to_bits(),
                );
            }
        } else {
            // SAFETY: as above, except that here the row stride is 1, so each pair is adjacent.
            unsafe {
                tile!(
                    factors: ["vldm {pair}, {{s8-s9}}", "add {pair}, {stride}"],
                    four: [
                        ".rept 4",
                        "vldm {pair}, {{s8-s9}}",
                        "add {pair}, {stride}",
                        term!(s8, s9),
                        ".endr"
                    ],
                    pair = inout(reg) upper => _,
                    stride = in(reg) depth_stride * size_of::<f32>(),
                    rows = inout(reg) rows => _,
                    later = in(reg) depth - 1,
                    finisher = in(reg) finisher,
                    in("r0") tile,
                    in("r2") rate.to_bits(),
                );
            }
        }
        lane ^= HALF;
        if lane == 0 {
            (upper, out) = (upper.wrapping_add(2 * row_stride), out.wrapping_add(2));
        }
    }

    for _ in paired..factors.height() {
        // SAFETY: the matrix and `out` each have this row, and `rows` has `depth` rows.
        unsafe {
            fpu_asm!(
                "movs r1, #0",
            ".irp pair, 8, 9, 10, 11, 12, 13, 14, 15",
            "vmov d\\pair, r1, r1",
            ".endr",
                "cmp lr, #0",
                "beq 3f",
                "2:",
                "vldr s8, [{factor}]",
                "add {factor}, {stride}",
                "vldm {rows}!, {{s0-s7}}",
                multiply_add_eight!(C += A * s8),
                "vldm {rows}!, {{s0-s7}}",
                multiply_add_eight!(D += A * s8),
                "subs lr, #1",
                "bne 2b",
                "3:",
                "add r1, r0, #32",
                "blx {finisher}",
                factor = inout(reg) upper => _,
                stride = in(reg) depth_stride * size_of::<f32>(),
                rows = inout(reg) rows => _,
                finisher = in(reg) finisher,
                in("r0") out,
                out("r1") _,
                in("r2") rate.to_bits(),
                inout("lr") depth => _,
            );
        }
        (upper, out) = (upper.wrapping_add(row_stride), out.wrapping_add(1));
    }
}

/// Finishes the eight values at r0 with bank C, and the eight at r1 with bank D. The rate is in r2.
/// It changes any floating-point register and no core one, so only a tile may call it.
type Finisher = unsafe extern "C" fn();

#[unsafe(naked)]
unsafe extern "C" fn store() {
    naked_asm!(
        ".fpu fpv4-sp-d16",
        "vstm r0, {{s16-s23}}",
        "vstm r1, {{s24-s31}}",
        "bx lr",
    )
}

#[unsafe(naked)]
unsafe extern "C" fn add() {
    naked_asm!(
        ".fpu fpv4-sp-d16",
        "vmov s8, r2",
        "vldm r0, {{s0-s7}}",
        multiply_add_eight!(A += C * s8),
        "vstm r0, {{s0-s7}}",
        "vldm r1, {{s0-s7}}",
        multiply_add_eight!(A += D * s8),
        "vstm r1, {{s0-s7}}",
        "bx lr",
    )
}

#[unsafe(naked)]
unsafe extern "C" fn slope() {
    naked_asm!(
        ".fpu fpv4-sp-d16",
        "vldm r0, {{s0-s7}}",
        "vldm r1, {{s8-s15}}",
        eight!("vmul.f32", A, A, A),
        eight!("vmul.f32", B, B, B),
        multiply_add_eight!(C -= A * C),
        multiply_add_eight!(D -= B * D),
        "vstm r0, {{s16-s23}}",
        "vstm r1, {{s24-s31}}",
        "bx lr",
    )
}
