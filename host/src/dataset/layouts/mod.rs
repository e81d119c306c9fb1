//! How people keep recordings: which files belong together, and where their classes are written.

pub(super) mod folder;
pub(super) mod found;
mod lines;
mod names;
mod parts;
mod placing;
mod reading;
mod sensors;
mod vocabulary;

pub use folder::Parts;
pub use found::Labels;
pub use reading::{is_recordings, read, read_training};
