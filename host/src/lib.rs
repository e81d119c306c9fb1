//! The host side of mfld: users' files, the `mfld` command, experiments, and the f64 reference that
//! tests the core.

pub mod boards;
pub mod commands;
pub mod convert;
pub mod evaluation;
pub mod input;
pub mod memory;
pub mod model;
pub mod output;
pub mod plot;
pub mod reference;
pub mod table;
pub mod threads;
pub mod training;
pub mod units;
