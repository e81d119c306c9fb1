//! Fits a novelty model of one class in one pass: each input's spread, the centres, and the radius.
//!
//! Each row is measured before it is learned, so its distance is that of a row never seen. The radius is
//! read from a histogram of those distances.

use super::fit::resolution;
use super::store::NoveltyStore;
use crate::kernels::Number;
use crate::math::{SoftFloat, Wide, carve, first_mut};

/// log₂ of the histogram's bins in each doubling of the distance.
const BINS_PER_OCTAVE_LOG2: i32 = 3;
/// log₂ of the first bin's distance, over the number of inputs.
const LOWEST_LOG2: i32 = -8;
/// The spreads of fewer rows mean nothing, so those rows' distances are not counted.
const SETTLING_ROWS: u32 = 16;
/// With fewer rows than this past the limit, it lies beyond the farthest of them.
const FEWEST_PAST: u32 = 3;

/// What a detector keeps beside its [`NoveltyStore`] while it learns.
#[derive(Debug, Default)]
pub struct RunningFit<'a> {
    /// The rows so far. At 0 it is not learning.
    pub seen: u32,
    /// For each input, its mean and its standard deviation.
    pub moments: &'a mut [[f32; 2]],
    /// The rows at each distance. All are halved as `seen` doubles, since early centres were poor.
    pub histogram: &'a mut [u16],
}

impl<'a> RunningFit<'a> {
    /// The length of the histogram.
    pub const BINS: usize = 12 << BINS_PER_OCTAVE_LOG2;
    /// The rows that it takes to set a radius. Until then it is 0.
    pub const FEWEST_ROWS: usize = 2 * SETTLING_ROWS as usize;

    /// The memory for this many `inputs`.
    pub(crate) const fn words(inputs: usize) -> u64 {
        2 * inputs as u64 + Self::BINS as u64 / 2
    }

    /// From the front of zeroed `memory`, which has room for it.
    pub(crate) fn new(inputs: usize, memory: &mut &'a mut [u32]) -> Self {
        Self {
            seen: 0,
            moments: carve(memory, inputs),
            histogram: carve(memory, Self::BINS),
        }
    }

    /// Learns a row, and sets the radius that `alarms` of 65,536 such rows would pass.
    #[inline(never)]
    pub(crate) fn add<N: Number>(
        &mut self,
        store: &mut NoveltyStore<'_, N>,
        readings: &[N],
        alarms: u16,
    ) {
        let unit = SoftFloat::from_count(readings.len()).shifted(LOWEST_LOG2 + N::FORMATS.distance);
        if self.seen == 0 {
            self.histogram.fill(0);
            store.clear();
            store.is_squared = true;
        }
        if self.seen >= SETTLING_ROWS {
            let bin = (store.view().distance(0, readings).soft_float() / unit).octaves()
                >> (8 - BINS_PER_OCTAVE_LOG2);
            let count = self
                .histogram
                .get_mut(bin.clamp(0, Self::BINS as i32 - 1) as usize);
            let is_full = count.is_some_and(|count| {
                *count = count.saturating_add(1);
                *count == u16::MAX
            });
            if is_full || (self.seen.is_power_of_two() && self.seen >= 8 * SETTLING_ROWS) {
                self.histogram.iter_mut().for_each(|count| *count /= 2);
            }
        }
        self.seen = self.seen.saturating_add(1);
        let share = SoftFloat::ONE / SoftFloat::from_count(self.seen.min(1 << 16) as usize);
        let columns = first_mut(self.moments, readings.len())
            .iter_mut()
            .zip(readings);
        for (([mean, deviation], reading), weight) in columns.zip(&mut *store.weights) {
            let [old_mean, old] = if self.seen == 1 {
                [reading.to_soft_float(), SoftFloat::ZERO]
            } else {
                [*mean, *deviation].map(SoftFloat::from_f32)
            };
            let gap = reading.to_soft_float() - old_mean;
            let new = ((old * old + gap * gap * share) * (SoftFloat::ONE - share)).sqrt();
            (*mean, *deviation) = ((old_mean + gap * share).to_f32(), new.to_f32());
            let spread = if new == SoftFloat::ZERO {
                resolution::<N>(old_mean) * share
            } else {
                new
            };
            *weight = N::Sum::nearest(SoftFloat::ONE.shifted(N::FORMATS.distance) / spread);
        }
        store.cluster(0, readings);
        if let Some(radius) = store.radii.first_mut() {
            *radius = N::Sum::nearest(self.limit(alarms) * unit);
        }
    }

    /// In the units of the histogram's first bin, or 0 if too few rows have been counted.
    fn limit(&self, alarms: u16) -> SoftFloat {
        let total = self
            .histogram
            .iter()
            .map(|&count| u32::from(count))
            .sum::<u32>();
        if total < SETTLING_ROWS {
            return SoftFloat::ZERO;
        }
        let wanted = SoftFloat::new(i64::from(total) * i64::from(alarms.max(1)), -16);
        let counted = wanted.max(SoftFloat::from_int(FEWEST_PAST as i32));
        let (mut past, mut bins) = (SoftFloat::ZERO, SoftFloat::ZERO);
        for (bin, &count) in self.histogram.iter().enumerate().rev() {
            let count = SoftFloat::from_int(count.into());
            if past + count >= counted {
                bins = SoftFloat::from_count(bin + 1) - (counted - past) / count;
                break;
            }
            past = past + count;
        }
        // Past the rows that there are, the share of alarms is taken to fall as the cube of the distance.
        let octaves = bins.shifted(8 - BINS_PER_OCTAVE_LOG2).round()
            + (((counted / wanted).octaves() * 85) >> 8);
        // 2ᶠ is about 1 + f − f(1 − f)/3.
        let fraction = octaves & 255;
        SoftFloat::from_int(256 + fraction - ((fraction * (256 - fraction) * 85) >> 16))
            .shifted((octaves >> 8) - 8)
    }
}
