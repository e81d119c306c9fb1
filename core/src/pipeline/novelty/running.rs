//! Fits a novelty model of one class in one pass: each input's spread, the centres, their doubts, the links
//! and the radius.
//!
//! Each row is measured before it is learned, so its distance is that of a row never seen. The radius is
//! read from a histogram of those distances. Once the early rows have passed, the rest changes slowly, so
//! each row does only one of the chores that keep it up to date.

use super::fit::resolution;
use super::store::NoveltyStore;
use crate::kernels::Number;
use crate::math::cholesky::{triangle, triangle_rows_mut};
use crate::math::{GOLDEN, SoftFloat, Wide, carve, divide, first_mut};
use crate::pipeline::spread::SWING_LOG2;
use crate::signal::WindowShape;

/// log₂ of the histogram's bins in each doubling of the distance.
const BINS_PER_OCTAVE_LOG2: i32 = 3;
/// log₂ of the first bin's distance, over the number of inputs.
const LOWEST_LOG2: i32 = -8;
/// The spreads of fewer rows mean nothing, so those rows' distances are not counted.
const SETTLING_ROWS: u32 = 16;
/// Up to this row, each does every chore.
const EARLY_ROWS: u32 = 256;
/// With fewer rows than this past the limit, it lies beyond the farthest of them.
const FEWEST_PAST: u32 = 3;
/// A reading counts as at most 2³ deviations out, so that a fault widens no spread by much.
const CLIP_LOG2: i32 = 3;
/// The links are found at each doubling of the rows from this many on, up to the second, and then that often.
const LINKING_ROWS: [u32; 2] = [128, 4096];
/// It is surprised while strange rows have lately been this many in 256.
const SURPRISED: u32 = 96;

/// What a detector keeps beside its [`NoveltyStore`] while it learns.
#[derive(Debug, Default)]
pub struct RunningFit<'a> {
    /// The rows so far. At 0 it is not learning.
    pub seen: u32,
    /// What it has lately met.
    pub life: Life,
    /// For each input, its mean and its standard deviation.
    pub moments: &'a mut [[f32; 2]],
    /// The lower triangle of the inputs' covariances, if it may link them.
    pub covariances: &'a mut [f32],
    /// The rows at each distance. All are halved as `seen` doubles, since early centres were poor.
    pub histogram: &'a mut [u16],
}

/// The counters of a [`RunningFit`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Life {
    /// The rows in the covariances.
    measured: u32,
    /// The share of the last 16 rows or so that were strange, in 256ths.
    surprise: u32,
    /// The last row at which that was high.
    surprised_at: u32,
    /// The doubts that have been worked out, which go round the centres.
    doubted: u32,
}

impl<'a> RunningFit<'a> {
    /// The length of the histogram.
    pub const BINS: usize = 12 << BINS_PER_OCTAVE_LOG2;
    /// The rows that it takes to set a radius. Until then it is 0.
    pub const FEWEST_ROWS: usize = 2 * SETTLING_ROWS as usize;
    /// A row is taken for a fault at 2³ times the squared distance that holds nine rows in ten.
    pub const FAULT_LOG2: i32 = 3;
    /// But not within this squared distance, which is that of four deviations in one input.
    pub const NEAREST_FAULT: u16 = 16;

    /// The memory for this many `inputs`, of which this many may be `linked`.
    pub(crate) const fn words(inputs: usize, linked: usize) -> u64 {
        2 * inputs as u64 + triangle(linked) as u64 + Self::BINS as u64 / 2
    }

    /// From the front of zeroed `memory`, which has room for it.
    pub(crate) fn new(inputs: usize, linked: usize, memory: &mut &'a mut [u32]) -> Self {
        Self {
            moments: carve(memory, inputs),
            covariances: carve(memory, triangle(linked)),
            histogram: carve(memory, Self::BINS),
            ..Self::default()
        }
    }

    /// Whether it has the rows to set a limit that `alarms` of 65,536 pass, and the later half held no surprise.
    pub(crate) fn has_learned_enough(&self, alarms: u16) -> bool {
        let fewest = divide(FEWEST_PAST << 16, alarms.max(1).into()).max(LINKING_ROWS[0]);
        self.seen >= fewest && self.seen / 2 >= self.life.surprised_at
    }

