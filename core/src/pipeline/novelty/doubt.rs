//! Keeps a few faults among a detector's normal rows from becoming normal.
//!
//! Faults get centres like any rows, but those hold few rows and lie apart. A centre's *doubt* is half its mean
//! squared distance from the nearest centres that together hold a twentieth of the rows, and is added to every
//! distance from it. So a row near such a centre is about as strange as if the centre were not there.
//!
//! A state that is taught later may be far less than a twentieth of all. So rows are counted by the *lesson*,
//! and the centres that earlier lessons trusted stay trusted.

use super::store::NoveltyStore;
use crate::kernels::Number;
use crate::math::{SoftFloat, Wide, divide, first, first_mut};

/// A state is normal if it has one in this many of a lesson's rows.
const NORMAL_ONE_IN: u32 = 20;
/// An old centre belongs to the present lesson too if it has taken one in this many of its rows.
const KEPT_ONE_IN: u32 = 200;
/// After this many rows, a lesson no longer widens the radius.
const SETTLED_ROWS: u32 = 256;

impl<N: Number> NoveltyStore<'_, N> {
    pub(super) fn joint_mass(one: u32, other: u32) -> u32 {
        let rows = (one & !Self::TRUSTED) + (other & !Self::TRUSTED);
        ((one | other) & Self::TRUSTED) | rows.min(!Self::TRUSTED)
    }

    fn lesson_rows(&self) -> u32 {
        first(self.masses, self.len)
            .iter()
            .fold(0, |sum, &mass| Self::joint_mass(sum, mass))
            & !Self::TRUSTED
    }

    /// Works out the doubt of the centre with this `index`. A trusted one's never grows.
    #[inline(never)]
    pub fn weigh_doubt(&mut self, index: usize) {
        let (view, wanted) = (self.view(), divide(self.lesson_rows(), NORMAL_ONE_IN));
        let Some(((center, class, _), &own)) = self.each().zip(&*self.masses).nth(index) else {
            return;
        };
        let (mut left, mut sum, mut last) = (wanted.saturating_sub(own), SoftFloat::ZERO, None);
        while left > 0 {
            let mut next: Option<((N::Sum, usize), u32)> = None;
            for (place, ((other, owner, _), &mass)) in self.each().zip(&*self.masses).enumerate() {
                if place != index && owner == class {
                    let rank = (
                        view.within(center, other, next.map_or(N::Sum::FARTHEST, |own| own.0.0)),
                        place,
                    );
                    if last.is_none_or(|last| rank > last) && next.is_none_or(|own| rank < own.0) {
                        next = Some((rank, mass));
                    }
                }
            }
            let Some((rank, mass)) = next else { break };
            sum = sum + rank.0.soft_float() * SoftFloat::from_count(mass.min(left) as usize);
            (left, last) = (left.saturating_sub(mass), Some(rank));
        }
        if let Some(doubt) = self
            .doubts
            .get_mut(index)
            .filter(|_| own & Self::TRUSTED == 0)
        {
            *doubt = N::Sum::nearest(sum.shifted(-1) / SoftFloat::from_count(wanted as usize));
        }
    }

    /// Ends the present lesson. A centre is trusted from now on if a row on it is well within its radius.
    pub fn end_lesson(&mut self) {
        let centers = first_mut(self.masses, self.len)
            .iter_mut()
            .zip(&*self.doubts)
            .zip(&*self.owners);
        for ((mass, &doubt), &class) in centers {
            let is_doubted = self
                .radii
                .get(usize::from(class))
                .is_some_and(|&radius| doubt.plus(doubt) > radius && radius > N::Sum::default());
            *mass = if is_doubted { 0 } else { Self::TRUSTED };
        }
    }

    /// Takes a row of a later lesson, with the weights as they are.
    #[inline(never)]
    pub(crate) fn extend(&mut self, class: u8, readings: &[N]) {
        let radius = self
            .radii
            .get(usize::from(class))
            .copied()
            .unwrap_or_default();
        let has_limit = self.is_squared && radius > N::Sum::default();
        let distance = self.view().nearest(class, readings).0;
        let is_strange = has_limit && distance > radius;
        let index = self.take_in(class, readings, is_strange);
        if has_limit {
            self.weigh_doubt(index);
            self.loosen_links(readings, radius);
            // Rows just past the limit show that a new state is wider than the few centres that it has got.
            let is_far =
                is_strange && distance < radius.plus(radius) && self.lesson_rows() < SETTLED_ROWS;
            if let Some(own) = self.radii.get_mut(usize::from(class)).filter(|_| is_far) {
                *own = N::Sum::nearest(radius.soft_float() + radius.soft_float().shifted(-4));
            }
        }
    }

    /// Drops the centres that the present lesson has hardly used, unless it has no rows yet.
    pub fn forget_earlier_lessons(&mut self) {
        let rows = self.lesson_rows();
        let most = first(self.masses, self.len)
            .iter()
            .map(|mass| mass & !Self::TRUSTED)
            .max()
            .unwrap_or(0);
        let fewest = (1 + divide(rows, KEPT_ONE_IN)).min(most);
        for index in (0..self.len).rev() {
            if self
                .masses
                .get(index)
                .is_some_and(|mass| mass & !Self::TRUSTED < fewest)
            {
                self.remove(index);
            }
        }
    }
}
