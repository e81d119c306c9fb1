//! The random words behind the noise, for both number types.
//!
//! Each particle has its own xoshiro128++ generator. All sixteen are seeded or stepped at once.

use core::mem::MaybeUninit;

use super::row_type;
use crate::math::{Key, LANES, SCRAMBLERS, Streams};

/// Lines for one step of xoshiro128++, whose state is v16, v20, v24 and v28. They overwrite v12.
#[rustfmt::skip]
macro_rules! next_words {
    ($words:literal) => {
        concat!(
            "vadd.vv v12, v16, v28\n",
            "vsll.vi ", $words, ", v12, 7\n",
            "vsrl.vi v12, v12, 25\n",
            "vor.vv v12, v12, ", $words, "\n",
            "vadd.vv ", $words, ", v12, v16\n",
            "vsll.vi v12, v20, 9\n",
            "vxor.vv v24, v24, v16\n",
            "vxor.vv v28, v28, v20\n",
            "vxor.vv v20, v20, v24\n",
            "vxor.vv v16, v16, v28\n",
            "vxor.vv v24, v24, v12\n",
            "vsll.vi v12, v28, 11\n",
            "vsrl.vi v28, v28, 21\n",
            "vor.vv v28, v28, v12\n",
        )
    };
}

/// Lines that load or store the generators' state.
#[rustfmt::skip]
macro_rules! move_state {
    ($instruction:literal) => {
        concat!(
            ".irp n, 16, 20, 24, 28\n",
            "addi {scratch}, {streams}, 16 * (\\n - 16)\n",
            $instruction, " v\\n, ({scratch})\n",
            ".endr",
        )
    };
}

/// The streams that [`Key::seed`] gives the sixteen particles from `first` on.
#[inline(always)]
pub fn seed<'a>(key: &Key, first: usize, place: &'a mut MaybeUninit<Streams>) -> &'a mut Streams {
    // SAFETY: each of the key's four words fills a quarter of the streams.
    unsafe {
        vector_asm!(
            "vsetvl zero, {lanes}, {row_type}",
            "vid.v v8",
            "vadd.vx v8, v8, {word}",
            ".irp at, 0, 4, 8, 12",
            "lw {word}, \\at({key})",
            "vadd.vx v0, v8, {word}",
            "vsrl.vi v4, v0, 16; vxor.vv v0, v0, v4",
            "vmul.vx v0, v0, {early}",
            "vsrl.vi v4, v0, 13; vxor.vv v0, v0, v4",
            "vmul.vx v0, v0, {late}",
            "vsrl.vi v4, v0, 16; vxor.vv v0, v0, v4",
            "vse32.v v0, ({streams})",
            "addi {streams}, {streams}, 64",
            ".endr";
            lanes = in(reg) LANES,
            row_type = in(reg) row_type(),
            word = inout(reg) first => _,
            key = in(reg) key.words(),
            early = in(reg) SCRAMBLERS[0],
            late = in(reg) SCRAMBLERS[1],
            streams = inout(reg) place.as_mut_ptr() => _,
        );
        place.assume_init_mut()
    }
}
