//! Arm MPS2+ with the AN500 FPGA image. It runs the AN386's images unchanged.

use super::{Board, mps2_an386};

pub const BOARD: Board = Board {
    name: "mps2-an500",
    core: "Cortex-M7",
    qemu: "qemu-system-arm -M mps2-an500",
    ..mps2_an386::BOARD
};
