//! "None of these": how far a row lies from its class, against how far the class's own rows do.
//!
//! The distance is Σ w·|x − μ|, for readings x and a class with centre μ. It is taken before the
//! scaler, whose clip would hide the rows that are farthest out. Without squares, a small shift in
//! many columns counts for as much as a large one in a few, which suits another class. A detector
//! squares each term, since a fault often shows in one column. A class may have several centres, and
//! then the nearest counts.

use super::moments::{Grid, Moments, mean};
use crate::kernels::Number;
use crate::math::{
    NumberKind, SoftFloat, Wide, carve, close_gap, first, first_mut, pieces, pieces_mut, words,
};

/// A class's reach, in the mean distances of its examples.
const TOLERANCE: SoftFloat = SoftFloat::from_f32(2.5);

/// The classes whose centres are summed in one pass over the examples.
const CLASSES_AT_ONCE: usize = 8;

/// Where each class's rows lie. With no reaches, or a reach of 0, no row is strange.
#[derive(Clone, Copy, Debug)]
pub struct Known<'a, N: Number> {
    /// For each input, one over its usual spread, or less. An `i32` has 16 bits after the point.
    pub weights: &'a [N::Sum],
    /// For each class, the distance past which a row is none of its own, in the weights' format.
    pub reaches: &'a [N::Sum],
    /// For each centre, a reading for each input.
    pub centers: &'a [N],
    /// The class of each centre, and then all classes share one reach. Without them, each class has one centre.
    pub owners: &'a [u8],
    /// Whether each term of a distance is squared.
    pub is_squared: bool,
}

impl<'a, N: Number> Known<'a, N> {
    /// Refuses nothing.
    pub const NONE: Self = Self {
        weights: &[],
        reaches: &[],
        centers: &[],
        owners: &[],
        is_squared: false,
    };

    /// The same centres for a [`Monitor`](super::Monitor), given one over each input's usual spread. A classifier's
    /// own weights may be smaller, where an input says little of the class. A detector keeps its own.
    pub const fn by_spread(mut self, weights: &'a [N::Sum]) -> Self {
        if !self.is_squared && weights.len() == self.weights.len() {
            self.weights = weights;
        }
        self
    }

    /// The distance of `readings` from a class, in reaches.
    pub fn strangeness(&self, class: u8, readings: &[N]) -> f32 {
        let index = if self.owners.is_empty() { class } else { 0 };
        let Some(&reach) = self.reaches.get(usize::from(index)) else {
            return 0.0;
        };
        self.distance(class, readings).ratio(reach).unit_to_f32()
    }

    /// How far each reading lies above the class's nearest centre, in 256ths of its usual spread. The
    /// largest in size are what makes a row strange.
    pub fn gaps<'s>(&'s self, class: u8, readings: &'s [N]) -> impl Iterator<Item = i32> + 's {
        let center = self
            .nearest(class, readings)
            .map_or(readings, |nearest| nearest.1);
        let terms = readings.iter().zip(center).zip(self.weights);
        terms.map(|((&reading, &center), &weight)| N::gap(reading, center, weight).to_256ths())
    }

    /// The input with the largest of those gaps, or the first of those that tie.
    pub fn strangest(&self, class: u8, readings: &[N]) -> Option<usize> {
        let sizes = self
            .gaps(class, readings)
            .map(i32::unsigned_abs)
            .enumerate();
        sizes
            .reduce(|most, other| if other.1 > most.1 { other } else { most })
            .map(|(input, _)| input)
    }

    /// It is 0 from a class that has no centre.
    pub(super) fn distance(&self, class: u8, readings: &[N]) -> N::Sum {
        self.nearest(class, readings)
            .map_or_else(Default::default, |nearest| nearest.0)
    }

    #[inline(always)]
    fn nearest(&self, class: u8, readings: &[N]) -> Option<(N::Sum, &'a [N])> {
        let mut nearest = None;
        for (index, center) in pieces(self.centers, self.weights.len()).enumerate() {
            if self.owners.get(index).map_or(index, |&owner| owner.into()) == usize::from(class) {
                let distance = self.between(readings, center);
                if nearest.is_none_or(|(least, _)| distance < least) {
                    nearest = Some((distance, center));
                }
            }
        }
        nearest
    }

    #[inline(always)]
    pub(super) fn between(&self, readings: &[N], center: &[N]) -> N::Sum {
        if !self.is_squared {
            return N::distance(readings, center, self.weights);
        }
        let terms = readings.iter().zip(center).zip(self.weights);
        terms.fold(N::Sum::default(), |sum, ((&reading, &center), &weight)| {
            sum.plus_square(N::gap(reading, center, weight))
        })
    }
}

