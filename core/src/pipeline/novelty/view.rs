//! Measures how strange a row is.
//!
//! The distance is Σ w·|x − μ|, for readings x and a centre μ. It is taken before the scaler, whose
//! clip would hide the rows that are farthest out. Without squares, a small shift in many inputs
//! counts for as much as a large one in a few, which suits telling another class. A detector squares
//! each term, since a fault often shows in one input.

use crate::error::{Error, Quantity};
use crate::kernels::Number;
use crate::math::{SoftFloat, Wide, pieces};

/// Where each class's rows lie. With no radii, or a radius of 0, no row is strange.
#[derive(Clone, Copy, Debug)]
pub struct NoveltyModel<'a, N: Number> {
    /// For each input, one over its usual spread, or less. An `i32` has 16 bits after the point.
    pub weights: &'a [N::Sum],
    /// For each input, how much less: one over its spread is its weight × (1 + discount/16). An input
    /// that says little of the class is discounted. They are all 0 if there are none.
    pub discounts: &'a [u8],
    /// For each class, the distance past which a row is none of its own, in the weights' format.
    pub radii: &'a [N::Sum],
    /// For each centre, a reading for each input.
    pub centers: &'a [N],
    /// The class of each centre.
    pub owners: &'a [u8],
    /// For each of a detector's centres, what is added to the distance from it. There may be none.
    pub doubts: &'a [N::Sum],
    /// A lower triangle of weights, or none. Each row combines the gaps from the [`means`](Self::means) into one
    /// that stays small while the inputs move together, and whose square is added to every distance.
    pub links: &'a [N::Sum],
    /// Each input's mean, if there are links.
    pub means: &'a [N],
    /// Whether each term of a distance is squared.
    pub is_squared: bool,
    /// What strangeness is multiplied by, in 256ths.
    pub sensitivity: u16,
    /// A further such factor, for a window that is one of many in an event.
    pub event_sensitivity: u16,
}

impl<'a, N: Number> NoveltyModel<'a, N> {
    /// Refuses nothing.
    pub const NONE: Self = Self {
        weights: &[],
        discounts: &[],
        radii: &[],
        centers: &[],
        owners: &[],
        doubts: &[],
        links: &[],
        means: &[],
        is_squared: false,
        sensitivity: Self::USUAL_SENSITIVITY,
        event_sensitivity: Self::USUAL_SENSITIVITY,
    };
    /// A [`sensitivity`](Self::sensitivity) of 1.
    pub const USUAL_SENSITIVITY: u16 = 256;
    /// The bits after the point of a [discount](Self::discounts).
    pub const DISCOUNT_BITS: u32 = 4;

    /// The distance of `readings` from a class, in radii.
    pub fn strangeness(&self, class: u8, readings: &[N]) -> f32 {
        let Some(&radius) = self.radii.get(usize::from(class)) else {
            return 0.0;
        };
        let ratio = self.distance(class, readings).ratio(radius);
        ratio.amplified(self.sensitivity).unit_to_f32()
    }

    /// The same model, as it judges a window that is one of many in an event.
    pub(crate) fn for_events(self) -> Self {
        let product = u32::from(self.sensitivity) * u32::from(self.event_sensitivity);
        Self {
            sensitivity: (product >> 8).min(u16::MAX.into()) as u16,
            ..self
        }
    }

    /// A sensitivity in 256ths. It must be from 1/16 to 16.
    pub(crate) fn checked_sensitivity(factor: f32) -> Result<u16, Error> {
        // Floats that are not negative are ordered like their bits, with the rest above them.
        let is_sound = (0.0625_f32.to_bits()..=16_f32.to_bits()).contains(&factor.to_bits());
        Error::Setting(Quantity::Sensitivity).unless(is_sound)?;
        Ok(SoftFloat::from_f32(factor).shifted(8).round() as u16)
    }

    /// The input that adds most to that distance, or the first of those that tie.
    pub fn strangest(&self, class: u8, readings: &[N]) -> Option<usize> {
        match self.parting(readings) > self.nearest(class, readings).0 {
            true => self.most_parted(readings),
            false => self.farthest(class, readings),
        }
    }

    /// The same by the nearest centre alone.
    #[inline(never)]
    pub(crate) fn farthest(&self, class: u8, readings: &[N]) -> Option<usize> {
        let sizes = self.gaps(class, readings).map(i32::unsigned_abs);
        (sizes.enumerate())
            .reduce(|most, other| if other.1 > most.1 { other } else { most })
            .map(|(input, _)| input)
    }

    /// How far each reading lies above the class's nearest centre, times its weight, in 256ths.
    pub fn gaps<'s>(&'s self, class: u8, readings: &'s [N]) -> impl Iterator<Item = i32> + 's {
        let center = match self.owners {
            [owner] if *owner == class => self.centers,
            _ => self
                .nearest(class, readings)
                .1
                .map_or(readings, |(_, center)| center),
        };
        let terms = readings.iter().zip(center).zip(self.weights);
        terms.map(|((&reading, &center), &weight)| N::gap(reading, center, weight).to_256ths())
    }

    /// Leaves a model of one class only the centre that is nearest to these `readings`, so that each later
    /// question about them takes one distance.
    #[inline(never)]
    pub(crate) fn narrow_to(&mut self, readings: &[N]) {
        if let Some((index, center)) = self.nearest(0, readings).1 {
            (self.centers, self.owners) = (center, &[0]);
            self.doubts = self.doubts.get(index..).unwrap_or_default();
        }
    }

    /// It is 0 from a class that has no centre.
    pub(crate) fn distance(&self, class: u8, readings: &[N]) -> N::Sum {
        self.distance_and_center(class, readings).0
    }

    /// The same, with the index of the nearest centre.
    pub(super) fn distance_and_center(&self, class: u8, readings: &[N]) -> (N::Sum, Option<usize>) {
        let (distance, center) = self.nearest(class, readings);
        let distance = if self.links.is_empty() {
            distance
        } else {
            distance.plus(self.parting(readings))
        };
        (distance, center.map(|(index, _)| index))
    }

    /// The least distance from a class's centres with their doubts, and the index and readings of that centre.
    #[inline(always)]
    pub(super) fn nearest(&self, class: u8, readings: &[N]) -> (N::Sum, Option<(usize, &'a [N])>) {
        let (mut least, mut nearest) = (N::Sum::FARTHEST, None);
        let centers = self
            .owners
            .iter()
            .zip(pieces(self.centers, self.weights.len()));
        for (index, (_, center)) in centers.enumerate().filter(|(_, own)| *own.0 == class) {
            let doubt = self.doubts.get(index).copied().unwrap_or_default();
            let distance = self.within(readings, center, least).plus(doubt);
            if nearest.is_none() || distance < least {
                (least, nearest) = (distance, Some((index, center)));
            }
        }
        (nearest.map_or(N::Sum::default(), |_| least), nearest)
    }

    #[inline(always)]
    pub(super) fn between(&self, readings: &[N], center: &[N]) -> N::Sum {
        self.within(readings, center, N::Sum::FARTHEST)
    }

    /// The same, or any distance past `enough` if it is.
    #[inline(always)]
    pub(super) fn within(&self, readings: &[N], center: &[N], enough: N::Sum) -> N::Sum {
        match self.is_squared {
            true => N::squared_distance(readings, center, self.weights, enough),
            false => N::distance(readings, center, self.weights),
        }
    }
}
