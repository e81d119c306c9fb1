//! A window's sums and Fourier transform, on eight readings or four complex values at once.
//!
//! VMULH keeps the top of a product, so with a twiddle in the high half of a lane it gives SMULWB's bits.

use core::marker::PhantomData;

use super::is_present;
use crate::kernels::Signal;
use crate::kernels::portable::fft;
use crate::kernels::sums::IntegerSums;
use crate::math::twiddles::{FIXED, TURN};
use crate::math::{Fixed, Long};

type Bin = [Fixed; 2];

/// These loops, and those of `K` for a chip with no Helium, for short runs, and for the running sums of powers.
pub struct Vectors<K>(PhantomData<K>);

/// The readings of one channel in a vector.
const ROWS: usize = 8;

/// For each four butterflies of radix 4, the cosines and then the sines of θ, 3θ and 2θ, in the lanes' high
/// halves. Those for transforms of 4 come first, and then those for 16.
static TRIPLES: [[[i32; 4]; 6]; 5] = {
    let (mut all, mut cell) = ([[[0; 4]; 6]; 5], 0);
    while cell < 5 * 6 * 4 {
        let (quad, vector, lane) = (cell / 24, cell / 4 % 6, cell % 4);
        let index = if quad == 0 {
            4 * lane
        } else {
            4 * (quad - 1) + lane
        };
        let twiddle = FIXED.triples[index][[0, 2, 1][vector / 2]];
        all[quad][vector][lane] = if vector % 2 == 0 {
            twiddle << 16
        } else {
            twiddle & !0xffff
        };
        cell += 1;
    }
    all
};

/// Lines that load four complex values from `$at`, or store them, with the real parts in `$re`.
#[rustfmt::skip]
macro_rules! complex {
    ($verb:literal, $re:literal, $im:literal, $at:literal) => {
        concat!(
            "v", $verb, "20.32 {{", $re, ", ", $im, "}}, [{", $at, "}]\n",
            "v", $verb, "21.32 {{", $re, ", ", $im, "}}, [{", $at, "}]",
        )
    };
}

/// Lines that rotate `$re` and `$im` by the next two vectors of `{twiddles}`. They change `$spare`, q6 and q7.
#[rustfmt::skip]
macro_rules! rotate {
    ($re:literal, $im:literal, $spare:literal) => {
        concat!(
            "vldrw.u32 q6, [{twiddles}], #16\n",
            "vmulh.s32 ", $spare, ", ", $re, ", q6\n",
            "vldrw.u32 q7, [{twiddles}], #16\n",
            "vmulh.s32 q6, ", $im, ", q6\n",
            "vmulh.s32 ", $im, ", ", $im, ", q7\n",
            "vmulh.s32 q7, ", $re, ", q7\n",
            "vadd.i32 ", $re, ", ", $spare, ", ", $im, "\n",
            "vsub.i32 ", $im, ", q6, q7",
        )
    };
}

