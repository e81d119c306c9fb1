//! Moves the weights by their gradient, decay and Gaussian noise.
//!
//! It reads the gradient from the product's 32-bit sums, and goes down one lane at a time, so that the
//! lane's random generator stays in registers.

use core::arch::naked_asm;
use core::mem::offset_of;

use crate::kernels::portable::i16::tables::{POLAR, Polar, RADII, SINE_BITS};
use crate::kernels::quads::Sums;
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
/// A shift leaves the last bit that it drops in the carry, so adding with carry rounds to nearest.
///
/// | Register | In the loop |
/// |---|---|
/// | r0, r1 | spare |
/// | r2, r3 | the two kicks |
/// | r4-r7 | the generator |
/// | r8, r9, r10 | the rates of gradient and decay, and the shift |
/// | r11, r12, lr | the lane's last sum, and its next sum and weight |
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
        @ On the stack lie the lane's first sum, first weight and stream, and then:
        .set    .Llanes_end, 12
        .set    .Llanes_noise, 16
        .set    .Llanes_radius, 20
        .set    .Llanes_circle, 24

    @ r1 = saturate(value). The rare case is out of line, so that the branch is not taken.
    .macro narrow value, name
        sxth    r1, \value
        cmp     r1, \value
        bne     .Lclamp_\name
    .Lnarrowed_\name:
    .endm

    .macro clamp value, name
    .Lclamp_\name:
        asrs    r1, \value, #31
        ldr     \value, 9f
        eors    r1, \value
        b       .Lnarrowed_\name
    .endm

    .macro move_weight kick, row, address
        mov     r0, r12
        ldr     r0, [r0, #16 * \row]
        asrs    r0, r0, #{input_bits}
        narrow  r0, gradient\row
        mov     r0, r8
        muls    r0, r1, r0
        adds    \kick, r0
        mov     \address, lr
        ldrh    r1, [\address, #32 * \row]
        sxth    r1, r1
        mov     r0, r9
        muls    r0, r1, r0
        adds    \kick, r0
        mov     r0, r10
        asrs    \kick, r0
        adcs    \kick, r1
        narrow  \kick, weight\row
    .endm

        push    {{r4-r7, lr}}
        mov     r4, r8
        mov     r5, r9
        mov     r6, r10
        mov     r7, r11
        push    {{r4-r7}}
        subs    r1, #1
        lsls    r1, r1, #4
        adds    r1, r0
        mov     r11, r1
        ldr     r1, [sp, #36]
        ldrh    r4, [r1, #{gradient}]
        sxth    r4, r4
        mov     r8, r4
        ldrh    r4, [r1, #{decay}]
        sxth    r4, r4
        mov     r9, r4
        ldrh    r4, [r1, #{shift}]
        mov     r10, r4
        ldrh    r5, [r1, #{noise}]
        sxth    r5, r5
        movs    r4, #16
        adds    r4, r0
        adr     r7, 8f
        ldm     r7, {{r6, r7}}
        push    {{r4-r7}}

    2:  push    {{r0, r2, r3}}
        mov     r12, r0
        mov     lr, r2
        ldr     r4, [r3]
        ldr     r5, [r3, #64]
        adds    r3, #128
        ldr     r6, [r3]
        ldr     r7, [r3, #64]

    3:  adds    r0, r4, r7
        movs    r1, #25
        rors    r0, r1
        adds    r0, r4                          @ the random word
        lsls    r1, r5, #9
        eors    r6, r4
        eors    r7, r5
        eors    r5, r6
        eors    r4, r7
        eors    r6, r1
        movs    r1, #21
        rors    r7, r1
        lsrs    r1, r0, #23
        beq     7f
    4:  lsls    r1, r1, #1
        ldr     r2, [sp, #.Llanes_radius]
        ldrh    r1, [r2, r1]
        ldr     r2, [sp, #.Llanes_noise]
        muls    r1, r2, r1
        asrs    r1, r1, #{sine_bits} - 1
        adds    r1, #1
        asrs    r1, r1, #1                      @ the amplitude
        lsls    r0, r0, #23
        lsrs    r0, r0, #21
        ldr     r2, [sp, #.Llanes_circle]
        ldr     r3, [r2, r0]
        sxth    r2, r3
        asrs    r3, r3, #16
        muls    r2, r1, r2
        muls    r3, r1, r3
        move_weight r2, 0, r0
        mov     r0, lr
        strh    r1, [r0]
        cmp     r12, r11
        beq     5f
        move_weight r3, 1, r2
        strh    r1, [r2, #32]
        adds    r2, #64
        mov     lr, r2
        movs    r0, #32
        add     r12, r0
        cmp     r12, r11
        bls     3b

    5:  pop     {{r0, r2, r3}}
        str     r5, [r3, #64]
        movs    r1, #128
        str     r6, [r3, r1]
        movs    r1, #192
        str     r7, [r3, r1]
        stm     r3!, {{r4}}
        movs    r1, #4
        add     r11, r1
        adds    r0, #4
        adds    r2, #2
        ldr     r1, [sp, #.Llanes_end - 12]
        cmp     r0, r1
        bne     2b
        b       6f

    7:  lsls    r1, r0, #9                      @ the outermost ring chooses again
        lsrs    r1, r1, #23
        ldr     r2, 99f
        adds    r1, r2
        b       4b
        clamp   r0, gradient0
        clamp   r2, weight0
        clamp   r0, gradient1
        clamp   r3, weight1

    6:  add     sp, #16
        pop     {{r4-r7}}
        mov     r8, r4
        mov     r9, r5
        mov     r10, r6
        mov     r11, r7
        pop     {{r4-r7, pc}}

        .balign 4
    8:  .word   {polar}, {polar} + {circle}
    9:  .word   0x7fff
    99: .word   {radii}

    .purgem narrow
    .purgem clamp
    .purgem move_weight
        ",
        input_bits = const INPUT_BITS,
        sine_bits = const SINE_BITS,
        radii = const RADII,
        polar = sym POLAR,
        circle = const offset_of!(Polar, circle),
        gradient = const offset_of!(Rates, gradient),
        decay = const offset_of!(Rates, decay),
        noise = const offset_of!(Rates, noise),
        shift = const offset_of!(Rates, shift),
    )
}

/// `weight` = `saturate(weight + round(gradient rate · saturate(sum >> 8) >> shift))`.
///
/// # Safety
///
/// As for [`descend_lanes`].
#[unsafe(naked)]
pub unsafe extern "C" fn follow_lanes(
    sums: *const Sums,
    rows: usize,
    weights: *mut i16,
    rates: &Rates,
) {
    naked_asm!(
        r"
    @ r3 = saturate(sum). The rare case is out of line, so that the branch is not taken.
    .macro narrow sum, label
        sxth    r3, \sum
        cmp     r3, \sum
        bne     2\label\()f
    3\label:
    .endm

    .macro clamp sum, label
    2\label:
        asrs    r3, \sum, #31
        ldr     \sum, 9f
        eors    r3, \sum
        b       3\label\()b
    .endm

    @ r1 holds two weights, of which the upper is taken last.
    .macro move_weight sum, lane
        asrs    \sum, \sum, #{input_bits}
        narrow  \sum, \lane\()0
        muls    r3, r7, r3
      .if \lane % 2
        asrs    \sum, r1, #16
      .else
        ldr     r1, [r2, #2 * \lane]
        sxth    \sum, r1
      .endif
        asrs    r3, r6
        adcs    \sum, r3
        narrow  \sum, \lane\()1
        strh    r3, [r2, #2 * \lane]
    .endm

        push    {{r4-r7, lr}}
        ldrh    r6, [r3, #{shift}]
        ldrh    r7, [r3, #{gradient}]
        sxth    r7, r7
        lsls    r1, r1, #4
        adds    r1, r0
        mov     r12, r1
    2:  ldm     r0!, {{r4, r5}}
        move_weight r4, 0
        move_weight r5, 1
        ldm     r0!, {{r4, r5}}
        move_weight r4, 2
        move_weight r5, 3
        adds    r2, #32
        cmp     r0, r12
        bne     2b
        pop     {{r4-r7, pc}}

    .irp label, 00, 01, 20, 21
        clamp   r4, \label
    .endr
    .irp label, 10, 11, 30, 31
        clamp   r5, \label
    .endr
        .balign 4
    9:  .word   0x7fff

    .purgem narrow
    .purgem clamp
    .purgem move_weight
        ",
        input_bits = const INPUT_BITS,
        gradient = const offset_of!(Rates, gradient),
        shift = const offset_of!(Rates, shift),
    )
}