    /// Learns a row, which has the features of any `window`, and sets the radius that `alarms` of 65,536 such rows would pass.
    #[inline(never)]
    pub(crate) fn add<N: Number>(
        &mut self,
        store: &mut NoveltyStore<'_, N>,
        readings: &[N],
        window: Option<WindowShape>,
        alarms: u16,
    ) {
        let unit = SoftFloat::from_count(readings.len()).shifted(LOWEST_LOG2 + N::FORMATS.distance);
        if self.seen == 0 {
            self.histogram.fill(0);
            self.covariances.fill(0.0);
            self.life = Life::default();
            store.clear();
            store.is_squared = true;
        }
        let (distance, nearest) = store.view().distance_and_center(0, readings);
        let radius = store.radii.first().copied().unwrap_or_default();
        let is_strange = distance > radius && radius > N::Sum::default();
        if self.seen >= SETTLING_ROWS {
            // A fault that comes again lies on its own centre, so its distance is little but the doubt, which was halved.
            let doubt = nearest
                .and_then(|index| store.doubts.get(index))
                .map_or(SoftFloat::ZERO, |own| own.soft_float());
            let whole = distance.soft_float();
            let is_fault = doubt
                > (whole - whole.shifted(-2)).max(
                    SoftFloat::from_int(Self::NEAREST_FAULT.into())
                        .shifted(N::FORMATS.distance - 1),
                );
            self.count(whole.shifted(is_fault.into()) / unit, is_strange);
        }
        // Before the count would wrap, it goes back by a whole number of rounds of linking.
        self.seen = self.seen.checked_add(1).unwrap_or(1 << 31);
        // A chore in turn would fall in step with a machine's own cycle.
        let chore = self.seen.wrapping_mul(GOLDEN) >> 29;
        let is_due = |own: u32, seen: u32| seen <= EARLY_ROWS || chore == own;
        if is_due(0, self.seen) {
            self.measure(readings);
            self.weigh(store, window);
        }
        // Most rows lie so near a centre that no search could find a much cheaper merge.
        let index = match nearest.filter(|_| !is_strange && store.is_cheap(distance)) {
            Some(index) => {
                store.absorb(index, readings);
                index
            }
            None => store.take_in(0, readings, is_strange),
        };
        if is_strange {
            store.weigh_doubt(index);
        }
        if is_due(2, self.seen) || chore == 6 {
            self.life.doubted = if self.life.doubted as usize + 1 < store.len {
                self.life.doubted + 1
            } else {
                0
            };
            store.weigh_doubt(self.life.doubted as usize);
        }
        let is_linking = self.seen.is_power_of_two() || self.seen.is_multiple_of(LINKING_ROWS[1]);
        if is_linking
            && self.seen >= LINKING_ROWS[0]
            && self.life.measured as usize >= 4 * store.means.len()
        {
            self.link(store);
        }
        if let Some((radius, limit)) = store.radii.first_mut().zip(
            is_due(4, self.seen)
                .then(|| self.limit(alarms, readings.len()))
                .flatten(),
        ) {
            *radius = N::Sum::nearest(limit * unit);
        }
    }

    /// Counts a `distance` in the units of the histogram's first bin.
    fn count(&mut self, distance: SoftFloat, is_strange: bool) {
        let bin = distance.octaves() >> (8 - BINS_PER_OCTAVE_LOG2);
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
        let life = &mut self.life;
        life.surprise = life.surprise.min(256) * 15 / 16 + 16 * u32::from(is_strange);
        if life.surprise >= SURPRISED {
            life.surprised_at = self.seen;
        }
    }

    /// Takes a row into the moments and the covariances. Later rows count more, so a bad start fades.
    #[inline(never)]
    pub fn measure<N: Number>(&mut self, readings: &[N]) {
        self.life.measured = self.life.measured.saturating_add(1);
        let rows = self
            .life
            .measured
            .max(self.seen.min(EARLY_ROWS))
            .min(1 << 16);
        let share = SoftFloat::from_int(2) / SoftFloat::from_count(rows as usize + 1);
        let mut gaps = [SoftFloat::ZERO; crate::math::cholesky::MAX_ORDER];
        for (input, ([mean, deviation], reading)) in first_mut(self.moments, readings.len())
            .iter_mut()
            .zip(readings)
            .enumerate()
        {
            let [old_mean, old] = match rows {
                1 => [reading.to_soft_float(), SoftFloat::ZERO],
                _ => [*mean, *deviation].map(SoftFloat::from_f32),
            };
            let (mut gap, widest) = (reading.to_soft_float() - old_mean, old.shifted(CLIP_LOG2));
            if rows > SETTLING_ROWS / 2 && old != SoftFloat::ZERO && gap.abs() > widest {
                gap = if gap < SoftFloat::ZERO {
                    -widest
                } else {
                    widest
                };
            }
            let new = ((old * old + gap * gap * share) * (SoftFloat::ONE - share)).sqrt();
            (*mean, *deviation) = ((old_mean + gap * share).to_f32(), new.to_f32());
            gaps.get_mut(input).into_iter().for_each(|own| *own = gap);
        }
        let kept = SoftFloat::ONE - share;
        for (row, &own) in triangle_rows_mut(self.covariances).zip(&gaps) {
            let own = own * share;
            for (covariance, &other) in row.iter_mut().zip(&gaps) {
                *covariance = ((SoftFloat::from_f32(*covariance) + own * other) * kept).to_f32();
            }
        }
    }

