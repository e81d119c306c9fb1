//! The sizes that kernels are tried at, and their arguments made from plain numbers.
//!
//! The trainer builds these from its settings. Tests and benchmarks of one kernel build them here.

use crate::kernels::Number;
use crate::math::{Arithmetic, Key, Scaling, SoftFloat, Streams};

/// The longest length that is tried.
pub const MAX_LEN: usize = 65;
/// The longest other side of a matrix that has such a length.
pub const MAX_OTHER: usize = 13;

/// The noise streams of the 16 particles from `first` on, at one step of a first schedule.
pub fn streams(seed: u64, step: u32, first: usize) -> Streams {
    let mut streams = Streams::UNSEEDED;
    Key::new(seed, 0, step).seed(&mut streams, first);
    streams
}

/// The coefficients for x ← x − `gradient`·g − `decay`·x + `noise`·ξ.
pub fn rates<N: Number>(gradient: f32, decay: f32, noise: f32) -> Rates<N> {
    N::rates(
        SoftFloat::from_f32(gradient),
        SoftFloat::from_f32(decay),
        SoftFloat::from_f32(noise),
        0,
    )
}

/// A scaling, ready for the `scale` kernel.
pub fn column<N: Number>(scaling: &Scaling) -> N::Column {
    N::column(scaling)
}

/// The coefficients that the `update` kernel takes.
pub type Rates<N> = <N as Arithmetic>::Rates;
