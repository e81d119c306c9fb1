//! Moves the weights by their gradient, decay and Gaussian noise.
//!
//! It reads the gradient from the product's 32-bit sums, and goes down one lane at a time, so that the
//! lane's random generator stays in registers.

use core::arch::naked_asm;
use core::mem::offset_of;

use super::DSP;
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
/// | r0, r2 | the next sum and weight |
/// | r1 | the shift in the low byte, which is all that a shift reads, and the rows left above it |
/// | r3, r8, r9 | the rates of gradient, decay and noise. With DSP: both the first, a half, the noise |
/// | r4-r7 | the generator |
/// | r10 | the tables |
/// | r11, r12, lr | the two kicks, and a spare |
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
        architecture!(),
        r"
    .macro move_weight kick
        ldr     lr, [r0], #16
        ssat    lr, #16, lr, asr #{input_bits}
      .if {dsp}
        smlabb  \kick, lr, r3, \kick
        ldrsh   lr, [r2]
        smlabt  \kick, lr, r3, \kick
      .else
        mla     \kick, lr, r3, \kick
        ldrsh   lr, [r2]
        mla     \kick, lr, r8, \kick
      .endif
        asrs    \kick, \kick, r1
        adc     lr, lr, \kick
        ssat    lr, #16, lr
        strh    lr, [r2], #32
    .endm

    @ Draws two kicks, and uses the first.
    .macro draw_and_move outermost, back
        add     r12, r4, r7
        add     r12, r4, r12, ror #25           @ the random word
        eor     lr, r6, r4
        eors    r7, r5
        eor     r6, lr, r5, lsl #9
        eor     r5, r5, lr
        eors    r4, r7
        ror     r7, r7, #21
        lsrs    lr, r12, #23
        beq     \outermost
    \back:
        ldrh    lr, [r10, lr, lsl #1]           @ the radius
        ubfx    r12, r12, #0, #9
        add     r12, r10, r12, lsl #2
      .if {dsp}
        ldr     r12, [r12, #{circle}]
        mla     lr, lr, r9, r8
        smultb  r11, lr, r12
        smultt  r12, lr, r12
      .else
        ldrsh   r11, [r12, #{circle}]
        ldrsh   r12, [r12, #{circle} + 2]
        mul     lr, lr, r9
        asrs    lr, lr, #{sine_bits}
        adc     lr, lr, #0
        mul     r11, r11, lr
        mul     r12, r12, lr
      .endif
        move_weight r11
    .endm

    .macro choose_again back
        ubfx    lr, r12, #14, #9
        add     lr, lr, #{radii}
        b       \back
    .endm

        push    {{r4-r11, lr}}
        ldr     r4, [sp, #36]
        mov     r11, r3
        ldrsh   r9, [r4, #{noise}]
        ldrh    r5, [r4, #{shift}]
    .if {dsp}
        ldr     r3, [r4, #{gradient}]           @ and the decay
        lsl     r9, r9, #16 - {sine_bits}       @ puts the amplitude in a high half
        mov     r8, #1 << 15
    .else
        ldrsh   r3, [r4, #{gradient}]
        ldrsh   r8, [r4, #{decay}]
    .endif
        subs    r1, #1
        orr     r1, r5, r1, lsl #8
        movw    r10, :lower16:{polar}
        movt    r10, :upper16:{polar}
        add     r12, r0, #16                    @ where the lanes end

    2:  push    {{r0-r2, r11, r12}}
        ldr     r4, [r11]
        ldr     r5, [r11, #64]
        ldr     r6, [r11, #128]
        ldr     r7, [r11, #192]
        tst     r1, #2 << 8                     @ a round is two pairs, and the first may be one
        beq     5f
        b       4f

    3:  move_weight r12
    4:  draw_and_move 70f, 71
        move_weight r12
    5:  draw_and_move 80f, 81
        subs    r1, r1, #4 << 8
        bpl     3b
        tst     r1, #1 << 8
        beq     6f
        move_weight r12

    6:  pop     {{r0-r2, r11, r12}}
        str     r5, [r11, #64]
        str     r6, [r11, #128]
        str     r7, [r11, #192]
        str     r4, [r11], #4
        adds    r0, #4
        adds    r2, #2
        cmp     r0, r12
        bne     2b
        pop     {{r4-r11, pc}}

    70: choose_again 71b
    80: choose_again 81b

    .purgem choose_again
    .purgem draw_and_move
    .purgem move_weight
        ",
        dsp = const DSP as u8,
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
        architecture!(),
        r"
    @ Leaves the two weights of `pair`, moved, in `lower`.
    .macro move_pair lower, upper, pair
        ssat    \lower, #16, \lower, asr #{input_bits}
        ssat    \upper, #16, \upper, asr #{input_bits}
        muls    \lower, r3, \lower
        muls    \upper, r3, \upper
        asrs    \upper, \upper, r12
        adc     \upper, \upper, \pair, asr #16
        sxth    \pair, \pair
        asrs    \lower, \lower, r12
        adc     \lower, \lower, \pair
        ssat    \lower, #16, \lower
        ssat    \upper, #16, \upper
        bfi     \lower, \upper, #16, #16
    .endm

        push    {{r4-r8, lr}}
        ldrh    r12, [r3, #{shift}]
        ldrsh   r3, [r3, #{gradient}]
    2:  ldm     r0!, {{r4-r7}}
        ldrd    r8, lr, [r2]
        move_pair r4, r5, r8
        move_pair r6, r7, lr
        strd    r4, r6, [r2], #32
        subs    r1, #1
        bne     2b
        pop     {{r4-r8, pc}}

    .purgem move_pair
        ",
        input_bits = const INPUT_BITS,
        gradient = const offset_of!(Rates, gradient),
        shift = const offset_of!(Rates, shift),
    )
}