    /// Sets each input's weight. A level is taken to vary by part of its channel's swing, as a sensor's zero does.
    fn weigh<N: Number>(&self, store: &mut NoveltyStore<'_, N>, window: Option<WindowShape>) {
        for (input, (&[mean, deviation], weight)) in self
            .moments
            .iter()
            .zip(first_mut(store.weights, store.inputs))
            .enumerate()
        {
            let swing = window.and_then(|window| self.moments.get(window.swing_of(input)?));
            let least = swing.map_or(SoftFloat::ZERO, |own| {
                SoftFloat::from_f32(own[0]).shifted(SWING_LOG2)
            });
            let spread = match SoftFloat::from_f32(deviation).max(least) {
                SoftFloat::ZERO => {
                    resolution::<N>(SoftFloat::from_f32(mean))
                        / SoftFloat::from_count(self.seen.min(1 << 16) as usize)
                }
                spread => spread,
            };
            *weight = N::Sum::nearest(SoftFloat::ONE.shifted(N::FORMATS.distance) / spread);
        }
    }

    /// Finds the links anew. Many new ones lengthen every distance, so the histogram starts again.
    fn link<N: Number>(&mut self, store: &mut NoveltyStore<'_, N>) {
        let before = store.link_count();
        store.link(self.moments, self.covariances, self.life.measured);
        let gained = store.link_count().saturating_sub(before);
        if let Some(radius) = store.radii.first_mut().filter(|_| 4 * gained > before) {
            // A link's square is about ¼, and seldom over 2.
            *radius = radius.plus(N::Sum::nearest(
                SoftFloat::from_count(gained + 4).shifted(N::FORMATS.distance - 1),
            ));
            self.histogram.fill(0);
        }
    }

    /// The place in the histogram, in bins, past which this `count` of the rows in its first `bins` lie.
    fn place_of(&self, bins: usize, count: SoftFloat) -> SoftFloat {
        let (mut past, wanted) = (0, count.shifted(8).round().max(1) as u32);
        for (bin, &own) in self.histogram.iter().enumerate().take(bins).rev() {
            let own = u32::from(own) << 8;
            if past + own >= wanted {
                return SoftFloat::from_count(bin + 1)
                    - SoftFloat::from_count((wanted - past) as usize)
                        / SoftFloat::from_count(own as usize);
            }
            past += own;
        }
        SoftFloat::ZERO
    }

    /// In the units of the histogram's first bin, for rows of this many `inputs`, unless too few have been counted.
    fn limit(&self, alarms: u16, inputs: usize) -> Option<SoftFloat> {
        let total = |bins: usize| {
            self.histogram
                .iter()
                .take(bins)
                .map(|&count| u32::from(count))
                .sum::<u32>()
        };
        let all = Some(total(Self::BINS)).filter(|&all| all >= SETTLING_ROWS)?;
        let usual = self
            .place_of(Self::BINS, SoftFloat::from_count(divide(all, 10) as usize))
            .round();
        let nearest = SoftFloat::from_int(Self::NEAREST_FAULT.into()).shifted(-LOWEST_LOG2)
            / SoftFloat::from_count(inputs);
        let bins = (usual + (Self::FAULT_LOG2 << BINS_PER_OCTAVE_LOG2))
            .max(nearest.octaves() >> (8 - BINS_PER_OCTAVE_LOG2)) as usize;
        let wanted = SoftFloat::new(i64::from(all) * i64::from(alarms.max(1)), -16);
        let counted = wanted.max(SoftFloat::from_int(FEWEST_PAST as i32));
        // Where there are so many faults that the limit would fall among them, it is set without them.
        let bins = if SoftFloat::from_count((all - total(bins)) as usize) < counted {
            Self::BINS
        } else {
            bins
        };
        // Past the rows that there are, the share of alarms is taken to fall as the cube of the distance.
        let octaves = self
            .place_of(bins, counted)
            .shifted(8 - BINS_PER_OCTAVE_LOG2)
            .round()
            + (((counted / wanted).octaves() * 85) >> 8);
        // 2ᶠ is about 1 + f − f(1 − f)/3.
        let fraction = octaves & 255;
        Some(
            SoftFloat::from_int(256 + fraction - ((fraction * (256 - fraction) * 85) >> 16))
                .shifted((octaves >> 8) - 8),
        )
    }
}
