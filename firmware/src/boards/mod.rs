//! The board table. The launcher, the linker script and the image all read it.

mod lm3s6965evb;
mod microbit;
mod mps2_an386;
mod mps2_an500;
mod mps2_an505;
mod mps3_an547;
mod netduinoplus2;
mod sifive_e;
mod virt;
mod virt_v;

/// Every board.
pub const ALL: &[Board] = &[
    microbit::BOARD,
    lm3s6965evb::BOARD,
    netduinoplus2::BOARD,
    mps2_an386::BOARD,
    mps2_an500::BOARD,
    mps2_an505::BOARD,
    mps3_an547::BOARD,
    sifive_e::BOARD,
    virt::BOARD,
    virt_v::BOARD,
];

const KIB: u32 = 1024;
const MIB: u32 = 1024 * KIB;

/// What it takes to build an image for a board and to emulate it.
#[derive(Debug)]
pub struct Board {
    /// The value of `--board`.
    pub name: &'static str,
    /// The processor, for people to read.
    pub core: &'static str,
    /// The Rust target.
    pub target: &'static str,
    /// The feature of this package that builds the board's images. Boards may share one.
    pub feature: &'static str,
    pub code: Region,
    /// The stack comes first, so that an overflow runs off the start and hits no data.
    pub ram: Region,
    pub stack_bytes: u32,
    /// The back end that must run for f32.
    pub f32_backend: &'static str,
    /// The back end that must run for i16.
    pub i16_backend: &'static str,
    /// The emulator, then the arguments that select the machine.
    pub qemu: &'static str,
}

/// A span of the address space.
#[derive(Debug)]
pub struct Region {
    pub origin: u32,
    pub bytes: u32,
}

impl Board {
    /// Looks a board up by its name.
    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.iter().find(|board| board.name == name)
    }

    /// The emulator's name.
    pub fn qemu_program(&self) -> &'static str {
        self.qemu.split(' ').next().unwrap_or_default()
    }

    /// Whether f32 arithmetic runs in hardware.
    pub fn has_fpu(&self) -> bool {
        self.target.ends_with("eabihf") || self.target.starts_with("riscv32imafc")
    }
}
