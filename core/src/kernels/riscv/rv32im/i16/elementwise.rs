//! The loops that touch each value once: tanh, the scores, and the ends of the products.
//!
//! tanh and the dot product are assembly, since the compiler would unroll them, load everything first
//! and spill it.

use core::arch::naked_asm;

use super::replace;
use crate::kernels::Row;
use crate::kernels::portable::i16::tables::{TANH, TANH_STEP_BITS};
use crate::kernels::portable::{for_each_score, i16::score_part};
use crate::kernels::quads::{Quad, Sums};
use crate::math::LANES;
use crate::math::integer::{INPUT_BITS, UNIT_BITS, round_shift};

/// For each value, `below + round((above − below)·fraction)`, where `below` and `above` are its
/// neighbours in the table. Two values go together, so that each hides the other's latency.
///
/// # Safety
///
/// `rows` is a slice of `bytes` bytes, which is not 0.
#[unsafe(naked)]
pub unsafe extern "C" fn tanh_rows(rows: *mut Row<i16>, bytes: usize) {
    naked_asm!(
        r"
        .option push
        .option arch, +m
    .macro look_up value, below, above
        srai    \above, \value, {step_bits}
        slli    \above, \above, 1
        add     \above, \above, a2
        lh      \below, 0(\above)
        lh      \above, 2(\above)
        andi    \value, \value, (1 << {step_bits}) - 1
    .endm

    .macro store rise, below, at
        addi    \rise, \rise, 1 << ({step_bits} - 1)
        srai    \rise, \rise, {step_bits}
        add     \rise, \rise, \below
        sh      \rise, \at(a0)
    .endm

        add     a1, a1, a0
        la      a2, {table} + {middle}
    2:
    .irp at, 0, 4, 8, 12
        lh      a3, \at(a0)
        lh      t0, \at + 2(a0)
        look_up a3, a4, a5
        look_up t0, t1, t2
        sub     a5, a5, a4
        mul     a5, a5, a3
        sub     t2, t2, t1
        mul     t2, t2, t0
        store   a5, a4, \at
        store   t2, t1, \at+2
    .endr
        addi    a0, a0, 16
        bne     a0, a1, 2b
        ret

    .purgem look_up
    .purgem store
        .option pop
        ",
        step_bits = const TANH_STEP_BITS,
        table = sym TANH,
        middle = const TANH.len() / 2 * size_of::<i16>(),
    )
}

/// Σ `left[lane]`·`right[lane]`.
#[unsafe(naked)]
pub extern "C" fn dot(left: &Row<i16>, right: &Row<i16>) -> i32 {
    naked_asm!(
        "
        .option push
        .option arch, +m
        li      t0, 0
        .set    .Ldot_at, 0
    .rept {lanes} / 2
        lh      a2, .Ldot_at(a0)
        lh      a3, .Ldot_at(a1)
        lh      a4, .Ldot_at + 2(a0)
        lh      a5, .Ldot_at + 2(a1)
        mul     a2, a2, a3
        mul     a4, a4, a5
        add     t0, t0, a2
        add     t0, t0, a4
        .set    .Ldot_at, .Ldot_at + 4
    .endr
        mv      a0, t0
        ret
        .option pop
        ",
        lanes = const LANES,
    )
}

#[inline(always)]
pub fn score(heads: &[Row<i16>], activations: &[Row<i16>], share: i16, scores: &mut [i16]) {
    for_each_score(heads, activations, scores, |activation, head, score| {
        *score += score_part(dot(activation, head), share);
    });
}

/// Stores a product's sums in four lanes of `out`.
pub fn narrow(sums: &[Sums], out: &mut [Row<i16>], quad: Quad) {
    replace(sums, out, quad, |sum, _| sum >> INPUT_BITS);
}

/// Replaces four lanes of `tanhs` by their sums times the derivative.
pub fn chain(sums: &[Sums], tanhs: &mut [Row<i16>], quad: Quad) {
    replace(sums, tanhs, quad, |sum, tanh| {
        let derivative = (1 << UNIT_BITS) - (tanh.pow(2) >> UNIT_BITS);
        round_shift((sum >> UNIT_BITS) * derivative, UNIT_BITS)
    });
}
