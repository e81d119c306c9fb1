//! The host side of mfld: users' files, the `mfld` command, experiments, and the f64 reference that
//! tests the core.

pub mod boards;
pub mod commands;
pub mod convert;
pub mod device;
pub mod evaluation;
pub mod export;
pub mod input;
pub mod memory;
pub mod model;
pub mod output;
pub mod parity;
pub mod plot;
pub mod recordings;
pub mod reference;
pub mod sweep;
pub mod table;
pub mod threads;
pub mod training;
pub mod transform;
pub mod units;
