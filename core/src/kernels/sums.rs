//! The sums and extremes of one channel of a window, in each number type's own arithmetic.
//!
//! Neither's results depend on how the rows are cut into blocks. Assembly relies on the order of their first fields.

use bytemuck::{Pod, Zeroable};

use super::Channel;
use crate::math::{Arithmetic, Long, SoftFloat, float, integer};

/// A block lies within one run of this many rows of its window, so its sums of `i16` offsets fit a word.
pub const RUN_ROWS: usize = 256;

/// What the statistics keep of a channel. `origin` is its first reading, and a step is the size of a change.
pub trait Sums<N>: Pod {
    fn new(origin: N) -> Self;
    /// Takes a block's readings.
    fn add(&mut self, origin: N, readings: Channel<'_, N>);
    /// Follows the last block of a run or of a quarter.
    fn end_run(&mut self);
    /// The mean and the mean step of a quarter, which has this many `rows` and `steps`.
    fn end_quarter(&mut self, origin: N, rows: usize, steps: usize) -> [N; 2];
    /// The window's mean, deviation, least, greatest and mean step.
    fn whole(&self, origin: N, rows: usize) -> [N; 5];
}

/// Sums of offsets from the origin and of steps. A run has its own, so that a long window loses few bits.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct FloatSums {
    previous: f32,
    /// As [`ordered`] bits, which compare for less than floats do.
    extremes: [i32; 2],
    /// With the squares of the offsets.
    run: [f32; 3],
    quarter: [f32; 2],
    window: [f32; 2],
    squares: f32,
}

/// Turns a float's bits into a number that sorts as it does, and back.
#[inline(always)]
const fn ordered(bits: i32) -> i32 {
    bits ^ ((bits >> 31) as u32 >> 1) as i32
}

impl Sums<f32> for FloatSums {
    #[inline]
    fn new(origin: f32) -> Self {
        Self {
            previous: origin,
            extremes: [ordered(origin.to_bits() as i32); 2],
            ..Self::zeroed()
        }
    }

    #[inline]
    fn add(&mut self, origin: f32, readings: Channel<'_, f32>) {
        let Self {
            mut previous,
            extremes: [mut least, mut most],
            run: [mut offsets, mut steps, mut squares],
            ..
        } = *self;
        for reading in readings {
            let (offset, key) = (reading - origin, ordered(reading.to_bits() as i32));
            (least, most) = (least.min(key), most.max(key));
            offsets += offset;
            steps += (reading - previous).abs();
            squares += offset * offset;
            previous = reading;
        }
        (self.previous, self.extremes, self.run) =
            (previous, [least, most], [offsets, steps, squares]);
    }

    #[inline]
    fn end_run(&mut self) {
        let [offsets, steps, squares] = core::mem::take(&mut self.run);
        self.quarter = [self.quarter[0] + offsets, self.quarter[1] + steps];
        self.squares += squares;
    }

    #[inline]
    fn end_quarter(&mut self, origin: f32, rows: usize, steps: usize) -> [f32; 2] {
        let [offsets, own] = core::mem::take(&mut self.quarter);
        self.window = [self.window[0] + offsets, self.window[1] + own];
        [
            origin.mean(offsets, rows),
            float::reading(own.per(steps as u32)),
        ]
    }

    #[inline]
    fn whole(&self, origin: f32, rows: usize) -> [f32; 5] {
        let [least, most] = self.extremes.map(|key| f32::from_bits(ordered(key) as u32));
        let offset = self.window[0].per(rows as u32);
        let variance = self.squares.per(rows as u32) - offset * offset;
        // Past 10¹⁹ the squares overflow, and half the range bounds any deviation.
        let deviation = if variance.is_finite() {
            SoftFloat::from_f32(variance).sqrt().to_f32()
        } else {
            (most - least) / 2.0
        };
        let step = float::reading(self.window[1].per(rows as u32 - 1));
        [
            float::reading(origin + offset),
            deviation,
            least,
            most,
            step,
        ]
    }
}

/// Exact sums of readings and of steps.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct IntegerSums {
    previous: i16,
    /// The reading before the run.
    start: i16,
    /// Each is the more extreme of two, which SIMD instructions keep apart.
    extremes: [[i16; 2]; 2],
    /// The run's sums of readings, and of the greater of each and the one before it.
    run: [i32; 2],
    squares: Long,
    quarter: [Long; 2],
    window: [Long; 2],
}

impl Sums<i16> for IntegerSums {
    #[inline]
    fn new(origin: i16) -> Self {
        Self {
            previous: origin,
            start: origin,
            extremes: [[origin; 2]; 2],
            ..Self::zeroed()
        }
    }

    #[inline]
    fn add(&mut self, _: i16, readings: Channel<'_, i16>) {
        let [mut least, mut most] = self.extremes.map(|[own, _]| i32::from(own));
        let ([mut sum, mut peaks], mut squares, mut previous) =
            (self.run, self.squares.0, self.previous.into());
        for reading in readings.map(i32::from) {
            (least, most) = (least.min(reading), most.max(reading));
            sum += reading;
            peaks += reading.max(previous);
            squares += i64::from((reading * reading) as u32);
            previous = reading;
        }
        (self.extremes[0][0], self.extremes[1][0]) = (least as i16, most as i16);
        (self.previous, self.run, self.squares) = (previous as i16, [sum, peaks], Long(squares));
    }

    #[inline]
    fn end_run(&mut self) {
        let ([sum, peaks], start) = (
            core::mem::take(&mut self.run),
            core::mem::replace(&mut self.start, self.previous),
        );
        // Twice the greater of two is their sum and their step.
        let steps = 2 * (peaks - sum) + i32::from(self.previous) - i32::from(start);
        self.quarter = [
            self.quarter[0] + Long(sum.into()),
            self.quarter[1] + Long(steps.into()),
        ];
    }

    #[inline]
    fn end_quarter(&mut self, _: i16, rows: usize, steps: usize) -> [i16; 2] {
        let [sum, own] = core::mem::take(&mut self.quarter);
        self.window = [self.window[0] + sum, self.window[1] + own];
        [integer::mean(sum.0, rows), integer::mean(own.0, steps)]
    }

    #[inline]
    fn whole(&self, _: i16, rows: usize) -> [i16; 5] {
        let (sum, count) = (self.window[0].0, SoftFloat::from_count(rows));
        let mean = integer::mean(sum, rows);
        // About the rounded mean, so that nothing large cancels.
        let rest = sum - i64::from(mean) * i64::from(rows as i32);
        let squares = self.squares.0 - i64::from(mean) * (sum + rest);
        let spread = SoftFloat::new(squares, 0) * count - SoftFloat::new(rest * rest, 0);
        let [[one, other], [third, fourth]] = self.extremes;
        let (least, most) = (one.min(other), third.max(fourth));
        [
            mean,
            i16::from_soft_float(spread.sqrt() / count),
            least,
            most,
            integer::mean(self.window[1].0, rows - 1),
        ]
    }
}
