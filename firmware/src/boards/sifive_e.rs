//! SiFive HiFive1 (FE310).

use super::{Board, KIB, MIB, Region};

pub const BOARD: Board = Board {
    name: "sifive-e",
    core: "RV32IMAC",
    target: "riscv32imac-unknown-none-elf",
    feature: "sifive-e",
    code: Region {
        origin: 0x2040_0000,
        bytes: 4 * MIB,
    },
    ram: Region {
        origin: 0x8000_0000,
        bytes: 16 * KIB,
    },
    stack_bytes: 4 * KIB,
    f32_backend: "scalar",
    i16_backend: "rv32im",
    qemu: "qemu-system-riscv32 -M sifive_e",
};
