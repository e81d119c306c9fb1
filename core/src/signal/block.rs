//! What a family is handed of a window.

use crate::kernels::{Channel, Number};
use crate::math::{Accumulator, Arithmetic};

pub type AccumulatorOf<N> = <N as Arithmetic>::Accumulator;
pub type TotalOf<N> = <AccumulatorOf<N> as Accumulator>::Total;

/// What the families' sizes follow from.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    pub channels: usize,
    /// ⌊log₂⌋ of the usual rows in a window, from 3 to 9.
    pub scale: u8,
    /// The rows whose mean is one sample of a frame. It is at least 1.
    pub stride: u8,
}

/// Some consecutive rows of a window, within one run of [`RUN_ROWS`](crate::kernels::RUN_ROWS).
#[derive(Clone, Copy, Debug)]
pub struct Block<'a, N> {
    pub size: Size,
    /// Row after row.
    pub readings: &'a [N],
    /// The window's first row. Offsets from it keep sums small, whatever a channel's level.
    pub origins: &'a [N],
    /// The window's rows before these.
    pub seen: usize,
    /// These rows.
    pub count: usize,
    /// The window's rows in all.
    pub rows: usize,
}

impl<'a, N: Number> Block<'a, N> {
    #[inline(always)]
    pub fn column(&self, channel: usize) -> Channel<'a, N> {
        Channel::new(
            self.readings,
            self.count as u16,
            self.size.channels as u16,
            channel,
        )
    }

    #[inline(always)]
    pub fn offsets(&self, channel: usize) -> impl Iterator<Item = N::Accumulator> + use<'a, N> {
        let origin = self.origins.get(channel).copied().unwrap_or(N::ZERO);
        self.column(channel)
            .map(move |reading| reading.offset(origin))
    }

    /// Splits off its rows that come before the window's row `end`.
    #[inline(always)]
    pub fn take_until(&mut self, end: usize) -> Self {
        let count = end.saturating_sub(self.seen).min(self.count);
        let readings = self.readings.split_off(..count * self.size.channels);
        let taken = Self {
            readings: readings.unwrap_or(&[]),
            count,
            ..*self
        };
        (self.seen, self.count) = (self.seen + count, self.count - count);
        taken
    }
}

/// The items of the `index`th of this many even `parts` of `len`. With too few, parts share them.
#[inline(never)]
pub fn part(index: usize, parts: usize, len: usize) -> core::ops::Range<usize> {
    let edge = |index: usize| crate::math::divide((index * len) as u32, parts as u32) as usize;
    edge(index)..edge(index + 1).max(edge(index) + 1)
}
