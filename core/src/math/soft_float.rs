//! A small floating-point type built from integers.
//!
//! Step constants and column statistics span too many orders of magnitude for fixed point. Working
//! them out in this type gives the same bits on every target, for both number types, and links none of
//! the compiler's floating-point routines. It is never used in a kernel.

use core::cmp::Ordering;
use core::ops::{Add, Div, Mul, Neg, Sub};

use super::divide;

const MANTISSA_BITS: i32 = 30;
/// Far below any other exponent, so that zero needs no special case when exponents are aligned.
const ZERO_EXPONENT: i32 = -(1 << 29);

const LN_2: SoftFloat = SoftFloat::new(744_261_118, -30);

/// `mantissa` × 2^`exponent`, where the mantissa is 0 or has exactly 30 significant bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct SoftFloat {
    mantissa: i32,
    exponent: i32,
}

impl SoftFloat {
    pub const ZERO: Self = Self {
        mantissa: 0,
        exponent: ZERO_EXPONENT,
    };
    pub const ONE: Self = Self::from_int(1);

    /// Truncates towards zero.
    #[inline(never)]
    pub const fn new(mantissa: i64, exponent: i32) -> Self {
        // In words, since a Cortex-M0 calls a routine for each step of anything longer.
        let magnitude = mantissa.unsigned_abs();
        let (mut high, mut low) = ((magnitude >> 32) as u32, magnitude as u32);
        let mut top_exponent = exponent + 64 - MANTISSA_BITS;
        if magnitude == 0 || exponent <= ZERO_EXPONENT {
            return Self::ZERO;
        }
        if high == 0 {
            (high, low, top_exponent) = (low, 0, top_exponent - 32);
        }
        let zeros = high.leading_zeros();
        let top = ((high << zeros | low >> 1 >> (31 - zeros)) >> (32 - MANTISSA_BITS)) as i32;
        Self {
            mantissa: if mantissa < 0 { -top } else { top },
            exponent: top_exponent - zeros as i32,
        }
    }

    #[inline(never)]
    pub const fn from_int(value: i32) -> Self {
        Self::normal(value.unsigned_abs(), value >> 31, 0)
    }

    /// `size` × 2^`exponent`, which is negative if `sign` is −1 and not 0.
    #[inline(always)]
    const fn normal(size: u32, sign: i32, exponent: i32) -> Self {
        if size == 0 {
            return Self::ZERO;
        }
        let zeros = size.leading_zeros();
        let top = (size << zeros >> (32 - MANTISSA_BITS)) as i32;
        Self {
            mantissa: (top ^ sign) - sign,
            exponent: exponent + 32 - MANTISSA_BITS - zeros as i32,
        }
    }

    #[inline(never)]
    pub const fn from_count(count: usize) -> Self {
        Self::new(count as i64, 0)
    }

    /// Exact. Infinity and NaN become larger than any finite `f32`, so range checks refuse them.
    #[inline(never)]
    pub const fn from_f32(value: f32) -> Self {
        let bits = value.to_bits();
        let biased = ((bits >> 23) & 0xff) as i32;
        let fraction = (bits & 0x7f_ffff) as i32;
        let sign = bits as i32 >> 31 | 1;
        if biased == 0 {
            return Self::new((sign * fraction) as i64, -149);
        }
        // A normal float needs no search for its leading bit.
        let spare = MANTISSA_BITS - 24;
        Self {
            mantissa: sign * ((fraction | 1 << 23) << spare),
            exponent: biased - 150 - spare,
        }
    }

    /// Rounds to nearest. Saturates at `f32::MAX`, and flushes to zero below the normal range.
    #[inline(never)]
    pub const fn to_f32(self) -> f32 {
        let biased = self.log2() + 127;
        if biased <= 0 {
            return 0.0;
        }
        // The mantissa's leading 1, and any carry from rounding, add themselves to the exponent.
        let rounded = (self.mantissa.unsigned_abs() + 32) >> 6;
        let bits = ((biased as u64 - 1) << 23) + rounded as u64;
        let largest = f32::MAX.to_bits();
        let bits = if bits > largest as u64 {
            largest
        } else {
            bits as u32
        };
        f32::from_bits(bits | (self.mantissa as u32 & 1 << 31))
    }

