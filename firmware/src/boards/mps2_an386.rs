//! Arm MPS2 with the AN386 FPGA image.

use super::{Board, KIB, MIB, Region};

pub const BOARD: Board = Board {
    name: "mps2-an386",
    core: "Cortex-M4F",
    target: "thumbv7em-none-eabihf",
    feature: "mps2-an386",
    code: Region {
        origin: 0,
        bytes: 4 * MIB,
    },
    ram: Region {
        origin: 0x2000_0000,
        bytes: 4 * MIB,
    },
    stack_bytes: 32 * KIB,
    f32_backend: "cortex-m-fpu",
    i16_backend: "cortex-m-dsp",
    qemu: "qemu-system-arm -M mps2-an386",
};
