//! What the firmware knows of its processor, and the library cannot find out.

/// Lets a library built with `rvv` use RISC-V's vector unit, and otherwise does nothing. Call it before
/// starting any handle, and only if every hart that runs mfld has the V extension, switched on in
/// `mstatus.VS`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mfld_assume_riscv_vectors() {
    // SAFETY: the caller promises the vector unit, as the comment above asks.
    unsafe { mfld::assume_riscv_vectors() }
}
