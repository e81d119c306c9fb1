//! A window's sums and Fourier transform on the scalar FPU.
//!
//! Each loop rounds as the portable one does. It loads two values an instruction, and seldom uses a result in
//! the next one.

use crate::kernels::Signal;
use crate::kernels::portable::fft;
use crate::kernels::sums::FloatSums;
use crate::math::twiddles::{FLOAT, TURN};

type Bin = [f32; 2];

/// These loops.
pub struct Fpu;

/// Takes a reading's bits into the extremes, which are kept so that they sort as integers.
#[rustfmt::skip]
macro_rules! extremes {
    ($bits:literal) => {
        concat!(
            "asrs r3, ", $bits, ", #31\n",
            "eor ", $bits, ", ", $bits, ", r3, lsr #1\n",
            "cmp ", $bits, ", r4\n it lt\n movlt r4, ", $bits, "\n",
            "cmp ", $bits, ", r5\n it gt\n movgt r5, ", $bits,
        )
    };
}

impl Signal<f32, FloatSums> for Fpu {
    /// s0 is the previous reading, s3 to s5 are the run's sums, and s6 is the origin.
    #[inline(never)]
    fn add_sums(sums: &mut [FloatSums], origins: &[f32], readings: &[f32], rows: u16) {
        let channels = usize::from(sums.len() as u16);
        if usize::from(rows) * channels > readings.len() {
            return;
        }
        for ((sums, origin), first) in sums.iter_mut().zip(origins).zip(0..channels) {
            // SAFETY: it reads one reading of each row, and changes the first six fields of the sums.
            unsafe {
                fpu_asm!(
                "vldm {sums}, {{s0-s5}}",
                "vldr s6, [{origin}]",
                "vmov r4, r5, s1, s2",
                "lsrs r2, #1",
                "bcc 2f",
                "ldr r0, [{next}]",
                "add {next}, {stride}",
                "vmov s8, r0",
                "vsub.f32 s10, s8, s6",
                "vsub.f32 s12, s8, s0",
                "vmul.f32 s14, s10, s10",
                "vabs.f32 s12, s12",
                "vadd.f32 s3, s3, s10",
                "vadd.f32 s4, s4, s12",
                "vadd.f32 s5, s5, s14",
                "vmov.f32 s0, s8",
                extremes!("r0"),
                "2: cmp r2, #0",
                "beq 4f",
                "3: ldr r0, [{next}]",
                "ldr r1, [{next}, {stride}]",
                "add {next}, {next}, {stride}, lsl #1",
                "vmov s8, s9, r0, r1",
                "vsub.f32 s10, s8, s6",
                "vsub.f32 s12, s8, s0",
                "vsub.f32 s11, s9, s6",
                "vsub.f32 s13, s9, s8",
                "vmul.f32 s14, s10, s10",
                "vabs.f32 s12, s12",
                "vadd.f32 s3, s3, s10",
                "vadd.f32 s4, s4, s12",
                "vadd.f32 s5, s5, s14",
                "vmul.f32 s15, s11, s11",
                "vabs.f32 s13, s13",
                "vadd.f32 s3, s3, s11",
                "vadd.f32 s4, s4, s13",
                "vadd.f32 s5, s5, s15",
                "vmov.f32 s0, s9",
                extremes!("r0"),
                extremes!("r1"),
                "subs r2, #1",
                "bne 3b",
                "4: vmov s1, s2, r4, r5",
                "vstm {sums}, {{s0-s5}}",
                sums = in(reg) sums,
                origin = in(reg) origin,
                next = inout(reg) readings.as_ptr().wrapping_add(first) => _,
                stride = in(reg) 4 * channels,
                inout("r2") u32::from(rows) => _,
                out("r0") _, out("r1") _, out("r3") _, out("r4") _, out("r5") _,
                );
            }
        }
    }

