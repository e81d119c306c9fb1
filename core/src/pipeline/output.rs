//! From a regressor's standardised outputs to quantities and their intervals.

use crate::math::{MAX_READING, SoftFloat};

/// How one output f of a regressor becomes a quantity: `center` + `spread`·f, give or take `margin`.
///
/// It is worked on with no float arithmetic, so `i16` firmware links none for it.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Output {
    /// The quantity at an output of 0.
    pub center: f32,
    /// What an output of 1 adds to it.
    pub spread: f32,
    /// Half the width of the 90% interval, before any [`Band`](crate::model::Band) widens it. It is 0 until rows that were not trained on have set it.
    pub margin: f32,
}

/// A quantity, and the interval that holds the true one nine times in ten.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    serde::Serialize,
    serde::Deserialize,
    bytemuck::Pod,
    bytemuck::Zeroable,
)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Estimate {
    /// The best guess.
    pub value: f32,
    /// The interval's lower end.
    pub low: f32,
    /// Its upper end.
    pub high: f32,
}

impl Output {
    /// The most outputs that a regressor may be trained with.
    pub const MAX: usize = 16;
    /// Leaves an output as it is.
    pub const PLAIN: Self = Self {
        center: 0.0,
        spread: 1.0,
        margin: 0.0,
    };

    /// The mean and the standard deviation of `values`, with no margin.
    pub fn fit(values: impl Iterator<Item = f32> + Clone) -> Self {
        let values = values.map(SoftFloat::from_f32);
        // About the first value, so that a large offset costs no precision.
        let origin = values.clone().next().unwrap_or(SoftFloat::ZERO);
        let center = origin + mean(values.clone().map(|value| value - origin));
        let variance = mean(values.map(|value| (value - center) * (value - center)));
        Self {
            center: center.to_f32(),
            spread: variance.sqrt().to_f32(),
            margin: 0.0,
        }
    }

    /// Floats that are not negative are ordered like their bits, with the rest above them.
    pub(crate) const fn is_sound(&self) -> bool {
        const FAR: u32 = (1024.0 * MAX_READING).to_bits();
        self.center.abs().to_bits() <= FAR
            && self.spread.abs().to_bits() <= FAR
            && self.margin.to_bits() <= FAR
    }

    /// The output that would give `value`, or 0 if there is no spread.
    pub(crate) fn standardise(&self, value: f32) -> SoftFloat {
        (SoftFloat::from_f32(value) - SoftFloat::from_f32(self.center))
            / SoftFloat::from_f32(self.spread)
    }

    pub(crate) fn value(&self, output: SoftFloat) -> SoftFloat {
        SoftFloat::from_f32(self.center) + SoftFloat::from_f32(self.spread) * output
    }

    pub(crate) fn raise(&mut self, rise: SoftFloat) {
        self.center = Self::bounded(SoftFloat::from_f32(self.center) + rise);
    }

    /// The nearest number that a field may hold.
    pub(crate) fn bounded(value: SoftFloat) -> f32 {
        const FAR: SoftFloat = SoftFloat::from_f32(1024.0 * MAX_READING);
        value.min(FAR).max(-FAR).to_f32()
    }
}

/// 0 if there are no `values`.
pub fn mean(values: impl Iterator<Item = SoftFloat>) -> SoftFloat {
    let (sum, count) = values.fold((SoftFloat::ZERO, 0_usize), |(sum, count), value| {
        (sum + value, count.saturating_add(1))
    });
    sum / SoftFloat::from_count(count)
}
