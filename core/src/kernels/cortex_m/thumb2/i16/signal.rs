//! A window's sums and Fourier transform with the DSP instructions.
//!
//! SMULWB and SMULWT multiply a value by either half of a twiddle, and keep the top of the product.

use core::arch::naked_asm;

use super::is_present;
use super::sums::add_sums;
use crate::kernels::Signal;
use crate::kernels::portable::{Scalar, fft};
use crate::kernels::sums::IntegerSums;
use crate::math::twiddles::{FIXED, TURN};
use crate::math::{Fixed, Long};

type Bin = [Fixed; 2];

/// These loops, or the portable ones on an ARMv8-M core that lacks the extension.
pub struct Dsp;

impl Signal<i16, IntegerSums> for Dsp {
    #[inline(always)]
    fn add_sums(sums: &mut [IntegerSums], origins: &[i16], readings: &[i16], rows: u16) {
        let channels = sums.len() as u16;
        if !is_present() {
            Scalar::add_sums(sums, origins, readings, rows);
        } else if channels > 0 && usize::from(rows) * usize::from(channels) <= readings.len() {
            // SAFETY: there are sums for each channel, and readings for each row.
            unsafe {
                add_sums(
                    sums.as_mut_ptr(),
                    readings.as_ptr(),
                    rows.into(),
                    channels.into(),
                )
            }
        }
    }

    #[inline(always)]
    fn first_pass(early: &[i16], late: &[i16], log2: u32, values: &mut [Bin]) -> Fixed {
        if !is_present() {
            return fft::first_pass(early, late, log2, values);
        }
        let Some(step) =
            fft::step(log2, values.len()).filter(|_| early.len().min(late.len()) >= values.len())
        else {
            return Fixed(0);
        };
        let frame = Frame {
            early: early.as_ptr(),
            late: late.as_ptr(),
            quarter_bytes: values.len(),
            twiddles: FIXED.quarter.as_ptr(),
            step_bytes: 4 * step,
            mirrored: fft::MIRRORED.as_ptr(),
            places: TURN.ilog2().wrapping_sub(log2),
            values: values.as_mut_ptr(),
            end: early.as_ptr().wrapping_add(values.len() / 2),
        };
        // SAFETY: `step` has checked the lengths, and so the angles and the mirrored places.
        Fixed(unsafe { first_pass(&frame) })
    }

    #[inline(always)]
    fn radix_4<const LEN: usize>(values: &mut [Bin]) {
        if !is_present() {
            fft::radix_4::<_, LEN>(values);
        } else if let groups @ [_, ..] = values.as_chunks_mut::<LEN>().0.as_chunks_mut::<4>().0 {
            let span = groups.as_mut_ptr_range();
            // SAFETY: there are whole groups, and the table has a triple for each of `LEN` angles.
            unsafe { radix_4::<LEN>(span.start.cast(), FIXED.triples.as_ptr(), span.end.cast()) }
        }
    }

    #[inline(always)]
    fn radix_2(values: &mut [Bin], log2: u32) {
        if !is_present() {
            fft::radix_2(values, log2);
        } else if let Some(step) = fft::step(log2, values.len()) {
            // SAFETY: `step` has checked the length, and so the angles.
            unsafe {
                radix_2(
                    values.as_mut_ptr(),
                    size_of_val(values) / 4,
                    FIXED.quarter.as_ptr(),
                    8 * step,
                )
            }
        }
    }

    #[inline(always)]
    fn unpack(inner: &mut [Bin], log2: u32, leak: Fixed, sums: &mut [Long; 2]) {
        if !is_present() {
            fft::unpack(inner, log2, leak, sums);
        } else if let Some(step) = fft::step(log2, inner.len() + 1) {
            let span = inner.as_mut_ptr_range();
            // SAFETY: `step` has checked the length, which is odd and at least 3, and so the angles.
            unsafe {
                unpack(
                    span.start,
                    span.end.sub(1),
                    FIXED.quarter.as_ptr(),
                    4 * step,
                    leak.0,
                    sums,
                )
            }
        }
    }
}

/// The arguments of [`first_pass`], in the order in which it loads them.
#[repr(C)]
struct Frame {
    early: *const i16,
    late: *const i16,
    quarter_bytes: usize,
    twiddles: *const i32,
    step_bytes: usize,
    mirrored: *const u8,
    places: u32,
    values: *mut Bin,
    /// That of the first quarter.
    end: *const i16,
}