    /// s0 to s7 are the four quarters' samples, s8 to s11 their twiddles, s30 the origin and s31 the sum.
    #[inline(never)]
    fn first_pass(early: &[f32], late: &[f32], log2: u32, values: &mut [Bin]) -> f32 {
        let Some(step) =
            fft::step(log2, values.len()).filter(|_| early.len().min(late.len()) >= values.len())
        else {
            return 0.0;
        };
        let (quarter, mut sum) = (values.len() / 2, 0_u32);
        // SAFETY: `step` has checked the lengths, and so the angles and the mirrored places.
        unsafe {
            fpu_asm!(
                "vldr s30, [{third}]",
                "vmov s31, {sum}",
                "2: ldrb {sum}, [{mirrored}], #1",
                "vldm {first}!, {{s0-s1}}",
                "vldm {third}!, {{s2-s3}}",
                "vldm {second}!, {{s4-s5}}",
                "vldm {fourth}!, {{s6-s7}}",
                "vldr d4, [{twiddles}]",
                "add {twiddles}, {step}",
                "lsr {sum}, {places}",
                "vldr d5, [{twiddles}]",
                "add {twiddles}, {step}",
                "add {sum}, {values}, {sum}, lsl #5",
                ".irp sample, s0, s1, s2, s3, s4, s5, s6, s7",
                "vsub.f32 \\sample, \\sample, s30",
                ".endr",
                "vadd.f32 s12, s0, s2",
                "vadd.f32 s13, s1, s3",
                "vadd.f32 s14, s4, s6",
                "vadd.f32 s15, s5, s7",
                "vadd.f32 s31, s31, s12",
                "vsub.f32 s0, s0, s2",
                "vsub.f32 s1, s1, s3",
                "vadd.f32 s31, s31, s14",
                "vsub.f32 s4, s4, s6",
                "vsub.f32 s5, s5, s7",
                "vadd.f32 s31, s31, s13",
                "vmul.f32 s2, s0, s8",
                "vmul.f32 s3, s1, s10",
                "vadd.f32 s31, s31, s15",
                "vmul.f32 s6, s4, s9",
                "vmul.f32 s7, s5, s11",
                "vmul.f32 s16, s12, s8",
                "vmul.f32 s17, s13, s10",
                "vmul.f32 s18, s14, s9",
                "vmul.f32 s19, s15, s11",
                "vadd.f32 s12, s12, s2",
                "vadd.f32 s13, s13, s3",
                "vsub.f32 s14, s14, s6",
                "vsub.f32 s15, s15, s7",
                "vadd.f32 s0, s0, s16",
                "vadd.f32 s1, s1, s17",
                "vsub.f32 s4, s4, s18",
                "vsub.f32 s5, s5, s19",
                "vadd.f32 s16, s12, s14",
                "vadd.f32 s17, s13, s15",
                "vadd.f32 s18, s0, s5",
                "vsub.f32 s19, s1, s4",
                "vsub.f32 s20, s12, s14",
                "vsub.f32 s21, s13, s15",
                "vsub.f32 s22, s0, s5",
                "vadd.f32 s23, s1, s4",
                "subs {left}, #2",
                "vstm {sum}, {{s16-s23}}",
                "bne 2b",
                "vmov {sum}, s31",
                first = inout(reg) early.as_ptr() => _,
                second = inout(reg) early.as_ptr().wrapping_add(quarter) => _,
                third = inout(reg) late.as_ptr() => _,
                fourth = inout(reg) late.as_ptr().wrapping_add(quarter) => _,
                twiddles = inout(reg) FLOAT.quarter.as_ptr() => _,
                step = in(reg) size_of::<Bin>() * step,
                mirrored = inout(reg) fft::MIRRORED.as_ptr() => _,
                places = in(reg) TURN.ilog2().wrapping_sub(log2),
                values = in(reg) values.as_mut_ptr(),
                left = inout(reg) quarter => _,
                sum = inout(reg) sum,
            );
        }
        f32::from_bits(sum)
    }

