//! The unit that kernels work on: one value for each of sixteen particles.
//!
//! Each place in a row is a *lane*. The same operation goes to every lane, so a row suits vector registers.

#![allow(unsafe_code)]

use core::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};

use crate::math::LANES;

/// One value for each particle of a strip. It is aligned to a word even for `i16`, so that a kernel
/// may load two lanes at once.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(4))]
pub struct Row<N>(pub [N; LANES]);

// SAFETY: it is an array of `Zeroable` values.
unsafe impl<N: Zeroable> Zeroable for Row<N> {}
// SAFETY: it is an array of `Pod` values, and 16 of them fill whole words, so it has no padding.
unsafe impl<N: Pod> Pod for Row<N> {}

impl<N: Copy> Row<N> {
    /// `value` in every lane.
    pub const fn splat(value: N) -> Self {
        Self([value; LANES])
    }
}

impl<N> Deref for Row<N> {
    type Target = [N; LANES];

    fn deref(&self) -> &[N; LANES] {
        &self.0
    }
}

impl<N> DerefMut for Row<N> {
    fn deref_mut(&mut self) -> &mut [N; LANES] {
        &mut self.0
    }
}
