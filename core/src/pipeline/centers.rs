//! A few weighted centres that stand for any number of rows.
//!
//! A new row is a centre of weight 1. If that makes too many, the two of one class with the least
//! w₁w₂/(w₁ + w₂) × squared distance become one.

use super::Known;
use super::known::draw_towards;
use crate::kernels::Number;
use crate::math::{
    SoftFloat, Wide, carve, close_gap, copy, first, first_mut, pieces, pieces_mut, words,
};

/// The memory of a [`Known`] with several centres to a class.
#[derive(Debug)]
pub struct Centers<'a, N: Number> {
    /// The inputs that it is used for, which may be fewer than it has room for.
    pub inputs: usize,
    /// The centres that it now has.
    pub len: usize,
    /// Whether each term of a distance is squared.
    pub is_squared: bool,
    /// The distance past which a row is strange.
    pub reach: [N::Sum; 1],
    /// The cost of the last merge that took a search. A new row that costs less to merge needs none.
    pub cheapest: f32,
    /// For each input, one over its usual spread.
    pub weights: &'a mut [N::Sum],
    /// For each centre, a reading for each input.
    pub centers: &'a mut [N],
    /// The class of each centre. It has one place more than the most centres.
    pub owners: &'a mut [u8],
    /// The weight of each, which saturates, so that an old centre can still move.
    pub counts: &'a mut [u8],
}

impl<'a, N: Number> Centers<'a, N> {
    /// The most centres.
    pub const MAX: usize = 1024;

    /// The memory for at `most` so many centres of so many `inputs`.
    pub const fn words(inputs: usize, most: usize) -> u64 {
        let places = most as u64 + 1;
        inputs as u64 + words::<N>(places * inputs as u64) + 2 * words::<u8>(places)
    }

    /// With no centres, from the front of zeroed `memory` that has room for its [`words`](Self::words).
    pub fn new(inputs: usize, most: usize, memory: &mut &'a mut [u32]) -> Self {
        Self {
            inputs,
            len: 0,
            is_squared: false,
            reach: Default::default(),
            cheapest: 0.0,
            weights: carve(memory, inputs),
            centers: carve(memory, (most + 1) * inputs),
            owners: carve(memory, most + 1),
            counts: carve(memory, most + 1),
        }
    }

    /// The centres as they stand.
    pub fn view(&self) -> Known<'_, N> {
        Known {
            weights: first(self.weights, self.inputs),
            reaches: &self.reach,
            centers: first(self.centers, self.len * self.inputs),
            owners: first(self.owners, self.len),
            is_squared: self.is_squared,
        }
    }

    /// The same, for as long as the memory is lent.
    pub(crate) fn into_view(self, reach: &'a mut [N::Sum]) -> Known<'a, N> {
        copy(&self.reach, reach);
        Known {
            weights: first_mut(self.weights, self.inputs),
            reaches: reach,
            centers: first_mut(self.centers, self.len * self.inputs),
            owners: first_mut(self.owners, self.len),
            is_squared: self.is_squared,
        }
    }

    /// Takes in a row of a class.
    #[inline(never)]
    pub fn add(&mut self, class: u8, readings: &[N]) {
        let (newest, place) = (
            self.len,
            pieces_mut(self.centers, self.inputs).nth(self.len),
        );
        let Some(((center, owner), count)) = place
            .zip(self.owners.get_mut(newest))
            .zip(self.counts.get_mut(newest))
        else {
            return;
        };
        copy(readings, center);
        (*owner, *count, self.len) = (class, 1, newest + 1);
        if self.len < self.owners.len() {
            return;
        }
        let mut best = self.cheapest_pair(newest..self.len);
        if best.is_none_or(|(cost, ..)| cost > SoftFloat::from_f32(self.cheapest)) {
            best = self.cheapest_pair(0..self.len);
            self.cheapest = best.map_or(0.0, |(cost, ..)| cost.to_f32());
        }
        let Some((_, earlier, later)) = best else {
            return self.remove(newest);
        };
        let (kept, gone) = (self.count(earlier), self.count(later));
        let mut centers = pieces_mut(self.centers, self.inputs);
        if let Some((to, from)) = centers.nth(earlier).zip(centers.nth(later - earlier - 1)) {
            draw_towards(
                to,
                from,
                SoftFloat::from_count(gone) / SoftFloat::from_count(kept + gone),
            );
        }
        self.counts
            .iter_mut()
            .skip(earlier)
            .take(1)
            .for_each(|count| *count = count.saturating_add(gone as u8));
        drop(centers);
        self.remove(later);
    }

    /// Drops a class's centres, and moves the later classes down by one.
    pub(crate) fn remove_class(&mut self, class: u8) {
        for index in (0..self.len).rev() {
            match self.owners.get_mut(index) {
                Some(owner) if *owner > class => *owner -= 1,
                Some(owner) if *owner == class => self.remove(index),
                _ => {}
            }
        }
    }

    fn count(&self, index: usize) -> usize {
        self.counts.get(index).map_or(1, |&count| count.into())
    }

    /// The least cost of merging one of the `later` centres with an earlier one, and their places.
    fn cheapest_pair(&self, later: core::ops::Range<usize>) -> Option<(SoftFloat, usize, usize)> {
        let (known, mut best) = (self.view(), None::<(SoftFloat, usize, usize)>);
        let all = pieces(known.centers, self.inputs)
            .zip(known.owners)
            .enumerate();
        for (second, (center, owner)) in all.clone().filter(|(index, _)| later.contains(index)) {
            for (first, (other, _)) in all
                .clone()
                .take(second)
                .filter(|(_, (_, other))| *other == owner)
            {
                let (distance, counts) = (
                    known.between(center, other).soft_float(),
                    (self.count(first), self.count(second)),
                );
                let squared = if self.is_squared {
                    distance
                } else {
                    distance * distance
                };
                let cost = squared * SoftFloat::from_count(counts.0 * counts.1)
                    / SoftFloat::from_count(counts.0 + counts.1);
                if best.is_none_or(|(least, ..)| cost < least) {
                    best = Some((cost, first, second));
                }
            }
        }
        best
    }

    fn remove(&mut self, index: usize) {
        close_gap(
            first_mut(self.centers, self.len * self.inputs),
            index * self.inputs,
            self.inputs,
        );
        close_gap(self.owners, index, 1);
        close_gap(self.counts, index, 1);
        self.len = self.len.saturating_sub(1);
    }
}
