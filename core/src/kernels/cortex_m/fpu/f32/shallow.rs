//! The update from a few rows, which is most of a default run's updates.
//!
//! ```text
//! for each four lanes:
//!     held[k] = rate * rows[k], for every k
//!     for each i:
//!         out[i] += sum over k of factors[i][k] * held[k]
//! ```
//!
//! With so few terms, starting and finishing a tile of `product` would cost as much as its sums.

use core::hint::black_box;

use crate::kernels::Row;
use crate::math::{LANES, Matrix};

/// The deepest product that this loop takes. It holds four lanes of each term, and has the 24 registers
/// from s8 to s31 for them.
const MOST_TERMS: usize = 6;
/// The fewest rows of output that it takes. Loading those registers is a fixed cost, which fewer rows
/// do not repay.
const FEWEST_OUTPUTS: usize = 5;

/// Takes the next row into four registers, and ends the loading if it was the last. Its term is at `$label`.
macro_rules! hold {
    ($label:literal: $a:ident $b:ident $c:ident $d:ident) => {
        concat!(
            concat!("vldm {rows}, {{", stringify!($a, $b, $c, $d), "}}\n"),
            "add {rows}, #64\n",
            concat!(".irp x, ", stringify!($a, $b, $c, $d), "\n"),
            "vmul.f32 \\x, \\x, s0\n",
            ".endr\n",
            concat!("adr.w {entry}, ", $label, "f\n"),
            "subs {terms}, #1\n",
            "beq 3f\n",
        )
    };
}

/// Adds the next factor at `$factors`, times a held row, to s0 to s3.
macro_rules! term {
    ($label:literal: $factors:ident * $a:ident $b:ident $c:ident $d:ident) => {
        concat!(
            concat!($label, ": vldm ", stringify!($factors), "!, {{s4}}\n"),
            multiply_add!(
                s0 += $a * s4 via s5, s1 += $b * s4 via s6, s2 += $c * s4 via s7, s3 += $d * s4 via s4
            ),
        )
    };
}

/// `out[i]` += `rate`·Σₖ `factors[i][k]`·`rows[k]`, if the sizes suit this loop. Returns whether they did.
#[inline(always)]
pub fn try_add(
    factors: &Matrix<'_, f32>,
    rows: &[Row<f32>],
    out: &mut [Row<f32>],
    rate: f32,
) -> bool {
    let factors = factors.within(out.len(), rows.len());
    let suits = (1..=MOST_TERMS).contains(&factors.depth())
        && factors.height() >= FEWEST_OUTPUTS
        && factors.strides().0 == 1
        && !cfg!(for_size);
    if suits {
        // SAFETY: these are its conditions.
        unsafe { add(&factors, rows.as_ptr(), out.as_mut_ptr(), rate) }
    }
    suits || factors.depth() == 0
}

/// # Safety
///
/// The matrix must have 1 to 6 columns of adjacent factors and at least one row. `rows` must have a
/// row for each of its columns, and `out` one for each of its rows.
#[inline(never)]
unsafe fn add(factors: &Matrix<'_, f32>, rows: *const Row<f32>, out: *mut Row<f32>, rate: f32) {
    // The opaque bound keeps the compiler from copying the loop four times.
    for lane in (0..black_box(LANES / 4)).map(|quarter| 4 * quarter) {
        // SAFETY: the caller vouches for the sizes, and only the columns' own terms are entered.
        unsafe {
            fpu_asm!(
                // ADR rounds PC down to a word, so the assembler must know how this code is aligned.
                ".p2align 2",
                "vmov s0, {entry}",
                hold!(20: s8 s9 s10 s11),
                "add r1, r0, r5",
                hold!(21: s12 s13 s14 s15),
                "add r2, r1, r5",
                hold!(22: s16 s17 s18 s19),
                "add r3, r2, r5",
                hold!(23: s20 s21 s22 s23),
                "add r4, r3, r5",
                hold!(24: s24 s25 s26 s27),
                "add r5, r4",
                hold!(25: s28 s29 s30 s31),
                term!(25: r5 * s28 s29 s30 s31),
                term!(24: r4 * s24 s25 s26 s27),
                term!(23: r3 * s20 s21 s22 s23),
                term!(22: r2 * s16 s17 s18 s19),
                term!(21: r1 * s12 s13 s14 s15),
                term!(20: r0 * s8 s9 s10 s11),
                "subs {height}, #1",
                "vstm {out}, {{s0-s3}}",
                "add {out}, #64",
                "beq 4f",
                "3:",
                "vldm {out}, {{s0-s3}}",
                "mov pc, {entry}",
                "4:",
                rows = inout(reg) rows.cast::<f32>().wrapping_add(lane) => _,
                out = inout(reg) out.cast::<f32>().wrapping_add(lane) => _,
                terms = inout(reg) factors.depth() => _,
                height = inout(reg) factors.height() => _,
                entry = inout(reg) rate.to_bits() => _,
                inout("r0") factors.as_ptr() => _,
                out("r1") _, out("r2") _, out("r3") _, out("r4") _,
                inout("r5") factors.strides().1 * size_of::<f32>() => _,
            );
        }
    }
}
