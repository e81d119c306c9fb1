//! A runtime with no way to panic: if any code can reach the handler, the image does not link.

#![allow(unsafe_code)]

#[cfg(target_arch = "arm")]
pub use cortex_m_rt::entry;
#[cfg(target_arch = "riscv32")]
pub use riscv_rt::entry;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        /// Defined nowhere.
        safe fn a_panic_is_reachable() -> !;
    }
    a_panic_is_reachable()
}

pub fn halt() -> ! {
    loop {
        core::hint::spin_loop();
    }
}
