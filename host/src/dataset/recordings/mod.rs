//! From recordings that have their classes to the examples that they mark.

pub(super) mod capture;
mod channels;
mod cut;
pub(super) mod log;
mod runs;
pub(super) mod set;

pub use log::{Log, Span};
pub use set::{Expected, Recordings};
