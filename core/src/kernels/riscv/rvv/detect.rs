//! Asks the processor whether it has a vector unit.

pub fn is_present() -> bool {
    const V: usize = 1 << (b'V' - b'A');
    const VS: usize = 0b11 << 9;
    let (misa, mstatus): (usize, usize);
    // SAFETY: reading these changes nothing. The target has no system under it, so this is
    // machine mode.
    unsafe {
        core::arch::asm!(
            "csrr {}, misa", "csrr {}, mstatus", out(reg) misa, out(reg) mstatus,
            options(nomem, nostack, preserves_flags),
        );
    }
    misa & V != 0 && mstatus & VS != 0
}
