//! A window's sums with the DSP instructions, which take two rows of a channel in the halves of a word.

use core::arch::naked_asm;

use crate::kernels::sums::IntegerSums;

/// Σ max(reading, previous) gives the steps. Single rows come first, and then four a turn.
///
/// | Register | Holds |
/// |---|---|
/// | r4 to r10 | The first fields of the sums |
/// | r1, r2, r3 | The next reading, the rows left, and the bytes of a row |
/// | r11 | 1 in each half |
///
/// # Safety
///
/// There are `sums` for each of `channels`, which is not 0, and `readings` has that many in each of `rows`.
#[unsafe(naked)]
pub unsafe extern "C" fn add_sums(
    sums: *mut IntegerSums,
    readings: *const i16,
    rows: usize,
    channels: usize,
) {
    naked_asm!(
        architecture!(),
        r"
    .macro extremes
        ssub16  lr, r12, r5
        sel     r5, r5, r12
        ssub16  lr, r12, r6
        sel     r6, r12, r6
    .endm

    .macro two_rows previous, last
        ldrsh   r12, [r1]
        ldrsh   \last, [r1, r3]
        add     r1, r1, r3, lsl #1
        pkhbt   lr, \previous, r12, lsl #16
        pkhbt   r12, r12, \last, lsl #16
        ssub16  \previous, r12, lr
        sel     lr, r12, lr
        smlad   r8, lr, r11, r8
        smlad   r7, r12, r11, r7
        smlald  r9, r10, r12, r12
        extremes
    .endm

        push    {{r0-r11, lr}}
        lsls    r3, #1
        mov     r11, #0x10001
    2:  ldm     r0, {{r4-r10}}
        lsls    r0, r2, #30
        beq     4f
    3:  ldrsh   r0, [r1]
        add     r1, r3
        pkhbt   r12, r0, r0, lsl #16
        ssub16  lr, r12, r4
        sel     r4, r12, r4
        sxtah   r8, r8, r4
        add     r7, r0
        smlalbb r9, r10, r0, r0
        extremes
        mov     r4, r0
        subs    r2, #1
        lsls    r0, r2, #30
        bne     3b
    4:  cbz     r2, 6f
    5:  two_rows r4, r0
        two_rows r0, r4
        subs    r2, #4
        bne     5b
    6:  ldm     sp, {{r0-r2, r12}}
        strh    r4, [r0], #4
        adds    r1, #2
        stm     r0, {{r5-r10}}
        adds    r0, #{size} - 4
        subs    r12, #1
        stm     sp, {{r0-r2, r12}}
        bne     2b
        add     sp, #16
        pop     {{r4-r11, pc}}
    .purgem extremes
    .purgem two_rows
        ",
        size = const size_of::<IntegerSums>(),
    )
}
