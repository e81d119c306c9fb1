//! What the C library and the firmware export share: their flash driver and their status codes.
//!
//! The comments on its public items are written for C programmers.

#![allow(unsafe_code, missing_docs, missing_debug_implementations)]

mod flash;
mod status;

pub use flash::{Driver, Flash};
pub use status::{Result, Status};
