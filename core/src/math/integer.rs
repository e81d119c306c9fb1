//! Training in 16-bit fixed point, with 32-bit sums.
//!
//! | Value | Format | Bound |
//! |---|---|---|
//! | Scaled input z | Q8 | each under 2¹³, and with the bias's 1 they sum to under 2¹⁶ − 2⁷ |
//! | Particle, pre-activation | Q11 | saturates at ±16 |
//! | tanh, probability | Q13 | 2¹³ |
//! | Residual | Q13 | a row's sum to 2¹⁴, a batch's to 2¹⁸, and one output's over a batch to 2¹⁷ |
//! | Gradient, summed over the batch | Q13 | saturates at ±4 |
//! | Score | Q10 | 2¹⁴, plus a half for each strip |
//!
//! So the forward product is under 2¹⁶·2¹⁵. Residuals are halved each time the batch doubles past
//! 4, which keeps the backward product under 2¹³·2¹⁸ and the head's under 2¹³·2¹⁷.

mod sums;

use core::hint::cold_path;

use bytemuck::{Pod, Zeroable};

use super::halving::{capped_product, fade, halve};
use super::{
    Accumulator, Arithmetic, Fixed, Formats, GOLDEN, LANES, Long, Scaling, SoftFloat, Wide, divide,
};

pub const INPUT_BITS: i32 = 8;
pub const WEIGHT_BITS: i32 = 11;
pub const UNIT_BITS: i32 = 13;
pub const SCORE_BITS: i32 = 10;
/// The format of ξ.
pub const NORMAL_BITS: i32 = 12;
/// Bits after the point in a column's centre, so that columns of small counts are centred too.
pub const CENTER_BITS: i32 = 6;

/// The largest limit of one column.
pub const MAX_LIMIT: i32 = 7168;
/// The largest sum of all columns' limits, which leaves room for the bias and for rounding.
pub const MAX_LIMIT_SUM: i32 = (1 << 16) - 2 * (1 << INPUT_BITS);
const RATE_BITS: i32 = 14;

/// A [`Scaling`] in eight bytes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Column {
    /// The whole part of the centre.
    pub center: i16,
    pub limit: u16,
    /// The centre's bits after the point.
    pub fraction: u8,
    /// With `shift`, the factor from an offset to a scaled input.
    pub gain: u8,
    /// From 1 to 31.
    pub shift: u8,
    /// log₂ of the knee, as an offset. 0 means none.
    pub knee: u8,
}

/// x ← x + (gradient·g + decay·x + noise·ξ) / 2^shift, rounded once, to nearest: decay rounded on
/// its own would vanish. Each factor is at most 2¹⁴ in size, so the sum fits in 32 bits.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Rates {
    pub gradient: i16,
    pub decay: i16,
    pub noise: i16,
    /// From 1 to 29.
    pub shift: u16,
}

#[inline(always)]
pub fn saturate(value: i32) -> i16 {
    value.clamp(i16::MIN.into(), i16::MAX.into()) as i16
}

/// `value` / 2^`shift` to nearest, with halves rounded up. `shift` is at least 1.
#[inline(always)]
pub fn round_shift(value: i32, shift: i32) -> i32 {
    (value + (1 << (shift - 1))) >> shift
}

impl Column {
    /// Whether the kernels can take it: a shift or a knee out of range would hang or overflow.
    pub const fn is_sound(&self) -> bool {
        matches!((self.shift, self.knee), (1..=31, 0..=22))
            && self.fraction >> CENTER_BITS == 0
            && self.limit as i32 <= MAX_LIMIT
    }
}

impl Arithmetic for i16 {
    const FORMATS: Formats = Formats {
        input: INPUT_BITS,
        weight: WEIGHT_BITS,
        unit: UNIT_BITS,
        score: SCORE_BITS,
        distance: 16,
    };
    const ZERO: Self = 0;
    const INPUT_ONE: Self = 1 << INPUT_BITS;
    const ONE: Self = 1 << UNIT_BITS;
    const THIRD: Self = (Self::ONE + 1) / 3;
    const CAN_MIX: bool = false;