    /// s0 to s7 are the four values, and s26 to s31 the twiddles that all groups share.
    #[inline(never)]
    fn radix_4<const LEN: usize>(values: &mut [Bin]) {
        let groups @ [_, ..] = values.as_chunks_mut::<LEN>().0.as_chunks_mut::<4>().0 else {
            return;
        };
        let span = groups.as_mut_ptr_range();
        for (index, triple) in FLOAT.triples.iter().step_by(TURN / 16 / LEN).enumerate() {
            // SAFETY: `index` is under `LEN`, and it takes that value of each quarter of each group.
            unsafe {
                fpu_asm!(
                "vldm {triple}, {{s26-s31}}",
                "2: vldr d0, [{next}]",
                "vldr d1, [{next}, #{apart}]",
                "vldr d2, [{next}, #2 * {apart}]",
                "vldr d3, [{next}, #3 * {apart}]",
                "vmul.f32 s8, s4, s26",
                "vmul.f32 s9, s5, s27",
                "vmul.f32 s10, s5, s26",
                "vmul.f32 s11, s4, s27",
                "vmul.f32 s12, s6, s30",
                "vmul.f32 s13, s7, s31",
                "vmul.f32 s14, s7, s30",
                "vmul.f32 s15, s6, s31",
                "vmul.f32 s16, s2, s28",
                "vmul.f32 s17, s3, s29",
                "vmul.f32 s18, s3, s28",
                "vmul.f32 s19, s2, s29",
                "vadd.f32 s4, s8, s9",
                "vsub.f32 s5, s10, s11",
                "vadd.f32 s6, s12, s13",
                "vsub.f32 s7, s14, s15",
                "vadd.f32 s2, s16, s17",
                "vsub.f32 s3, s18, s19",
                "vadd.f32 s8, s4, s6",
                "vadd.f32 s9, s5, s7",
                "vsub.f32 s10, s4, s6",
                "vsub.f32 s11, s5, s7",
                "vadd.f32 s12, s0, s2",
                "vadd.f32 s13, s1, s3",
                "vsub.f32 s14, s0, s2",
                "vsub.f32 s15, s1, s3",
                "vsub.f32 s0, s14, s8",
                "vsub.f32 s1, s15, s9",
                "vsub.f32 s2, s12, s11",
                "vadd.f32 s3, s13, s10",
                "vadd.f32 s4, s14, s8",
                "vadd.f32 s5, s15, s9",
                "vadd.f32 s6, s12, s11",
                "vsub.f32 s7, s13, s10",
                "vstr d0, [{next}]",
                "vstr d1, [{next}, #{apart}]",
                "vstr d2, [{next}, #2 * {apart}]",
                "vstr d3, [{next}, #3 * {apart}]",
                "add {next}, #4 * {apart}",
                "cmp {next}, {end}",
                "blo 2b",
                triple = in(reg) triple,
                next = inout(reg) span.start.cast::<Bin>().wrapping_add(index) => _,
                end = in(reg) span.end,
                apart = const LEN * size_of::<Bin>(),
                );
            }
        }
    }

    #[inline(never)]
    fn radix_2(values: &mut [Bin], log2: u32) {
        let Some(step) = fft::step(log2, values.len()) else {
            return;
        };
        let (start, quarter) = (values.as_mut_ptr(), values.len() / 4);
        // SAFETY: `step` has checked the length, and so the angles.
        unsafe {
            fpu_asm!(
                "2: vldr d4, [{twiddles}]",
                "vldr d0, [{a}]",
                "vldr d1, [{b}]",
                "vldr d2, [{c}]",
                "vldr d3, [{d}]",
                "add {twiddles}, {step}",
                "vmul.f32 s10, s4, s8",
                "vmul.f32 s11, s5, s9",
                "vmul.f32 s12, s5, s8",
                "vmul.f32 s13, s4, s9",
                "vmul.f32 s14, s6, s8",
                "vmul.f32 s15, s7, s9",
                "vmul.f32 s8, s7, s8",
                "vmul.f32 s9, s6, s9",
                "vadd.f32 s10, s10, s11",
                "vsub.f32 s11, s12, s13",
                "vadd.f32 s12, s14, s15",
                "vsub.f32 s13, s8, s9",
                "vadd.f32 s4, s0, s10",
                "vadd.f32 s5, s1, s11",
                "vsub.f32 s0, s0, s10",
                "vsub.f32 s1, s1, s11",
                "vadd.f32 s6, s2, s13",
                "vsub.f32 s7, s3, s12",
                "vsub.f32 s2, s2, s13",
                "vadd.f32 s3, s3, s12",
                "vstm {a}!, {{s0-s1}}",
                "vstm {b}!, {{s2-s3}}",
                "vstm {c}!, {{s4-s5}}",
                "vstm {d}!, {{s6-s7}}",
                "subs {left}, #1",
                "bne 2b",
                a = inout(reg) start => _,
                b = inout(reg) start.wrapping_add(quarter) => _,
                c = inout(reg) start.wrapping_add(2 * quarter) => _,
                d = inout(reg) start.wrapping_add(3 * quarter) => _,
                twiddles = inout(reg) FLOAT.quarter.as_ptr() => _,
                step = in(reg) 2 * size_of::<Bin>() * step,
                left = inout(reg) quarter => _,
            );
        }
    }

