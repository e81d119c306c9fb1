//! "None of these": how far a row lies from its class, against how far the class's own examples do.
//!
//! A row's distance is Σ w·|z − μ|, for scaled inputs z and a class with centre μ. Without squares,
//! a small shift in many features counts for as much as a large one in a few. The weight w is larger
//! where the examples of a class agree. A row's score is its distance over √((ρ + mean ρ)/2), where
//! ρ is a class's mean squared distance, and the limit is a multiple of the stored examples' mean
//! score. Each of those is left out of its own class's centre.

use bytemuck::{Pod, Zeroable};

use super::store::Store;
use super::{Plan, close_gap, words};
use crate::arena::take;
use crate::real::Real;
use crate::{Dataset, Number, Scaling};

/// The limit, in mean scores.
const TOLERANCE: Real = Real::from_f32(1.9);
/// A column's weight halves where examples stray this share of its limit from their centres, which
/// is a quarter of its standard deviation.
const HALVING_SPREAD: Real = Real::from_f32(1.0 / 16.0);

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
    /// Each stored row's distance from its centre, over the columns so far.
    distances: &'a mut [Real],
    /// For each column.
    weights: &'a mut [u8],
    inputs: usize,
}

impl<'a, N: Number> Rejection<'a, N> {
    pub const fn words(plan: &Plan) -> u64 {
        words::<N>(plan.classes as u64 * plan.inputs as u64)
            + words::<Extent>(plan.classes as u64)
            + words::<Real>(plan.examples as u64)
            + words::<u8>(plan.inputs as u64)
    }

    pub fn new(plan: &Plan, memory: &mut &'a mut [u32]) -> Self {
        let rejection = Self {
            centers: take(memory, u64::from(plan.classes) * plan.inputs as u64),
            extents: take(memory, plan.classes.into()),
            distances: take(memory, plan.examples as u64),
            weights: take(memory, plan.inputs as u64),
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
        let offset = |row: usize| {
            let extent = self.extents.get(usize::from(samples.label(row)));
            extent.map_or(Real::ZERO, |extent| (input(row) - extent.sum).abs())
        };
        let mut spread = Mean::EMPTY;
        (0..samples.rows()).for_each(|row| spread.add(offset(row)));
        let halving = Real::from_f32(scaling.limit).shifted(N::FORMATS.input) * HALVING_SPREAD;
        let weight = (Real::from_int(u8::MAX.into()) * halving / (halving + spread.get())).round();
        if let Some(kept) = self.weights.get_mut(column) {
            *kept = weight as u8;
        }
        for (row, distance) in (0..samples.rows()).zip(self.distances.iter_mut()) {
            *distance = *distance + offset(row) * Real::from_int(weight);
        }
    }

    /// Sets each class's reach, once every column has been measured.
    pub fn settle(&mut self, store: &Store<'_, N>) {
        let (labels, classes) = (store.samples().labels(), store.classes());
        // Leaving a row out moves the centre away from it. A class's only row gives zero.
        let distance = |row: usize| {
            let class = labels
                .get(row)
                .and_then(|&label| classes.get(usize::from(label)));
            let count = Real::from_count(class.map_or(0, |class| class.examples as usize));
            self.distances.get(row).map_or(Real::ZERO, |&distance| {
                distance * count / (count - Real::ONE)
            })
        };
        sum_by_class(self.extents, labels, &|row| distance(row) * distance(row));

        // A class of one example has no radius of its own, and borrows the others'.
        let mut radii = Mean::EMPTY;
        for (extent, class) in self.extents.iter_mut().zip(classes) {
            if class.examples > 1 {
                extent.sum = extent.sum / Real::from_count(class.examples as usize);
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
                scores.add(distance(row) / extent.sum);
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
        let offsets = inputs
            .iter()
            .zip(center)
            .map(|(input, center)| input.minus(*center));
        let distance = offsets
            .zip(self.weights.iter())
            .fold(Real::ZERO, |sum, (offset, &weight)| {
                sum + offset.to_real().abs() * Real::from_int(weight.into())
            });
        distance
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