    /// The nearest integer, saturating. Halves round away from zero.
    pub const fn round(self) -> i32 {
        let magnitude = match -self.exponent {
            ..-1 => i32::MAX,
            -1 => self.mantissa.abs() << 1,
            0 => self.mantissa.abs(),
            shift @ 1..=MANTISSA_BITS => (self.mantissa.abs() + (1 << (shift - 1))) >> shift,
            _ => 0,
        };
        if self.mantissa < 0 {
            -magnitude
        } else {
            magnitude
        }
    }

    /// ⌊log₂ |self|⌋, which is hugely negative for zero.
    pub const fn log2(self) -> i32 {
        self.exponent + MANTISSA_BITS - 1
    }

    /// `self` × 2^`power`.
    #[cfg_attr(for_size, inline(never))]
    pub const fn shifted(self, power: i32) -> Self {
        if self.mantissa == 0 {
            return self;
        }
        Self {
            mantissa: self.mantissa,
            exponent: self.exponent + power,
        }
    }

    pub const fn abs(self) -> Self {
        Self {
            mantissa: self.mantissa.abs(),
            exponent: self.exponent,
        }
    }

    /// The root of the magnitude.
    #[inline(never)]
    pub const fn sqrt(self) -> Self {
        let shift = MANTISSA_BITS - (self.exponent & 1);
        if self.mantissa == 0 {
            return Self::ZERO;
        }
        // Three of Newton's steps give the root of the top word of `mantissa << shift`, and its remainder
        // gives 14 bits more. `u64::isqrt` would bring in a table.
        let top = self.mantissa.unsigned_abs() << (shift - 28);
        let (mut high, mut step) = ((top >> 17) + (1 << 15), 0);
        while step < 3 {
            high = (high + divide(top, high)) / 2;
            (high, step) = (high - (high >> 16), step + 1);
        }
        high -= (high * high > top) as u32;
        let rest = (top - high * high) << 14;
        let low = divide(rest, 2 * high);
        let is_over = (rest - low * 2 * high) << 14 < low * low;
        let root = (high << 14) + low - is_over as u32;
        Self {
            mantissa: root as i32,
            exponent: (self.exponent - shift) / 2,
        }
    }

    /// The natural logarithm of the magnitude, to about 24 bits after the point.
    pub fn ln(self) -> Self {
        // Squaring doubles the logarithm, and so moves its next bit into the exponent.
        let whole = self.log2();
        let mut rest = self.shifted(-whole);
        for _ in 0..24 {
            rest = rest * rest;
        }
        (Self::from_int(whole) + Self::from_int(rest.log2()).shifted(-24)) * LN_2
    }

    /// e to this power, which counts as at most 200 in size.
    #[inline(never)]
    pub fn exp(self) -> Self {
        const LOG2_E: SoftFloat = SoftFloat::from_f32(core::f32::consts::LOG2_E);
        const FAR: SoftFloat = SoftFloat::from_int(200);
        let power = self.min(FAR).max(-FAR);
        let whole = (power * LOG2_E).round();
        let rest = power - Self::from_int(whole) * LN_2;
        let series = (1..=7).rev().fold(Self::ONE, |sum, term| {
            Self::ONE + sum * rest / Self::from_int(term)
        });
        series.shifted(whole)
    }

    /// log₂ |self| in 256ths, within one. Zero counts as 2⁻⁴⁰⁹⁶.
    #[inline(never)]
    pub const fn octaves(self) -> i32 {
        if self.log2() < -4096 {
            return -4096 << 8;
        }
        octaves(
            self.log2(),
            self.mantissa.unsigned_abs() << (32 - MANTISSA_BITS),
        )
    }

    /// `self / divisor` in a constant. Dividing by zero gives zero.
    #[inline(never)]
    pub const fn over(self, divisor: Self) -> Self {
        let (mut rest, by) = (
            self.mantissa.unsigned_abs(),
            divisor.mantissa.unsigned_abs(),
        );
        if rest == 0 || by == 0 {
            return Self::ZERO;
        }
        let (mut quotient, is_smaller) = (0, (rest < by) as i32);
        rest <<= is_smaller;
        if by.is_power_of_two() {
            quotient = rest;
        } else {
            // A 64-bit division would bring in a large routine. Each digit may be 1 short, which the next makes up.
            let mut digits = [9, 10, 10].as_slice();
            while let [bits, later @ ..] = digits {
                let digit = divide(rest, (by >> *bits) + 1);
                rest = (rest << *bits).wrapping_sub(digit.wrapping_mul(by));
                (quotient, digits) = ((quotient << *bits) + digit, later);
            }
            quotient += (rest >= by) as u32;
        }
        let exponent = self.exponent - divisor.exponent - is_smaller - (MANTISSA_BITS - 1);
        let (size, is_negative) = (quotient as i32, (self.mantissa ^ divisor.mantissa) < 0);
        Self {
            mantissa: if is_negative { -size } else { size },
            exponent,
        }
    }
}

