//! The boards that mfld knows, and what a model takes of one: RAM, flash and time.

pub mod capacity;
pub mod costs;
pub mod needs;
mod table;

pub use table::*;
