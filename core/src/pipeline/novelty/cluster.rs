//! A few weighted centres that stand for any number of rows, by Ward's merging.
//!
//! A new row is a centre with a count of 1. If that makes too many, the two of one class with the least
//! n₁n₂/(n₁ + n₂) × squared distance become one, since they add least to the scatter around the centres.

use super::store::{NoveltyStore, merge};
use crate::kernels::Number;
use crate::math::{SoftFloat, Wide, pieces, pieces_mut};

impl<N: Number> NoveltyStore<'_, N> {
    /// Takes in a row of a class, with the weights as they are.
    #[inline(never)]
    pub fn cluster(&mut self, class: u8, readings: &[N]) {
        if self.len < self.owners.len() {
            return self.push(class, readings);
        }
        // With no second centre, the first merges with the new row.
        let newest = self.cheapest_partner(0..self.len, class, readings, 1);
        let mut best = newest.map(|(cost, first)| (cost, first, None));
        if best.is_none_or(|(cost, ..)| cost > SoftFloat::from_f32(self.merge_cost)) {
            for (second, (center, class, count)) in self.each().enumerate() {
                if let Some((cost, first)) = self.cheapest_partner(0..second, class, center, count)
                    && best.is_none_or(|(least, ..)| cost < least)
                {
                    best = Some((cost, first, Some(second)));
                }
            }
            self.merge_cost = best.map_or(0.0, |(cost, ..)| cost.to_f32());
        }
        match best {
            Some((_, first, Some(second))) => {
                self.join(first, second);
                self.push(class, readings);
            }
            Some((_, first, None)) => self.absorb(first, readings),
            None => {}
        }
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
                Some((own, self.cheapest_partner(others, class, center, count)?.1))
            });
            drop(light);
            let Some((own, other)) = pair else { return };
            self.join(own.min(other), own.max(other));
        }
    }

    /// Each centre, with its class and its count.
    fn each(&self) -> impl Iterator<Item = (&[N], u8, u8)> {
        let labels = self.owners.iter().zip(&*self.counts).take(self.len);
        (pieces(self.centers, self.inputs).zip(labels))
            .map(|(center, (&class, &count))| (center, class, count))
    }

    /// Among the centres at these `places`, the least cost of a merge with this one, and that centre's place.
    #[inline(never)]
    fn cheapest_partner(
        &self,
        places: impl Iterator<Item = usize>,
        class: u8,
        center: &[N],
        count: u8,
    ) -> Option<(SoftFloat, usize)> {
        let (view, mut best) = (self.view(), None::<(SoftFloat, usize)>);
        for index in places.filter(|&index| self.owners.get(index) == Some(&class)) {
            let other = self
                .centers
                .get(index * self.inputs..)?
                .get(..self.inputs)?;
            let other_count = *self.counts.get(index)?;
            let distance = view.between(center, other).soft_float();
            let squared = match self.is_squared {
                true => distance,
                false => distance * distance,
            };
            let [n, m] = [count, other_count].map(usize::from);
            let cost = squared * SoftFloat::from_count(n * m) / SoftFloat::from_count(n + m);
            if best.is_none_or(|(least, _)| cost < least) {
                best = Some((cost, index));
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
        self.remove(later);
    }
}
