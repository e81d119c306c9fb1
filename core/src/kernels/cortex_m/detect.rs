//! Asks an ARMv8-M core for the extensions that its Rust target leaves open: DSP and Helium.
//!
//! The answers are in identification registers, which only privileged code may read. Any code may ask
//! whether it is privileged, so an unprivileged thread is told that the extension is missing.

/// Whether the core has the DSP extension, which ARMv8-M leaves optional.
#[cfg(feature = "cortex-m-dsp")]
pub fn has_dsp() -> bool {
    const ID_ISAR3: usize = 0xe000_ed6c;
    const SIMD_WITH_DSP: u32 = 3;
    identification(ID_ISAR3) >> 4 & 0xf == SIMD_WITH_DSP
}

/// Whether the core has Helium's integer instructions.
#[cfg(feature = "helium")]
pub fn has_integer_helium() -> bool {
    helium_level() > 0
}

/// Whether it has Helium's floating-point instructions too.
#[cfg(feature = "helium")]
pub fn has_float_helium() -> bool {
    helium_level() == 2
}

/// 0 without Helium, 1 with its integer instructions, and 2 with its floating-point ones too.
#[cfg(feature = "helium")]
fn helium_level() -> u32 {
    const MVFR1: usize = 0xe000_ef44;
    identification(MVFR1) >> 8 & 0xf
}

/// An identification register, or 0 in an unprivileged thread, where reading it would fault.
fn identification(address: usize) -> u32 {
    let (control, exception): (u32, u32);
    // SAFETY: any code may read these two, and privileged code the register, which is a constant.
    unsafe {
        core::arch::asm!(
            "mrs {}, CONTROL", "mrs {}, IPSR", out(reg) control, out(reg) exception,
            options(nomem, nostack, preserves_flags),
        );
        if control & 1 == 1 && exception == 0 {
            return 0;
        }
        core::ptr::with_exposed_provenance::<u32>(address).read_volatile()
    }
}
