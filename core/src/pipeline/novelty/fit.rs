//! Fits a novelty model to stored examples, a bounded piece at a time.
//!
//! Each class gets one centre, at its mean. An input's weight is one over its spread around those
//! centres, and a class's radius is a multiple of how far its own examples lie.

use super::store::NoveltyStore;
use super::view::NoveltyModel;
use crate::kernels::Number;
use crate::math::{NumberKind, SoftFloat, Wide, first, first_mut, pieces, pieces_mut};
use crate::pipeline::moments::{Grid, Moments, mean};

/// A class's radius, in the mean distances of its examples.
const TOLERANCE: SoftFloat = SoftFloat::from_f32(2.5);

/// The classes whose centres are summed in one pass over the examples.
const CLASSES_AT_ONCE: usize = 8;

impl<N: Number> NoveltyStore<'_, N> {
    /// Fits everything to examples of its [`classes`](Self::classes): a row of `readings` for each label.
    pub fn fit(&mut self, readings: &[N], labels: &[u8]) {
        (0..self.inputs).for_each(|column| self.fit_column(readings, labels, column));
        self.fit_radii(readings, labels);
    }

    /// Gives each class one centre, in their order. A model of that form goes on answering meanwhile.
    fn lay_out_means(&mut self) {
        let owners = first(self.owners, self.len);
        if self.is_squared || !(0..=u8::MAX).zip(owners).all(|(class, &own)| own == class) {
            self.clear();
        }
        for class in self.len..self.classes {
            self.push(class as u8, &[]);
        }
        self.counts.fill(Self::FITTED_COUNT);
    }

    /// Fits one input of each centre, and its weight, which is larger where the examples of a class agree.
    pub(crate) fn fit_column(&mut self, readings: &[N], labels: &[u8], column: usize) {
        self.lay_out_means();
        let inputs = self.inputs;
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
        for block in (0..self.classes).step_by(CLASSES_AT_ONCE) {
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
        if let Some((weight, discount)) = self
            .weights
            .get_mut(column)
            .zip(self.discounts.get_mut(column))
        {
            *weight = N::Sum::nearest(SoftFloat::ONE.shifted(N::FORMATS.distance) / spread);
            *discount = 0;
        }
    }

    /// A radius is in proportion to √((ρ + mean ρ)/2), where ρ is a class's mean squared distance.
    pub(crate) fn fit_radii(&mut self, readings: &[N], labels: &[u8]) {
        let model = NoveltyModel {
            weights: first(self.weights, self.inputs),
            centers: self.centers,
            owners: first(self.owners, self.len),
            ..NoveltyModel::NONE
        };
        let radii = first_mut(self.radii, self.classes);
        let moments = |class: u8| {
            let (mut distances, mut squares) = (Mean::EMPTY, Mean::EMPTY);
            for (row, _) in pieces(readings, model.weights.len())
                .zip(labels)
                .filter(|(_, label)| **label == class)
            {
                let distance = model.distance(class, row).soft_float();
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
        let mut squares = Mean::EMPTY;
        for (class, _) in (0..=u8::MAX).zip(&*radii) {
            if let (2.., _, square) = moments(class) {
                squares.add(square);
            }
        }
        let mut scores = Mean::EMPTY;
        for (class, radius) in (0..=u8::MAX).zip(&mut *radii) {
            // A class of one example has no spread of its own, and borrows the others'.
            let (count, distances, own) = moments(class);
            let square = if count > 1 {
                (own + squares.get()).shifted(-1)
            } else {
                squares.get()
            };
            *radius = N::Sum::nearest(square.sqrt());
            if count > 1 {
                scores = Mean {
                    sum: scores.sum + distances / square.sqrt(),
                    count: scores.count + count,
                };
            }
        }
        // Identical examples have no spread at all, so a radius is at least one column's spread.
        let least = SoftFloat::from_int((squares.count > 0).into()).shifted(N::FORMATS.distance);
        for radius in &mut *radii {
            *radius = N::Sum::nearest((TOLERANCE * scores.get() * radius.soft_float()).max(least));
        }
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
