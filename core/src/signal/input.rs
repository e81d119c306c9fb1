//! What one of a window's features means.

use core::fmt;

use crate::kernels::Number;
use crate::math::{Accumulator, SoftFloat};

/// One of a window's features. It prints as its name within its channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Input {
    /// The channel that it describes.
    pub channel: usize,
    /// How it follows that channel's unit.
    pub measure: Measure,
    name: &'static str,
    /// Those that are not 0 follow the name.
    numbers: [usize; 2],
}

/// How a feature changes with its channel's unit. Both number types give the same values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// A reading.
    Level,
    /// A difference of readings.
    Spread,
    /// log₂ of such a difference, with [`OCTAVE_BITS`](Self::OCTAVE_BITS) after the point.
    Octaves,
    /// A number without a unit, with this many bits after the point.
    Pure(i32),
}

impl Measure {
    /// The bits after the point of a logarithm.
    pub const OCTAVE_BITS: i32 = 8;
}

impl Input {
    pub(super) const fn new(channel: usize, name: &'static str, measure: Measure) -> Self {
        Self {
            channel,
            measure,
            name,
            numbers: [0; 2],
        }
    }

    pub(super) const fn numbered(self, first: usize, second: usize) -> Self {
        Self {
            numbers: [first, second],
            ..self
        }
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.numbers {
            [0, _] => f.write_str(self.name),
            [first, 0] => write!(f, "{} {first}", self.name),
            [first, second] => write!(f, "{} {first} at {second}", self.name),
        }
    }
}

/// [`Measure::Octaves`] of a size of which `raised` is the `power`, 1 or 2.
pub fn octaves<N: Number>(raised: SoftFloat, power: i32) -> i32 {
    let octaves =
        (raised.octaves() >> (power - 1)) - (N::Accumulator::BITS << Measure::OCTAVE_BITS);
    octaves.max(N::Accumulator::LOG2_LEAST << Measure::OCTAVE_BITS)
}
