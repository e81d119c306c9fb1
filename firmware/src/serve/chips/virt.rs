//! QEMU's RISC-V machine: a 16550 UART, and the second of its flash banks.

use embedded_storage::nor_flash::{
    ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash, check_erase, check_read, check_write,
};

use super::{Register, registers};
use crate::device::{Failure, memory::Ram};
use crate::serve::Size;

pub const SIZE: Size = Size::VIRT;

const UART_IRQ: usize = 10;

registers! {
    DATA: u8 = 0x1000_0000;
    IER: u8 = 0x1000_0001;
    FCR: u8 = 0x1000_0002;
    LCR: u8 = 0x1000_0003;
    LSR: u8 = 0x1000_0005;
    PLIC_PRIORITY = 0x0c00_0000 + 4 * UART_IRQ;
    PLIC_ENABLE = 0x0c00_2000;
    PLIC_CLAIM = 0x0c20_0004;
}

pub struct Uart(());

impl Uart {
    pub fn start() -> Self {
        const EIGHT_BITS: u8 = 0x03;
        const DIVISOR_LATCH: u8 = 0x80;
        const DEEP_FIFO: u8 = 0xc1;
        const ON_RECEIVING: u8 = 0x01;
        // With the latch open, the first two registers hold the divisor of the clock.
        LCR.write(DIVISOR_LATCH);
        DATA.write(1);
        IER.write(0);
        LCR.write(EIGHT_BITS);
        FCR.write(DEEP_FIFO);
        IER.write(ON_RECEIVING);
        PLIC_PRIORITY.write(1);
        PLIC_ENABLE.write(1 << UART_IRQ);
        // SAFETY: `mstatus` still masks interrupts, so this one only ends `wfi`.
        unsafe { riscv::register::mie::set_mext() };
        Self(())
    }

    pub fn has_byte(&self) -> bool {
        const DATA_READY: u8 = 0x01;
        LSR.read() & DATA_READY != 0
    }

    pub fn receive(&mut self) -> u8 {
        DATA.read()
    }

    pub fn send(&mut self, byte: u8) {
        const HOLDER_EMPTY: u8 = 0x20;
        while LSR.read() & HOLDER_EMPTY == 0 {}
        DATA.write(byte);
    }

    /// Until a byte comes.
    pub fn sleep(&mut self) {
        PLIC_CLAIM.write(PLIC_CLAIM.read());
        if !self.has_byte() {
            riscv::asm::wfi();
        }
    }
}

const START: usize = 0x2200_0000;
const BLOCK_BYTES: usize = 256 * 1024;
const BYTES: usize = 2 * BLOCK_BYTES;

/// The first two blocks of the bank: two 16-bit chips side by side, with Intel's CFI commands.
pub struct Flash {
    /// Whether reads give the contents, rather than the status.
    is_readable: bool,
}

pub fn flash(_model_bytes: usize, _ram: &mut Ram<'static>) -> Result<Flash, Failure> {
    Ok(Flash { is_readable: false })
}

/// The same byte for each of the two chips.
const fn both(byte: u8) -> u32 {
    byte as u32 * 0x0001_0001
}

impl Flash {
    fn cell<T>(offset: usize) -> Register<T> {
        // SAFETY: the offset stays in the bank, which holds nothing of the program.
        unsafe { Register::at(START + offset % BYTES) }
    }

    /// Gives a command of two words, and waits for it to end.
    fn command(&mut self, offset: usize, words: [u32; 2]) -> Result<(), NorFlashErrorKind> {
        const READY: u32 = both(0x80);
        const FAILED: u32 = both(0x3a);
        const CLEAR_STATUS: u32 = both(0x50);
        let cell = Self::cell(offset);
        self.is_readable = false;
        words.into_iter().for_each(|word| cell.write(word));
        while cell.read() & READY != READY {}
        if cell.read() & FAILED == 0 {
            return Ok(());
        }
        cell.write(CLEAR_STATUS);
        Err(NorFlashErrorKind::Other)
    }
}

impl ErrorType for Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        const READ_ARRAY: u32 = both(0xff);
        check_read(self, offset, bytes.len())?;
        if !core::mem::replace(&mut self.is_readable, true) {
            Self::cell(0).write(READ_ARRAY);
        }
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
    const ERASE_SIZE: usize = BLOCK_BYTES;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        const ERASE_AND_CONFIRM: [u32; 2] = [both(0x20), both(0xd0)];
        check_erase(self, from, to)?;
        let mut blocks = (from as usize..to as usize).step_by(BLOCK_BYTES);
        blocks.try_for_each(|block| self.command(block, ERASE_AND_CONFIRM))
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        const PROGRAM: u32 = both(0x40);
        check_write(self, offset, bytes.len())?;
        let mut words = (offset as usize..).step_by(4).zip(bytes.as_chunks().0);
        words.try_for_each(|(offset, &word)| {
            self.command(offset, [PROGRAM, u32::from_le_bytes(word)])
        })
    }
}
