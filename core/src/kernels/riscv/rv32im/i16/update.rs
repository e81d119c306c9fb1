//! Moves the weights by their gradient, decay and Gaussian noise.
//!
//! It reads the gradient from the product's 32-bit sums. With noise it goes down one lane at a time, so
//! that the lane's random generator stays in registers.

use core::arch::naked_asm;
use core::hint::cold_path;
use core::mem::offset_of;

use super::{GRADIENT_BIAS, replace};
use crate::kernels::Row;
use crate::kernels::portable::i16::tables::{POLAR, Polar, RADII, SINE_BITS};
use crate::kernels::quads::{Quad, Sums};
use crate::math::integer::{INPUT_BITS, Rates};

/// Goes down one lane at a time, so that the lane's generator stays in registers.
///
/// ```text
/// for each of four lanes, and each pair of rows:
///     kicks = box_muller(xoshiro128++())
///     for each of the two rows:
///         change = gradient rate * saturate(sum >> 8) + decay * weight + kick
///         weight = saturate(weight + round(change >> shift))
/// ```
///
/// | Register | In the loop |
/// |---|---|
/// | a0, a1, a2, a3 | the lane's first sum, last sum but one, first weight and stream |
/// | a4-a7 | the generator |
/// | t0-t4, t5, t6 | spare, and the next sum and weight |
/// | s0-s4 | the rates of gradient, decay and noise, the shift, and what rounds and unbiases |
/// | s5, s6, s7 | the radii, the circle, and half of an amplitude's last place |
/// | s8, s9, s10 | the bounds of an `i16`, and of a biased sum |
/// | s11, ra | the bias, and where the lanes end |
///
/// # Safety
///
/// `sums` and `weights` have `rows` rows, which is not 0. `weights` and `streams` point to the
/// first lane of a quad.
#[unsafe(naked)]
pub unsafe extern "C" fn descend_lanes(
    sums: *const Sums,
    rows: usize,
    weights: *mut i16,
    streams: *mut u32,
    rates: &Rates,
) {
    naked_asm!(
        r"
        .option push
        .option arch, +m
    .macro saved op
        .set    .Lsaved_at, 0
      .irp register, ra, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
        \op     \register, .Lsaved_at(sp)
        .set    .Lsaved_at, .Lsaved_at + 4
      .endr
    .endm

    .macro rotate value, bits
        slli    t1, \value, \bits
        srli    \value, \value, 32 - \bits
        or      \value, \value, t1
    .endm

    # Saturation is out of line, so that no branch is taken.
    .macro move_weight kick, row, label
        lw      t0, 16 * \row(t5)
        lh      t4, 32 * \row(t6)
        add     \kick, \kick, s4
        bgeu    t0, s10, 2\label\()f
        srli    t0, t0, {input_bits}
    3\label:
        mul     t0, t0, s0
        mul     t1, t4, s1
        add     t0, t0, \kick
        add     t0, t0, t1
        sra     t0, t0, s3
        add     t0, t0, t4
        blt     t0, s8, 4\label\()f
        blt     s9, t0, 4\label\()f
    5\label:
        sh      t0, 32 * \row(t6)
    .endm

        addi    sp, sp, -64
        saved   sw
        lh      s0, {gradient}(a4)
        lh      s1, {decay}(a4)
        lh      s2, {noise}(a4)
        lhu     s3, {shift}(a4)
        li      s4, 1
        sll     s4, s4, s3
        srli    s4, s4, 1
        la      s5, {polar}
        la      s6, {polar} + {circle}
        li      s7, 1 << ({sine_bits} - 1)
        li      s8, -0x8000
        not     s9, s8
        li      s11, {bias}
        slli    s10, s11, 1
        mul     t0, s0, s8
        add     s4, s4, t0
        addi    a1, a1, -2
        slli    a1, a1, 4
        add     a1, a1, a0
        addi    ra, a0, 16

    2:  lw      a4, 0(a3)
        lw      a5, 64(a3)
        lw      a6, 128(a3)
        lw      a7, 192(a3)
        mv      t5, a0
        mv      t6, a2
        j       7f

    3:  move_weight t3, 1, 1
        addi    t5, t5, 32
        addi    t6, t6, 64
    7:  add     t2, a4, a7
        rotate  t2, 7
        add     t2, t2, a4                          # the random word
        slli    t0, a5, 9
        xor     a6, a6, a4
        xor     a7, a7, a5
        xor     a5, a5, a6
        xor     a4, a4, a7
        xor     a6, a6, t0
        rotate  a7, 11
        srli    t0, t2, 23
        beqz    t0, 6f
    4:  slli    t0, t0, 1
        add     t0, t0, s5
        lh      t0, 0(t0)                           # the radius
        andi    t2, t2, 511
        slli    t2, t2, 2
        add     t2, t2, s6
        mul     t0, t0, s2
        lh      t3, 2(t2)
        lh      t2, 0(t2)
        add     t0, t0, s7
        srai    t0, t0, {sine_bits}
        mul     t2, t2, t0
        mul     t3, t3, t0
        move_weight t2, 0, 0
        bltu    t5, a1, 3b
        bne     t5, a1, 5f
        move_weight t3, 1, 2

    5:  sw      a4, 0(a3)
        sw      a5, 64(a3)
        sw      a6, 128(a3)
        sw      a7, 192(a3)
        addi    a0, a0, 4
        addi    a1, a1, 4
        addi    a2, a2, 2
        addi    a3, a3, 4
        bne     a0, ra, 2b
        saved   lw
        addi    sp, sp, 64
        ret

    6:  srli    t0, t2, 14                          # the outermost ring chooses again
        addi    t0, t0, {radii}
        j       4b

    .irp label, 0, 1, 2
    2\label:
        sub     t0, t0, s11
        not     t0, t0
        srai    t0, t0, 31
        srli    t0, t0, 16
        j       3\label\()b
    4\label:
        srai    t0, t0, 31
        xor     t0, t0, s9
        j       5\label\()b
    .endr

    .purgem saved
    .purgem rotate
    .purgem move_weight
        .option pop
        ",
        input_bits = const INPUT_BITS,
        sine_bits = const SINE_BITS,
        bias = const GRADIENT_BIAS,
        radii = const RADII,
        polar = sym POLAR,
        circle = const offset_of!(Polar, circle),
        gradient = const offset_of!(Rates, gradient),
        decay = const offset_of!(Rates, decay),
        noise = const offset_of!(Rates, noise),
        shift = const offset_of!(Rates, shift),
    )
}

/// Moves four lanes of `weights` by the gradient in `sums`, with neither noise nor decay.
#[inline(never)]
pub fn follow(sums: &[Sums], weights: &mut [Row<i16>], quad: Quad, rates: &Rates) {
    let (rate, shift) = (i32::from(rates.gradient), u32::from(rates.shift));
    // Rounds, and takes the bias out again.
    let addend = (1_i32.wrapping_shl(shift) >> 1) - rate * (GRADIENT_BIAS >> INPUT_BITS);
    replace(sums, weights, quad, |sum, weight| {
        let mut biased = sum as u32 >> INPUT_BITS;
        if biased > u16::MAX.into() {
            cold_path();
            biased = u32::from(sum.wrapping_sub(GRADIENT_BIAS) >= 0) * u32::from(u16::MAX);
        }
        weight + (rate * biased as i32 + addend).wrapping_shr(shift)
    });
}
