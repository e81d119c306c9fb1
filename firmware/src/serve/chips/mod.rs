//! A UART and a flash for each chip that serves. Every module exports the same names.

#![allow(unsafe_code)]

#[cfg_attr(feature = "microbit", path = "nrf51.rs")]
#[cfg_attr(feature = "netduinoplus2", path = "stm32f4.rs")]
#[cfg_attr(feature = "virt", path = "virt.rs")]
mod chosen;

use core::convert::Infallible;
use core::marker::PhantomData;
use core::ptr::with_exposed_provenance_mut;

pub use chosen::{Flash, SIZE, Uart, flash};

/// A memory-mapped register, or a cell of flash.
#[derive(Clone, Copy)]
struct Register<T = u32>(usize, PhantomData<T>);

impl<T> Register<T> {
    /// # Safety
    ///
    /// Reading and writing a `T` at `address` must not touch memory that the program uses.
    const unsafe fn at(address: usize) -> Self {
        Self(address, PhantomData)
    }

    fn read(self) -> T {
        // SAFETY: `at` was promised so.
        unsafe { with_exposed_provenance_mut::<T>(self.0).read_volatile() }
    }

    fn write(self, value: T) {
        // SAFETY: `at` was promised so.
        unsafe { with_exposed_provenance_mut::<T>(self.0).write_volatile(value) }
    }
}

/// Declares registers by their addresses in the chip's manual.
macro_rules! registers {
    ($($name:ident $(: $kind:ty)? = $address:expr;)*) => {
        // SAFETY: these are peripherals' registers, and none of them starts a transfer to RAM.
        $(const $name: super::Register$(<$kind>)? = unsafe { super::Register::at($address) };)*
    };
}
use registers;

/// Lets an interrupt end `wfi` without ever being taken, so that it needs no handler.
#[cfg(target_arch = "arm")]
struct Wake<const IRQ: usize>;

#[cfg(target_arch = "arm")]
impl<const IRQ: usize> Wake<IRQ> {
    fn enable() {
        cortex_m::interrupt::disable();
        // SAFETY: interrupts are masked, so no handler runs.
        unsafe { (*cortex_m::peripheral::NVIC::PTR).iser[IRQ / 32].write(1 << (IRQ % 32)) };
    }

    fn sleep_unless(is_ready: impl FnOnce() -> bool) {
        // SAFETY: no one else waits for this interrupt.
        unsafe { (*cortex_m::peripheral::NVIC::PTR).icpr[IRQ / 32].write(1 << (IRQ % 32)) };
        if !is_ready() {
            cortex_m::asm::wfi();
        }
    }
}

impl embedded_io::ErrorType for Uart {
    type Error = Infallible;
}

impl embedded_io::ReadReady for Uart {
    fn read_ready(&mut self) -> Result<bool, Infallible> {
        Ok(self.has_byte())
    }
}

impl embedded_io::Read for Uart {
    fn read(&mut self, bytes: &mut [u8]) -> Result<usize, Infallible> {
        let Some(first) = bytes.first_mut() else {
            return Ok(0);
        };
        while !self.has_byte() {}
        *first = self.receive();
        Ok(1)
    }
}

impl embedded_io::Write for Uart {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Infallible> {
        bytes.iter().for_each(|&byte| self.send(byte));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}
