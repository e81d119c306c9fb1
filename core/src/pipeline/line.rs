//! What a regressor has beside its network: a straight line, and what shapes each row's interval.
//!
//! A network levels off past the rows that it learned, where a line goes on. The line takes readings as they
//! are, before the scaler's clip and rounding. It also knows the span of each input that was learned, and
//! a row's interval widens with its distance from those.

use core::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};

use super::output::{Estimate, Output};
use crate::kernels::Number;
use crate::math::{NumberKind, SoftFloat, all, pieces, pieces_mut};

/// The numbers of an input's [`terms`](Line::terms) that come before its slopes.
pub const SPAN_TERMS: usize = 2;

/// A regressor's line. With no bands, it adds nothing, and every interval is its output's margin.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// One for each output.
    pub bands: &'a [Band],
    /// For each input: the middle of its span, one over half the span or 0, and its slope in each output.
    pub terms: &'a [f32],
}

/// The values that a quantity can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Domain(pub u32);

impl Domain {
    /// Any between its bounds.
    pub const ANY: Self = Self(0);
    /// None under 0, unless a row lies outside the spans and all of its interval says otherwise.
    pub const POSITIVE: Self = Self(1);
    /// Only those above 0, since the network and the line give the natural logarithm.
    pub const LOGARITHMIC: Self = Self(2);
}

/// One output's bounds, and what widens its interval.
///
/// Let u be each input's offset from the middle of its span, in half spans. Half the width is
/// (margin + `growth`·|value|)·(1 + `leverage`·Σu²) + `flare`·Σ max(|u| − 1, 0).
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "the formula above gives the first three")]
pub struct Band {
    pub growth: f32,
    pub leverage: f32,
    pub flare: f32,
    /// No value or interval goes under this.
    pub least: f32,
    /// Or over this.
    pub most: f32,
    pub domain: Domain,
}

/// Where a row lies among the spans, and what the line adds to one output there.
#[derive(Clone, Copy)]
pub struct Place {
    pub rise: SoftFloat,
    /// Σu².
    squares: SoftFloat,
    /// Σ max(|u| − 1, 0).
    excess: SoftFloat,
}

/// What a [`Place`] is summed in.
trait Float: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {
    const ZERO: Self;
    const ONE: Self;
    fn of(value: f32) -> Self;
    /// Its size, if that is 1 or more.
    fn size_from_one(self) -> Option<Self>;
}

impl Float for f32 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;

    fn of(value: f32) -> Self {
        value
    }

    fn size_from_one(self) -> Option<Self> {
        Some(self.abs()).filter(|&size| size >= 1.0)
    }
}

impl Float for SoftFloat {
    const ZERO: Self = Self::ZERO;
    const ONE: Self = Self::ONE;

    fn of(value: f32) -> Self {
        Self::from_f32(value)
    }

    fn size_from_one(self) -> Option<Self> {
        (self.log2() >= 0).then(|| self.abs())
    }
}

