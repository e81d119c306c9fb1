//! Training in `f32`.

use super::{
    Arithmetic, FIXED_BITS, Formats, LANES, MAX_RATIO, MAX_READING, Scaling, SoftFloat, Wide,
};

/// A scaling needs no preparing, and assembly relies on its layout.
pub type Column = Scaling;

/// x ← keep·x + gradient·g + noise·ξ.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Rates {
    pub keep: f32,
    pub gradient: f32,
    pub noise: f32,
}

impl Wide for f32 {
    const FARTHEST: Self = Self::MAX;

    fn soft_float(self) -> SoftFloat {
        SoftFloat::from_f32(self)
    }

    fn nearest(value: SoftFloat) -> Self {
        value.to_f32()
    }

    #[inline]
    fn ratio(self, whole: Self) -> Self {
        let (ratio, most) = (
            if whole > 0.0 { self / whole } else { 0.0 },
            MAX_RATIO.into(),
        );
        if ratio < most { ratio } else { most }
    }

    #[inline]
    fn amplified(self, factor: u16) -> Self {
        (self * (f32::from(factor) / 256.0)).min(MAX_RATIO.into())
    }

    #[inline]
    fn plus(self, other: Self) -> Self {
        self + other
    }

    #[inline]
    fn plus_square(self, gap: Self) -> Self {
        self + gap * gap
    }

    #[inline]
    fn to_256ths(self) -> i32 {
        ((self * 256.0) as i32).clamp(-1 << 15, 1 << 15)
    }

    fn unit_to_f32(self) -> f32 {
        self
    }
}

impl Arithmetic for f32 {
    const FORMATS: Formats = Formats {
        input: 0,
        weight: 0,
        unit: 0,
        score: 0,
        distance: 0,
    };
    const ZERO: Self = 0.0;
    const INPUT_ONE: Self = 1.0;
    const ONE: Self = 1.0;
    const THIRD: Self = 1.0 / 3.0;
    const CAN_MIX: bool = true;

    type Sum = f32;
    type Accumulator = f32;
    type Column = Column;
    type Rates = Rates;
    type Gain = f32;

    fn to_soft_float(self) -> SoftFloat {
        SoftFloat::from_f32(self)
    }

    fn from_soft_float(value: SoftFloat) -> Self {
        value.to_f32()
    }

    #[inline]
    fn from_int(value: i32) -> Self {
        value as Self
    }

    fn to_f32(self, _point: i32) -> f32 {
        self
    }

    fn from_f32(value: f32, _point: i32) -> Self {
        value
    }

    #[inline]
    fn to_fixed(self, point: i32) -> i32 {
        const SPARE: i32 = FIXED_BITS - f32::MANTISSA_DIGITS as i32;
        let size = self.abs().to_bits() as i32;
        let biased = (size >> 23).max(1);
        let mantissa = size - ((biased - 1) << 23);
        let size = mantissa << SPARE >> (150 + SPARE - biased - point).min(31);
        if self.is_sign_negative() { -size } else { size }
    }

    fn is_sound(self) -> bool {
        self.abs().to_bits() <= MAX_READING.to_bits()
    }

    #[inline]
    fn are_sound(values: &[Self]) -> bool {
        let largest = values
            .iter()
            .fold(0, |largest, value| (value.to_bits() << 1).max(largest));
        largest <= MAX_READING.to_bits() << 1
    }

    fn sort_key(self) -> u32 {
        let bits = self.to_bits();
        bits ^ ((bits as i32 >> 31) as u32 | 1 << 31)
    }

    fn from_sort_key(key: u32) -> Self {
        Self::from_bits(if key >> 31 == 1 { key ^ 1 << 31 } else { !key })
    }

    #[inline(always)]
    fn offset(self, origin: Self) -> f32 {
        self - origin
    }

    fn moved(self, offset: f32) -> Self {
        self + offset
    }

    #[inline]
    fn mean(self, offsets: f32, count: usize) -> Self {
        reading(self + offsets.per(count as u32))
    }

    fn plus(self, other: Self) -> Self {
        self + other
    }

    fn minus(self, other: Self) -> Self {
        self - other
    }

    #[inline]
    fn sum(value: f64) -> f32 {
        (value as f32).min(f32::FARTHEST)
    }

    fn narrow(sum: f32) -> Self {
        sum
    }

    fn times(self, unit: Self) -> Self {
        self * unit
    }

    fn doubled(self, power: i32) -> Self {
        self * Self::from_bits((power.wrapping_add(127) as u32) << 23)
    }

    fn distance(readings: &[Self], center: &[Self], weights: &[f32]) -> f32 {
        let terms = readings.iter().zip(center).zip(weights);
        terms.fold(0.0, |sum, ((reading, center), weight)| {
            sum + weight * (reading - center).abs()
        })
    }

    #[inline]
    fn gap(reading: Self, center: Self, weight: f32) -> f32 {
        weight * (reading - center)
    }

