//! The family of 13 statistics of each channel, kept as running sums.

use bytemuck::{Pod, Zeroable};

use super::{Code, place};
use crate::kernels::Number;
use crate::math::{NumberKind, SoftFloat, carve, words};
use crate::signal::block::{Block, Size};
use crate::signal::input::narrow;
use crate::signal::{Input, Measure};

const QUARTERS: usize = 4;

/// One of the statistics of a channel over a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Feature {
    /// A word or two for it.
    pub name: &'static str,
    /// Whether it moves when a constant is added to the channel. The others measure spread.
    pub is_level: bool,
}

impl Feature {
    /// A channel's features, in order. A step is the size of the change from one row to the next.
    pub const ALL: [Self; 13] = [
        Self::level("mean"),
        Self::spread("sd"),
        Self::level("min"),
        Self::level("max"),
        Self::spread("step"),
        Self::level("mean 1/4"),
        Self::spread("step 1/4"),
        Self::level("mean 2/4"),
        Self::spread("step 2/4"),
        Self::level("mean 3/4"),
        Self::spread("step 3/4"),
        Self::level("mean 4/4"),
        Self::spread("step 4/4"),
    ];

    const fn level(name: &'static str) -> Self {
        Self {
            name,
            is_level: true,
        }
    }

    const fn spread(name: &'static str) -> Self {
        Self {
            name,
            is_level: false,
        }
    }
}

const FEATURES: usize = Feature::ALL.len();
/// The features of the whole window, which come before the quarters'.
const WHOLE: usize = FEATURES - 2 * QUARTERS;

pub const fn features(size: Size) -> usize {
    size.channels * FEATURES
}

#[expect(clippy::extra_unused_type_parameters, reason = "every family has this signature")]
pub const fn words_for<N: Number>(size: Size) -> u64 {
    words::<Sums>(size.channels as u64)
}

pub fn input(_: Size, index: usize) -> Input {
    let (channel, index) = place(index, FEATURES);
    let Feature { name, is_level } = Feature::ALL[index % FEATURES];
    let measure = if is_level { Measure::Level } else { Measure::Spread };
    Input::new(channel, name, measure)
}

pub const fn code<N: Number>() -> Code<N> {
    Code { add: Some(add), hear: None, finish: None }
}

fn add<N: Number>(block: &Block<'_, N>, mut state: &mut [u32], features: &mut [N]) {
    let (all, mut rest): (&mut [Sums], _) = (carve(&mut state, block.size.channels), *block);
    let (features, mut start) = (features.as_chunks_mut::<FEATURES>().0, 0);
    for quarter in 0..QUARTERS {
        // In a window of under four rows, several quarters end at once and share their features.
        let end = ((quarter + 1) * block.rows).div_ceil(QUARTERS);
        let taken = rest.take_until(end);
        let channels = all.iter_mut().zip(&mut *features).zip(block.origins);
        for (channel, ((sums, features), &origin)) in channels.enumerate() {
            if taken.count == 0 {
                break;
            }
            if taken.seen == 0 {
                *sums = Sums::from_origin(origin);
            }
            sums.add(origin, taken.column(channel));
            if rest.seen == end {
                let pair = sums.end_quarter(origin.to_soft_float(), end - start, end - start.max(1));
                features[WHOLE..].as_chunks_mut().0[quarter..].fill(pair.map(narrow));
            }
            if rest.seen == block.rows {
                let whole = sums.whole::<N>(origin.to_soft_float(), block.rows);
                features[..WHOLE].copy_from_slice(&whole.map(narrow));
            }
        }
        start = end;
    }
}

/// One channel so far. Its readings are kept as their sort keys.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Sums {
    previous: u32,
    min: u32,
    max: u32,
    squares: SoftFloat,
    offsets: SoftFloat,
    steps: SoftFloat,
    quarter_offsets: SoftFloat,
    quarter_steps: SoftFloat,
}

impl Sums {
    fn from_origin<N: Number>(origin: N) -> Self {
        Self {
            previous: origin.sort_key(),
            min: origin.sort_key(),
            max: origin.sort_key(),
            squares: SoftFloat::ZERO,
            offsets: SoftFloat::ZERO,
            steps: SoftFloat::ZERO,
            quarter_offsets: SoftFloat::ZERO,
            quarter_steps: SoftFloat::ZERO,
        }
    }

