//! The matrix product, two rows by four lanes at a time.
//!
//! The four lanes of each term are first copied to a *panel* on the stack, which every pair of rows then
//! reads. With DSP the panel pairs the terms, so that one SMLAD adds two.

use core::arch::naked_asm;

use super::DSP;
#[cfg(feature = "cortex-m-dsp")]
use crate::kernels::Row;
use crate::kernels::quads::{Block, Start, Sums};

/// The slots of a panel. Each holds four lanes in 16 bytes of stack, and a deeper product takes several panels.
const SLOTS: usize = 18;
/// With DSP, a slot holds two rows.
const PANEL_DEPTH: usize = if DSP { 2 * SLOTS } else { SLOTS };

/// `sums[i][lane]` = `start` + Σₖ `entries[i][k]`·`lanes[k][lane]`.
///
/// # Safety
///
/// `block` is as its type describes, and `sums` has room for its height.
#[inline(always)]
pub unsafe fn sum(block: &Block, start: &Start, sums: *mut Sums) {
    if block.height % 2 == 1 {
        // SAFETY: the caller's promise.
        unsafe { sum_last_row(block, start, sums) };
    }
    if block.height >= 2 {
        // SAFETY: the caller's promise. There is a pair, and each part fits in a panel.
        block.for_each_panel(PANEL_DEPTH, start, |part, start| unsafe {
            sum_pairs(part, start, sums);
        });
    }
}

