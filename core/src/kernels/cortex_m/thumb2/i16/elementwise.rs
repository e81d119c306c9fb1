//! The loops that touch each value once: the scaler, tanh, the scores, and the ends of the products.
//!
//! SSAT shifts and saturates in one instruction. With DSP, a loop takes two lanes in a word where it can.

use core::arch::naked_asm;
use core::mem::offset_of;

use super::DSP;
use crate::kernels::Row;
use crate::kernels::portable::i16::tables::{TANH, TANH_STEP_BITS};
use crate::kernels::quads::Sums;
use crate::math::integer::{CENTER_BITS, Column, INPUT_BITS, SCORE_BITS, UNIT_BITS};
use crate::math::pieces_mut;

/// `clamp(round(bend(reading − centre)·gain >> shift))`. The bend and the clamp are out of line.
///
/// # Safety
///
/// All three have `len` values, which is not 0.
#[unsafe(naked)]
pub unsafe extern "C" fn scale_values(
    columns: *const Column,
    readings: *const i16,
    out: *mut i16,
    len: usize,
) {
    naked_asm!(
        architecture!(),
        "
        push    {{r4-r7, lr}}
    2:  ldrsh   r4, [r1], #2
        ldrsh   r5, [r0, #{center}]
        ldrb    r6, [r0, #{fraction}]
        ldrb    r7, [r0, #{knee}]
        subs    r4, r5
        rsb     r4, r6, r4, lsl #{center_bits}  @ the offset
        cbnz    r7, 5f
    3:  ldrb    r5, [r0, #{gain}]
        ldrb    r6, [r0, #{shift}]
        ldrh    r7, [r0, #{limit}]
        adds    r0, #{column}
        muls    r4, r5, r4
        asrs    r4, r6
        adcs    r4, r7                          @ rounded, and raised by the limit
        cmp     r4, r7, lsl #1
        bhi     6f
    4:  subs    r4, r7
        strh    r4, [r2], #2
        subs    r3, #1
        bne     2b
        pop     {{r4-r7, pc}}

    5:  asr     r12, r4, #31                    @ the sign
        eor     r4, r4, r12
        sub     r4, r4, r12
        movs    r5, #1
        lsls    r5, r7                          @ the knee
        adds    r4, r5
        clz     r6, r4
        rsb     r6, r6, #31
        subs    r6, r7                          @ octaves
        lsrs    r4, r6
        subs    r6, #1
        mla     r4, r6, r5, r4
        eor     r4, r4, r12
        sub     r4, r4, r12
        b       3b

    6:  lsls    r5, r7, #1
        bic     r4, r5, r4, asr #31
        b       4b
        ",
        center = const offset_of!(Column, center),
        limit = const offset_of!(Column, limit),
        fraction = const offset_of!(Column, fraction),
        gain = const offset_of!(Column, gain),
        shift = const offset_of!(Column, shift),
        knee = const offset_of!(Column, knee),
        column = const size_of::<Column>(),
        center_bits = const CENTER_BITS,
    )
}

/// `out` = `saturate(sum >> 8)`.
///
/// # Safety
///
/// `sums` and `out` have `rows` rows, which is not 0, and `out` points to the first lane of a quad.
#[unsafe(naked)]
pub unsafe extern "C" fn narrow_lanes(sums: *const Sums, rows: usize, out: *mut i16) {
    naked_asm!(
        architecture!(),
        r"
        push    {{r4-r6, lr}}
    2:  ldm     r0!, {{r3-r6}}
    .irp sum, r3, r4, r5, r6
        ssat    \sum, #16, \sum, asr #{input_bits}
    .endr
        bfi     r3, r4, #16, #16
        bfi     r5, r6, #16, #16
        strd    r3, r5, [r2], #32
        subs    r1, #1
        bne     2b
        pop     {{r4-r6, pc}}
        ",
        input_bits = const INPUT_BITS,
    )
}

/// `tanh` = `saturate(round((sum >> 13)·(1 − tanh²) >> 13))`.
///
/// # Safety
///
/// As for [`narrow_lanes`].
#[unsafe(naked)]
pub unsafe extern "C" fn chain_lanes(sums: *const Sums, rows: usize, tanhs: *mut i16) {
    naked_asm!(
        architecture!(),
        r"
    .macro chain sum, pair, half
      .if {dsp}
        smul\half\half r9, \pair, \pair
      .else
        .ifc \half, b
          sxth  r9, \pair
        .else
          asr   r9, \pair, #16
        .endif
        mul     r9, r9, r9
      .endif
        sub     r9, r12, r9, lsr #{unit_bits}
        asrs    \sum, \sum, #{unit_bits}
        mla     \sum, \sum, r9, lr
        ssat    \sum, #16, \sum, asr #{unit_bits}
    .endm

        push    {{r4-r9, lr}}
        mov     r12, #1 << {unit_bits}
        mov     lr, #1 << ({unit_bits} - 1)
    2:  ldm     r0!, {{r3-r6}}
        ldrd    r7, r8, [r2]
        chain   r3, r7, b
        chain   r4, r7, t
        chain   r5, r8, b
        chain   r6, r8, t
        bfi     r3, r4, #16, #16
        bfi     r5, r6, #16, #16
        strd    r3, r5, [r2], #32
        subs    r1, #1
        bne     2b
        pop     {{r4-r9, pc}}

    .purgem chain
        ",
        dsp = const DSP as u8,
        unit_bits = const UNIT_BITS,
    )
}

/// [`chain_lanes`] with its sums fused in, where each is just `factors[i]`·`row[lane]`. It needs DSP.
///
/// # Safety
///
/// `factors` and `tanhs` have `rows` adjacent items, which is not 0.
#[cfg(feature = "cortex-m-dsp")]
#[unsafe(naked)]
pub unsafe extern "C" fn chain_outer(
    factors: *const i16,
    rows: usize,
    tanhs: *mut Row<i16>,
    row: &Row<i16>,
) {
    naked_asm!(
        architecture!(),
        r"
    .macro chain out, lanes, pair, half
        smlab\half \out, r8, \lanes, lr
        asr     \out, \out, #{unit_bits}
        smul\half\half r11, \pair, \pair
        sub     r11, r12, r11, lsr #{unit_bits}
        mla     \out, \out, r11, lr
        ssat    \out, #16, \out, asr #{unit_bits}
    .endm

        push    {{r4-r11, lr}}
        mov     r12, #1 << {unit_bits}
        mov     lr, #1 << ({unit_bits} - 1)
    2:  ldrsh   r8, [r0], #2
    .irp offset, 0, 8, 16, 24
        ldrd    r4, r5, [r3, #\offset]
        ldrd    r6, r7, [r2]
        chain   r9, r4, r6, b
        chain   r4, r4, r6, t
        chain   r10, r5, r7, b
        chain   r5, r5, r7, t
        bfi     r9, r4, #16, #16
        bfi     r10, r5, #16, #16
        strd    r9, r10, [r2], #8
    .endr
        subs    r1, #1
        bne     2b
        pop     {{r4-r11, pc}}

    .purgem chain
        ",
        unit_bits = const UNIT_BITS,
    )
}

/// For two values at a time, `below + round((above − below)·fraction)`, where `below` and `above`
/// are the neighbours in the table. With DSP, one SMLAD weighs both.
///
/// # Safety
///
/// `rows` is a slice of `bytes` bytes, which is not 0.
#[unsafe(naked)]
pub unsafe extern "C" fn tanh_rows(rows: *mut Row<i16>, bytes: usize) {
    naked_asm!(
        architecture!(),
        r"
    @ Turns an index into its value. With DSP that is not yet shifted.
    .macro interpolate index, fraction
      .if {dsp}
        ldr     \index, [r2, \index, lsl #1]
        mla     \fraction, \fraction, r7, r12   @ the shares of below and above
        smlad   \index, \index, \fraction, lr
      .else
        ldrsh   r7, [r2, \index, lsl #1]
        ldrsh   \index, [r12, \index, lsl #1]
        subs    \index, r7
        muls    \index, \fraction, \index
        asrs    \index, \index, #{step_bits}
        adcs    \index, r7
      .endif
    .endm

        push    {{r4-r7, lr}}
        add     r1, r0
        movw    r2, :lower16:({table} + {middle})
        movt    r2, :upper16:({table} + {middle})
    .if {dsp}
        movw    r7, #0xffff
        mov     r12, #1 << {step_bits}
        mov     lr, #1 << ({step_bits} - 1)
    .else
        add     r12, r2, #2
    .endif
    2:
    .rept 4
        ldr     r6, [r0]
        sbfx    r3, r6, #{step_bits}, #16 - {step_bits}
        asrs    r4, r6, #16 + {step_bits}
        ubfx    r5, r6, #0, #{step_bits}
        ubfx    r6, r6, #16, #{step_bits}
        interpolate r3, r5
        interpolate r4, r6
      .if {dsp}
        lsls    r4, r4, #16 - {step_bits}
        pkhtb   r3, r4, r3, asr #{step_bits}
      .else
        bfi     r3, r4, #16, #16
      .endif
        str     r3, [r0], #4
    .endr
        cmp     r0, r1
        bne     2b
        pop     {{r4-r7, pc}}

    .purgem interpolate
        ",
        dsp = const DSP as u8,
        step_bits = const TANH_STEP_BITS,
        table = sym TANH,
        middle = const TANH.len() / 2 * size_of::<i16>(),
    )
}

#[inline(always)]
pub fn score(heads: &[Row<i16>], activations: &[Row<i16>], share: i16, scores: &mut [i16]) {
    for (activation, scores) in activations.iter().zip(pieces_mut(scores, heads.len())) {
        // SAFETY: a piece is not empty, and has a score for each head.
        unsafe {
            score_row(
                heads.as_ptr(),
                scores.as_mut_ptr(),
                heads.len(),
                activation,
                share.into(),
            )
        }
    }
}

/// Adds `share` of each head's product with the `activation` to its score. With DSP the activation stays in registers.
///
/// # Safety
///
/// There are `count` heads and scores, and that is not 0.
#[unsafe(naked)]
unsafe extern "C" fn score_row(
    heads: *const Row<i16>,
    scores: *mut i16,
    count: usize,
    activation: &Row<i16>,
    share: i32,
) {
    naked_asm!(
        architecture!(),
        r"
    .macro quad at, low, high
        ldr     r12, [r0, #\at]
        ldr     lr, [r0, #\at + 4]
      .if \at
        smlad   r3, r12, \low, r3
      .else
        smuad   r3, r12, \low
      .endif
        smlad   r3, lr, \high, r3
    .endm

    .if {dsp}
        push    {{r4-r11, lr}}
        ldm     r3, {{r4-r11}}
    2:  quad    0, r4, r5
        quad    8, r6, r7
        quad    16, r8, r9
        quad    24, r10, r11
        ldr     r12, [sp, #36]
    .else
        push    {{r4, lr}}
        mov     r4, r3
    2:  movs    r3, #0
      .irp at, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30
        ldrsh   r12, [r0, #\at]
        ldrsh   lr, [r4, #\at]
        mla     r3, r12, lr, r3
      .endr
        ldr     r12, [sp, #8]
    .endif
        ldrh    lr, [r1]
        asrs    r3, #{unit}
        adds    r0, #32
        mul     r3, r3, r12
        add     r3, #1 << ({shift} - 1)
        add     lr, lr, r3, asr #{shift}
        strh    lr, [r1], #2
        subs    r2, #1
        bne     2b
    .if {dsp}
        pop     {{r4-r11, pc}}
    .else
        pop     {{r4, pc}}
    .endif
    .purgem quad
        ",
        dsp = const DSP as u8,
        unit = const UNIT_BITS,
        shift = const 2 * UNIT_BITS - SCORE_BITS,
    )
}
