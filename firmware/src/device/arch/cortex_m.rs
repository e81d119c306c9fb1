//! Cortex-M, from the M0 to the M55.

use core::arch::{asm, naked_asm};
use core::sync::atomic::{AtomicU32, Ordering};

use cortex_m::peripheral::{SYST, syst::SystClkSource};
pub use cortex_m_rt::entry;

use crate::device::stop;

/// Makes a stack overflow fault. ARMv6-M relies on there being no memory below its RAM.
pub fn init() {
    #[cfg(armv7m)]
    {
        const ENABLE: u32 = 1;
        const NEVER_EXECUTE: u32 = 1 << 28;
        const DEFAULT_MAP_ELSEWHERE: u32 = 1 << 2;
        let size = (super::GUARD_BYTES.ilog2() - 1) << 1;
        let base = crate::device::layout::stack().start - super::GUARD_BYTES;
        // SAFETY: nothing else uses the MPU, and the region holds none of the program's memory.
        unsafe {
            let mpu = &*cortex_m::peripheral::MPU::PTR;
            mpu.rnr.write(0);
            mpu.rbar.write(base as u32);
            mpu.rasr.write(NEVER_EXECUTE | size | ENABLE);
            mpu.ctrl.write(DEFAULT_MAP_ELSEWHERE | ENABLE);
        }
        cortex_m::asm::dsb();
        cortex_m::asm::isb();
    }
    #[cfg(armv8m)]
    // SAFETY: the limit is the true end of the stack.
    unsafe {
        cortex_m::register::msplim::write(crate::device::layout::stack().start as u32);
    }
    #[cfg(loop_cache)]
    {
        // Low-overhead loops pay for a branch each round until this is set, and it is clear at reset.
        const LOOP_AND_BRANCH_CACHE: u32 = 1 << 19;
        // SAFETY: the cache changes only how long code takes.
        unsafe {
            (*cortex_m::peripheral::SCB::PTR)
                .ccr
                .modify(|bits| bits | LOOP_AND_BRANCH_CACHE)
        };
        cortex_m::asm::dsb();
        cortex_m::asm::isb();
    }
}

/// Makes any access just past the RAM's `end` fault. ARMv6-M relies on there being no memory there.
pub fn fence_from(end: usize) {
    #[cfg(any(armv7m, armv8m))]
    // SAFETY: only region 0 is in use, and these hold none of the program's memory.
    unsafe {
        const ENABLE: u32 = 1;
        const DEFAULT_MAP_ELSEWHERE: u32 = 1 << 2;
        let mpu = &*cortex_m::peripheral::MPU::PTR;
        // ARMv8-M has no region without access, but faults where two overlap.
        for region in [1, 2] {
            mpu.rnr.write(region);
            mpu.rbar.write(end as u32);
            #[cfg(armv7m)]
            mpu.rasr
                .write((super::FENCE_BYTES.ilog2() - 1) << 1 | ENABLE);
            #[cfg(armv8m)]
            mpu.rlar
                .write((end + super::FENCE_BYTES - 32) as u32 | ENABLE);
        }
        mpu.ctrl.write(DEFAULT_MAP_ELSEWHERE | ENABLE);
    }
    _ = end;
    cortex_m::asm::dsb();
    cortex_m::asm::isb();
}

pub fn stack_pointer() -> usize {
    cortex_m::register::msp::read() as usize
}

/// Moves to a fresh stack, since the old one may be the cause, and reports the fault.
#[unsafe(naked)]
#[unsafe(export_name = "HardFault")]
extern "C" fn hard_fault() -> ! {
    naked_asm!(
        "mov r0, sp",
        "ldr r1, =_stack_start",
        "mov sp, r1",
        "bl {report}",
        ".ltorg",
        report = sym report_fault,
    )
}

extern "C" fn report_fault(frame: *const usize) -> ! {
    const SAVED_PC: usize = 6;
    stop::if_stack_overflowed(frame.addr());
    // SAFETY: the stack had room, so the processor pushed its eight-word exception frame here.
    stop::fault(unsafe { frame.add(SAVED_PC).read_volatile() })
}

const SYSTICK_BITS: u32 = 24;
const SYSTICK_MAX: u32 = (1 << SYSTICK_BITS) - 1;
static SYSTICK_WRAPS: AtomicU32 = AtomicU32::new(0);

#[cortex_m_rt::exception]
fn SysTick() {
    // The only writer, so it needs no read-modify-write, which the M0 lacks.
    SYSTICK_WRAPS.store(SYSTICK_WRAPS.load(Ordering::Relaxed) + 1, Ordering::Relaxed);
}

/// Starts SysTick on the core's clock. Unlike the DWT's counter, it exists on the M0 and in QEMU.
pub fn start_cycle_counter() {
    // SAFETY: only this module uses SysTick.
    let mut systick = unsafe { cortex_m::Peripherals::steal() }.SYST;
    systick.set_clock_source(SystClkSource::Core);
    systick.set_reload(SYSTICK_MAX);
    systick.clear_current();
    systick.enable_interrupt();
    systick.enable_counter();
}

pub fn cycles() -> u64 {
    loop {
        let wraps = SYSTICK_WRAPS.load(Ordering::Acquire);
        // It counts down and interrupts on reaching zero, which is thus a period's first value.
        let ticks = SYST::get_current().wrapping_neg() & SYSTICK_MAX;
        cortex_m::asm::isb();
        if wraps == SYSTICK_WRAPS.load(Ordering::Acquire) {
            return u64::from(wraps) << SYSTICK_BITS | u64::from(ticks);
        }
    }
}

/// Executes exactly two instructions a round.
pub fn spin(rounds: core::num::NonZeroU32) {
    // SAFETY: the loop touches one register and the flags.
    unsafe {
        asm!("2:", "subs {0}, #1", "bne 2b", inout(reg) rounds.get() => _, options(nomem, nostack));
    }
}

/// Gives each callee-saved register its own mark, calls `call(work)`, and ORs the differences.
#[unsafe(naked)]
pub(super) extern "C" fn changed_register_bits(
    work: &mut &mut dyn FnMut(),
    call: extern "C" fn(&mut &mut dyn FnMut()),
) -> u32 {
    naked_asm!(
        "push {{r3-r7, lr}}",
        ".irp n, 8, 9, 10, 11",
        "mov r2, r\\n",
        "push {{r2}}",
        ".endr",
        "ldr r2, =0x5eed0000",
        ".irp n, 4, 5, 6, 7, 8, 9, 10, 11",
        "adds r2, #1",
        "mov r\\n, r2",
        ".endr",
        ".if {fpu}",
        ".fpu fpv4-sp-d16",
        "vpush {{s16-s31}}",
        ".irp n, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31",
        "adds r2, #1",
        "vmov s\\n, r2",
        ".endr",
        ".endif",
        "blx r1",
        "movs r0, #0",
        "ldr r2, =0x5eed0000",
        ".irp n, 4, 5, 6, 7, 8, 9, 10, 11",
        "adds r2, #1",
        "mov r1, r\\n",
        "eors r1, r2",
        "orrs r0, r1",
        ".endr",
        ".if {fpu}",
        ".irp n, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31",
        "adds r2, #1",
        "vmov r1, s\\n",
        "eors r1, r2",
        "orrs r0, r1",
        ".endr",
        "vpop {{s16-s31}}",
        ".endif",
        ".irp n, 11, 10, 9, 8",
        "pop {{r2}}",
        "mov r\\n, r2",
        ".endr",
        "pop {{r3-r7, pc}}",
        ".ltorg",
        fpu = const cfg!(fpu) as u32,
    )
}