/// The memory of a [`Known`], which is fitted to examples a bounded piece at a time.
#[derive(Debug)]
#[expect(missing_docs, reason = "the fields are those of `Known`")]
pub struct KnownMut<'a, N: Number> {
    pub weights: &'a mut [N::Sum],
    pub reaches: &'a mut [N::Sum],
    pub centers: &'a mut [N],
}

impl<'a, N: Number> KnownMut<'a, N> {
    pub(crate) const fn words(inputs: usize, classes: usize) -> u64 {
        inputs as u64 + classes as u64 + words::<N>(inputs as u64 * classes as u64)
    }

    /// From the front of zeroed `memory`, which has room for its [`words`](Self::words).
    #[inline(always)]
    pub(crate) fn new(inputs: usize, classes: usize, memory: &mut &'a mut [u32]) -> Self {
        Self {
            weights: carve(memory, inputs),
            reaches: carve(memory, classes),
            centers: carve(memory, classes * inputs),
        }
    }

    /// Its first `classes` classes.
    pub fn view(&self, classes: usize) -> Known<'_, N> {
        self.narrow_view(self.weights.len(), classes)
    }

    /// The same, where it is used for only so many `inputs`.
    pub(crate) fn narrow_view(&self, inputs: usize, classes: usize) -> Known<'_, N> {
        Known {
            weights: first(self.weights, inputs),
            reaches: first(self.reaches, classes),
            centers: first(self.centers, classes.saturating_mul(inputs)),
            ..Known::NONE
        }
    }

    /// Its memory as that of fewer `inputs`.
    #[inline(never)]
    pub(crate) fn narrowed(&mut self, inputs: usize) -> KnownMut<'_, N> {
        KnownMut {
            weights: first_mut(self.weights, inputs),
            centers: first_mut(self.centers, self.reaches.len() * inputs),
            reaches: self.reaches,
        }
    }

    /// Fits everything to examples: a row of `readings` for each label.
    pub fn fit(&mut self, readings: &[N], labels: &[u8]) {
        (0..self.weights.len()).for_each(|column| self.fit_column(readings, labels, column));
        self.fit_reaches(readings, labels);
    }

    /// The weight is larger where the examples of a class agree.
    pub(crate) fn fit_column(&mut self, readings: &[N], labels: &[u8], column: usize) {
        let inputs = self.weights.len();
        let reading = |row: usize| {
            readings
                .get(row * inputs + column)
                .copied()
                .unwrap_or(N::ZERO)
        };
        let (mut low, mut high) = (reading(0), reading(0));
        for reading in (0..labels.len()).map(reading) {
            if reading < low {
                low = reading;
            } else if reading > high {
                high = reading;
            }
        }
        let (grid, origin) = (Grid::new(low, high, reading(0)), reading(0).to_soft_float());
        let (mut all, mut gaps) = (Moments::default(), 0);
        let mut centers = pieces_mut(self.centers, inputs);
        for block in (0..self.reaches.len()).step_by(CLASSES_AT_ONCE) {
            let own = labels.iter().enumerate();
            let own = own.map(|(row, &label)| (row, usize::from(label).wrapping_sub(block)));
            let own = own.filter(|&(_, class)| class < CLASSES_AT_ONCE);
            let mut tallies = [(0_i64, 0_usize); CLASSES_AT_ONCE];
            for (row, class) in own.clone() {
                let (sum, count) = &mut tallies[class % CLASSES_AT_ONCE];
                (*sum, *count) = (*sum + i64::from(grid.counts(reading(row))), *count + 1);
            }
            // Each sum gives way to its mean.
            for ((sum, count), kept) in tallies.iter_mut().zip(&mut centers) {
                if let Some(kept) = kept.get_mut(column).filter(|_| *count > 0) {
                    let center = mean(*sum, *count);
                    *kept = N::from_soft_float(origin + grid.span(center));
                    *sum = center.round().into();
                }
            }
            for (row, class) in own {
                let counts = grid.counts(reading(row));
                all.add::<N>(counts);
                gaps += i64::from(counts.abs_diff(tallies[class % CLASSES_AT_ONCE].0 as i32));
            }
        }
        let (_, deviation) = all.mean_and_deviation(labels.len());
        let spread = if deviation == SoftFloat::ZERO {
            // The longer a column has stood still, the less it takes to make a change in it strange.
            resolution::<N>(origin) / SoftFloat::from_count(labels.len())
        } else {
            grid.span(mean(gaps, labels.len()) + deviation.shifted(-2))
        };
        if let Some(weight) = self.weights.get_mut(column) {
            *weight = N::Sum::nearest(SoftFloat::ONE.shifted(N::FORMATS.distance) / spread);
        }
    }

    /// A reach is in proportion to √((ρ + mean ρ)/2), where ρ is a class's mean squared distance.
    pub(crate) fn fit_reaches(&mut self, readings: &[N], labels: &[u8]) {
        let known = Known {
            weights: self.weights,
            centers: self.centers,
            ..Known::NONE
        };
        let moments = |class: u8| {
            let (mut distances, mut squares) = (Mean::EMPTY, Mean::EMPTY);
            for (row, _) in pieces(readings, known.weights.len())
                .zip(labels)
                .filter(|(_, label)| **label == class)
            {
                let distance = known.distance(class, row).soft_float();
                distances.add(distance);
                squares.add(distance * distance);
            }
            // Leaving a row out would move the centre away from it by this factor.
            let count = SoftFloat::from_count(distances.count);
            let left_out = count / (count - SoftFloat::ONE);
            (
                distances.count,
                distances.sum * left_out,
                squares.get() * left_out * left_out,
            )
        };
        let mut radii = Mean::EMPTY;
        for (class, _) in (0..=u8::MAX).zip(&*self.reaches) {
            if let (2.., _, radius) = moments(class) {
                radii.add(radius);
            }
        }
        let mut scores = Mean::EMPTY;
        for (class, reach) in (0..=u8::MAX).zip(&mut *self.reaches) {
            // A class of one example has no radius of its own, and borrows the others'.
            let (count, distances, own) = moments(class);
            let radius = if count > 1 {
                (own + radii.get()).shifted(-1)
            } else {
                radii.get()
            };
            *reach = N::Sum::nearest(radius.sqrt());
            if count > 1 {
                scores = Mean {
                    sum: scores.sum + distances / radius.sqrt(),
                    count: scores.count + count,
                };
            }
        }
        // Identical examples have no radius at all, so a reach is at least one column's spread.
        let least = SoftFloat::from_int((radii.count > 0).into()).shifted(N::FORMATS.distance);
        for reach in &mut *self.reaches {
            *reach = N::Sum::nearest((TOLERANCE * scores.get() * reach.soft_float()).max(least));
        }
    }

    /// Takes in a class's `count`th example with the weights as they are. A new class starts with the
    /// widest reach, and a reach stretches to hold its examples, but at most doubles for one.
    pub(crate) fn adapt(&mut self, class: u8, readings: &[N], count: u32) {
        let distance = self
            .view(self.reaches.len())
            .distance(class, readings)
            .soft_float();
        let widest = self
            .reaches
            .iter()
            .map(|reach| reach.soft_float())
            .fold(SoftFloat::ZERO, SoftFloat::max);
        let center = pieces_mut(self.centers, self.weights.len()).nth(class.into());
        if let Some((center, reach)) = center.zip(self.reaches.get_mut(usize::from(class))) {
            draw_towards(
                center,
                readings,
                SoftFloat::ONE / SoftFloat::from_count(count as usize),
            );
            let (old, wanted) = (reach.soft_float(), distance + distance.shifted(-2));
            *reach = N::Sum::nearest(if old == SoftFloat::ZERO {
                widest
            } else {
                wanted.min(old.shifted(1)).max(old)
            });
        }
    }

    /// Makes a class, and all after it, unknown.
    pub(crate) fn clear_from(&mut self, class: usize) {
        let centers = pieces_mut(self.centers, self.weights.len());
        for (reach, center) in self.reaches.iter_mut().zip(centers).skip(class) {
            *reach = N::Sum::default();
            center.fill(N::ZERO);
        }
        if class == 0 {
            self.weights.fill(N::Sum::default());
        }
    }

    pub(crate) fn remove_class(&mut self, class: usize) {
        close_gap(self.centers, class * self.weights.len(), self.weights.len());
        close_gap(self.reaches, class, 1);
    }
}

