//! The micro:bit's nRF51822: the UART to its USB port, and the end of its own flash.

use embedded_storage::nor_flash::{
    ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash, check_erase, check_read, check_write,
};

use super::{Register, Wake, registers};
use crate::device::{Failure, memory::Ram};
use crate::serve::Size;

pub const SIZE: Size = Size::MICROBIT;

registers! {
    HFCLKSTART = 0x4000_0000;
    STARTRX = 0x4000_2000;
    STARTTX = 0x4000_2008;
    RXDRDY = 0x4000_2108;
    TXDRDY = 0x4000_211c;
    INTENSET = 0x4000_2304;
    ENABLE = 0x4000_2500;
    PSELTXD = 0x4000_250c;
    PSELRXD = 0x4000_2514;
    RXD = 0x4000_2518;
    TXD = 0x4000_251c;
    BAUDRATE = 0x4000_2524;
    TIMER0_START = 0x4000_8000;
    NVMC_READY = 0x4001_e400;
    NVMC_CONFIG = 0x4001_e504;
    NVMC_ERASEPAGE = 0x4001_e508;
    GPIO_OUTSET = 0x5000_0508;
    GPIO_DIRSET = 0x5000_0518;
    RX_PIN_CNF = 0x5000_0700 + 4 * RX_PIN as usize;
}

const TX_PIN: u32 = 24;
const RX_PIN: u32 = 25;
type UartWake = Wake<2>;

pub struct Uart(());

impl Uart {
    pub fn start() -> Self {
        const ENABLED: u32 = 4;
        const BAUD_115200: u32 = 0x01d7_e000;
        const ON_RXDRDY: u32 = 1 << 2;
        // The internal oscillator is too coarse for a UART.
        HFCLKSTART.write(1);
        GPIO_OUTSET.write(1 << TX_PIN);
        GPIO_DIRSET.write(1 << TX_PIN);
        RX_PIN_CNF.write(0);
        PSELTXD.write(TX_PIN);
        PSELRXD.write(RX_PIN);
        BAUDRATE.write(BAUD_115200);
        ENABLE.write(ENABLED);
        UartWake::enable();
        INTENSET.write(ON_RXDRDY);
        STARTTX.write(1);
        STARTRX.write(1);
        // QEMU reads its port only once something wakes its event loop, which STARTRX does not.
        if !cfg!(feature = "hardware") {
            TIMER0_START.write(1);
        }
        Self(())
    }

    pub fn has_byte(&self) -> bool {
        RXDRDY.read() != 0
    }

    pub fn receive(&mut self) -> u8 {
        RXDRDY.write(0);
        RXD.read() as u8
    }

    pub fn send(&mut self, byte: u8) {
        TXDRDY.write(0);
        TXD.write(byte.into());
        while TXDRDY.read() == 0 {}
    }

    /// Until a byte comes.
    pub fn sleep(&mut self) {
        UartWake::sleep_unless(|| self.has_byte());
    }
}

const START: usize = 192 * 1024;
const BYTES: usize = 64 * 1024;

/// The last 64 KiB of the flash.
pub struct Flash(());

pub fn flash(_model_bytes: usize, _ram: &mut Ram<'static>) -> Result<Flash, Failure> {
    unsafe extern "C" {
        static __sidata: u32;
        static __sdata: u32;
        static __edata: u32;
    }
    let data_bytes = (&raw const __edata).addr() - (&raw const __sdata).addr();
    let image_end = (&raw const __sidata).addr() + data_bytes;
    if image_end <= START {
        Ok(Flash(()))
    } else {
        Err(Failure::OutOfMemory)
    }
}

impl Flash {
    fn cell<T>(offset: usize) -> Register<T> {
        // SAFETY: `flash` saw that the image ends before the region, and the offset stays in it.
        unsafe { Register::at(START + offset % BYTES) }
    }

    fn in_mode(mode: u32, change: impl FnOnce()) {
        const READ_ONLY: u32 = 0;
        NVMC_CONFIG.write(mode);
        change();
        while NVMC_READY.read() == 0 {}
        NVMC_CONFIG.write(READ_ONLY);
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
            *byte = Self::cell(offset).read();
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
        const ERASING: u32 = 2;
        check_erase(self, from, to)?;
        for page in (from..to).step_by(Self::ERASE_SIZE) {
            Self::in_mode(ERASING, || NVMC_ERASEPAGE.write(START as u32 + page));
        }
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        const WRITING: u32 = 1;
        check_write(self, offset, bytes.len())?;
        for (offset, &word) in (offset as usize..).step_by(4).zip(bytes.as_chunks().0) {
            Self::in_mode(WRITING, || {
                Self::cell(offset).write(u32::from_le_bytes(word))
            });
        }
        Ok(())
    }
}
