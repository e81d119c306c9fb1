//! BBC micro:bit v1 (nRF51822).

use super::{Board, KIB, Region};

pub const BOARD: Board = Board {
    name: "microbit",
    core: "Cortex-M0",
    target: "thumbv6m-none-eabi",
    feature: "microbit",
    code: Region {
        origin: 0,
        bytes: 256 * KIB,
    },
    ram: Region {
        origin: 0x2000_0000,
        bytes: 16 * KIB,
    },
    stack_bytes: 4 * KIB,
    f32_backend: "scalar",
    i16_backend: "armv6m",
    qemu: "qemu-system-arm -M microbit",
};
