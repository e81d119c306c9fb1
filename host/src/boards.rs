//! The boards that the firmware runs on, as far as `mfld size` needs to know them.

const KIB: usize = 1024;

/// A board and its RAM.
#[derive(Clone, Copy, Debug)]
pub struct Board {
    pub name: &'static str,
    pub core: &'static str,
    pub ram_bytes: usize,
}

/// RAM that is left for the stack and the rest of the firmware when judging what fits.
pub const RESERVED_BYTES: usize = 4 * KIB;

const fn board(name: &'static str, core: &'static str, ram_kib: usize) -> Board {
    Board {
        name,
        core,
        ram_bytes: ram_kib * KIB,
    }
}

pub const BOARDS: [Board; 10] = [
    board("microbit", "Cortex-M0", 16),
    board("lm3s6965evb", "Cortex-M3", 64),
    board("netduinoplus2", "Cortex-M4F", 128),
    board("mps2-an386", "Cortex-M4F", 4096),
    board("mps2-an500", "Cortex-M7", 4096),
    board("mps2-an505", "Cortex-M33", 2048),
    board("mps3-an547", "Cortex-M55", 512),
    board("sifive-e", "RV32IMAC", 16),
    board("virt", "RV32IMAFC", 1024),
    board("virt-v", "RV32IMAFC with RVV", 1024),
];
