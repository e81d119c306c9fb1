//! The adapters for `i16`: one for a core's ordinary registers, and one for vector units.

#[cfg(tuned_i16)]
pub mod quads;
#[cfg(vector_i16)]
pub mod vector;
#[cfg(all(vector_i16, not(target_arch = "riscv32")))]
mod vector_blocks;