    type Sum = i32;
    type Accumulator = Fixed;
    type Column = Column;
    type Rates = Rates;
    /// From a score to a logit in base 2, with 26 bits after the point.
    type Gain = u32;

    fn to_soft_float(self) -> SoftFloat {
        SoftFloat::from_int(self.into())
    }

    fn from_soft_float(value: SoftFloat) -> Self {
        saturate(value.round())
    }

    #[inline]
    fn from_int(value: i32) -> Self {
        saturate(value)
    }

    fn to_f32(self, point: i32) -> f32 {
        float(self.into(), point)
    }

    fn from_f32(value: f32, point: i32) -> Self {
        Self::from_soft_float(SoftFloat::from_f32(value).shifted(point))
    }

    #[inline]
    fn to_fixed(self, point: i32) -> i32 {
        i32::from(self).wrapping_shl(point as u32)
    }

    fn is_sound(self) -> bool {
        true
    }

    fn are_sound(_: &[Self]) -> bool {
        true
    }

    fn sort_key(self) -> u32 {
        u32::from(self as u16 ^ 1 << 15) << 16
    }

    fn from_sort_key(key: u32) -> Self {
        ((key >> 16) as u16 ^ 1 << 15) as i16
    }

    #[inline(always)]
    fn offset(self, origin: Self) -> Fixed {
        Fixed((i32::from(self) - i32::from(origin)) << Fixed::BITS)
    }

    fn moved(self, offset: Fixed) -> Self {
        saturate(i32::from(self) + round_shift(offset.0, Fixed::BITS))
    }

    #[inline]
    fn mean(self, offsets: Long, count: usize) -> Self {
        mean(
            (offsets.0 >> Fixed::BITS) + i64::from(self) * i64::from(count as i32),
            count,
        )
    }

    fn plus(self, other: Self) -> Self {
        self.saturating_add(other)
    }

    fn minus(self, other: Self) -> Self {
        self.saturating_sub(other)
    }

    #[inline]
    fn sum(value: f64) -> i32 {
        ((value + 0.5_f64.copysign(value)) as i32).min(i32::FARTHEST)
    }

    fn narrow(sum: i32) -> Self {
        saturate(sum)
    }

    fn times(self, unit: Self) -> Self {
        saturate(round_shift(i32::from(self) * i32::from(unit), UNIT_BITS))
    }

    fn doubled(self, power: i32) -> Self {
        let (value, places) = (i32::from(self), power.wrapping_abs() & 15);
        saturate(if power < 0 {
            (value + (1 << places >> 1)) >> places
        } else {
            value << places
        })
    }

    #[inline(never)]
    fn distance(readings: &[Self], center: &[Self], weights: &[i32]) -> i32 {
        let mut sum = 0;
        for ((&reading, &center), &weight) in readings.iter().zip(center).zip(weights) {
            let (gap, weight) = (
                (i32::from(reading) - i32::from(center)).unsigned_abs(),
                weight as u32,
            );
            // The usual weight is so small that the product cannot overflow.
            if weight >> 14 != 0 {
                cold_path();
                if capped_product(gap, weight) >> 30 != 0 {
                    return i32::FARTHEST;
                }
            }
            sum += gap * weight;
            if sum >> 30 != 0 {
                return i32::FARTHEST;
            }
        }
        sum as i32
    }

    #[inline(always)]
    fn gap(reading: Self, center: Self, weight: i32) -> i32 {
        let size = gap_size(reading, center, weight) as i32;
        if reading < center { -size } else { size }
    }

    #[inline(never)]
    fn squared_distance(readings: &[Self], center: &[Self], weights: &[i32], enough: i32) -> i32 {
        let (mut sum, enough) = (0, enough.min(i32::FARTHEST) as u32);
        for ((&reading, &center), &weight) in readings.iter().zip(center).zip(weights) {
            sum += gap_size(reading, center, weight).pow(2);
            if sum > enough {
                break;
            }
        }
        sum.min(i32::FARTHEST as u32) as i32
    }

