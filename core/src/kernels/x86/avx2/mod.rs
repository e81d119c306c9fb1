//! AVX2, with FMA and BMI2: sixteen vector registers of 256 bits.

pub mod f32;
pub mod i16;
mod random;

cpufeatures::new!(extensions, "avx2", "fma", "bmi2");

/// Only [`Avx2::detect`] makes one, so having it proves that the processor has AVX2, FMA and BMI2.
#[derive(Clone, Copy)]
pub struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<&'static Self> {
        extensions::get().then_some(&Self(()))
    }
}
