//! The matrix product, four rows by four lanes at a time.
//!
//! There are registers enough for those sixteen sums, so the lanes are read where they lie, with no copy.

use core::arch::naked_asm;

use crate::kernels::quads::{Block, QUAD, Start, Sums};
use crate::math::LANES;

/// Rows whose sums are in registers at once.
pub const TILE_ROWS: usize = 4;

/// `sums[i][lane]` = `start` + Σₖ `entries[i][k]`·`lanes[k][lane]`.
///
/// # Safety
///
/// `block` is as its type describes, and `sums` has room for its height.
#[inline(always)]
pub unsafe fn sum(block: &Block, start: &Start, sums: *mut Sums) {
    let tiled = block.height - block.height % TILE_ROWS;
    // SAFETY: the caller's promise, and these rows are the block's.
    unsafe {
        if tiled > 0 {
            sum_tiles(block, start[0][0], sums, sums.add(tiled));
        }
        for row in tiled..block.height {
            sum_row(block, row, start[0][0], sums.add(row));
        }
    }
}

/// The sums of a block of one row.
///
/// # Safety
///
/// As for [`sum`].
#[inline(always)]
pub unsafe fn sum_last_row(block: &Block, start: &Start, sums: *mut Sums) {
    // SAFETY: the caller's promise.
    unsafe { sum_row(block, 0, start[0][0], sums) }
}

/// The sums of one of the block's rows.
#[inline(never)]
unsafe fn sum_row(block: &Block, row: usize, start: i32, out: *mut Sums) {
    let (mut entry, mut lanes) = (block.skip(row).entries, block.lanes);
    let mut sums = [start; QUAD];
    let end = lanes.wrapping_add(block.depth * LANES);
    // SAFETY: it reads `depth` entries and rows of the block, and writes one row of sums.
    unsafe {
        while lanes != end {
            for (index, sum) in sums.iter_mut().enumerate() {
                *sum = sum.wrapping_add(i32::from(*entry) * i32::from(*lanes.add(index)));
            }
            entry = entry.wrapping_byte_add(block.depth_step);
            lanes = lanes.wrapping_add(LANES);
        }
        out.write(sums);
    }
}

