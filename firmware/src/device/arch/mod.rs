//! What differs between Cortex-M and RISC-V. Both modules export the same names.

#![allow(unsafe_code)]

#[cfg(target_arch = "arm")]
mod cortex_m;
mod registers;
#[cfg(target_arch = "riscv32")]
mod riscv;

#[cfg(target_arch = "arm")]
pub use self::cortex_m::*;
#[cfg(target_arch = "riscv32")]
pub use self::riscv::*;
pub use registers::keeps_registers;

/// The span below the stack that faults on access. No frame is large enough to leap it.
#[cfg(any(armv7m, target_arch = "riscv32"))]
const GUARD_BYTES: usize = 64 * 1024;

/// The span past the RAM that `fence_from` makes fault.
#[cfg(any(armv7m, armv8m, target_arch = "riscv32"))]
const FENCE_BYTES: usize = 4096;
