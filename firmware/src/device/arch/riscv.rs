//! RV32 in machine mode.

use core::arch::{asm, global_asm, naked_asm};

use riscv::register::{mcycle, mepc};
pub use riscv_rt::entry;

use super::{FENCE_BYTES, GUARD_BYTES};
use crate::device::{layout, stop};

/// Only a locked entry of the PMP binds machine mode. It grants no access.
const LOCKED_POWER_OF_TWO: usize = 1 << 7 | 3 << 3;

/// Makes a stack overflow fault, and switches the vector unit on if there is one.
pub fn init() {
    let base = layout::stack().start - GUARD_BYTES;
    // SAFETY: nothing else uses the PMP, and the region holds none of the program's memory.
    unsafe {
        asm!(
            "csrw pmpaddr0, {region}",
            "csrw pmpcfg0, {rule}",
            region = in(reg) (base | (GUARD_BYTES / 2 - 1)) >> 2,
            rule = in(reg) LOCKED_POWER_OF_TWO,
        );
    }
    #[cfg(rvv)]
    if riscv::register::misa::read().has_extension('V') {
        const VS_INITIAL: usize = 1 << 9;
        // SAFETY: setting `mstatus.VS` only permits vector instructions. The one hart has them, and
        // nothing switches them off again.
        unsafe {
            asm!("csrs mstatus, {}", in(reg) VS_INITIAL);
            mfld::assume_riscv_vectors();
        }
    }
}

/// Makes any access just past the RAM's `end` fault.
pub fn fence_from(end: usize) {
    // SAFETY: only entry 0 is in use, and this one holds none of the program's memory.
    unsafe {
        asm!(
            "csrw pmpaddr1, {region}",
            "csrs pmpcfg0, {rule}",
            region = in(reg) (end | (FENCE_BYTES / 2 - 1)) >> 2,
            rule = in(reg) LOCKED_POWER_OF_TWO << 8,
        );
    }
}

pub fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: it only reads a register.
    unsafe { asm!("mv {}, sp", out(reg) pointer, options(nomem, nostack)) };
    pointer
}

// Interrupts are off, so every trap is a fault. The old stack may be its cause.
global_asm!(
    ".section .trap.start, \"ax\"",
    ".balign 4",
    ".global _start_trap",
    "_start_trap:",
    "mv a0, sp",
    "la sp, _stack_start",
    "tail {report}",
    report = sym report_fault,
);

extern "C" fn report_fault(stack_pointer: usize) -> ! {
    stop::if_stack_overflowed(stack_pointer);
    stop::fault(mepc::read())
}

/// `mcycle` runs from reset.
pub fn start_cycle_counter() {}

pub fn cycles() -> u64 {
    mcycle::read64()
}

/// Executes exactly two instructions a round.
pub fn spin(rounds: core::num::NonZeroU32) {
    // SAFETY: the loop touches one register.
    unsafe {
        asm!(
            "2:",
            "addi {0}, {0}, -1",
            "bnez {0}, 2b",
            inout(reg) rounds.get() => _,
            options(nomem, nostack),
        );
    }
}

/// Gives each callee-saved register its own mark, calls `call(work)`, and ORs the differences.
#[unsafe(naked)]
pub(super) extern "C" fn changed_register_bits(
    work: &mut &mut dyn FnMut(),
    call: extern "C" fn(&mut &mut dyn FnMut()),
) -> u32 {
    naked_asm!(
        ".option push",
        ".if {fpu}",
        ".option arch, +f",
        ".endif",
        "addi sp, sp, -112",
        "sw ra, 96(sp)",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11",
        "sw s\\n, 4 * \\n(sp)",
        "li s\\n, 0x5eed0000 + \\n",
        ".if {fpu}",
        "fsw fs\\n, 48 + 4 * \\n(sp)",
        "fmv.w.x fs\\n, s\\n",
        ".endif",
        ".endr",
        "jalr a1",
        "li a0, 0",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11",
        "li t0, 0x5eed0000 + \\n",
        "xor t1, t0, s\\n",
        "or a0, a0, t1",
        "lw s\\n, 4 * \\n(sp)",
        ".if {fpu}",
        "fmv.x.w t1, fs\\n",
        "xor t1, t0, t1",
        "or a0, a0, t1",
        "flw fs\\n, 48 + 4 * \\n(sp)",
        ".endif",
        ".endr",
        "lw ra, 96(sp)",
        "addi sp, sp, 112",
        "ret",
        ".option pop",
        fpu = const cfg!(fpu) as u32,
    )
}
