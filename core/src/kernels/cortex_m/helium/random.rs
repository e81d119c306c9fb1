//! The random words behind the noise, for both number types.
//!
//! Each particle has its own xoshiro128++ generator. Four are seeded or stepped at once, one to a lane.

use core::mem::MaybeUninit;

use crate::math::{Key, SCRAMBLERS, Streams};

/// One step of xoshiro128++ on the state in q0 to q3. It changes q7.
macro_rules! next_words {
    ($word:literal) => {
        concat!(
            "vadd.i32 q7, q0, q3\n",
            concat!("vshl.i32 ", $word, ", q7, #7\n"),
            concat!("vsri.32 ", $word, ", q7, #25\n"),
            concat!("vadd.i32 ", $word, ", ", $word, ", q0\n"),
            "veor q2, q2, q0\n",
            "veor q7, q3, q1\n",
            "veor q0, q0, q7\n",
            "vshl.i32 q3, q7, #11\n",
            "vsri.32 q3, q7, #21\n",
            "vshl.i32 q7, q1, #9\n",
            "veor q1, q1, q2\n",
            "veor q2, q2, q7\n",
        )
    };
}

/// The streams that [`Key::seed`] gives the sixteen particles from `first` on.
#[inline(always)]
pub fn seed<'a>(key: &Key, first: usize, place: &'a mut MaybeUninit<Streams>) -> &'a mut Streams {
    // SAFETY: each of the key's four words fills a quarter of the streams.
    unsafe {
        helium_asm!(
            "dls lr, lr",
            "2:",
            "ldr r0, [{key}], #4",
            "add r0, {first}",
            ".rept 4",
            "vidup.u32 q0, r0, #1",
            "vshr.u32 q1, q0, #16; veor q0, q0, q1",
            "vmul.i32 q0, q0, {early}",
            "vshr.u32 q1, q0, #13; veor q0, q0, q1",
            "vmul.i32 q0, q0, {late}",
            "vshr.u32 q1, q0, #16; veor q0, q0, q1",
            "vstrw.32 q0, [{streams}], #16",
            ".endr",
            "le lr, 2b",
            key = inout(reg) key.words() => _,
            first = in(reg) first,
            early = in(reg) SCRAMBLERS[0],
            late = in(reg) SCRAMBLERS[1],
            streams = inout(reg) place.as_mut_ptr() => _,
            inout("lr") key.words().len() => _,
            out("r0") _,
        );
        place.assume_init_mut()
    }
}