/// Lines that gather four of `{twiddles}`, `{step}` apart. The cosines go to q6, and the sines to q7.
macro_rules! gather_twiddles {
    () => {
        "vldrw.u32 q6, [{lanes}]
         vmul.i32 q6, q6, {step}
         vldrw.u32 q7, [{twiddles}, q6, uxtw #2]
         vshl.i32 q6, q7, #16
         vshr.s32 q7, q7, #16
         vshl.i32 q7, q7, #16"
    };
}

/// Lines that taper the four samples at r0 and the four at r1, and leave their sums and gaps. A widening load
/// takes only a low register.
#[rustfmt::skip]
macro_rules! windowed {
    ($sum:literal, $gap:literal, $twiddle:literal, $join:literal) => {
        concat!(
            "vldrh.s32 q4, [r0]\n",
            "vldrh.s32 q5, [r1]\n",
            "vadd.i32 ", $sum, ", q4, q5\n",
            "vsub.i32 ", $gap, ", q4, q5\n",
            "vshl.i32 ", $sum, ", ", $sum, ", #8\n",
            "vshl.i32 ", $gap, ", ", $gap, ", #8\n",
            "vadd.i32 ", $sum, ", ", $sum, ", {origin}\n",
            "vshr.s32 q4, ", $sum, ", #2\n",
            "vaddva.s32 r12, q4\n",
            "vmulh.s32 q4, ", $gap, ", ", $twiddle, "\n",
            "vmulh.s32 q5, ", $sum, ", ", $twiddle, "\n",
            "vshr.s32 ", $sum, ", ", $sum, ", #1\n",
            "vshr.s32 ", $gap, ", ", $gap, ", #1\n",
            $join, " ", $sum, ", ", $sum, ", q4\n",
            $join, " ", $gap, ", ", $gap, ", q5",
        )
    };
}

static LANES: [u32; 4] = [0, 1, 2, 3];

impl<K: Signal<i16, IntegerSums>> Signal<i16, IntegerSums> for Vectors<K> {
    #[inline(never)]
    fn add_sums(sums: &mut [IntegerSums], origins: &[i16], readings: &[i16], rows: u16) {
        let (channels, count) = (sums.len(), usize::from(rows));
        if count < ROWS / 2
            || channels * ROWS > u16::MAX.into()
            || count * channels > readings.len()
            || !is_present()
        {
            return K::add_sums(sums, origins, readings, rows);
        }
        for (channel, sums) in sums.iter_mut().enumerate() {
            // SAFETY: the loop's predicate keeps it to this channel's reading of each row, and it changes the
            // first fields of the sums.
            unsafe {
                helium_asm!(
                    "movs r0, #0",
                    "vidup.u16 q2, r0, #1",
                    "vmul.i16 q2, q2, {channels}",
                    "ldrh r0, [{sums}]", // previous
                    "ldrh r1, [{sums}, #4]", // least
                    "ldrh r5, [{sums}, #8]", // most
                    "ldrd r4, r12, [{sums}, #12]", // the run's sums
                    "ldrd r2, r3, [{sums}, #20]", // squares
                    "dlstp.16 lr, lr",
                    "2: vldrh.u16 q0, [{next}, q2, uxtw #1]",
                    "add {next}, {next}, {channels}, lsl #4",
                    "vminv.s16 r1, q0",
                    "vmov q1, q0",
                    "vmaxv.s16 r5, q0",
                    "vshlc q1, r0, #16",
                    "vaddva.s16 r4, q0",
                    "vmax.s16 q1, q1, q0",
                    "vmlaldava.s16 r2, r3, q0, q0",
                    "vaddva.s16 r12, q1",
                    "letp lr, 2b",
                    "ldrh r0, [{last}]",
                    "strh r0, [{sums}]",
                    "strh r1, [{sums}, #4]",
                    "strh r5, [{sums}, #8]",
                    "strd r4, r12, [{sums}, #12]",
                    "strd r2, r3, [{sums}, #20]",
                    sums = in(reg) sums,
                    channels = in(reg) channels,
                    next = inout(reg) readings.as_ptr().add(channel) => _,
                    last = in(reg) readings.as_ptr().add((count - 1) * channels + channel),
                    inout("lr") count => _,
                    out("r0") _, out("r1") _, out("r2") _, out("r3") _, out("r4") _, out("r5") _, out("r12") _,
                );
            }
        }
    }

    /// A turn makes two groups, which lie half of the values apart. Their real and imaginary parts alternate.
    #[inline(never)]
    fn first_pass(early: &[i16], late: &[i16], log2: u32, values: &mut [Bin]) -> Fixed {
        let (len, is_whole) = (values.len(), early.len().min(late.len()) >= values.len());
        let (Some(step), 8.., true) = (fft::step(log2, len), len, is_whole && is_present()) else {
            return K::first_pass(early, late, log2, values);
        };
        let (places, half) = (TURN.ilog2() - log2, 4 * len as u32);
        let offsets = [0, 4, half, half + 4];
        let (origin, mut total) = (late.first().map_or(0, |&own| i32::from(own) * -512), 0);
        for (turn, mirrored) in fft::MIRRORED.iter().step_by(2).take(len / 8).enumerate() {
            // SAFETY: `step` has checked the lengths, and so the angles and the mirrored places.
            unsafe {
                helium_asm!(
                    gather_twiddles!(),
                    windowed!("q0", "q1", "q6", "vadd.i32"),
                    "add r0, {len}; add r1, {len}",
                    windowed!("q2", "q3", "q7", "vsub.i32"),
                    "vldrw.u32 q7, [{offsets}]",
                    "vadd.i32 q4, q0, q2; vstrw.32 q4, [{group}, q7]; adds {group}, #8",
                    "vcadd.i32 q4, q1, q3, #270; vstrw.32 q4, [{group}, q7]; adds {group}, #8",
                    "vsub.i32 q4, q0, q2; vstrw.32 q4, [{group}, q7]; adds {group}, #8",
                    "vcadd.i32 q4, q1, q3, #90; vstrw.32 q4, [{group}, q7]",
                    group = inout(reg) values.as_mut_ptr().add(4 * (usize::from(*mirrored) >> places)) => _,
                    twiddles = in(reg) FIXED.quarter.as_ptr().add(4 * turn * step),
                    lanes = in(reg) &LANES,
                    offsets = in(reg) &offsets,
                    step = in(reg) step,
                    len = in(reg) len,
                    origin = in(reg) origin,
                    inout("r0") early.as_ptr().add(4 * turn) => _,
                    inout("r1") late.as_ptr().add(4 * turn) => _,
                    inout("r12") total,
                );
            }
        }
        Fixed(total)
    }

    #[inline(never)]
    fn radix_4<const LEN: usize>(values: &mut [Bin]) {
        const { assert!(LEN == 4 || LEN == 16) };
        if !is_present() {
            return K::radix_4::<LEN>(values);
        }
        for group in values.as_chunks_mut::<LEN>().0.as_chunks_mut::<4>().0 {
            let [a, b, c, d] = group.each_mut().map(|part| part.as_mut_ptr());
            for (quad, twiddles) in TRIPLES[LEN / 16..][..LEN / 4].iter().enumerate() {
                // SAFETY: each of the four parts has these four values.
                unsafe {
                    helium_asm!(
                        complex!("ld", "q0", "q1", "c"),
                        rotate!("q0", "q1", "q4"),
                        complex!("ld", "q2", "q3", "d"),
                        rotate!("q2", "q3", "q4"),
                        "vadd.i32 q4, q0, q2; vadd.i32 q5, q1, q3", // their sum
                        "vsub.i32 q0, q0, q2; vsub.i32 q1, q1, q3", // and their gap
                        "vstrw.32 q1, [{d}]", // waits for a register
                        complex!("ld", "q2", "q3", "b"),
                        rotate!("q2", "q3", "q1"),
                        complex!("ld", "q6", "q7", "a"),
                        "vshr.s32 q6, q6, #1; vshr.s32 q7, q7, #1",
                        "vadd.i32 q1, q6, q2; vsub.i32 q6, q6, q2",
                        "vadd.i32 q2, q7, q3; vsub.i32 q7, q7, q3",
                        "vadd.i32 q3, q6, q4; vsub.i32 q6, q6, q4",
                        "vadd.i32 q4, q7, q5; vsub.i32 q7, q7, q5",
                        complex!("st", "q3", "q4", "c"),
                        complex!("st", "q6", "q7", "a"),
                        "vldrw.u32 q3, [{d}]",
                        "vsub.i32 q4, q1, q3; vadd.i32 q5, q2, q0",
                        "vadd.i32 q6, q1, q3; vsub.i32 q7, q2, q0",
                        complex!("st", "q4", "q5", "b"),
                        complex!("st", "q6", "q7", "d"),
                        a = in(reg) a.add(4 * quad),
                        b = in(reg) b.add(4 * quad),
                        c = in(reg) c.add(4 * quad),
                        d = in(reg) d.add(4 * quad),
                        twiddles = inout(reg) twiddles.as_ptr() => _,
                    );
                }
            }
        }
    }

    #[inline(never)]
    fn radix_2(values: &mut [Bin], log2: u32) {
        let quarter = values.len() / 4;
        let (Some(step), 4.., true) = (fft::step(log2, values.len()), quarter, is_present()) else {
            return K::radix_2(values, log2);
        };
        // Lines that leave `$high`, rotated, in q4 and q5, and half of `$low` in q0 and q1.
        macro_rules! pair {
            ($low:literal, $high:literal) => {
                concat!(
                    complex!("ld", "q0", "q1", $high),
                    "\n vmulh.s32 q4, q0, q6\n vmulh.s32 q2, q1, q7\n vadd.i32 q4, q4, q2",
                    "\n vmulh.s32 q5, q1, q6\n vmulh.s32 q2, q0, q7\n vsub.i32 q5, q5, q2\n",
                    complex!("ld", "q0", "q1", $low),
                    "\n vshr.s32 q0, q0, #1\n vshr.s32 q1, q1, #1",
                )
            };
        }
        for index in (0..quarter).step_by(4) {
            // SAFETY: `step` has checked the length, and so the angles. Each quarter is whole vectors.
            unsafe {
                let first = values.as_mut_ptr().add(index);
                helium_asm!(
                    gather_twiddles!(),
                    pair!("a", "c"),
                    "vadd.i32 q2, q0, q4; vadd.i32 q3, q1, q5",
                    "vsub.i32 q0, q0, q4; vsub.i32 q1, q1, q5",
                    complex!("st", "q2", "q3", "c"),
                    complex!("st", "q0", "q1", "a"),
                    pair!("b", "d"),
                    "vsub.i32 q2, q0, q5; vadd.i32 q3, q1, q4",
                    "vadd.i32 q0, q0, q5; vsub.i32 q1, q1, q4",
                    complex!("st", "q2", "q3", "b"),
                    complex!("st", "q0", "q1", "d"),
                    a = in(reg) first,
                    b = in(reg) first.add(quarter),
                    c = in(reg) first.add(2 * quarter),
                    d = in(reg) first.add(3 * quarter),
                    twiddles = in(reg) FIXED.quarter.as_ptr().add(2 * step * index),
                    lanes = in(reg) &LANES,
                    step = in(reg) 2 * step,
                );
            }
        }
    }

    #[inline(always)]
    fn unpack(inner: &mut [Bin], log2: u32, leak: Fixed, sums: &mut [Long; 2]) {
        K::unpack(inner, log2, leak, sums);
    }
}
