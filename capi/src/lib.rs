//! The mfld trainer and learner as a static library for C. `include/mfld.h` is generated from this
//! crate, so the comments on its public items are written for C programmers.
//!
//! Each call checks its pointers (`pointer`), opens its handle (`handle`), and passes the work to the
//! core. Only the calls that end in `_f32` or `_i16` name a number type. The rest go through the
//! handle's table of methods, so a linker keeps no code of a type that the firmware does not start.

// On a PC the library takes the panic handler of `std`, which tests and lints there need anyway.
#![cfg_attr(target_os = "none", no_std)]
#![allow(unsafe_code)]
#![allow(
    clippy::missing_safety_doc,
    reason = "all calls share one contract, which heads mfld.h"
)]

mod checkpoints;
mod detector;
mod drift;
mod families;
mod gauge;
mod handle;
mod learner;
mod model;
mod pointer;
mod processor;
mod refusal;
mod settings;
mod stream;
mod stream_windows;
mod task;
mod timing;
mod trainer;
mod window;

/// No call panics. Were one to, the C library's `abort` is where firmware expects to hear of it.
#[cfg(target_os = "none")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        safe fn abort() -> !;
    }
    abort()
}