    /// s14 is the leak, and 0 after the first turn.
    #[inline(never)]
    fn unpack(inner: &mut [Bin], log2: u32, leak: f32, _: &mut [f32; 2]) {
        let Some(step) = fft::step(log2, inner.len() + 1) else {
            return;
        };
        let span = inner.as_mut_ptr_range();
        // SAFETY: `step` has checked the length, which is odd and at least 3, and so the angles.
        unsafe {
            fpu_asm!(
                "2: add {twiddles}, {step}",
                "vmov s14, {leak}",
                "vldr d0, [{low}]",
                "vldmdb {high}!, {{s2-s3}}",
                "vldr d2, [{twiddles}]",
                "mov {leak}, #0",
                "vadd.f32 s6, s1, s3",
                "vsub.f32 s7, s2, s0",
                "vadd.f32 s0, s0, s2",
                "vsub.f32 s1, s1, s3",
                "vmul.f32 s8, s6, s4",
                "vmul.f32 s9, s7, s5",
                "vmul.f32 s10, s7, s4",
                "vmul.f32 s11, s6, s5",
                "vadd.f32 s8, s8, s9",
                "vsub.f32 s9, s10, s11",
                "vsub.f32 s2, s0, s8",
                "vsub.f32 s3, s1, s9",
                "vadd.f32 s0, s0, s8",
                "vadd.f32 s1, s1, s9",
                "vadd.f32 s2, s2, s14",
                "vmul.f32 s0, s0, s0",
                "vmul.f32 s1, s1, s1",
                "vmul.f32 s2, s2, s2",
                "vmul.f32 s3, s3, s3",
                "vadd.f32 s0, s0, s1",
                "vadd.f32 s2, s2, s3",
                "vstr s0, [{high}]",
                "vstr s2, [{low}]",
                "add {low}, #8",
                "subs {left}, #1",
                "bne 2b",
                low = inout(reg) span.start => _,
                high = inout(reg) span.end => _,
                twiddles = inout(reg) FLOAT.quarter.as_ptr() => _,
                step = in(reg) size_of::<Bin>() * step,
                leak = inout(reg) leak.to_bits() => _,
                left = inout(reg) inner.len() / 2 => _,
            );
        }
    }

    /// After its first bin a band takes one, then two, and then four a turn, as the bits of their number say.
    #[inline(never)]
    fn add_powers(bins: &[Bin], edges: &[u8], sums: &mut [f32]) {
        let (Some((&start, ends)), bands @ 1..) = (
            edges.split_first(),
            sums.len().min(edges.len().wrapping_sub(1)),
        ) else {
            return;
        };
        // SAFETY: there are that many ends and sums, and it stops at a band that is empty or lies past the bins.
        unsafe {
            core::arch::asm!(
                "2: ldrb {end}, [{ends}], #1",
                "add {next}, {bins}, {start}, lsl #3",
                "cmp {end}, {len}",
                "bhi 7f",
                "subs {start}, {end}, {start}",
                "bls 7f",
                "vldr s0, [{next}]",
                "subs {start}, #1",
                "lsrs {start}, #1",
                "bcc 3f",
                "vldr s1, [{next}, #8]",
                "add {next}, #8",
                "vadd.f32 s0, s0, s1",
                "3: lsrs {start}, #1",
                "bcc 4f",
                "vldr s1, [{next}, #8]",
                "vadd.f32 s0, s0, s1",
                "vldr s1, [{next}, #16]",
                "add {next}, #16",
                "vadd.f32 s0, s0, s1",
                "4: beq 6f",
                "5: .irp at, 8, 16, 24, 32",
                "vldr s1, [{next}, #\\at]",
                "vadd.f32 s0, s0, s1",
                ".endr",
                "adds {next}, #32",
                "subs {start}, #1",
                "bne 5b",
                "6: vldr s1, [{sums}]",
                "vadd.f32 s0, s1, s0",
                "mov {start}, {end}",
                "subs {bands}, #1",
                "vstm {sums}!, {{s0}}",
                "bne 2b",
                "7:",
                bins = in(reg) bins.as_ptr(),
                len = in(reg) bins.len(),
                ends = inout(reg) ends.as_ptr() => _,
                sums = inout(reg) sums.as_mut_ptr() => _,
                bands = inout(reg) bands => _,
                start = inout(reg) u32::from(start) => _,
                end = out(reg) _,
                next = out(reg) _,
                out("d0") _,
                options(nostack),
            );
        }
    }
}