    #[inline(never)]
    fn combined_gap(readings: &[Self], center: &[Self], weights: &[i32]) -> i32 {
        let terms = readings.iter().zip(center).zip(weights);
        let sum = terms.fold(0, |sum, ((&reading, &center), &weight)| {
            sum + i64::from(i32::from(reading) - i32::from(center)) * i64::from(weight)
        });
        (sum >> 8).clamp(-1 << 15, 1 << 15) as i32
    }

    #[inline]
    fn unit_dot(left: &[Self; LANES], right: &[Self; LANES]) -> i32 {
        let products = left
            .iter()
            .zip(right)
            .map(|(&a, &b)| i32::from(a) * i32::from(b));
        products.fold(0, i32::wrapping_add)
    }

    #[inline]
    fn per(self, count: u32) -> i32 {
        let doubled = (self as u32) << (Self::FORMATS.distance + 1);
        divide(doubled, count).div_ceil(2) as i32
    }

    fn widest_limit(inputs: usize) -> f32 {
        let share = MAX_LIMIT_SUM as usize / inputs.max(1);
        (share.min(MAX_LIMIT as usize) as i16).to_f32(INPUT_BITS)
    }

    fn column(scaling: &Scaling) -> Column {
        let fixed = |value: f32, point: i32| SoftFloat::from_f32(value).shifted(point);
        let center = fixed(scaling.center, CENTER_BITS)
            .round()
            .clamp(-1 << 21, (1 << 21) - 1);
        let gain = fixed(scaling.gain, INPUT_BITS - CENTER_BITS);
        let shift = (7 - gain.log2()).clamp(1, 31);
        let knee = fixed(scaling.knee, CENTER_BITS);
        Column {
            center: (center >> CENTER_BITS) as i16,
            limit: fixed(scaling.limit, INPUT_BITS).round().clamp(0, MAX_LIMIT) as u16,
            fraction: (center & ((1 << CENTER_BITS) - 1)) as u8,
            gain: gain.shifted(shift).round().clamp(0, 255) as u8,
            shift: shift as u8,
            knee: if knee == SoftFloat::ZERO {
                0
            } else {
                knee.log2().clamp(1, 22) as u8
            },
        }
    }

    fn scaling(column: &Column) -> Scaling {
        let center = (i32::from(column.center) << CENTER_BITS) + i32::from(column.fraction);
        Scaling {
            center: float(center, CENTER_BITS),
            gain: float(
                column.gain.into(),
                i32::from(column.shift) + INPUT_BITS - CENTER_BITS,
            ),
            limit: float(column.limit.into(), INPUT_BITS),
            knee: float(
                (column.knee != 0).into(),
                CENTER_BITS - i32::from(column.knee),
            ),
        }
    }

    #[inline]
    fn scale(column: &Column, reading: Self) -> Self {
        let whole = i32::from(reading) - i32::from(column.center);
        let mut offset = (whole << CENTER_BITS) - i32::from(column.fraction);
        if column.knee != 0 {
            let knee = 1 << column.knee;
            let raised = offset.abs() + knee;
            let octaves = (31 - raised.leading_zeros() as i32) - i32::from(column.knee);
            offset = offset.signum() * ((octaves - 1) * knee + (raised >> octaves));
        }
        // The offset is under 2²² and the gain under 2⁸, so rounding cannot overflow.
        let scaled = round_shift(offset * i32::from(column.gain), column.shift.into());
        let limit = i32::from(column.limit);
        scaled.min(limit).max(-limit) as i16
    }

    #[inline]
    fn bounded(column: &Column, input: Self) -> Self {
        let limit = column.limit as i16;
        input.min(limit).max(limit.wrapping_neg())
    }

