//! Loops for x86-64. The processor is asked at run time which extensions it has.

#![allow(unsafe_code)]

pub mod avx2;
pub mod avx512;
pub mod lookup;

use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

pub use avx2::i16 as vector_loops;

/// Starts to load the cache line at `address`. It is only a hint, so any address will do.
#[inline(always)]
fn prefetch<T>(address: *const T) {
    // SAFETY: every x86-64 processor has SSE.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
}
