//! Helium, the vector extension of the Cortex-M55 and M85: eight registers of 128 bits.
//!
//! Stable Rust has no intrinsics for it, so its loops are assembly. Helium has no vector divide or square
//! root, and its arithmetic treats subnormal numbers as zero.

/// `asm!` with Helium's instructions, which may change any vector register.
macro_rules! helium_asm {
    ($($argument:tt)*) => {
        core::arch::asm!(
            ".arch armv8.1-m.main",
            ".arch_extension mve.fp",
            $($argument)*
            // The compiler knows no q registers on this target, and would ignore their names.
            out("d0") _, out("d1") _, out("d2") _, out("d3") _,
            out("d4") _, out("d5") _, out("d6") _, out("d7") _,
            out("d8") _, out("d9") _, out("d10") _, out("d11") _,
            out("d12") _, out("d13") _, out("d14") _, out("d15") _,
        )
    };
}

#[macro_use]
mod random;

pub mod f32;
pub mod i16;
