//! How people keep recordings: which files belong together, and where their classes are written.

mod candidates;
mod choice;
pub(super) mod found;
mod label_columns;
mod lines;
mod names;
mod placing;
mod reading;
mod sensors;
mod strays;

pub use found::Labels;
pub use reading::{is_recordings, read, read_training};
