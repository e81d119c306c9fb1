//! Fits a novelty model to stored examples, a bounded piece at a time.
//!
//! Each class gets one centre, at its mean. An input's weight is one over its spread around those
//! centres, less its discount. A radius holds the distances of examples that are left out of their centres,
//! and grows with the room that the other classes leave.

use super::store::NoveltyStore;
use super::view::NoveltyModel;
use crate::kernels::Number;
use crate::math::{NumberKind, SoftFloat, Wide, first_mut, pieces, pieces_mut};
use crate::pipeline::relevance::{self, DROPPED};
use crate::pipeline::spread::Examples;

/// With no other class to go by, a radius is this many mean distances of the examples.
const LONE_TOLERANCE: SoftFloat = SoftFloat::from_f32(2.5);
/// Examples that are left out have still helped to weigh the inputs, so new ones lie a little farther.
const MARGIN: SoftFloat = SoftFloat::from_f32(1.045);
/// With this many examples, a class's own distances count for as much as all the classes'.
const HALF_SURE: usize = 32;

impl<N: Number> NoveltyStore<'_, N> {
    /// Fits everything to `examples` of its [`classes`](Self::classes), by the discounts that it has. The radii are wide.
    pub fn fit(&mut self, examples: &Examples<'_, N>) {
        (0..self.inputs).for_each(|input| self.fit_column(examples, input));
        self.fit_radii(examples, false);
    }

    /// Sets each input's discount by how well it tells the classes of `examples` apart, and drops none.
    pub fn fit_discounts(&mut self, examples: &Examples<'_, N>) {
        relevance::weigh_all(examples, self.discounts, &mut |_, _| {});
    }

    /// Gives each class one centre, in their order. A model of that form goes on answering meanwhile.
    pub(crate) fn lay_out_means(&mut self) {
        let owners = self.view().owners;
        if self.is_squared || !(0..=u8::MAX).zip(owners).all(|(class, &own)| own == class) {
            self.clear();
        }
        for class in self.len..self.classes {
            self.push(class as u8, &[]);
        }
        self.counts.fill(Self::FITTED_COUNT);
    }

    /// Fits one input of each centre, and its weight, by the discount that it has.
    pub(crate) fn fit_column(&mut self, examples: &Examples<'_, N>, input: usize) {
        self.lay_out_means();
        let spread = examples.spread(input, &mut |class, mean| {
            let center = pieces_mut(self.centers, self.inputs).nth(class);
            center
                .and_then(|own| own.get_mut(input))
                .into_iter()
                .for_each(|own| *own = mean);
        });
        let spread = match spread.within {
            // The longer a column has stood still, the less it takes to make a change in it strange.
            SoftFloat::ZERO => {
                let level = examples.column(input).next().unwrap_or(N::ZERO);
                resolution::<N>(level.to_soft_float())
                    / SoftFloat::from_count(examples.labels.len())
            }
            spread => spread,
        };
        if let Some((weight, &discount)) =
            self.weights.get_mut(input).zip(self.discounts.get(input))
        {
            let one = 1 << NoveltyModel::<N>::DISCOUNT_BITS;
            let share = SoftFloat::from_int(one * i32::from(discount != DROPPED));
            let spread = spread * SoftFloat::from_int(one + i32::from(discount));
            *weight = N::Sum::nearest(share.shifted(N::FORMATS.distance) / spread);
        }
    }

    /// Sets each class's radius. With `has_rivals`, the other classes say how near an untaught one may come.
    #[inline(never)]
    pub(crate) fn fit_radii(&mut self, examples: &Examples<'_, N>, has_rivals: bool) {
        let radii = core::mem::take(&mut self.radii);
        let (model, mut all) = (self.view(), Distances::NONE);
        for (class, radius) in (0..=u8::MAX).zip(first_mut(radii, self.classes)) {
            let own = Distances::of(&model, examples, class);
            // A background is as wide as it may be, and says nothing of the other classes.
            if self.background != Some(class) {
                all.add(&own);
            }
            *radius = N::Sum::nearest(own.mean());
        }
        let (mean, deviation) = (all.mean(), all.deviation());
        let room = (gap_between_centers(&model) / mean)
            .max(SoftFloat::ONE)
            .sqrt()
            .sqrt();
        // Identical examples have no spread at all, so a radius is at least one input's.
        let least = SoftFloat::from_int((all.count > 0).into()).shifted(N::FORMATS.distance);
        // Few examples leave untaught classes close, and many say how far the taught ones stray.
        let sureness =
            |count| SoftFloat::from_count(count) / SoftFloat::from_count(count + HALF_SURE);
        let each = SoftFloat::from_count(all.count) / SoftFloat::from_count(self.classes);
        let tight = mean + deviation;
        let loose = tight + deviation.shifted(1) * sureness(each.round() as usize);
        let (usual, event_sensitivity) = match has_rivals {
            true => (MARGIN * loose * room * room.sqrt(), loose / tight),
            false => (LONE_TOLERANCE * mean, SoftFloat::ONE),
        };
        for (class, radius) in (0..=u8::MAX).zip(first_mut(radii, self.classes)) {
            let count = examples
                .labels
                .iter()
                .filter(|&&label| label == class)
                .count();
            let excess = match count {
                0 | 1 => SoftFloat::ZERO,
                _ => sureness(count) * (radius.soft_float() - mean) / mean,
            };
            *radius = N::Sum::nearest((usual + usual * excess).max(least));
        }
        self.event_sensitivity = event_sensitivity.shifted(8).round().max(256) as u16;
        self.radii = radii;
        self.shut_out_background();
    }
}

