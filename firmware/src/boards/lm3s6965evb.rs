//! Stellaris LM3S6965 evaluation board.

use super::{Board, KIB, Region};

pub const BOARD: Board = Board {
    name: "lm3s6965evb",
    core: "Cortex-M3",
    target: "thumbv7m-none-eabi",
    feature: "lm3s6965evb",
    code: Region {
        origin: 0,
        bytes: 256 * KIB,
    },
    ram: Region {
        origin: 0x2000_0000,
        bytes: 64 * KIB,
    },
    stack_bytes: 12 * KIB,
    f32_backend: "scalar",
    i16_backend: "armv7m",
    qemu: "qemu-system-arm -M lm3s6965evb",
};
