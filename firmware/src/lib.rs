//! mfld on a board, in two halves.
//!
//! Built for a board, this crate is `device`: the runtime under the images in `images/`. Built for
//! a PC, it is `launcher`, which cross-builds an image and runs it in QEMU. The halves share the
//! [`boards`] table and the [`protocol`] between them.

#![cfg_attr(target_os = "none", no_std)]

pub mod boards;
#[cfg(target_os = "none")]
pub mod device;
#[cfg(not(target_os = "none"))]
pub mod launcher;
pub mod protocol;
pub mod serve;