/// The mean distance from a centre to the nearest other.
fn gap_between_centers<N: Number>(model: &NoveltyModel<'_, N>) -> SoftFloat {
    let centers = pieces(model.centers, model.weights.len()).enumerate();
    crate::pipeline::mean(centers.clone().map(|(place, own)| {
        let others = centers.clone().filter(|other| other.0 != place);
        let gaps = others.map(|(_, other)| model.between(own, other).soft_float());
        gaps.min().unwrap_or(SoftFloat::ZERO)
    }))
}

/// A sixteenth of a constant column's size, and no less than a count.
pub(super) fn resolution<N: Number>(level: SoftFloat) -> SoftFloat {
    match (N::KIND, level) {
        (NumberKind::I16, _) => level.abs().shifted(-4).max(SoftFloat::ONE),
        (NumberKind::F32, SoftFloat::ZERO) => SoftFloat::ONE.shifted(-4),
        (NumberKind::F32, _) => level.abs().shifted(-4),
    }
}

/// How far examples lie from the centres that the rest of their classes would have.
pub(crate) struct Distances {
    sum: SoftFloat,
    squares: SoftFloat,
    count: usize,
}

impl Distances {
    const NONE: Self = Self {
        sum: SoftFloat::ZERO,
        squares: SoftFloat::ZERO,
        count: 0,
    };

    /// Those of one class. A lone example has none.
    #[inline(never)]
    pub fn of<N: Number>(
        model: &NoveltyModel<'_, N>,
        examples: &Examples<'_, N>,
        class: u8,
    ) -> Self {
        let mut own = Self::NONE;
        for (row, _) in examples.rows().filter(|row| row.1 == class) {
            let sum = model.distance(class, row).soft_float();
            own.add(&Self {
                sum,
                squares: sum * sum,
                count: 1,
            });
        }
        // Leaving a row out would move the centre away from it by this factor.
        let count = SoftFloat::from_count(own.count);
        let left_out = count / (count - SoftFloat::ONE);
        Self {
            sum: own.sum * left_out,
            squares: own.squares * left_out * left_out,
            count: if own.count > 1 { own.count } else { 0 },
        }
    }

    #[inline(never)]
    fn add(&mut self, other: &Self) {
        self.sum = self.sum + other.sum;
        self.squares = self.squares + other.squares;
        self.count += other.count;
    }

    pub fn mean(&self) -> SoftFloat {
        self.sum / SoftFloat::from_count(self.count)
    }

    fn deviation(&self) -> SoftFloat {
        (self.squares / SoftFloat::from_count(self.count) - self.mean() * self.mean()).sqrt()
    }
}
