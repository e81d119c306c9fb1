//! The loops that touch each value once: the scaler, tanh, the scores, and the ends of the products.
//!
//! ARMv6-M has no conditional or saturating arithmetic, so rare cases such as a clamp branch out of line.

use core::arch::naked_asm;
use core::mem::offset_of;

use crate::kernels::Row;
use crate::kernels::portable::i16::tables::{TANH, TANH_STEP_BITS};
use crate::kernels::quads::Sums;
use crate::math::integer::{CENTER_BITS, Column, INPUT_BITS, SCORE_BITS, UNIT_BITS};
use crate::math::{LANES, pieces};

/// From the last value to the first: `clamp(round(bend(reading − centre)·gain >> shift))`. The bend
/// and the clamp are out of line.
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
        "
        push    {{r4-r7, lr}}
        movs    r4, #{column}
        muls    r4, r3, r4
        adds    r0, r4
        subs    r3, #1
        lsls    r3, r3, #1
    2:  subs    r0, #{column}
        ldrsh   r4, [r1, r3]
        ldrh    r5, [r0, #{center}]
        sxth    r5, r5
        subs    r4, r5
        lsls    r4, r4, #{center_bits}
        ldrb    r5, [r0, #{fraction}]
        subs    r4, r5                          @ the offset
        ldrh    r6, [r0, #{shift}]              @ a shift reads only the low byte
        lsrs    r7, r6, #8 * ({knee} - {shift})
        bne     5f
    3:  ldrb    r5, [r0, #{gain}]
        ldrh    r7, [r0, #{limit}]
        muls    r4, r5, r4
        lsls    r5, r7, #1
        asrs    r4, r6
        adcs    r4, r7                          @ rounded, and raised by the limit
        cmp     r4, r5
        bhi     8f
    4:  subs    r4, r7
        strh    r4, [r2, r3]
        subs    r3, #2
        bpl     2b
        pop     {{r4-r7, pc}}

    5:  asrs    r5, r4, #31
        mov     r12, r5                         @ the sign
        eors    r4, r5
        subs    r4, r5
        movs    r5, #1
        lsls    r5, r7                          @ the knee
        adds    r4, r5
        lsls    r7, r5, #1
        rsbs    r6, r5, #0
        b       7f
    6:  lsrs    r4, r4, #1                      @ each octave halves it, and adds a knee
        adds    r6, r5
    7:  cmp     r4, r7
        bhs     6b
        adds    r4, r6
        mov     r5, r12
        eors    r4, r5
        subs    r4, r5
        ldrb    r6, [r0, #{shift}]
        b       3b

    8:  asrs    r4, r4, #31
        bics    r5, r4
        movs    r4, r5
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
        r"
        push    {{r4-r7, lr}}
    2:  ldm     r0!, {{r4-r7}}
    .irp n, 4, 5, 6, 7
        asrs    r\n, r\n, #{input_bits}
        sxth    r3, r\n
        cmp     r3, r\n
        bne     2\n\()f
    3\n:
        strh    r3, [r2, #2 * (\n - 4)]
    .endr
        adds    r2, #32
        subs    r1, #1
        bne     2b
        pop     {{r4-r7, pc}}

    .irp n, 4, 5, 6, 7
    2\n:
        asrs    r3, r\n, #31
        ldr     r\n, 9f
        eors    r3, r\n
        b       3\n\()b
    .endr
        .balign 4
    9:  .word   0x7fff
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
        r"
        push    {{r4-r7, lr}}
        movs    r6, #1
        lsls    r7, r6, #{unit_bits} - 1
        lsls    r6, r6, #{unit_bits}
    2:
    .irp lane, 0, 1, 2, 3
        ldrh    r3, [r2, #2 * \lane]
        ldr     r4, [r0, #4 * \lane]
        sxth    r3, r3
        muls    r3, r3, r3
        lsrs    r3, r3, #{unit_bits}
        subs    r3, r6, r3
        asrs    r4, r4, #{unit_bits}
        muls    r4, r3, r4
        adds    r4, r7
        asrs    r4, r4, #{unit_bits}
        sxth    r3, r4
        cmp     r3, r4
        bne     2\lane\()f
    3\lane:
        strh    r3, [r2, #2 * \lane]
    .endr
        adds    r0, #16
        adds    r2, #32
        subs    r1, #1
        bne     2b
        pop     {{r4-r7, pc}}

    .irp lane, 0, 1, 2, 3
    2\lane:
        asrs    r3, r4, #31
        ldr     r4, 9f
        eors    r3, r4
        b       3\lane\()b
    .endr
        .balign 4
    9:  .word   0x7fff
        ",
        unit_bits = const UNIT_BITS,
    )
}

/// From the last value to the first: `below + round((above − below)·fraction)`, where `below` and
/// `above` are its neighbours in the table.
///
/// # Safety
///
/// `rows` is a slice of `bytes` bytes, which is not 0.
#[unsafe(naked)]
pub unsafe extern "C" fn tanh_rows(rows: *mut Row<i16>, bytes: usize) {
    naked_asm!(
        "
        push    {{r4-r7, lr}}
        ldr     r2, 3f
        adds    r3, r2, #2
        movs    r4, #(1 << {step_bits}) - 1
    2:
    .rept 8
        subs    r1, #2
        ldrsh   r5, [r0, r1]
        asrs    r6, r5, #{step_bits}
        lsls    r6, r6, #1
        ldrsh   r7, [r2, r6]                    @ below
        ldrsh   r6, [r3, r6]                    @ above
        subs    r6, r7
        ands    r5, r4
        muls    r6, r5, r6
        asrs    r6, r6, #{step_bits}
        adcs    r6, r7
        strh    r6, [r0, r1]
    .endr
        cmp     r1, #0
        bne     2b
        pop     {{r4-r7, pc}}
        .balign 4
    3:  .word   {table} + {middle}
        ",
        step_bits = const TANH_STEP_BITS,
        table = sym TANH,
        middle = const TANH.len() / 2 * size_of::<i16>(),
    )
}

/// `scores[i][k]` += `round((activations[i]·heads[k] >> 13)·share >> 16)`, a head at a time.
#[inline(always)]
pub fn score(heads: &[Row<i16>], activations: &[Row<i16>], share: i16, scores: &mut [i16]) {
    let rows = pieces(scores, heads.len()).take(activations.len()).count();
    if rows == 0 {
        return;
    }
    let step = heads.len() * size_of::<i16>();
    for (output, head) in heads.iter().enumerate() {
        let column = scores.as_mut_ptr().wrapping_add(output);
        // SAFETY: both have `rows` rows, and this is one column of the scores.
        unsafe { score_column(head, activations.as_ptr(), column, rows, share.into(), step) };
    }
}

/// The head is widened onto the stack, from where one load brings four lanes.
///
/// | Register | In the loop |
/// |---|---|
/// | r0, r1 | the next lanes of the head, and of the activations |
/// | r8, r9, r10 | the end of the scores, the share, and the step |
/// | r12, lr | the sum, and its score |
///
/// # Safety
///
/// `activations` has `rows` rows, which is not 0, and `scores` as many that are `step` bytes apart.
#[unsafe(naked)]
unsafe extern "C" fn score_column(
    head: &Row<i16>,
    activations: *const Row<i16>,
    scores: *mut i16,
    rows: usize,
    share: i32,
    step: usize,
) {
    naked_asm!(
        r"
    .macro multiply_pair lower, upper
        ldm     r1!, {{r3}}
        sxth    r2, r3
        asrs    r3, r3, #16
        muls    \lower, r2, \lower
        muls    \upper, r3, \upper
    .endm

        push    {{r4-r7, lr}}
        mov     r4, r8
        mov     r5, r9
        mov     r6, r10
        push    {{r4-r6}}
        ldr     r4, [sp, #32]
        ldr     r5, [sp, #36]
        mov     r9, r4
        mov     r10, r5
        muls    r3, r5, r3
        adds    r3, r2
        mov     r8, r3
        mov     lr, r2
        movs    r2, #2 * {lanes} - 8
        adds    r3, r0, #4
    2:  ldr     r5, [r0, r2]
        ldr     r7, [r3, r2]
        sxth    r4, r5
        asrs    r5, r5, #16
        sxth    r6, r7
        asrs    r7, r7, #16
        push    {{r4-r7}}
        subs    r2, #8
        bpl     2b

    3:  mov     r0, sp
    .irp quad, 0, 1, 2, 3
        ldm     r0!, {{r4-r7}}
        multiply_pair r4, r5
        multiply_pair r6, r7
        adds    r4, r5
        adds    r4, r6
        adds    r4, r7
      .if \quad == 0
        mov     r12, r4
      .elseif \quad < 3
        add     r12, r4
      .else
        add     r4, r12
      .endif
    .endr
        asrs    r4, r4, #{unit_bits}
        mov     r3, r9
        muls    r4, r3, r4
        mov     r0, lr
        ldrh    r3, [r0]
        asrs    r4, r4, #2 * {unit_bits} - {score_bits}
        adcs    r3, r4
        strh    r3, [r0]
        add     lr, r10
        cmp     lr, r8
        bne     3b

        add     sp, #4 * {lanes}
        pop     {{r4-r6}}
        mov     r8, r4
        mov     r9, r5
        mov     r10, r6
        pop     {{r4-r7, pc}}

    .purgem multiply_pair
        ",
        lanes = const LANES,
        unit_bits = const UNIT_BITS,
        score_bits = const SCORE_BITS,
    )
}