    fn rates(gradient: SoftFloat, decay: SoftFloat, noise: SoftFloat, step: u32) -> Rates {
        let gradient = gradient.shifted(WEIGHT_BITS - UNIT_BITS);
        let noise = noise.shifted(WEIGHT_BITS - NORMAL_BITS);
        let largest = gradient.log2().max(decay.log2()).max(noise.log2());
        let shift = (RATE_BITS - 1 - largest).clamp(1, 29);
        // The three share one shift, which may leave the smallest only a few bits. Rounding up on
        // just the right share of the steps makes it exact on average.
        let dither = (step.wrapping_mul(GOLDEN) >> 24) as i32;
        let factor = |rate: SoftFloat| {
            let fine = rate.shifted(shift + 8).round().min(1 << (RATE_BITS + 8));
            ((fine + dither) >> 8) as i16
        };
        Rates {
            gradient: -factor(gradient),
            decay: -factor(decay),
            noise: factor(noise),
            shift: shift as u16,
        }
    }

    fn gain(factor: SoftFloat) -> u32 {
        const LOG2_E: SoftFloat = SoftFloat::from_f32(core::f32::consts::LOG2_E);
        (factor * LOG2_E).shifted(26 - SCORE_BITS).round() as u32
    }

    fn factor(gain: u32) -> SoftFloat {
        const LN_2: SoftFloat = SoftFloat::from_f32(core::f32::consts::LN_2);
        SoftFloat::new(gain.into(), -26) * LN_2
    }

    fn softmax(scores: &mut [Self], gain: u32) {
        let top = scores
            .iter()
            .fold(i32::MIN, |top, &score| top.max(score.into()));
        let mut total = 0;
        for score in scores.iter_mut() {
            *score = fade((top - i32::from(*score)) as u32, gain);
            total += *score as u32;
        }
        // Rounding down keeps the sum at or under 1, which the bounds above rely on. The total is at
        // least any score, so one division gives each quotient, or the number before it.
        let reciprocal = divide(1 << 31, total);
        for score in scores.iter_mut() {
            let near = (*score as u32 * reciprocal) >> (31 - UNIT_BITS);
            let rest = ((*score as u32) << UNIT_BITS) - near * total;
            *score = (near + u32::from(rest >= total)) as i16;
        }
    }

    fn logistic(scores: &mut [Self], gain: u32) {
        const LARGER: u32 = halve(0) as u32;
        for score in scores {
            let smaller = fade(score.unsigned_abs().into(), gain) as u32;
            let own = if *score < 0 { smaller } else { LARGER };
            *score = divide(own << UNIT_BITS, LARGER + smaller) as i16;
        }
    }
}

/// `sum`/`count` to nearest and saturating, or 0 if `count` is. Halves round away from zero.
#[cfg_attr(for_size, inline(never))]
#[cfg_attr(not(for_size), inline(always))]
pub fn mean(sum: i64, count: usize) -> i16 {
    saturate(match i32::try_from(sum) {
        Ok(sum) => {
            let size = divide(sum.unsigned_abs() + count as u32 / 2, count as u32) as i32;
            if sum < 0 { size.wrapping_neg() } else { size }
        }
        Err(_) => long_mean(sum, count),
    })
}

#[cold]
fn long_mean(sum: i64, count: usize) -> i32 {
    (SoftFloat::new(sum, 0) / SoftFloat::from_count(count)).round()
}

/// The size of an [`Arithmetic::gap`].
#[inline(always)]
fn gap_size(reading: i16, center: i16, weight: i32) -> u32 {
    let gap = (i32::from(reading) - i32::from(center)).unsigned_abs();
    (capped_product(gap, weight as u32) >> 8).min(1 << 15)
}

/// `value`/2^`point`, where the value has at most 24 bits, and so is held exactly.
#[inline(never)]
const fn float(value: i32, point: i32) -> f32 {
    const LEADING: u32 = 1 << (f32::MANTISSA_DIGITS - 1);
    // The leading 1 adds itself to the exponent.
    let (mut size, mut biased) = (value.unsigned_abs(), 149 - point);
    if size == 0 {
        return 0.0;
    }
    while size < LEADING >> 3 {
        (size, biased) = (size << 4, biased - 4);
    }
    while size < LEADING {
        (size, biased) = (size << 1, biased - 1);
    }
    f32::from_bits(((biased as u32) << 23).wrapping_add(size) | value as u32 & 1 << 31)
}

#[cfg(test)]
mod tests;