/// A turn makes one group: its real parts, and then its imaginary ones. Two of the former wait in the group.
///
/// # Safety
///
/// `frame` describes a frame of a length that [`fft::step`] takes.
#[unsafe(naked)]
unsafe extern "C" fn first_pass(frame: &Frame) -> i32 {
    naked_asm!(
        architecture!(),
        r"
    .macro windowed early, late, half, join
        sub     r12, \early, \late
        add     \early, \late
        lsl     r12, #8
        add     \early, r4, \early, lsl #8
        add     r5, r5, \early, asr #2
        smulw\half \late, r12, r7
        smulw\half lr, \early, r7
        \join   \early, \late, \early, asr #1
        \join   \late, lr, r12, asr #1
    .endm

    .macro part at
        ldr     lr, [sp]
        ldr     r7, [r3]
        ldrsh   r10, [r0, r2]
        ldrsh   r11, [r1, r2]
        ldrsh   r8, [r0], #2
        ldrsh   r9, [r1], #2
        add     r3, lr
        windowed r8, r9, b, add
        windowed r10, r11, t, rsb
        add     r12, r8, r10
        str     r12, [r6, #\at]
        sub     r12, r8, r10
        str     r12, [r6, #\at + 16]
    .endm

        push    {{r4-r11, lr}}
        ldm     r0, {{r0-r3, r8-r12}}
        push    {{r8-r12}}
        ldrsh   r4, [r1]
        movs    r5, #0
        sub     r4, r5, r4, lsl #9              @ less the origin, twice
    2:  ldr     r8, [sp, #4]
        ldr     r9, [sp, #8]
        ldr     r6, [sp, #12]
        ldrb    r7, [r8], #1
        str     r8, [sp, #4]
        lsr     r7, r9
        add     r6, r6, r7, lsl #5
        part    0
        str     r9, [r6, #8]
        str     r11, [r6, #12]
        part    4
        ldr     r8, [r6, #8]
        ldr     r10, [r6, #12]
        ldr     r7, [sp, #16]
        add     r12, r8, r11
        str     r12, [r6, #8]
        sub     r12, r9, r10
        str     r12, [r6, #12]
        sub     r12, r8, r11
        str     r12, [r6, #24]
        add     r12, r9, r10
        str     r12, [r6, #28]
        cmp     r0, r7
        bne     2b
        mov     r0, r5
        add     sp, #20
        pop     {{r4-r11, pc}}
    .purgem windowed
    .purgem part
        "
    )
}

/// # Safety
///
/// `values` to `end` are one or more groups of four times `LEN`, and `triples` is the whole table.
#[unsafe(naked)]
unsafe extern "C" fn radix_4<const LEN: usize>(
    values: *mut Bin,
    triples: *const [i32; 3],
    end: *mut Bin,
) {
    naked_asm!(
        architecture!(),
        r"
    .macro put op, left, right, at
        \op     r8, \left, \right
        str     r8, [r0, #\at]
    .endm

        push    {{r2, r4-r11, lr}}
        add     r2, r1, #{table}
    2:  ldr     r4, [r0, #2 * {apart}]
        ldr     r5, [r0, #2 * {apart} + 4]
        ldr     r6, [r0, #3 * {apart}]
        ldr     r7, [r0, #3 * {apart} + 4]
        ldr     r10, [r0, #{apart}]
        ldr     r11, [r0, #{apart} + 4]
        ldr     r3, [r0]
        ldr     r8, [r1, #8]
        ldr     r9, [r1, #4]
        ldr     r12, [r1], #{table} / {len}
        smulwb  lr, r4, r12
        smlawt  lr, r5, r12, lr
        smulwb  r5, r5, r12
        smulwt  r4, r4, r12
        subs    r5, r4                          @ c is lr and r5
        smlawb  r4, r6, r8, lr
        smlawt  r4, r7, r8, r4
        smlawb  r7, r7, r8, r5
        smulwt  r6, r6, r8
        subs    r7, r6                          @ c + d is r4 and r7
        rsb     lr, r4, lr, lsl #1
        rsb     r5, r7, r5, lsl #1              @ c - d is lr and r5
        smulwb  r6, r10, r9
        smlawt  r6, r11, r9, r6
        smulwb  r11, r11, r9
        smulwt  r10, r10, r9
        ldr     r9, [r0, #4]
        sub     r11, r10                        @ b is r6 and r11
        add     r10, r6, r3, asr #1
        add     r12, r11, r9, asr #1
        rsb     r6, r6, r3, asr #1
        rsb     r11, r11, r9, asr #1
        put     sub, r10, r5, {apart}
        put     add, r12, lr, ({apart}+4)
        put     add, r6, r4, (2*{apart})
        put     add, r11, r7, (2*{apart}+4)
        put     add, r10, r5, (3*{apart})
        put     sub, r12, lr, (3*{apart}+4)
        put     sub, r11, r7, 4
        subs    r6, r4
        str     r6, [r0], #8
        cmp     r1, r2
        bne     2b
        ldr     r3, [sp]
        subs    r1, #{table}
        add     r0, #3 * {apart}
        cmp     r0, r3
        bne     2b
        pop     {{r2, r4-r11, pc}}
    .purgem put
        ",
        len = const LEN,
        apart = const LEN * size_of::<Bin>(),
        table = const size_of::<[[i32; 3]; TURN / 16]>(),
    )
}

/// # Safety
///
/// `values` has four quarters that are not empty, and `twiddles` a step for each value of one.
#[unsafe(naked)]
unsafe extern "C" fn radix_2(
    values: *mut Bin,
    quarter_bytes: usize,
    twiddles: *const i32,
    step_bytes: usize,
) {
    naked_asm!(
        architecture!(),
        r"
    .macro rotate low, high
        ldr     r8, [\high]
        ldr     r9, [\high, #4]
        ldr     r10, [\low]
        ldr     r11, [\low, #4]
        smulwb  r12, r8, r7
        smlawt  r12, r9, r7, r12
        smulwb  r9, r9, r7
        smulwt  r8, r8, r7
        sub     r9, r8
    .endm

    .macro put to, real_op, real, imaginary_op, imaginary
        \imaginary_op r8, \imaginary, r11, asr #1
        str     r8, [\to, #4]
        \real_op r8, \real, r10, asr #1
        str     r8, [\to], #8
    .endm

        push    {{r4-r11, lr}}
        adds    r4, r0, r1
        adds    r5, r4, r1
        adds    r6, r5, r1
        mov     r1, r4
    2:  ldr     r7, [r2]
        rotate  r0, r5
        put     r5, add, r12, add, r9
        put     r0, rsb, r12, rsb, r9
        rotate  r4, r6
        put     r4, rsb, r9, add, r12
        put     r6, add, r9, rsb, r12
        add     r2, r3
        cmp     r0, r1
        bne     2b
        pop     {{r4-r11, pc}}
    .purgem rotate
    .purgem put
        "
    )
}

/// # Safety
///
/// `low` and `high` are the ends of an odd number of bins, from 3 up, and `twiddles` has a step for each pair.
#[unsafe(naked)]
unsafe extern "C" fn unpack(
    low: *mut Bin,
    high: *mut Bin,
    twiddles: *const i32,
    step_bytes: usize,
    leak: i32,
    sums: &mut [Long; 2],
) {
    naked_asm!(
        architecture!(),
        r"
    .macro join
        ldr     r8, [r0]
        ldr     r9, [r0, #4]
        ldr     r10, [r1]
        ldr     r11, [r1, #4]
        ldr     r12, [r2, r3]
        add     r2, r3
        add     lr, r9, r11
        sub     r9, r11
        sub     r11, r10, r8
        add     r8, r10                         @ even is r8 and r9, and odd is lr and r11
        smulwb  r10, lr, r12
        smlawt  r10, r11, r12, r10
        smulwb  r11, r11, r12
        smulwt  lr, lr, r12
        sub     r11, lr
        add     r12, r10, r8, asr #1
        add     lr, r11, r9, asr #1
        rsb     r10, r10, r8, asr #1
        rsb     r11, r11, r9, asr #1
    .endm

        push    {{r4-r11, lr}}
        ldr     r4, [sp, #40]
        ldm     r4, {{r4-r7}}
        join
        ldr     r8, [sp, #36]
        add     r10, r8
        b       3f
    2:  join
    3:  smlal   r4, r5, r10, r10
        smlal   r4, r5, r11, r11
        smlal   r6, r7, r12, r12
        smlal   r6, r7, lr, lr
        str     r5, [r0, #4]
        str     r4, [r0], #8
        str     r7, [r1, #4]
        str     r6, [r1], #-8
        cmp     r0, r1
        bne     2b
        ldr     r0, [sp, #40]
        stm     r0, {{r4-r7}}
        pop     {{r4-r11, pc}}
    .purgem join
        "
    )
}
