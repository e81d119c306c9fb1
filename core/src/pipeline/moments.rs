//! A column's mean and deviation, from exact sums of integers.

use crate::kernels::Number;
use crate::math::{FIXED_BITS, NumberKind, SoftFloat};

/// Turns a column's readings into whole counts from an origin, as finely as 30 bits allow, or for
/// `i16` 16. So the precision does not depend on the column's size, or on how far from zero it lies.
pub struct Grid {
    point: i32,
    origin: i32,
    zoom: u32,
}

impl Grid {
    /// For readings from `low` to `high`, of which `origin` is one.
    #[inline(never)]
    pub fn new<N: Number>(low: N, high: N, origin: N) -> Self {
        let log2 = low.to_soft_float().log2().max(high.to_soft_float().log2());
        let (point, bits) = match N::KIND {
            NumberKind::F32 => (FIXED_BITS - 1 - log2.max(f32::MIN_EXP - 1), 30),
            NumberKind::I16 => (0, 16),
        };
        let width = high.to_fixed(point) - low.to_fixed(point);
        Self {
            point,
            origin: origin.to_fixed(point),
            zoom: width.leading_zeros().saturating_sub(32 - bits),
        }
    }

    #[inline]
    pub fn counts<N: Number>(&self, reading: N) -> i32 {
        let point = if N::KIND == NumberKind::I16 {
            0
        } else {
            self.point
        };
        (reading.to_fixed(point) - self.origin) << self.zoom
    }

    /// log₂ of the counts in a reading of 1.
    pub const fn log2_counts(&self) -> i32 {
        self.point + self.zoom as i32
    }

    /// The difference between readings that are this many `counts` apart.
    pub const fn span(&self, counts: SoftFloat) -> SoftFloat {
        counts.shifted(-self.log2_counts())
    }
}

/// The sums of up to 2³² counts, and of their squares.
#[derive(Default)]
pub struct Moments {
    sum: i64,
    /// The sums of each square's low and high words.
    squares: [u64; 2],
}

impl Moments {
    #[inline]
    pub fn add<N: Number>(&mut self, counts: i32) {
        let square = match N::KIND {
            NumberKind::F32 => i64::from(counts).pow(2) as u64,
            NumberKind::I16 => u64::from(counts.wrapping_mul(counts) as u32),
        };
        self.sum += i64::from(counts);
        self.squares[0] += square & u64::from(u32::MAX);
        self.squares[1] += square >> 32;
    }

    #[inline(never)]
    pub fn mean_and_deviation(&self, count: usize) -> (SoftFloat, SoftFloat) {
        let [low, high] = self.squares;
        let squares = SoftFloat::new((low >> 1) as i64, 1) + SoftFloat::new(high as i64, 32);
        let mean = mean(self.sum, count);
        let variance = squares / SoftFloat::from_count(count) - mean * mean;
        (mean, variance.sqrt())
    }
}

/// It is 0 if `count` is.
#[inline(never)]
pub fn mean(sum: i64, count: usize) -> SoftFloat {
    SoftFloat::new(sum, 0) / SoftFloat::from_count(count)
}
