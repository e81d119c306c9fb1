//! Netduino Plus 2 (STM32F405).

use super::{Board, KIB, MIB, Region};

pub const BOARD: Board = Board {
    name: "netduinoplus2",
    core: "Cortex-M4F",
    target: "thumbv7em-none-eabihf",
    feature: "netduinoplus2",
    code: Region {
        origin: 0x0800_0000,
        bytes: MIB,
    },
    ram: Region {
        origin: 0x2000_0000,
        bytes: 128 * KIB,
    },
    stack_bytes: 12 * KIB,
    f32_backend: "cortex-m-fpu",
    i16_backend: "cortex-m-dsp",
    qemu: "qemu-system-arm -M netduinoplus2",
};
