//! "None of these": how far a row lies from its class, against how far the class's own examples do.
//!
//! A row's score is |z − μ| / √((ρ + mean ρ)/2), for scaled inputs z and a class with centre μ and
//! mean squared radius ρ. The limit is a multiple of the stored examples' mean score, each taken
//! with that example left out of its centre. All of it is measured a column at a time.

use bytemuck::{Pod, Zeroable};

use super::store::Store;
use super::{Plan, close_gap, words};
use crate::arena::take;
use crate::real::Real;
use crate::{Dataset, Number, Scaling};

/// The limit, in mean scores.
const TOLERANCE: Real = Real::from_f32(1.75);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Extent {
    /// Working space: a column's mean, and at the end the squared radius.
    sum: Real,
    /// The distance at which a row is refused, or zero if that is not known.
    reach: Real,
}

pub(super) struct Rejection<'a, N> {
    /// Each class's centre, class by class.
    centers: &'a mut [N],
    extents: &'a mut [Extent],
    /// Each stored row's squared distance from its centre, over the columns so far.
    distances: &'a mut [Real],
    inputs: usize,
}

impl<'a, N: Number> Rejection<'a, N> {
    pub const fn words(plan: &Plan) -> u64 {
        words::<N>(plan.classes as u64 * plan.inputs as u64)
            + words::<Extent>(plan.classes as u64)
            + words::<Real>(plan.examples as u64)
    }

    pub fn new(plan: &Plan, memory: &mut &'a mut [u32]) -> Self {
        let rejection = Self {
            centers: take(memory, u64::from(plan.classes) * plan.inputs as u64),
            extents: take(memory, plan.classes.into()),
            distances: take(memory, plan.examples as u64),
            inputs: plan.inputs,
        };
        rejection.extents.fill(Extent {
            sum: Real::ZERO,
            reach: Real::ZERO,
        });
        rejection
    }

    /// Takes in one column. They must come in order, from the first.
    pub fn measure(&mut self, store: &Store<'_, N>, column: usize, scaling: &Scaling) {
        let (samples, scaler) = (store.samples(), N::column(scaling));
        let input = |row: usize| N::scale(&scaler, samples.reading(row, column)).to_real();
        if column == 0 {
            self.distances.fill(Real::ZERO);
        }
        sum_by_class(self.extents, samples.labels(), &input);
        for (index, (extent, class)) in self.extents.iter_mut().zip(store.classes()).enumerate() {
            extent.sum = extent.sum / Real::from_count(class.examples as usize);
            if let Some(center) = self.centers.get_mut(index * self.inputs + column) {
                *center = N::from_real(extent.sum);
            }
        }
        for (row, (distance, &label)) in self.distances.iter_mut().zip(samples.labels()).enumerate()
        {
            if let Some(extent) = self.extents.get(usize::from(label)) {
                let offset = input(row) - extent.sum;
                *distance = *distance + offset * offset;
            }
        }
    }

    /// Sets each class's reach, once every column has been measured.
    pub fn settle(&mut self, store: &Store<'_, N>) {
        let (labels, classes) = (store.samples().labels(), store.classes());
        let distance = |row: usize| self.distances.get(row).copied().unwrap_or(Real::ZERO);
        sum_by_class(self.extents, labels, &distance);

        // A class of one example has no radius of its own, and borrows the others'.
        let mut radii = Mean::EMPTY;
        for (extent, class) in self.extents.iter_mut().zip(classes) {
            if let Some(others @ 1..) = class.examples.checked_sub(1) {
                extent.sum = extent.sum / Real::from_count(others as usize);
                radii.add(extent.sum);
            }
        }
        for (extent, class) in self.extents.iter_mut().zip(classes) {
            extent.sum = match class.examples {
                0 => Real::ZERO,
                1 => radii.get().sqrt(),
                _ => (extent.sum + radii.get()).shifted(-1).sqrt(),
            };
        }

        let mut scores = Mean::EMPTY;
        for (row, &label) in labels.iter().enumerate() {
            let label = usize::from(label);
            if let Some((extent, class)) = self.extents.get(label).zip(classes.get(label))
                && class.examples > 1
            {
                // Leaving a row out moves the centre away from it.
                let count = Real::from_count(class.examples as usize);
                scores.add(distance(row).sqrt() * count / ((count - Real::ONE) * extent.sum));
            }
        }
        let limit = TOLERANCE * scores.get();
        for extent in self.extents.iter_mut() {
            extent.reach = limit * extent.sum;
        }
    }

    /// The distance of scaled `inputs` from a class, in reaches. It is zero if there is no reach.
    pub fn strangeness(&self, class: u8, inputs: &[N]) -> Real {
        let class = usize::from(class);
        let center = self.centers.get(class * self.inputs..).unwrap_or_default();
        let squares = inputs
            .iter()
            .zip(center)
            .fold(Real::ZERO, |sum, (input, center)| {
                let offset = input.minus(*center).to_real();
                sum + offset * offset
            });
        squares.sqrt()
            / self
                .extents
                .get(class)
                .map_or(Real::ZERO, |extent| extent.reach)
    }

    pub fn remove_class(&mut self, class: u8) {
        close_gap(self.centers, usize::from(class) * self.inputs, self.inputs);
        close_gap(self.extents, class.into(), 1);
    }
}

fn sum_by_class(extents: &mut [Extent], labels: &[u8], value: &dyn Fn(usize) -> Real) {
    extents
        .iter_mut()
        .for_each(|extent| extent.sum = Real::ZERO);
    for (row, &label) in labels.iter().enumerate() {
        if let Some(extent) = extents.get_mut(usize::from(label)) {
            extent.sum = extent.sum + value(row);
        }
    }
}

struct Mean {
    sum: Real,
    count: usize,
}

impl Mean {
    const EMPTY: Self = Self {
        sum: Real::ZERO,
        count: 0,
    };

    fn add(&mut self, value: Real) {
        (self.sum, self.count) = (self.sum + value, self.count + 1);
    }

    fn get(&self) -> Real {
        self.sum / Real::from_count(self.count)
    }
}