/// Moves `center` a `share` of the way to `readings`.
#[inline(never)]
pub(super) fn draw_towards<N: Number>(center: &mut [N], readings: &[N], share: SoftFloat) {
    for (own, reading) in center.iter_mut().zip(readings) {
        *own = N::from_soft_float(
            own.to_soft_float() + (reading.to_soft_float() - own.to_soft_float()) * share,
        );
    }
}

/// A sixteenth of a constant column's size, and no less than a count.
pub(super) fn resolution<N: Number>(level: SoftFloat) -> SoftFloat {
    match (N::KIND, level) {
        (NumberKind::I16, _) => level.abs().shifted(-4).max(SoftFloat::ONE),
        (NumberKind::F32, SoftFloat::ZERO) => SoftFloat::ONE.shifted(-4),
        (NumberKind::F32, _) => level.abs().shifted(-4),
    }
}

struct Mean {
    sum: SoftFloat,
    count: usize,
}

impl Mean {
    const EMPTY: Self = Self {
        sum: SoftFloat::ZERO,
        count: 0,
    };

    fn add(&mut self, value: SoftFloat) {
        (self.sum, self.count) = (self.sum + value, self.count + 1);
    }

    fn get(&self) -> SoftFloat {
        self.sum / SoftFloat::from_count(self.count)
    }
}
