//! The matrix product, one row by four lanes at a time.
//!
//! The four lanes of each term are first widened into a *panel* on the stack. One load then brings all
//! four, for each row of the matrix.

use core::arch::naked_asm;

use crate::kernels::quads::{Block, Start, Sums};

/// The slots of a panel. Each holds four lanes in 16 bytes of stack, and a deeper product takes several panels.
const SLOTS: usize = 18;

/// `sums[i][lane]` = `start` + Σₖ `entries[i][k]`·`lanes[k][lane]`.
///
/// # Safety
///
/// `block` is as its type describes, and `sums` has room for its height.
#[inline(always)]
pub unsafe fn sum(block: &Block, start: &Start, sums: *mut Sums) {
    if block.height == 1 {
        // SAFETY: the caller's promise.
        return unsafe { sum_last_row(block, start, sums) };
    }
    // SAFETY: the caller's promise, and each part fits in a panel.
    block.for_each_panel(SLOTS, start, |part, start| unsafe {
        sum_rows(part, start, sums);
    });
}

/// The sums of a block of one row, which would not repay a panel.
///
/// # Safety
///
/// As for [`sum`].
#[unsafe(naked)]
pub unsafe extern "C" fn sum_last_row(block: &Block, start: &Start, sums: *mut Sums) {
    naked_asm!(
        r"
    .macro multiply_pair pair, lower, upper
        sxth    r6, \pair
        asrs    \pair, \pair, #16
        muls    r6, r5, r6
        muls    \pair, r5, \pair
        add     \lower, r6
        add     \upper, \pair
    .endm

        push    {{r2, r4-r7, lr}}
        mov     r4, r8
        mov     r5, r9
        push    {{r4, r5}}
        ldr     r7, [r1]
        mov     r8, r7                          @ the sums
        mov     r9, r7
        mov     r12, r7
        mov     lr, r7
        ldm     r0, {{r0-r5}}                   @ lanes, depth, entries, height, the steps
        movs    r7, r5
        muls    r1, r5, r1
        adds    r2, r1                          @ the row's end, which an offset climbs to
        rsbs    r1, r1, #0
    2:  ldrsh   r5, [r2, r1]
        ldm     r0!, {{r3, r4}}
        multiply_pair r3, r8, r9
        multiply_pair r4, r12, lr
        adds    r0, #24
        adds    r1, r7
        bne     2b
        mov     r0, r8
        mov     r1, r9
        mov     r2, r12
        mov     r3, lr
        pop     {{r4-r6}}
        mov     r8, r4
        mov     r9, r5
        stm     r6!, {{r0-r3}}
        pop     {{r4-r7, pc}}

    .purgem multiply_pair
        ",
    )
}

/// The sums of a block that is no deeper than a panel.
///
/// ```text
/// push a slot for each k, last first: its four lanes, a word each
/// for each row:
///     four sums = start, or without one the sums so far
///     for each slot: sums[lane] += entries[row][k] * slot[lane]
/// ```
///
/// A multiply overwrites one of its factors, so each needs a fresh copy. From the panel, one load
/// brings four. The loop over the slots is unrolled, and a shallow block enters part of the way in.
///
/// | Register | In the loop |
/// |---|---|
/// | r0-r3, r5 | a slot, and the address of the next |
/// | r4 | an entry |
/// | r6, r7, r12 | the row, the entry's offset in it, and the step to the next |
/// | r8-r11, lr | the sums, and where they go |
#[unsafe(naked)]
unsafe extern "C" fn sum_rows(block: &Block, start: Option<&Start>, sums: *mut Sums) {
    naked_asm!(
        r"
        @ Under the panel lie:
        .set    .Lrows_start, 0
        .set    .Lrows_entry, 4
        .set    .Lrows_step, 8
        .set    .Lrows_end, 12
        .set    .Lrows_caller_sp, 16
        .set    .Lrows_panel, 20
        .set    .Lrows_slot_code, 22

    .macro multiply_slot
        ldrsh   r4, [r6, r7]
        ldm     r5!, {{r0-r3}}
        muls    r0, r4, r0
        muls    r1, r4, r1
        muls    r2, r4, r2
        muls    r3, r4, r3
    .endm

        push    {{r4-r7, lr}}
        mov     r4, r8
        mov     r5, r9
        mov     r6, r10
        mov     r7, r11
        push    {{r4-r7}}
        mov     r8, sp
        mov     lr, r2
        ldm     r0!, {{r2, r3}}                 @ lanes, depth
        mov     r9, r3
        lsls    r3, r3, #5
        adds    r3, r2
    2:  subs    r3, #32
        ldr     r5, [r3]
        ldr     r7, [r3, #4]
        sxth    r4, r5
        asrs    r5, r5, #16
        sxth    r6, r7
        asrs    r7, r7, #16
        push    {{r4-r7}}
        cmp     r3, r2
        bne     2b

        ldr     r6, [r0]                        @ entries
        ldr     r4, [r0, #4]                    @ height
        ldr     r3, [r0, #8]
        ldr     r0, [r0, #12]
        mov     r12, r0
        lsls    r4, r4, #4
        add     r4, lr
        mov     r0, r9
        movs    r2, #.Lrows_slot_code
        muls    r0, r2, r0
        ldr     r2, 8f
        subs    r2, r2, r0
        mov     r5, r8
        push    {{r1-r5}}
        mov     r4, lr
        b       5f
        .balign 4
    8:  .word   3f + .Lrows_slot_code + 1

    .rept {slots} - 1
        multiply_slot
        add     r7, r12
        add     r8, r0
        add     r9, r1
        add     r10, r2
        add     r11, r3
    .endr
    3:  multiply_slot
        add     r0, r8
        add     r1, r9
        add     r2, r10
        add     r3, r11
        mov     r4, lr
        stm     r4!, {{r0-r3}}
        ldr     r0, [sp, #.Lrows_end]
        cmp     r4, r0
        beq     7f
        mov     lr, r4
        ldr     r0, [sp, #.Lrows_step]
        adds    r6, r0
    5:  ldr     r0, [sp, #.Lrows_start]
        cmp     r0, #0
        bne     6f
        movs    r0, r4
    6:  ldm     r0, {{r0-r3}}
        mov     r8, r0
        mov     r9, r1
        mov     r10, r2
        mov     r11, r3
        add     r5, sp, #.Lrows_panel
        movs    r7, #0
        ldr     r0, [sp, #.Lrows_entry]
        bx      r0

    7:  ldr     r0, [sp, #.Lrows_caller_sp]
        mov     sp, r0
        pop     {{r4-r7}}
        mov     r8, r4
        mov     r9, r5
        mov     r10, r6
        mov     r11, r7
        pop     {{r4-r7, pc}}

    .purgem multiply_slot
        ",
        slots = const SLOTS,
    )
}
