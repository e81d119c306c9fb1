//! A few weighted centres that stand for any number of rows, by Ward's merging.
//!
//! A new row is a centre with a count of 1. If that makes too many, the two of one class with the least
//! n₁n₂/(n₁ + n₂) × squared distance become one, since they add least to the scatter around the centres.

use super::store::{NoveltyStore, merge};
use crate::kernels::Number;
use crate::math::{SoftFloat, Wide, divide, pieces, pieces_mut};

impl<N: Number> NoveltyStore<'_, N> {
    /// Takes in a row of a class, with the weights as they are.
    pub fn cluster(&mut self, class: u8, readings: &[N]) {
        self.take_in(class, readings, false);
    }

    /// The same, and gives the index of the row's centre. One that `stands_apart` gets a centre of its own, so
    /// that it drags no other away.
    #[inline(never)]
    pub(super) fn take_in(&mut self, class: u8, readings: &[N], stands_apart: bool) -> usize {
        if self.len < self.owners.len() {
            self.push(class, readings);
            return self.len.saturating_sub(1);
        }
        let newest = self.cheapest_partner(0..self.len, class, (readings, 1), None);
        let mut best = newest
            .filter(|_| !stands_apart)
            .map(|(cost, first)| (cost, first, None));
        if best.is_none_or(|(cost, ..)| cost > SoftFloat::from_f32(self.merge_cost)) {
            for (second, (center, class, count)) in self.each().enumerate() {
                let bound = best.map(|(least, ..)| least);
                if let Some((cost, first)) =
                    self.cheapest_partner(0..second, class, (center, count), bound)
                {
                    best = Some((cost, first, Some(second)));
                }
            }
            self.merge_cost = best.map_or(0.0, |(cost, ..)| cost.to_f32());
        }
        match (best, newest) {
            (Some((_, first, Some(second))), _) => {
                self.join(first, second);
                self.push(class, readings);
                self.len.saturating_sub(1)
            }
            (_, Some((_, first))) => {
                self.absorb(first, readings);
                first
            }
            _ => 0,
        }
    }

    /// Whether it is full, and a row at this squared `distance` from a centre costs no more to merge than the last pair did.
    pub(super) fn is_cheap(&self, distance: N::Sum) -> bool {
        self.len == self.owners.len()
            && distance.soft_float() <= SoftFloat::from_f32(self.merge_cost)
    }

    /// Merges each centre of fewer than `fewest` rows into the one that costs least, if its class has another.
    pub fn merge_lighter_than(&mut self, fewest: u8) {
        loop {
            let mut light = self
                .each()
                .enumerate()
                .filter(|(_, center)| center.2 < fewest);
            let pair = light.find_map(|(own, (center, class, count))| {
                let others = (0..self.len).filter(|&other| other != own);
                Some((
                    own,
                    self.cheapest_partner(others, class, (center, count), None)?
                        .1,
                ))
            });
            drop(light);
            let Some((own, other)) = pair else { return };
            self.join(own.min(other), own.max(other));
        }
    }

    /// Each centre, with its class and its count.
    pub(super) fn each(&self) -> impl Iterator<Item = (&[N], u8, u8)> {
        let labels = self.owners.iter().zip(&*self.counts).take(self.len);
        (pieces(self.centers, self.inputs).zip(labels))
            .map(|(center, (&class, &count))| (center, class, count))
    }

    /// Among the centres at these `places`, the least cost of a merge with this one, and that centre's place. It
    /// must be under any `bound`.
    #[inline(never)]
    fn cheapest_partner(
        &self,
        places: impl Iterator<Item = usize>,
        class: u8,
        (center, count): (&[N], u8),
        mut bound: Option<SoftFloat>,
    ) -> Option<(SoftFloat, usize)> {
        // A cost is at least half of the squared distance.
        let enough = |bound: Option<SoftFloat>| {
            bound
                .filter(|_| self.is_squared)
                .map_or(N::Sum::FARTHEST, |own| N::Sum::nearest(own.shifted(1)))
        };
        let (view, mut best, mut farthest) = (self.view(), None, enough(bound));
        for index in places.filter(|&index| self.owners.get(index) == Some(&class)) {
            let other = self
                .centers
                .get(index * self.inputs..)?
                .get(..self.inputs)?;
            let distance = view.within(center, other, farthest);
            if distance > farthest && bound.is_some() {
                continue;
            }
            let squared = match self.is_squared {
                true => distance.soft_float(),
                false => distance.soft_float() * distance.soft_float(),
            };
            let [n, m] = [count, *self.counts.get(index)?].map(u32::from);
            let cost =
                squared * SoftFloat::from_int(divide((n * m) << 15, n + m) as i32).shifted(-15);
            if bound.is_none_or(|least| cost < least) {
                (best, bound) = (Some((cost, index)), Some(cost));
                farthest = enough(bound);
            }
        }
        best
    }

    /// Merges the `later` centre into the `earlier`.
    fn join(&mut self, earlier: usize, later: usize) {
        let mut each = pieces_mut(self.centers, self.inputs).zip(&mut *self.counts);
        if let Some(kept) = each.nth(earlier)
            && let Some((gone, count)) = each.nth(later.saturating_sub(earlier + 1))
        {
            merge(kept, (gone, *count));
        }
        drop(each);
        if let Some([kept, .., gone]) = self.doubts.get_mut(earlier..=later)
            && *gone < *kept
        {
            *kept = *gone;
        }
        if let Some([kept, .., gone]) = self.masses.get_mut(earlier..=later) {
            *kept = Self::joint_mass(*kept, *gone);
        }
        self.remove(later);
    }
}
