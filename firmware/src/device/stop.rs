//! Every way in which an image ends.

use core::panic::PanicInfo;
use core::sync::atomic::{AtomicU8, Ordering};

use super::layout;
use crate::protocol::Exit;

/// Ends the run. QEMU exits with the code; a real board idles, so that the probe can read the log.
pub fn exit(code: Exit) -> ! {
    halt(code as u8)
}

fn halt(code: u8) -> ! {
    if cfg!(feature = "hardware") {
        loop {
            core::hint::spin_loop();
        }
    }
    semihosting::process::exit(code.into())
}

/// Logs once, then exits. If the crash struck inside the logger, logging crashes again,
/// and the first cause is the one to keep.
fn crash(cause: Exit, log: impl FnOnce()) -> ! {
    static FIRST_CAUSE: AtomicU8 = AtomicU8::new(Exit::Done as u8);
    if FIRST_CAUSE.load(Ordering::Relaxed) == Exit::Done as u8 {
        FIRST_CAUSE.store(cause as u8, Ordering::Relaxed);
        log();
    }
    halt(FIRST_CAUSE.load(Ordering::Relaxed))
}

pub(super) fn if_stack_overflowed(stack_pointer: usize) {
    let stack = layout::stack();
    if stack_pointer <= stack.start {
        crash(Exit::StackOverflow, || {
            defmt::error!("the stack outgrew its {=usize} bytes", stack.len());
        });
    }
}

pub(super) fn fault(address: usize) -> ! {
    crash(Exit::Fault, || {
        defmt::error!("fault at {=usize:#010x}", address)
    })
}

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    crash(Exit::Panic, || {
        if let Some(place) = info.location() {
            defmt::error!("panic at {=str}:{=u32}", place.file(), place.line());
        }
    })
}
