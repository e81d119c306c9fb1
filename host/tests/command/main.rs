//! The `mfld` command, run as users run it.

mod advice;
mod anomalies;
mod answers;
mod effects;
mod lost_work;
mod made_up;
mod models;
mod refusals;
mod regression;
mod scores;
mod signals;
mod support;
mod teaching;
mod training;
mod transform;

const MFLD: &str = env!("CARGO_BIN_EXE_mfld");
