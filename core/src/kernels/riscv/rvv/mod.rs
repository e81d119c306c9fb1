//! The vector extension V, of which the loops use Zve32f with registers of 128 bits or more.
//!
//! Registers differ in length from chip to chip, so a row is a *group* of up to four of them, and the
//! loops name only v0, v4 … v28.

/// `asm!` with vector instructions allowed, and every vector register given up. A semicolon parts
/// the lines from the operands.
macro_rules! vector_asm {
    ($($line:expr),+; $($operands:tt)*) => {
        core::arch::asm!(
            ".option push",
            ".option arch, +zve32f, +zvl128b",
            $($line,)+
            ".option pop",
            $($operands)*
            out("v0") _, out("v1") _, out("v2") _, out("v3") _,
            out("v4") _, out("v5") _, out("v6") _, out("v7") _,
            out("v8") _, out("v9") _, out("v10") _, out("v11") _,
            out("v12") _, out("v13") _, out("v14") _, out("v15") _,
            out("v16") _, out("v17") _, out("v18") _, out("v19") _,
            out("v20") _, out("v21") _, out("v22") _, out("v23") _,
            out("v24") _, out("v25") _, out("v26") _, out("v27") _,
            out("v28") _, out("v29") _, out("v30") _, out("v31") _,
            options(nostack),
        )
    };
}

/// Repeats lines for each of a block's `{height}` rows. In them, `\i` is the row's index and
/// `\sum` its registers. Another height may be given first.
#[rustfmt::skip]
macro_rules! each_row {
    ($($line:expr),+) => {
        each_row!("{height}" => $($line),+)
    };
    ($height:literal => $($line:expr),+) => {
        concat!(
            ".macro block_row i, sum\n",
            ".if \\i < ", $height, "\n", $($line, "\n",)+ ".endif\n",
            ".endm\n",
            "block_row 0, v0\n", "block_row 1, v4\n", "block_row 2, v8\n", "block_row 3, v12\n",
            "block_row 4, v16\n", "block_row 5, v20\n", "block_row 6, v24\n",
            ".purgem block_row\n",
        )
    };
}

pub mod detect;
#[macro_use]
mod random;

pub mod f32;
pub mod i16;

/// The `vtype` of the smallest group of registers that holds a row. Some cores take time for a whole
/// group, however few of its elements are in use.
#[inline(always)]
fn row_type() -> usize {
    const AGNOSTIC_32_BIT: usize = 0b11 << 6 | 0b010 << 3;
    let register_bytes: usize;
    // SAFETY: it reads a constant of the vector unit, which the firmware has promised.
    unsafe {
        core::arch::asm!(
            "csrr {}, vlenb",
            out(reg) register_bytes,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    // The lowest bits are log₂ of the group's size: 2 for 16 bytes, 1 for 32, and 0 for more.
    AGNOSTIC_32_BIT + usize::from(register_bytes < 32) + usize::from(register_bytes < 64)
}
