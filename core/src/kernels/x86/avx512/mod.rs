//! AVX-512F: thirty-two vector registers of 512 bits. `i16` uses AVX2's loops on such a processor.

pub mod f32;

use super::avx2::Avx2;

cpufeatures::new!(extensions, "avx512f");

/// Only [`Avx512::detect`] makes one, so having it proves that the processor has AVX-512F, and all
/// that [`Avx2`] needs.
#[derive(Clone, Copy)]
pub struct Avx512(());

impl Avx512 {
    pub fn detect() -> Option<&'static Self> {
        (Avx2::detect().is_some() && extensions::get()).then_some(&Self(()))
    }
}
