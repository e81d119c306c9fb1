//! A learner of any task over a serial line. The PC asks, and the board answers each request once.
//!
//! ```
//! use mfld::field::wire::{Decoder, Frame, Request};
//!
//! let mut frame = Frame::new();
//! frame.encode(7, &Request::Forget { name: "wave" })?;
//!
//! let mut decoder = Decoder::new();
//! let (last, rest) = frame.bytes().split_last().unwrap();
//! for &byte in b"line noise".iter().chain(rest) {
//!     assert_eq!(decoder.push::<Request>(byte), None);
//! }
//! assert_eq!(decoder.push(*last), Some((7, Request::Forget { name: "wave" })));
//! # Ok::<(), mfld::Error>(())
//! ```

mod board;
mod frame;
mod intake;
mod line;
mod messages;
mod server;

pub use frame::{Decoder, Frame, Message};
pub use messages::{Flash, MAX_CALLS, PIECE_BYTES, Reply, Request, Status, VERSION, WAKING_BYTES};
pub use server::{GaugeServer, Server};
