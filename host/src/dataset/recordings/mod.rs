//! From recordings that have their classes to the examples that they mark.

mod brief;
pub(super) mod capture;
mod channels;
mod common;
mod copies;
pub(super) mod cut;
pub(super) mod log;
mod losses;
mod runs;
pub(super) mod set;

pub use log::{Log, Span};
pub use set::{Expected, Recordings};
