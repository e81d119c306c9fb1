//! Streaming features of a window of sensor readings.

use bytemuck::{Pod, Zeroable};

use super::{saturated, words};
use crate::arena::take;
use crate::real::Real;
use crate::{Error, MAX_READING, Number, Quantity};

const QUARTERS: usize = 4;

/// One of the numbers that describe a channel over a window.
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

/// The size of a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct WindowShape {
    /// Readings in a row, such as 6 for an accelerometer and a gyroscope.
    pub channels: usize,
    /// Rows in a window, or 0 if that is not known yet.
    pub rows: usize,
}

impl WindowShape {
    /// The most rows in a window.
    pub const MAX_ROWS: usize = 1 << 20;

    /// Windows of `rows` rows, each of `channels` readings.
    pub const fn new(channels: usize, rows: usize) -> Self {
        Self { channels, rows }
    }

    /// The features of a window: 13 for each channel.
    pub const fn features(&self) -> usize {
        self.channels.saturating_mul(FEATURES)
    }

    /// Checks the limits of the number type.
    pub const fn check<N: Number>(&self) -> Result<(), Error> {
        match Quantity::Channels.within(self.channels, 1, N::MAX_INPUTS / FEATURES) {
            Ok(()) => Quantity::Window.within(self.rows, 0, Self::MAX_ROWS),
            refusal => refusal,
        }
    }

    /// The memory that a [`Window`] needs, however many rows it has. It is `usize::MAX` if the
    /// shape fails [`check`](Self::check).
    pub const fn words<N: Number>(&self) -> usize {
        if self.check::<N>().is_err() {
            return usize::MAX;
        }
        saturated(words::<Sums>(self.channels as u64) + words::<N>(self.features() as u64))
    }
}

/// Turns rows of readings into features as they arrive, keeping none of the rows.
///
/// It uses no floating-point arithmetic, so a PC and a board get the same bits. `i16` features
/// are rounded to whole counts: shift small readings up first.
///
/// ```
/// use mfld::Arena;
/// use mfld::field::{Window, WindowShape};
///
/// const SHAPE: WindowShape = WindowShape::new(1, 4); // channels, rows
/// let mut memory = Arena::<{ SHAPE.words::<i16>() }>::new();
/// let mut window = Window::<i16>::new(SHAPE, &mut memory)?;
/// for reading in [10, 30, 10] {
///     assert_eq!(window.push(&[reading])?, None);
/// }
/// let features = window.push(&[30])?.unwrap();
/// assert_eq!(features[..5], [20, 10, 10, 30, 20]); // mean, sd, min, max, step
/// # Ok::<(), mfld::Error>(())
/// ```
#[derive(Debug)]
pub struct Window<'a, N> {
    sums: &'a mut [Sums],
    features: &'a mut [[N; FEATURES]],
    rows: usize,
    seen: usize,
    quarter_start: usize,
}

impl<'a, N: Number> Window<'a, N> {
    /// An empty window. `memory` needs [`WindowShape::words`] words, and may hold anything.
    pub fn new(shape: WindowShape, mut memory: &'a mut [u32]) -> Result<Self, Error> {
        shape.check::<N>()?;
        Quantity::ArenaWords.within(memory.len(), shape.words::<N>(), usize::MAX)?;
        Ok(Self {
            sums: take(&mut memory, shape.channels as u64),
            features: take(&mut memory, shape.features() as u64).as_chunks_mut().0,
            rows: shape.rows,
            seen: 0,
            quarter_start: 0,
        })
    }

    /// Drops the rows so far, and makes windows `rows` long from now on.
    pub fn restart(&mut self, rows: usize) -> Result<(), Error> {
        Quantity::Window.within(rows, 1, WindowShape::MAX_ROWS)?;
        (self.rows, self.seen, self.quarter_start) = (rows, 0, 0);
        Ok(())
    }