impl Line<'_> {
    /// That of a model which has none.
    pub const NONE: Self = Self {
        bands: &[],
        terms: &[],
    };

    /// The numbers in the terms of this many `inputs` and `outputs`.
    pub const fn terms_len(inputs: usize, outputs: usize) -> usize {
        inputs * (SPAN_TERMS + outputs)
    }

    pub(crate) const fn is_sound(&self) -> bool {
        all!(band in self.bands => band.is_sound()) && all!(term in self.terms => is_finite(*term))
    }

    #[inline(never)]
    pub(crate) fn place<N: Number>(&self, readings: &[N], output: usize) -> Place {
        // An `f32` model has floats at hand, which serve unless they overflow.
        let floats = bytemuck::try_cast_slice(readings)
            .ok()
            .filter(|_| N::KIND == NumberKind::F32);
        let sums = floats.map(|own| self.sums::<f32>(own.iter().copied(), output));
        let [rise, squares, excess] = match sums {
            Some(sums) if sums.into_iter().all(is_finite) => sums.map(SoftFloat::from_f32),
            _ => self.sums(readings.iter().map(|own| own.to_soft_float()), output),
        };
        Place {
            rise,
            squares,
            excess,
        }
    }

    /// The fields of a [`Place`].
    #[inline(always)]
    fn sums<F: Float>(&self, readings: impl Iterator<Item = F>, output: usize) -> [F; 3] {
        let [mut rise, mut squares, mut excess] = [F::ZERO; 3];
        for (terms, reading) in pieces(self.terms, SPAN_TERMS + self.bands.len()).zip(readings) {
            if let [middle, gain, slopes @ ..] = terms
                && let Some(&slope) = slopes.get(output)
            {
                let offset = reading - F::of(*middle);
                let reach = offset * F::of(*gain);
                rise = rise + offset * F::of(slope);
                squares = squares + reach * reach;
                if let Some(size) = reach.size_from_one() {
                    excess = excess + size - F::ONE;
                }
            }
        }
        [rise, squares, excess]
    }

    /// Widens the spans in `terms` to hold some `rows` of readings, and makes up for it in the `outputs`. A span
    /// with no width must lie at one of the rows.
    #[inline(never)]
    pub fn widen<N: Number>(terms: &mut [f32], outputs: &mut [Output], rows: &[N], inputs: usize) {
        for (input, terms) in pieces_mut(terms, SPAN_TERMS + outputs.len()).enumerate() {
            let [middle, gain, slopes @ ..] = terms else {
                return;
            };
            let (old, half) = (
                SoftFloat::from_f32(*middle),
                SoftFloat::ONE / SoftFloat::from_f32(*gain),
            );
            let mut column =
                pieces(rows, inputs).filter_map(|row| Some(row.get(input)?.sort_key()));
            let Some(key) = column.next() else { return };
            let ends = column.fold([key; 2], |[low, high], key| [low.min(key), high.max(key)]);
            let [low, high] = ends.map(|key| N::from_sort_key(key).to_soft_float());
            if low < old - half || high > old + half {
                let (low, high) = (low.min(old - half), high.max(old + half));
                *middle = (low + high).shifted(-1).to_f32();
                *gain = (SoftFloat::from_int(2) / (high - low)).to_f32();
                for (output, &mut slope) in outputs.iter_mut().zip(slopes) {
                    output.raise(SoftFloat::from_f32(slope) * (SoftFloat::from_f32(*middle) - old));
                }
            }
        }
    }
}

impl Band {
    /// Leaves a margin as it is, and has no bounds.
    pub const PLAIN: Self = Self {
        growth: 0.0,
        leverage: 0.0,
        flare: 0.0,
        least: f32::MIN,
        most: f32::MAX,
        domain: Domain::ANY,
    };

    pub(crate) const fn is_sound(&self) -> bool {
        let sizes = [self.growth, self.leverage, self.flare];
        all!(size in sizes.as_slice() => size.to_bits() <= f32::MAX.to_bits())
            && is_finite(self.least)
            && is_finite(self.most)
            && self.domain.0 <= Domain::LOGARITHMIC.0
    }

    /// What the network and the line are to give for a `value`. One with no logarithm counts as far under their `guess`.
    pub(crate) fn target(&self, value: f32, guess: SoftFloat) -> SoftFloat {
        match SoftFloat::from_f32(value) {
            value if self.domain != Domain::LOGARITHMIC => value,
            value if value > SoftFloat::ZERO => value.ln(),
            _ => guess - SoftFloat::from_int(4),
        }
    }

    /// 1 + leverage·Σu².
    pub(crate) fn stretch(&self, place: &Place) -> SoftFloat {
        SoftFloat::ONE + SoftFloat::from_f32(self.leverage) * place.squares
    }

    /// Half the width of the interval around a `guess` of the network and the line.
    pub(crate) fn half_width(&self, margin: f32, guess: SoftFloat, place: &Place) -> SoftFloat {
        let usual = SoftFloat::from_f32(margin) + SoftFloat::from_f32(self.growth) * guess.abs();
        usual * self.stretch(place) + SoftFloat::from_f32(self.flare) * place.excess
    }

    #[inline(never)]
    pub(crate) fn estimate(&self, margin: f32, guess: SoftFloat, place: &Place) -> Estimate {
        let half = self.half_width(margin, guess, place);
        let [mut least, most] = [self.least, self.most].map(SoftFloat::from_f32);
        if self.domain == Domain::POSITIVE
            && (place.excess == SoftFloat::ZERO || guess + half > SoftFloat::ZERO)
        {
            least = least.max(SoftFloat::ZERO);
        }
        let bounded = |value: SoftFloat| value.min(most).max(least);
        let middle = bounded(guess);
        let [value, low, high] =
            [middle, middle - half, middle + half].map(|own| match self.domain {
                Domain::LOGARITHMIC => own.exp().to_f32(),
                _ => bounded(own).to_f32(),
            });
        Estimate { value, low, high }
    }
}

/// By its bits, so that `i16` firmware links no float arithmetic.
const fn is_finite(number: f32) -> bool {
    number.abs().to_bits() <= f32::MAX.to_bits()
}
