//! Whether the vector unit may be used, which only the firmware can say.
//!
//! RISC-V gives ordinary code no way to ask that cannot trap. `misa` and `mstatus` may be read only in
//! machine mode, every vector register traps while the unit is missing or switched off, and no register
//! tells the present mode. So the answer is no until the firmware has promised otherwise.

use core::sync::atomic::{AtomicBool, Ordering};

static IS_PROMISED: AtomicBool = AtomicBool::new(false);

pub fn is_present() -> bool {
    IS_PROMISED.load(Ordering::Relaxed)
}

/// # Safety
///
/// As for [`assume_riscv_vectors`](crate::assume_riscv_vectors).
pub unsafe fn assume_present() {
    IS_PROMISED.store(true, Ordering::Relaxed);
}
