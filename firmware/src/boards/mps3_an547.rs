//! Arm MPS3 with the AN547 FPGA image, running from its tightly coupled memories.

use super::{Board, KIB, Region};

pub const BOARD: Board = Board {
    name: "mps3-an547",
    core: "Cortex-M55",
    target: "thumbv8m.main-none-eabihf",
    feature: "mps3-an547",
    code: Region {
        origin: 0,
        bytes: 512 * KIB,
    },
    ram: Region {
        origin: 0x2000_0000,
        bytes: 512 * KIB,
    },
    stack_bytes: 32 * KIB,
    f32_backend: "helium",
    i16_backend: "cortex-m-dsp",
    qemu: "qemu-system-arm -M mps3-an547",
};
