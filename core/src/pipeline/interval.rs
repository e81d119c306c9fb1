//! Fits an output's bounds to its true values, and its interval to errors on rows that were not learned.

use super::line::{Band, Domain};
use super::output::mean;
use super::ranks::spread;
use crate::math::{Arithmetic, SoftFloat, divide};

/// A bound has at least this many times the repeats of any of some other values.
const PILE_FACTOR: usize = 3;
/// And at least one in this many of all.
const PILE_ONE_IN: usize = 50;
/// The other values that are looked at.
const OTHERS: usize = 16;
/// A slope of the errors counts in full only well past this square of its t-statistic.
const CHANCE: SoftFloat = SoftFloat::from_int(4);

impl Band {
    /// The band of these true `values`, with nothing yet to widen it but the leverage of so few rows.
    ///
    /// An end at which they pile up is a bound, as 100% is of a battery's charge.
    #[inline(never)]
    pub fn of(values: &dyn Fn(usize) -> f32, count: usize) -> Self {
        // Both zeros are one value.
        let key = |row: usize| SoftFloat::from_f32(values(row)).to_f32().sort_key();
        let repeats = |own: u32| (0..count).filter(|&row| key(row) == own).count();
        let ends = (0..count).map(key).fold([u32::MAX, 0], |[low, high], own| {
            [low.min(own), high.max(own)]
        });
        let others = spread(count, OTHERS)
            .map(key)
            .filter(|own| !ends.contains(own));
        let usual = others.map(repeats).max().unwrap_or(count);
        let [least, most] = ends.map(|end| {
            let pile = repeats(end);
            (pile >= PILE_FACTOR * usual && PILE_ONE_IN * pile >= count)
                .then(|| f32::from_sort_key(end))
        });
        Self {
            leverage: (SoftFloat::from_f32(1.5) / SoftFloat::from_count(count)).to_f32(),
            least: least.unwrap_or(f32::MIN),
            most: most.unwrap_or(f32::MAX),
            domain: if ends[0] >= 0_f32.sort_key() {
                Domain::POSITIVE
            } else {
                Domain::ANY
            },
            ..Self::PLAIN
        }
    }

    /// Whether a network may learn the logarithm of the `values` that it is the band of.
    pub fn allows_logarithms(&self, mut values: impl Iterator<Item = f32>) -> bool {
        let is_positive = |value: f32| value.sort_key() >= f32::MIN_POSITIVE.sort_key();
        [self.least, self.most].map(f32::to_bits) == [f32::MIN, f32::MAX].map(f32::to_bits)
            && values.all(is_positive)
    }

    /// Drops any bound that a true `value` lies past.
    pub(crate) fn admit(&mut self, value: f32) {
        let value = SoftFloat::from_f32(value);
        if value < SoftFloat::from_f32(self.least) {
            self.least = f32::MIN;
        }
        if value > SoftFloat::from_f32(self.most) {
            self.most = f32::MAX;
        }
        if value < SoftFloat::ZERO && self.domain == Domain::POSITIVE {
            self.domain = Domain::ANY;
        }
    }

    /// The square of the usual half width over the deviation, for values with this `center` and `spread`.
    pub(crate) fn relative_width(
        &self,
        margin: f32,
        center: SoftFloat,
        spread: SoftFloat,
    ) -> SoftFloat {
        let half = match self.domain {
            Domain::LOGARITHMIC => SoftFloat::from_f32(margin) * center,
            _ => SoftFloat::from_f32(margin) + SoftFloat::from_f32(self.growth) * center.abs(),
        };
        half * half / (spread * spread)
    }

    /// Sets the growth, and returns the margin, with which nine new errors in ten lie in their intervals. Each of
    /// `held` is a guess and the size of its error, which this overwrites.
    #[inline(never)]
    pub fn fit(&mut self, held: &mut [[f32; 2]]) -> f32 {
        let pairs = held
            .iter()
            .map(|pair| pair.map(|own| SoftFloat::from_f32(own).abs()));
        let [size, error] = [0, 1].map(|part| mean(pairs.clone().map(|pair| pair[part])));
        let offsets = pairs
            .clone()
            .map(|[guess, own]| [guess - size, own - error]);
        let [variance, covariance, scatter] = [[0, 0], [0, 1], [1, 1]]
            .map(|[a, b]| mean(offsets.clone().map(|pair| pair[a] * pair[b])));
        let largest = pairs.map(|pair| pair[0]).max().unwrap_or(SoftFloat::ZERO);

        let slope = (covariance / variance).max(SoftFloat::ZERO);
        let evidence = slope * covariance * SoftFloat::from_count(held.len()) / scatter;
        let growth = match self.domain {
            Domain::LOGARITHMIC => SoftFloat::ZERO,
            _ => slope * (SoftFloat::ONE - CHANCE / evidence.max(CHANCE)),
        };
        let growth = growth.min((error - error.shifted(-4)) / size);
        let margin = error - growth * size;
        for [guess, own] in &mut *held {
            let usual = margin + growth * SoftFloat::from_f32(*guess).abs();
            *own = (SoftFloat::from_f32(*own).abs() / usual).to_f32();
        }
        let factor = ninth_decile(held);
        self.growth = (factor * growth).to_f32();
        // The ends of a narrower interval would be rounded to the value itself.
        let finest = match self.domain {
            Domain::LOGARITHMIC => SoftFloat::ONE.shifted(-20),
            _ => largest.shifted(-23).max(SoftFloat::ONE.shifted(-100)),
        };
        (factor * margin).max(finest).to_f32()
    }
}

/// The size that a new error stays within nine times in ten. Under nine errors, it lies past their largest.
fn ninth_decile(held: &[[f32; 2]]) -> SoftFloat {
    let rank = divide(9 * (held.len() as u32 + 2), 10) as usize;
    // Floats that are not negative are ordered like their bits, so those are found from the top.
    let bits = (0..31).rev().fold(0, |bits: u32, place| {
        let trial = bits | 1 << place;
        let under = held.iter().filter(|pair| pair[1].to_bits() < trial).count();
        if under < rank.min(held.len()) {
            trial
        } else {
            bits
        }
    });
    let shortfall = SoftFloat::from_int(9) / SoftFloat::from_count(held.len().min(9));
    SoftFloat::from_f32(f32::from_bits(bits)) * shortfall.sqrt().sqrt()
}