    /// Takes one reading of each channel. A window's last row gives its features, channel by
    /// channel, and the row after it starts the next window.
    pub fn push(&mut self, readings: &[N]) -> Result<Option<&[N]>, Error> {
        Quantity::Window.within(self.rows, 1, WindowShape::MAX_ROWS)?;
        Quantity::Channels.equal(readings.len(), self.sums.len())?;
        if !readings.iter().all(|reading| reading.is_sound()) {
            return Err(Error::Reading);
        }
        for (sums, reading) in self.sums.iter_mut().zip(readings) {
            if self.seen == 0 {
                *sums = Sums::from_origin(reading.to_real());
            }
            sums.add(reading.to_real());
        }
        let quarters_before = self.quarters_ended();
        self.seen += 1;
        self.end_quarters(quarters_before..self.quarters_ended());
        if self.seen < self.rows {
            return Ok(None);
        }
        for (sums, features) in self.sums.iter().zip(self.features.iter_mut()) {
            for (feature, value) in features.iter_mut().zip(sums.whole(self.rows)) {
                *feature = narrow(value);
            }
        }
        (self.seen, self.quarter_start) = (0, 0);
        Ok(Some(self.features()))
    }

    /// The last window's features, until the next row comes.
    pub(super) fn features(&self) -> &[N] {
        self.features.as_flattened()
    }

    fn quarters_ended(&self) -> usize {
        (1..QUARTERS + 1)
            .filter(|quarter| self.seen * QUARTERS >= quarter * self.rows)
            .count()
    }

    /// In a window of under four rows, several quarters end at once and share their features.
    fn end_quarters(&mut self, quarters: core::ops::Range<usize>) {
        if quarters.is_empty() {
            return;
        }
        let rows = self.seen - self.quarter_start;
        let steps = rows - usize::from(self.quarter_start == 0);
        for (sums, features) in self.sums.iter_mut().zip(self.features.iter_mut()) {
            let pair = sums.end_quarter(rows, steps).map(narrow);
            let (pairs, _) = features[WHOLE..].as_chunks_mut();
            pairs
                .get_mut(quarters.clone())
                .unwrap_or_default()
                .fill(pair);
        }
        self.quarter_start = self.seen;
    }
}

/// A step can be twice the largest reading, but a feature must be a reading too.
fn narrow<N: Number>(value: Real) -> N {
    const LARGEST: Real = Real::from_f32(MAX_READING);
    N::from_real(value.min(LARGEST).max(-LARGEST))
}

/// One channel so far. Offsets from its first reading keep the sums small, whatever its level.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Sums {
    origin: Real,
    previous: Real,
    min: Real,
    max: Real,
    squares: Real,
    offsets: Real,
    steps: Real,
    quarter_offsets: Real,
    quarter_steps: Real,
}

impl Sums {
    const fn from_origin(origin: Real) -> Self {
        Self {
            origin,
            previous: origin,
            min: origin,
            max: origin,
            squares: Real::ZERO,
            offsets: Real::ZERO,
            steps: Real::ZERO,
            quarter_offsets: Real::ZERO,
            quarter_steps: Real::ZERO,
        }
    }

    fn add(&mut self, reading: Real) {
        let offset = reading - self.origin;
        (self.min, self.max) = (self.min.min(reading), self.max.max(reading));
        self.squares = self.squares + offset * offset;
        self.quarter_offsets = self.quarter_offsets + offset;
        self.quarter_steps = self.quarter_steps + (reading - self.previous).abs();
        self.previous = reading;
    }

    fn end_quarter(&mut self, rows: usize, steps: usize) -> [Real; 2] {
        let mean = self.origin + self.quarter_offsets / Real::from_count(rows);
        let step = self.quarter_steps / Real::from_count(steps);
        self.offsets = self.offsets + self.quarter_offsets;
        self.steps = self.steps + self.quarter_steps;
        (self.quarter_offsets, self.quarter_steps) = (Real::ZERO, Real::ZERO);
        [mean, step]
    }

    fn whole(&self, rows: usize) -> [Real; WHOLE] {
        let count = Real::from_count(rows);
        let offset = self.offsets / count;
        let sd = (self.squares / count - offset * offset).sqrt();
        let step = self.steps / (count - Real::ONE);
        [self.origin + offset, sd, self.min, self.max, step]
    }
}
