//! Chooses and checks the kernels below RISC-V's machine mode, where asking for the vector unit traps.
//!
//! The request is the mode (0 for user, 1 for supervisor), and whether to read `misa` there. That is
//! the control: it must fault.

#![no_std]
#![no_main]
#![allow(unsafe_code)]

use core::arch::asm;
use core::hint::black_box;

use firmware::device::memory::Ram;
use firmware::device::{self, Failure, emulated::files, entry};
use firmware::protocol::{BackendName, Conformed};
use mfld::{Backend, Number, conformance};

#[entry]
fn main() -> ! {
    device::run(|mut ram| {
        let (mode, reads_misa): (u8, bool) = files::request()?;
        let mut names = (Err(Failure::Check), Err(Failure::Check));
        in_mode(mode, &mut || {
            if reads_misa {
                black_box(riscv::register::misa::read());
            }
            names = (check::<f32>(ram.lend()), check::<i16>(ram.lend()));
        });
        files::reply(&Conformed {
            f32_backend: Some(names.0?),
            i16_backend: names.1?,
        })
    })
}

fn check<N: Number>(mut ram: Ram<'_>) -> Result<BackendName, Failure> {
    let backend = Backend::<N>::best();
    let scratch = ram.slice(conformance::scratch_words::<N>())?;
    conformance::check(backend, scratch).map_err(|_| Failure::Check)?;
    device::name_of(backend)
}

/// Runs `work` in `mode`, and comes back by `ecall`. Any other trap is reported as a fault.
fn in_mode(mode: u8, mut work: &mut dyn FnMut()) {
    extern "C" fn call(work: &mut &mut dyn FnMut()) {
        work();
    }
    /// Where `mstatus` holds the mode that `mret` goes to.
    const MPP_SHIFT: u32 = 11;
    /// PMP entry 2 lets any mode read, write and execute. Entry 0 still guards the stack.
    const OPEN_MEMORY: usize = (3 << 3 | 0b111) << 16;
    /// The cause of an `ecall` is this plus the mode that made it.
    const USER_ECALL: usize = 8;
    // SAFETY: `call` follows the C convention. Only its `ecall` comes back
    // here, in machine mode and with the trap handler as it was.
    unsafe {
        asm!(
            "li t0, -1; csrw pmpaddr2, t0",
            "li t0, {open_memory}; csrs pmpcfg0, t0",
            "li t0, 3 << {mpp_shift}; csrc mstatus, t0",
            "slli t0, s2, {mpp_shift}; csrs mstatus, t0",
            "la t0, 2f; csrw mepc, t0",
            "la t0, 3f; csrrw t0, mtvec, t0; csrw mscratch, t0",
            "mret",
            "2: call {call}",
            "ecall",
            ".balign 4",
            "3: csrr t0, mscratch; csrw mtvec, t0",
            "csrr t1, mcause",
            "addi t1, t1, -{user_ecall}",
            "sltiu t1, t1, 2",
            "bnez t1, 4f",
            "jr t0",
            "4:",
            open_memory = const OPEN_MEMORY,
            mpp_shift = const MPP_SHIFT,
            user_ecall = const USER_ECALL,
            call = sym call,
            in("a0") &mut work,
            in("s2") usize::from(mode & 1),
            clobber_abi("C"),
        );
    }
}
