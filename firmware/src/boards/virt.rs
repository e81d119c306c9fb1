//! QEMU's generic RISC-V machine. It has only RAM: the stack guard lies between code and data.

use super::{Board, KIB, MIB, Region};

pub const BOARD: Board = Board {
    name: "virt",
    core: "RV32IMAFC",
    target: "riscv32imafc-unknown-none-elf",
    feature: "virt",
    code: Region {
        origin: 0x8000_0000,
        bytes: 960 * KIB,
    },
    ram: Region {
        origin: 0x8010_0000,
        bytes: MIB,
    },
    stack_bytes: 32 * KIB,
    f32_backend: "rv32f",
    i16_backend: "rv32im",
    qemu: "qemu-system-riscv32 -M virt -bios none -cpu rv32,d=false",
};
