//! QEMU's generic RISC-V machine with the vector extension.

use super::{Board, virt};

pub const BOARD: Board = Board {
    name: "virt-v",
    core: "RV32IMAFC + V",
    feature: "virt-v",
    f32_backend: "rvv",
    // Filling agnostic elements with ones exposes code that counts on their being kept.
    qemu: "qemu-system-riscv32 -M virt -bios none \
           -cpu rv32,v=true,vlen=128,elen=32,vext_spec=v1.0,rvv_ta_all_1s=true,rvv_ma_all_1s=true",
    ..virt::BOARD
};
