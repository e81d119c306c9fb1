//! A model file as plain data. Reading one and writing it back loses nothing.

mod convert;
mod file;
mod fold;
mod gaps;
mod novelty;
mod sharpen;
mod stages;
mod store;

pub use file::ModelFile;
pub use novelty::Novelty;
pub use stages::{OwnedLine, Progress, Weights};
pub use store::save;
