//! The STM32F405: USART1 on PA9 and PA10, and checkpoints in RAM.

use embedded_storage::nor_flash::NorFlash;
use mfld::field::RamFlash;

use super::{Wake, registers};
use crate::device::{Failure, memory::Ram};
use crate::serve::Size;

pub const SIZE: Size = Size::NETDUINOPLUS2;

registers! {
    SR = 0x4001_1000;
    DR = 0x4001_1004;
    BRR = 0x4001_1008;
    CR1 = 0x4001_100c;
    GPIOA_MODER = 0x4002_0000;
    GPIOA_AFRH = 0x4002_0024;
    RCC_AHB1ENR = 0x4002_3830;
    RCC_APB2ENR = 0x4002_3844;
}

type UartWake = Wake<37>;

pub struct Uart(());

impl Uart {
    pub fn start() -> Self {
        const RESET_CLOCK_HZ: u32 = 16_000_000;
        /// The USART, its interrupt on receiving, the transmitter and the receiver.
        const ENABLED: u32 = 1 << 13 | 1 << 5 | 1 << 3 | 1 << 2;
        let fields = [
            (RCC_AHB1ENR, 1),            // Port A's clock.
            (RCC_APB2ENR, 1 << 4),       // USART1's clock.
            (GPIOA_AFRH, 0x77 << 4),     // Function 7 on pins 9 and 10,
            (GPIOA_MODER, 0b1010 << 18), // in place of plain input.
        ];
        for (register, bits) in fields {
            register.write(register.read() | bits);
        }
        BRR.write(RESET_CLOCK_HZ.div_ceil(115_200));
        UartWake::enable();
        CR1.write(ENABLED);
        Self(())
    }

    pub fn has_byte(&self) -> bool {
        const RXNE: u32 = 1 << 5;
        SR.read() & RXNE != 0
    }

    pub fn receive(&mut self) -> u8 {
        DR.read() as u8
    }

    pub fn send(&mut self, byte: u8) {
        const TXE: u32 = 1 << 7;
        while SR.read() & TXE == 0 {}
        DR.write(byte.into());
    }

    /// Until a byte comes.
    pub fn sleep(&mut self) {
        UartWake::sleep_unless(|| self.has_byte());
    }
}

pub type Flash = RamFlash<'static>;

/// Two slots, each with room for a model and a page to spare for its seal.
pub fn flash(model_bytes: usize, ram: &mut Ram<'static>) -> Result<Flash, Failure> {
    let pages = model_bytes.div_ceil(Flash::ERASE_SIZE) + 1;
    Ok(RamFlash::new(
        ram.slice(pages.saturating_mul(2 * Flash::ERASE_SIZE))?,
    ))
}
