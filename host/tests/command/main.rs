//! The `mfld` command, run as users run it.

mod models;
mod refusals;
mod support;
mod training;
mod transform;

const MFLD: &str = env!("CARGO_BIN_EXE_mfld");