/// log₂ in 256ths of a number whose leading 1, at the top of these `digits`, stands for 2^`log2`.
#[inline(always)]
pub const fn octaves(log2: i32, digits: u32) -> i32 {
    // log₂(1 + f) is about f + f(1 − f)(0.4229 − 0.1563f), here with 14 bits after the point.
    let f = (digits << 1 >> 18) as i32;
    let bulge = (((f * ((1 << 14) - f)) >> 14) * (6929 - ((2561 * f) >> 14))) >> 14;
    (log2 << 8) + ((f + bulge + 32) >> 6)
}

impl Add for SoftFloat {
    type Output = Self;

    #[inline(never)]
    fn add(self, other: Self) -> Self {
        let (large, small) = if self.exponent >= other.exponent {
            (self, other)
        } else {
            (other, self)
        };
        let gap = large.exponent - small.exponent;
        if gap > 32 {
            return large;
        }
        // The exact sum, cut towards zero. With the larger made positive and one guard bit, a word holds it.
        let mut sign = large.mantissa >> 31;
        let other = ((small.mantissa ^ sign) - sign) << 1 >> gap.min(31);
        let mut size = (large.mantissa.unsigned_abs() << 1).wrapping_add_signed(other);
        if other & (size as i32) < 0 {
            (size, sign) = (size.wrapping_neg(), !sign);
        }
        Self::normal(size, sign, large.exponent - 1)
    }
}

impl Neg for SoftFloat {
    type Output = Self;

    fn neg(self) -> Self {
        Self {
            mantissa: -self.mantissa,
            ..self
        }
    }
}

impl Sub for SoftFloat {
    type Output = Self;

    #[inline(never)]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for SoftFloat {
    type Output = Self;

    /// The same as `new` makes of the product, which here can only have 59 or 60 bits.
    #[inline(never)]
    fn mul(self, other: Self) -> Self {
        let (left, right) = (self.mantissa.unsigned_abs(), other.mantissa.unsigned_abs());
        let top = if cfg!(armv6m) {
            top_by_halves(left, right)
        } else {
            ((u64::from(left) * u64::from(right)) >> (MANTISSA_BITS - 1)) as i32
        };
        let exponent = self.exponent + other.exponent;
        if top == 0 || exponent <= ZERO_EXPONENT {
            return Self::ZERO;
        }
        let carry = top >> MANTISSA_BITS;
        let negative = (self.mantissa ^ other.mantissa) < 0;
        Self {
            mantissa: if negative {
                -(top >> carry)
            } else {
                top >> carry
            },
            exponent: exponent + MANTISSA_BITS - 1 + carry,
        }
    }
}

/// The product of two mantissas without its last 29 bits, for a core with no long product.
const fn top_by_halves(left: u32, right: u32) -> i32 {
    const HALF: i32 = MANTISSA_BITS / 2;
    const LOW: u32 = (1 << HALF) - 1;
    let (a, b, c, d) = (left >> HALF, left & LOW, right >> HALF, right & LOW);
    (2 * a * c + ((a * d + b * c + ((b * d) >> HALF)) >> (HALF - 1))) as i32
}

impl Div for SoftFloat {
    type Output = Self;

    fn div(self, divisor: Self) -> Self {
        self.over(divisor)
    }
}

impl Ord for SoftFloat {
    #[inline(never)]
    fn cmp(&self, other: &Self) -> Ordering {
        let sign = self.mantissa.signum();
        let sizes =
            (sign * self.exponent, self.mantissa).cmp(&(sign * other.exponent, other.mantissa));
        sign.cmp(&other.mantissa.signum()).then(sizes)
    }
}

impl PartialOrd for SoftFloat {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests;