/// The sums of whole tiles, up to `end`. The compiler would multiply first and spill the products.
///
/// ```text
/// for each four rows:
///     sixteen sums = start
///     for each k: sums[row][lane] += entries[row][k] * lanes[k][lane]
/// ```
///
/// The first k also sets the sums. A turn of the loop takes eight more, and the first turn is entered
/// part of the way in. There is one loop for entries that are adjacent along a row, and one for
/// those that are adjacent across rows.
/// No product is used by the very next instruction, which would stall.
///
/// | Register | In the loop |
/// |---|---|
/// | a0-a7, s0-s7 | the sums |
/// | s8-s11, ra | four lanes, and their address |
/// | t0, t1, t2 | an entry, and two products |
/// | t3-t6 | along: the addresses of the four rows. Across: the first row's, and the step |
#[unsafe(naked)]
unsafe extern "C" fn sum_tiles(block: &Block, start: i32, sums: *mut Sums, end: *mut Sums) {
    naked_asm!(
        r"
        .option push
        .option arch, +m
        # The frame holds the saved registers, and then:
        .set    .Ltile_lanes, 52
        .set    .Ltile_lanes_end, 56
        .set    .Ltile_entry, 60
        .set    .Ltile_entries, 64
        .set    .Ltile_step, 68
        .set    .Ltile_sums, 72
        .set    .Ltile_sums_end, 76
        .set    .Ltile_start, 80
        .set    .Ltile_first_lanes, 84
        .set    .Ltile_rewind, 88

    .macro each_word op, base, registers:vararg
        .set    .Ltile_at, 0
      .irp register, \registers
        \op     \register, .Ltile_at(\base)
        .set    .Ltile_at, .Ltile_at + 4
      .endr
    .endm

    # For the first k, every sum starts from the last one.
    .macro accumulate sum, product
      .if .Ltile_is_first
        add     \sum, s7, \product
      .else
        add     \sum, \sum, \product
      .endif
    .endm

    # Loads the next row's entry, if there is one, under the last two additions.
    .macro multiply_row sum0, sum1, sum2, sum3, next
        mul     t1, t0, s8
        mul     t2, t0, s9
        accumulate \sum0, t1
        mul     t1, t0, s10
        accumulate \sum1, t2
        mul     t2, t0, s11
      .ifnb \next
        lh      t0, \next
      .endif
        accumulate \sum2, t1
        accumulate \sum3, t2
    .endm

    .macro multiply_tile k, row0, row1, row2, row3
        lh      t0, \row0
        lh      s8, 32 * \k(ra)
        lh      s9, 32 * \k + 2(ra)
        lh      s10, 32 * \k + 4(ra)
        lh      s11, 32 * \k + 6(ra)
        multiply_row a0, a1, a2, a3, \row1
        multiply_row a4, a5, a6, a7, \row2
        multiply_row s0, s1, s2, s3, \row3
        multiply_row s4, s5, s6, s7
    .endm

    .macro multiply_k along, k
      .if \along
        multiply_tile \k, 2*\k(t3), 2*\k(t4), 2*\k(t5), 2*\k(t6)
      .else
        multiply_tile \k, 0(t3), 2(t3), 4(t3), 6(t3)
        add     t3, t3, t4
      .endif
    .endm

    .macro tile_loop along
        la      t0, 4f
        add     t0, t0, t6
        lw      t0, 0(t0)
        sw      t0, .Ltile_entry(sp)
        j       3f
        .set    .Ltile_is_first, 0
      .irp k, 0, 1, 2, 3, 4, 5, 6, 7
    1\k:
        multiply_k \along, \k
      .endr
        lw      t0, .Ltile_lanes_end(sp)
        addi    ra, ra, 8 * 32
      .if \along
        .irp row, t3, t4, t5, t6
          addi  \row, \row, 8 * 2
        .endr
      .endif
        bne     ra, t0, 10b

        lw      t0, .Ltile_sums(sp)
        lw      t1, .Ltile_sums_end(sp)
        each_word sw, t0, a0, a1, a2, a3, a4, a5, a6, a7, s0, s1, s2, s3, s4, s5, s6, s7
        addi    t0, t0, 64
        beq     t0, t1, 9f
        sw      t0, .Ltile_sums(sp)
    3:  lw      s7, .Ltile_start(sp)
        lw      t3, .Ltile_entries(sp)
        lw      ra, .Ltile_first_lanes(sp)
      .if \along
        lw      t0, .Ltile_step(sp)
        add     t4, t3, t0
        add     t5, t4, t0
        add     t6, t5, t0
        add     t0, t6, t0
      .else
        lw      t4, .Ltile_step(sp)
        addi    t0, t3, 8
      .endif
        sw      t0, .Ltile_entries(sp)
        .set    .Ltile_is_first, 1
        multiply_k \along, 0
        lw      t2, .Ltile_entry(sp)
      .if \along
        lw      t0, .Ltile_rewind(sp)
        .irp row, t3, t4, t5, t6
          sub   \row, \row, t0
        .endr
      .endif
        lw      ra, .Ltile_lanes(sp)
        jr      t2
        .balign 4
    4:  .word   10b, 11b, 12b, 13b, 14b, 15b, 16b, 17b
    .endm

        addi    sp, sp, -96
        each_word sw, sp, ra, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
        sw      a1, .Ltile_start(sp)
        sw      a2, .Ltile_sums(sp)
        sw      a3, .Ltile_sums_end(sp)
        each_word lw, a0, a1, a2, a3, a4, a5, a6    # lanes, depth, entries, height, the steps
        sw      a1, .Ltile_first_lanes(sp)
        li      t5, 1
        sub     t5, t5, a2
        andi    t5, t5, 7                           # the k that the first turn skips
        slli    t6, t5, 2
        slli    a2, a2, 5
        add     a2, a2, a1
        sw      a2, .Ltile_lanes_end(sp)
        addi    t5, t5, -1                          # less the one that is done before it
        slli    t0, t5, 5
        sub     a1, a1, t0
        sw      a1, .Ltile_lanes(sp)
        sw      a3, .Ltile_entries(sp)
        li      t0, 2
        bne     a5, t0, 2f
        sw      a6, .Ltile_step(sp)
        tile_loop 0
    2:  slli    t0, t5, 1
        sw      t0, .Ltile_rewind(sp)
        sw      a5, .Ltile_step(sp)
        tile_loop 1
    9:  each_word lw, sp, ra, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
        addi    sp, sp, 96
        ret

    .purgem each_word
    .purgem accumulate
    .purgem multiply_k
    .purgem multiply_row
    .purgem multiply_tile
    .purgem tile_loop
        .option pop
        ",
    )
}
