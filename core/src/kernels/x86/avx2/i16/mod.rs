//! The `i16` loops for AVX2. A row is one vector, and its 32-bit sums are two.

mod elementwise;
mod product;
mod update;

use core::arch::x86_64::*;
use core::mem::MaybeUninit;

use crate::kernels::Row;
use crate::kernels::x86::avx2::Avx2;
pub use elementwise::{chain, narrow, scale, score, tanh};
pub use product::sum;
pub use update::{diffuse, drift, widen};

pub const NAME: &str = "avx2";
/// The most rows whose sums wait on the stack at once, at 64 bytes each.
pub const BLOCK_ROWS: usize = 16;
/// The rows that one [`Sums`] holds.
pub const SUMS_ROWS: usize = 1;
/// `scale` takes a multiple of this many values.
pub const SCALED_TOGETHER: usize = 8;

/// Lanes 0 to 3 and 8 to 11, and then the others: the order that unpacking a row gives, and that
/// packing undoes.
pub type Sums = [__m256i; 2];
/// Room for the sums of one block.
pub type Scratch = [MaybeUninit<Sums>; BLOCK_ROWS / SUMS_ROWS];

pub fn is_present() -> bool {
    Avx2::detect().is_some()
}

#[inline(always)]
fn load(row: &Row<i16>) -> __m256i {
    bytemuck::cast(*row)
}

/// Each lane of `low` with that of `high`, as the two halves of a word.
#[inline]
#[target_feature(enable = "avx2")]
fn interleave(low: __m256i, high: __m256i) -> Sums {
    [
        _mm256_unpacklo_epi16(low, high),
        _mm256_unpackhi_epi16(low, high),
    ]
}

/// From the order of [`Sums`] to that of the lanes, or back.
#[inline]
#[target_feature(enable = "avx2")]
fn reorder([first, second]: Sums) -> Sums {
    [
        _mm256_permute2x128_si256::<0x20>(first, second),
        _mm256_permute2x128_si256::<0x31>(first, second),
    ]
}

/// Saturates each lane's word.
#[inline]
#[target_feature(enable = "avx2")]
fn pack([first, second]: Sums) -> Row<i16> {
    bytemuck::cast(_mm256_packs_epi32(first, second))
}

#[inline]
#[target_feature(enable = "avx2")]
fn round_shift<const BITS: i32>(words: __m256i) -> __m256i {
    _mm256_srai_epi32::<BITS>(_mm256_add_epi32(words, _mm256_set1_epi32(1 << (BITS - 1))))
}

/// `each` of both halves. `array::map` would not be inlined into code that has the feature.
#[inline(always)]
fn both(mut each: impl FnMut(usize) -> __m256i) -> Sums {
    [each(0), each(1)]
}
