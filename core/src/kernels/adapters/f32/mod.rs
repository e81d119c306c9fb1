//! The adapters for `f32`: one for a PC's vector unit, and one for any microcontroller.

#[cfg(tuned_f32)]
pub mod chip;
#[cfg(any(
    target_arch = "x86_64",
    all(target_arch = "aarch64", target_feature = "neon")
))]
mod pc;
