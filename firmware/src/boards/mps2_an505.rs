//! Arm MPS2+ with the AN505 FPGA image, in the secure state.

use super::{Board, KIB, MIB, Region};

pub const BOARD: Board = Board {
    name: "mps2-an505",
    core: "Cortex-M33",
    target: "thumbv8m.main-none-eabihf",
    feature: "mps2-an505",
    code: Region {
        origin: 0x1000_0000,
        bytes: 4 * MIB,
    },
    ram: Region {
        origin: 0x3800_0000,
        bytes: 2 * MIB,
    },
    stack_bytes: 32 * KIB,
    f32_backend: "cortex-m-fpu",
    i16_backend: "cortex-m-dsp",
    qemu: "qemu-system-arm -M mps2-an505",
};