    #[inline(always)]
    fn add<N: Number>(&mut self, origin: N, readings: impl Iterator<Item = N>) {
        // Whole numbers add exactly, and for far less than a `SoftFloat` does.
        let (mut offsets, mut steps, mut squares) = (0, 0, Squares::default());
        if N::KIND == NumberKind::I16 {
            squares = Squares::of(self.squares);
        }
        let mut previous = N::from_sort_key(self.previous);
        for reading in readings {
            let key = reading.sort_key();
            (self.min, self.max) = (self.min.min(key), self.max.max(key));
            if N::KIND == NumberKind::I16 {
                let offset = reading.to_fixed(0) - origin.to_fixed(0);
                offsets += offset;
                steps += (reading.to_fixed(0) - previous.to_fixed(0)).abs();
                squares.add(offset.unsigned_abs() as u16);
            } else {
                let (reading, previous) = (reading.to_soft_float(), previous.to_soft_float());
                let offset = reading - origin.to_soft_float();
                self.quarter_offsets = self.quarter_offsets + offset;
                self.quarter_steps = self.quarter_steps + (reading - previous).abs();
                self.squares = self.squares + offset * offset;
            }
            previous = reading;
        }
        self.previous = previous.sort_key();
        if N::KIND == NumberKind::I16 {
            self.quarter_offsets = self.quarter_offsets + SoftFloat::from_int(offsets);
            self.quarter_steps = self.quarter_steps + SoftFloat::from_int(steps);
            self.squares = SoftFloat::new(squares.sum.into(), squares.halvings as i32);
        }
    }

    fn end_quarter(&mut self, origin: SoftFloat, rows: usize, steps: usize) -> [SoftFloat; 2] {
        let mean = origin + self.quarter_offsets / SoftFloat::from_count(rows);
        let step = self.quarter_steps / SoftFloat::from_count(steps);
        self.offsets = self.offsets + self.quarter_offsets;
        self.steps = self.steps + self.quarter_steps;
        (self.quarter_offsets, self.quarter_steps) = (SoftFloat::ZERO, SoftFloat::ZERO);
        [mean, step]
    }

    fn whole<N: Number>(&self, origin: SoftFloat, rows: usize) -> [SoftFloat; WHOLE] {
        let count = SoftFloat::from_count(rows);
        let offset = self.offsets / count;
        let sd = (self.squares / count - offset * offset).sqrt();
        let step = self.steps / (count - SoftFloat::ONE);
        let [min, max] = [self.min, self.max].map(|key| N::from_sort_key(key).to_soft_float());
        [origin + offset, sd, min, max, step]
    }
}

/// A sum of the squares of whole numbers, with the bits that a [`SoftFloat`] would give it: the first 30 of each.
#[derive(Default)]
struct Squares {
    sum: u32,
    halvings: u32,
}

impl Squares {
    const BITS: u32 = 30;

    fn of(sum: SoftFloat) -> Self {
        let halvings = (sum.log2() + 1 - Self::BITS as i32).max(0);
        Self { sum: sum.shifted(-halvings).round() as u32, halvings: halvings as u32 }
    }

    #[inline(always)]
    fn add(&mut self, size: u16) {
        let mut square = (u32::from(size) * u32::from(size)).wrapping_shr(self.halvings);
        while square >> Self::BITS != 0 {
            (square, self.sum, self.halvings) = (square >> 1, self.sum >> 1, self.halvings + 1);
        }
        self.sum += square;
        if self.sum >> Self::BITS != 0 {
            (self.sum, self.halvings) = (self.sum >> 1, self.halvings + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_squares_add_up_as_soft_floats_do() {
        for first in (0..=u16::MAX).step_by(257) {
            let mut soft = SoftFloat::ZERO;
            for size in (0..200).map(|index| first.wrapping_mul(index * 313 + 1) >> (index % 7)) {
                let mut whole = Squares::of(soft);
                whole.add(size);
                soft = soft + SoftFloat::from_int(size.into()) * SoftFloat::from_int(size.into());
                assert_eq!(SoftFloat::new(whole.sum.into(), whole.halvings as i32), soft);
            }
        }
    }
}
