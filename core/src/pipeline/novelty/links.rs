//! Inputs that move together, and the distance that a row gains when they part.
//!
//! A few centres cannot follow a thin sheet of normal rows, so a row may leave the sheet and stay near a centre.
//! Each input is therefore predicted from those before it. Where that leaves under a fifth of its deviation, it
//! has a *link*: the weights of its error, in halves of that error's own deviation. They are the rows of L⁻¹,
//! where L·Lᵀ is the covariance.

use super::store::NoveltyStore;
use super::view::NoveltyModel;
use crate::kernels::Number;
use crate::math::cholesky::{
    CELL_BITS, Cholesky, MAX_ORDER, triangle, triangle_rows, triangle_rows_mut,
};
use crate::math::{NumberKind, SoftFloat, Wide, first_mut};

/// An input has a link if its prediction leaves less than this share of its deviation.
const CLOSE: SoftFloat = SoftFloat::from_f32(0.2);
/// No link is taken to hold more closely than 2⁻⁶ of a deviation, which is the root of this.
const LEAST_VARIANCE_LOG2: i32 = -12;

impl<N: Number> NoveltyModel<'_, N> {
    /// Each link, and its error for a row.
    fn link_errors<'s>(
        &'s self,
        readings: &'s [N],
    ) -> impl Iterator<Item = (&'s [N::Sum], N::Sum)> + Clone {
        let linked = triangle_rows(self.links)
            .filter(|link| link.last().is_some_and(|own| *own != N::Sum::default()));
        linked.map(move |link| (link, N::combined_gap(readings, self.means, link)))
    }

    /// The sum of the squares of those errors.
    #[inline(never)]
    pub(super) fn parting(&self, readings: &[N]) -> N::Sum {
        self.link_errors(readings)
            .fold(N::Sum::default(), |sum, (_, error)| sum.plus_square(error))
    }

    /// The input by whose change alone that sum could fall most.
    #[inline(never)]
    pub(super) fn most_parted(&self, readings: &[N]) -> Option<usize> {
        let mut sums = [[SoftFloat::ZERO; 2]; MAX_ORDER];
        for (link, error) in self.link_errors(readings) {
            for ([slope, squares], weight) in
                sums.iter_mut().zip(link.iter().map(|own| own.soft_float()))
            {
                (*slope, *squares) = (
                    *slope + weight * error.soft_float(),
                    *squares + weight * weight,
                );
            }
        }
        let falls = sums
            .iter()
            .take(readings.len())
            .map(|&[slope, squares]| slope * slope / squares);
        Some(
            falls
                .enumerate()
                .reduce(|most, own| if own.1 > most.1 { own } else { most })?
                .0,
        )
    }
}

impl<N: Number> NoveltyStore<'_, N> {
    pub(crate) fn link_count(&self) -> usize {
        triangle_rows(self.links)
            .filter(|link| link.last().is_some_and(|own| *own != N::Sum::default()))
            .count()
    }

    /// Sets the links from each input's `moments` and the lower triangle of their `covariances`, over this many `rows`.
    #[inline(never)]
    pub fn link(&mut self, moments: &[[f32; 2]], covariances: &[f32], rows: u32) {
        let order = self.means.len();
        let mut gains = [SoftFloat::ZERO; MAX_ORDER];
        for ((gain, row), (mean, own)) in gains
            .iter_mut()
            .zip(triangle_rows(covariances))
            .zip(self.means.iter_mut().zip(moments))
        {
            // Rounding to counts adds a twelfth, and rounding the mean up to a quarter.
            let rounding = SoftFloat::from_int((N::KIND == NumberKind::I16).into()).shifted(-2);
            *gain = SoftFloat::ONE
                / (SoftFloat::from_f32(*row.last().unwrap_or(&0.0)) + rounding).sqrt();
            *mean = N::from_f32(own[0], 0);
        }
        // The links' own memory holds half of the correlations, and then their factor.
        let cells: &mut [i32] = bytemuck::must_cast_slice_mut(self.links);
        for ((cells, row), &own) in triangle_rows_mut(cells)
            .zip(triangle_rows(covariances))
            .zip(&gains)
        {
            for ((cell, &covariance), &other) in cells.iter_mut().zip(row).zip(&gains) {
                *cell = (SoftFloat::from_f32(covariance) * own * other)
                    .shifted(CELL_BITS - 1)
                    .round();
            }
            cells
                .iter_mut()
                .rev()
                .take(1)
                .for_each(|diagonal| *diagonal = 1 << (CELL_BITS - 1));
        }
        // Few rows make any inputs look linked.
        let chance =
            (SoftFloat::from_count(order) / SoftFloat::from_count(rows as usize)).shifted(-6);
        let ridge = (SoftFloat::ONE.shifted(LEAST_VARIANCE_LOG2) + chance)
            .shifted(CELL_BITS - 1)
            .round();
        let (factor, half_root) = (
            Cholesky::new(cells, ridge),
            SoftFloat::ONE.shifted(-1).sqrt(),
        );
        for index in (0..order.min(MAX_ORDER)).rev() {
            let mut room = [SoftFloat::ZERO; MAX_ORDER];
            room[index] = half_root;
            factor.solve_upper(first_mut(&mut room, index + 1));
            let is_close = room[index] * CLOSE > SoftFloat::ONE;
            let cells = factor.cells.iter_mut().skip(triangle(index));
            for ((cell, &weight), &gain) in cells.zip(&room).zip(&gains).take(index + 1) {
                let weight = if is_close {
                    (weight * gain).shifted(N::FORMATS.distance - 1)
                } else {
                    SoftFloat::ZERO
                };
                *cell = bytemuck::must_cast(N::Sum::nearest(weight));
            }
        }
    }

    /// Halves each link that would alone take a taught row over half of the `radius`.
    pub(super) fn loosen_links(&mut self, readings: &[N], radius: N::Sum) {
        for link in triangle_rows_mut(self.links) {
            let square = N::Sum::default().plus_square(N::combined_gap(readings, self.means, link));
            if square.plus(square) > radius {
                link.iter_mut()
                    .for_each(|own| *own = N::Sum::nearest(own.soft_float().shifted(-1)));
            }
        }
    }
}
