//! The micro:bit v1's nRF51822, and not v2's nRF52833: the UART to its USB port, and the end of its own flash.

use embedded_storage::nor_flash::{
    ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash, check_erase, check_read, check_write,
};
use mfld::field::Slots;
use nrf_pac::nvmc::vals::Wen;
use nrf_pac::uart::vals::{Baudrate, Enable};
use nrf_pac::{CLOCK, GPIO, Interrupt, NVMC, TIMER0, UART0};

use crate::device::Failure;
use crate::device::memory::{self, Ram};

const TX_PIN: usize = 24;
const RX_PIN: usize = 25;

pub struct Uart(());

impl Uart {
    pub fn start() -> Self {
        // The internal oscillator is too coarse for a UART.
        CLOCK.tasks_hfclkstart().write_value(1);
        GPIO.outset().write(|pins| pins.set_pin(TX_PIN, true));
        GPIO.dirset().write(|pins| pins.set_pin(TX_PIN, true));
        GPIO.pin_cnf(RX_PIN)
            .write_value(nrf_pac::gpio::regs::PinCnf(0));
        UART0.pseltxd().write_value(TX_PIN as u32);
        UART0.pselrxd().write_value(RX_PIN as u32);
        UART0
            .baudrate()
            .write(|rate| rate.set_baudrate(Baudrate::Baud115200));
        UART0
            .enable()
            .write(|uart| uart.set_enable(Enable::Enabled));
        super::wake_on(Interrupt::UART0);
        UART0.intenset().write(|events| events.set_rxdrdy(true));
        UART0.tasks_starttx().write_value(1);
        UART0.tasks_startrx().write_value(1);
        // QEMU reads its port only once something wakes its event loop, which STARTRX does not.
        if !cfg!(feature = "hardware") {
            TIMER0.tasks_start().write_value(1);
        }
        Self(())
    }

    pub fn has_byte(&mut self) -> bool {
        UART0.events_rxdrdy().read() != 0
    }

    pub fn receive(&mut self) -> u8 {
        UART0.events_rxdrdy().write_value(0);
        UART0.rxd().read().rxd()
    }

    pub fn send(&mut self, byte: u8) {
        UART0.events_txdrdy().write_value(0);
        UART0.txd().write(|data| data.set_txd(byte));
        while UART0.events_txdrdy().read() == 0 {}
    }

    /// Until a byte comes.
    pub fn sleep(&mut self) {
        super::sleep_unless(Interrupt::UART0, || self.has_byte());
    }
}

const START: usize = 172 * 1024;
// A real board has nobody to tell that its image is too long, so the linker checks.
#[cfg(feature = "hardware")]
core::arch::global_asm!(".globl _checkpoints_start", ".set _checkpoints_start, {}", const START);
const BYTES: usize = 84 * 1024;
pub const SLOTS: Slots = Slots::Three;
/// A saved learner is smaller than the 12 KiB of RAM that held it.
pub const FACTORY_BYTES: u32 = 2 * 12 * 1024;

/// The last 84 KiB of the flash.
pub struct Flash(());

pub fn flash(_model_bytes: usize, _ram: &mut Ram<'static>) -> Result<Flash, Failure> {
    if memory::image_end() <= START {
        Ok(Flash(()))
    } else {
        Err(Failure::OutOfMemory)
    }
}

impl Flash {
    /// `flash` saw that the image ends before the region, and the offset stays in it.
    fn cell<T>(offset: usize) -> *mut T {
        core::ptr::with_exposed_provenance_mut(START + offset.min(BYTES - size_of::<T>()))
    }

    fn in_mode(mode: Wen, change: impl FnOnce()) {
        NVMC.config().write(|config| config.set_wen(mode));
        change();
        while !NVMC.ready().read().ready() {}
        NVMC.config().write(|config| config.set_wen(Wen::Ren));
    }
}

impl ErrorType for Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        check_read(self, offset, bytes.len())?;
        for (offset, byte) in (offset as usize..).zip(bytes) {
            // SAFETY: the cell is no part of the program.
            *byte = unsafe { Self::cell::<u8>(offset).read_volatile() };
        }
        Ok(())
    }

    fn capacity(&self) -> usize {
        BYTES
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = 1024;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        check_erase(self, from, to)?;
        for page in (from..to).step_by(Self::ERASE_SIZE) {
            Self::in_mode(Wen::Een, || {
                NVMC.erasepage().write_value(START as u32 + page)
            });
        }
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        check_write(self, offset, bytes.len())?;
        for (offset, &word) in (offset as usize..).step_by(4).zip(bytes.as_chunks().0) {
            // SAFETY: the cell is no part of the program, and `check_write` saw that it is aligned.
            Self::in_mode(Wen::Wen, || unsafe {
                Self::cell::<u32>(offset).write_volatile(u32::from_le_bytes(word))
            });
        }
        Ok(())
    }
}