/// The last row's sums. One row would not repay a panel, so it reads the lanes where they are.
///
/// # Safety
///
/// As for [`sum`].
#[unsafe(naked)]
pub unsafe extern "C" fn sum_last_row(block: &Block, start: &Start, sums: *mut Sums) {
    naked_asm!(
        architecture!(),
        "
        push    {{r4-r9, lr}}
        ldm     r1, {{r6-r9}}
        ldm     r0, {{r0, r1, r3, r4, r5, lr}}  @ lanes, depth, entries, height, the steps
        subs    r4, #1
        mla     r3, r4, r5, r3
        add     r2, r2, r4, lsl #4
        mul     r1, r1, lr
        add     r3, r1                          @ the row's end, which an offset climbs to
        negs    r1, r1
    2:  ldrsh   r12, [r3, r1]
    .if {dsp}
        ldrd    r4, r5, [r0], #32
        smlabb  r6, r12, r4, r6
        smlabt  r7, r12, r4, r7
        smlabb  r8, r12, r5, r8
        smlabt  r9, r12, r5, r9
    .else
        ldrsh   r4, [r0, #4]
        ldrsh   r5, [r0, #6]
        mla     r8, r12, r4, r8
        mla     r9, r12, r5, r9
        ldrsh   r5, [r0, #2]
        ldrsh   r4, [r0], #32
        mla     r7, r12, r5, r7
        mla     r6, r12, r4, r6
    .endif
        adds    r1, r1, lr
        bne     2b
        stm     r2, {{r6-r9}}
        pop     {{r4-r9, pc}}
        ",
        dsp = const DSP as u8,
    )
}

/// `out` = Σₖ `entries[k]`·`rows[k]`, rounded and saturated, eight lanes at a time. Pairing the terms for SMLAD
/// would cost one row as many instructions as it saves.
///
/// # Safety
///
/// `entries` and `rows` each have `depth` items.
#[cfg(feature = "cortex-m-dsp")]
#[unsafe(naked)]
pub unsafe extern "C" fn row_product(
    entries: *const i16,
    depth: usize,
    rows: *const Row<i16>,
    out: &mut Row<i16>,
) {
    naked_asm!(
        architecture!(),
        r"
    .macro term half, at
        ldr     r12, [r2, #\at]
        ldr     lr, [r2, #\at + 4]
        smla\half\()b r4, r3, r12, r4
        smla\half\()t r5, r3, r12, r5
        smla\half\()b r6, r3, lr, r6
        smla\half\()t r7, r3, lr, r7
        ldr     r12, [r2, #\at + 8]
        ldr     lr, [r2, #\at + 12]
        smla\half\()b r8, r3, r12, r8
        smla\half\()t r9, r3, r12, r9
        smla\half\()b r10, r3, lr, r10
        smla\half\()t r11, r3, lr, r11
    .endm

        push    {{r0-r11, lr}}
    2:  .irp sum, r4, r5, r6, r7, r8, r9, r10, r11
        mov     \sum, #1 << ({bits} - 1)
        .endr
        ands    r3, r1, #3
        beq     4f
    3:  ldrsh   r3, [r0], #2
        term    b, 0
        adds    r2, #32
        subs    r1, #1
        lsls    r3, r1, #30
        bne     3b
    4:  cmp     r1, #0
        beq     6f
    5:  ldr     r3, [r0]
        term    b, 0
        term    t, 32
        ldr     r3, [r0, #4]
        term    b, 64
        term    t, 96
        adds    r2, #128
        adds    r0, #8
        subs    r1, #4
        bne     5b
    6:  .irp sum, r4, r5, r6, r7, r8, r9, r10, r11
        ssat    \sum, #16, \sum, asr #{bits}
        .endr
        pkhbt   r4, r4, r5, lsl #16
        pkhbt   r5, r6, r7, lsl #16
        pkhbt   r6, r8, r9, lsl #16
        pkhbt   r7, r10, r11, lsl #16
        ldm     sp, {{r0-r3}}
        stm     r3!, {{r4-r7}}
        adds    r2, #16
        str     r3, [sp, #12]
        eors    r4, r0, #1                      @ bit 0 of the kept pointer marks the second half
        str     r4, [sp]
        lsls    r4, #31
        bne     2b
        add     sp, #16
        pop     {{r4-r11, pc}}
    .purgem term
        ",
        bits = const crate::math::integer::INPUT_BITS,
    )
}

/// The sums of every whole pair of rows, for a block no deeper than a panel.
///
/// ```text
/// push a slot for each k: its four lanes, a word each
/// for each pair of rows:
///     eight sums = start, or without one the sums so far
///     for each slot: sums[row][lane] += entries[row][k] * slot[lane]
/// ```
///
/// With DSP, each word of a slot holds a lane of both k and k + 1, for SMLAD. If the depth is odd,
/// the first k has no partner and is multiplied on its own.
///
/// The loop over the slots needs every register, so the panel is addressed from `sp` and the loop is
/// unrolled. The last slot is always at the same place, and a shallow block enters part of the way
/// in. There is one such loop for entries that are adjacent along a row, and one for those that are
/// adjacent across rows.
///
/// | Register | In the loop |
/// |---|---|
/// | r0-r3, r4-r7 | the sums of the two rows |
/// | r8, r9 | their entries |
/// | r10, r11 | half a slot |
/// | r12, lr | the next entry, and the step that is not 2 |
#[unsafe(naked)]
unsafe extern "C" fn sum_pairs(block: &Block, start: Option<&Start>, sums: *mut Sums) {
    naked_asm!(
        architecture!(),
        r"
        @ Under the panel lie: the next sums, their end, the bytes from the end of a pair of rows to
        @ the next pair, `start`, where to enter, the same for the slots, the caller's sp, and the
        @ lanes of a k without a partner.
        .set    .Lslots_entry, 20
        .set    .Lcaller_sp, 24
        .set    .Llone_lanes, 28
        .set    .Lpanel, 36

    .macro load_entries along
      .if \along
        ldrsh   r9, [r12, lr]
        ldrsh   r8, [r12], #2
      .else
        ldrsh   r8, [r12]
        ldrsh   r9, [r12, #2]
        add     r12, lr
      .endif
    .endm

    .macro load_entry_pairs along
      .if \along
        ldr     r9, [r12, lr]
        ldr     r8, [r12], #4
      .else
        ldr     r10, [r12]
        ldr     r11, [r12, lr]
        add     r12, r12, lr, lsl #1
        pkhbt   r8, r10, r11, lsl #16
        pkhtb   r9, r11, r10, asr #16
      .endif
    .endm

    .macro multiply_slot op
        ldrd    r10, r11, [sp, #.Lslot]
        \op     r0, r8, r10, r0
        \op     r1, r8, r11, r1
        \op     r4, r9, r10, r4
        \op     r5, r9, r11, r5
        ldrd    r10, r11, [sp, #.Lslot + 8]
        \op     r2, r8, r10, r2
        \op     r3, r8, r11, r3
        \op     r6, r9, r10, r6
        \op     r7, r9, r11, r7
    .endm

    .macro pair_loop along
        .word   7f + 1, (7f - 6f) / {slots}, 5f + 1
    5:
      .if {dsp}
        load_entries \along
        ldrd    r10, r11, [sp, #.Llone_lanes]
        smlabb  r0, r8, r10, r0
        smlabt  r1, r8, r10, r1
        smlabb  r2, r8, r11, r2
        smlabt  r3, r8, r11, r3
        smlabb  r4, r9, r10, r4
        smlabt  r5, r9, r10, r5
        smlabb  r6, r9, r11, r6
        smlabt  r7, r9, r11, r7
        ldr     pc, [sp, #.Lslots_entry]
      .endif
    6:  .set    .Lslot, .Lpanel + 16 * {slots}
      .rept {slots}
        .set    .Lslot, .Lslot - 16
        .if {dsp}
          load_entry_pairs \along
          multiply_slot smlad
        .else
          load_entries \along
          multiply_slot mla
        .endif
      .endr
    7:  ldr     r8, [sp]
        stm     r8!, {{r0-r7}}
        str     r8, [sp]
        ldm     sp, {{r0-r3, r9}}
        add     r12, r2
        cmp     r0, r1
        beq     9f
        cbnz    r3, 8f
        mov     r3, r0
    8:  ldm     r3, {{r0-r7}}
        bx      r9
    9:  ldr     r0, [sp, #.Lcaller_sp]
        mov     sp, r0
        pop     {{r4-r11, pc}}
    .endm

        push    {{r4-r11, lr}}
        mov     r9, sp
        mov     r3, r1
        ldm     r0, {{r1, r4, r5, r6, r7, lr}}  @ lanes, depth, entries, height, the steps
        mov     r12, r5
        mov     r0, r2
        mul     r2, r4, lr
        rsb     r2, r2, r7, lsl #1
        mov     r5, r1
        lsrs    r6, #1
        add     r1, r0, r6, lsl #5
        cmp     lr, #2
        itte    eq
        moveq   lr, r7
        adreq.w r8, 3f
        adrne.w r8, 4f
        push    {{r0-r3}}
        add     r7, r5, r4, lsl #5              @ the end of the lanes
    .if {dsp}
        ldrd    r10, r11, [r5]
        lsrs    r6, r4, #1                      @ slots
        it      cs
        addcs   r5, #32
        cbz     r6, 22f
    2:  ldrd    r2, r6, [r5, #32]
        ldrd    r1, r3, [r5], #64
        pkhbt   r0, r1, r2, lsl #16
        pkhtb   r1, r2, r1, asr #16
        pkhbt   r2, r3, r6, lsl #16
        pkhtb   r3, r6, r3, asr #16
    .else
    2:  ldrsh   r3, [r5, #6]
        ldrsh   r2, [r5, #4]
        ldrsh   r1, [r5, #2]
        ldrsh   r0, [r5], #32
    .endif
        push    {{r0-r3}}
        cmp     r5, r7
        bne     2b
    22: ldm     r8, {{r5-r7}}                   @ the loop's end, a slot's code size, the lone k
    .if {dsp}
        lsrs    r4, #1
        mls     r5, r4, r6, r5
        it      cc
        movcc   r7, r5
    .else
        mls     r7, r4, r6, r5
    .endif
        mov     r8, r5
        ldmdb   r9, {{r0-r3}}
        push    {{r0-r3, r7-r11}}
        mov     r9, r7
        cbnz    r3, 8f
        mov     r3, r0
    8:  ldm     r3, {{r0-r7}}
        bx      r9

        .balign 4
    3:  pair_loop 1
        .balign 4
    4:  pair_loop 0

    .purgem load_entries
    .purgem load_entry_pairs
    .purgem multiply_slot
    .purgem pair_loop
        ",
        dsp = const DSP as u8,
        slots = const SLOTS,
    )
}