    #[inline(never)]
    fn squared_distance(readings: &[Self], center: &[Self], weights: &[f32], enough: f32) -> f32 {
        let (mut sum, mut done) = (0.0, 0);
        // Four gaps at once keep the FPU from waiting for each product.
        if !cfg!(for_size) {
            let pairs = readings
                .as_chunks::<4>()
                .0
                .iter()
                .zip(center.as_chunks::<4>().0);
            for ((readings, center), weights) in pairs.zip(weights.as_chunks::<4>().0) {
                let gap = |at: usize| Self::gap(readings[at], center[at], weights[at]);
                let gaps = [gap(0), gap(1), gap(2), gap(3)];
                (sum, done) = (gaps.into_iter().fold(sum, Wide::plus_square), done + 4);
                // Floats that are not negative are ordered like their bits.
                if sum.to_bits() > enough.to_bits() {
                    return sum;
                }
            }
        }
        let terms = readings.iter().zip(center).zip(weights).skip(done);
        terms.fold(sum, |sum, ((&reading, &center), &weight)| {
            sum.plus_square(Self::gap(reading, center, weight))
        })
    }

    fn combined_gap(readings: &[Self], center: &[Self], weights: &[f32]) -> f32 {
        let terms = readings.iter().zip(center).zip(weights);
        let sum = terms.fold(0.0, |sum, ((reading, center), weight)| {
            sum + weight * (reading - center)
        });
        // Infinities of both signs leave no number.
        if sum.is_nan() { Self::MAX } else { sum }
    }

    #[inline]
    fn unit_dot(left: &[Self; LANES], right: &[Self; LANES]) -> i32 {
        let sum = left.iter().zip(right).fold(0.0, |sum, (a, b)| sum + a * b);
        (sum * (1 << 26) as f32) as i32
    }

    #[inline]
    fn per(self, count: u32) -> f32 {
        if count == 0 { 0.0 } else { self / count as f32 }
    }

    fn widest_limit(_inputs: usize) -> f32 {
        Scaling::MAX_LIMIT
    }

    fn column(scaling: &Scaling) -> Column {
        *scaling
    }

    fn scaling(column: &Column) -> Scaling {
        *column
    }

    #[inline]
    fn scale(column: &Column, reading: Self) -> Self {
        let mut offset = reading - column.center;
        if column.knee.to_bits() != 0 {
            // A float's bits are a piecewise-linear logarithm of it.
            let octaves = (offset.abs() + column.knee)
                .to_bits()
                .wrapping_sub(column.knee.to_bits());
            offset = (octaves as i32 as f32 * (column.knee / (1 << 23) as f32)).copysign(offset);
        }
        Self::bounded(column, offset * column.gain)
    }

    #[inline(always)]
    fn bounded(column: &Column, scaled: Self) -> Self {
        // Not `clamp`, which can panic, nor `min` and `max`, which are calls on some chips.
        let scaled = if scaled < column.limit {
            scaled
        } else {
            column.limit
        };
        if scaled > -column.limit {
            scaled
        } else {
            -column.limit
        }
    }

    fn rates(gradient: SoftFloat, decay: SoftFloat, noise: SoftFloat, _step: u32) -> Rates {
        Rates {
            keep: (SoftFloat::ONE - decay).to_f32(),
            gradient: (-gradient).to_f32(),
            noise: noise.to_f32(),
        }
    }

    fn gain(factor: SoftFloat) -> f32 {
        factor.to_f32()
    }

    fn factor(gain: f32) -> SoftFloat {
        SoftFloat::from_f32(gain)
    }

    #[inline]
    fn softmax(scores: &mut [Self], gain: f32) {
        let top = scores.iter().fold(
            f32::MIN,
            |top, &score| if score > top { score } else { top },
        );
        let mut total = 0.0;
        for score in scores.iter_mut() {
            *score = exp((*score - top) * gain);
            total += *score;
        }
        let share = 1.0 / total;
        scores.iter_mut().for_each(|score| *score *= share);
    }

    /// It has no branch, so a PC takes several scores at once.
    #[inline(never)]
    fn logistic(scores: &mut [Self], gain: f32) {
        for score in scores {
            let smaller = exp(-score.abs() * gain);
            *score = (if *score < 0.0 { smaller } else { 1.0 }) * (1.0 / (1.0 + smaller));
        }
    }
}

/// The nearest sound reading to a `value`. A step can be twice the largest, but a feature must be a reading too.
#[inline]
pub fn reading(value: f32) -> f32 {
    if value.is_sound() {
        value
    } else {
        MAX_READING.copysign(value)
    }
}

/// eˣ for x from −40 to 0, and e⁻⁴⁰ below, within 3e-7·(1 + |x|) of its size. `libm::expf` spends most of its
/// instructions on cases that cannot arise here.
#[inline(always)]
fn exp(x: f32) -> f32 {
    /// Adding this rounds to a whole number, and leaves that in the lowest bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    /// The series of 2ᶠ, highest power first.
    const SERIES: [f32; 7] = [
        1.540_353e-4,
        0.001_333_355_8,
        0.009_618_129,
        0.055_504_11,
        0.240_226_5,
        core::f32::consts::LN_2,
        1.0,
    ];
    // The floor keeps residuals and their products normal: subnormals are slow on x86.
    let x = if x > -40.0 { x } else { -40.0 };
    let octaves = x * core::f32::consts::LOG2_E;
    let rounded = octaves + ROUNDER;
    let fraction = octaves - (rounded - ROUNDER);
    let [highest, rest @ ..] = SERIES;
    let power = rest.iter().fold(highest, |sum, term| sum * fraction + term);
    f32::from_bits(power.to_bits().wrapping_add(rounded.to_bits() << 23))
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_follows_f64() {
        for x in (0..=400_000).map(|step| step as f32 * -1e-4) {
            let error = f64::from(super::exp(x)) / libm::exp(x.into()) - 1.0;
            assert!(error.abs() <= 3e-7 * f64::from(1.0 - x), "at {x}");
        }
    }
}
