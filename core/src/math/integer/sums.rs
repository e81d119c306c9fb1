//! The 32-bit sums of `i16` numbers.

use super::{UNIT_BITS, float};
use crate::math::{MAX_RATIO, SoftFloat, Wide, quotient};

impl Wide for i32 {
    /// A [`SoftFloat`] holds every whole number up to it.
    const FARTHEST: Self = (1 << 30) - 1;

    fn soft_float(self) -> SoftFloat {
        SoftFloat::from_int(self)
    }

    fn nearest(value: SoftFloat) -> Self {
        value.round().min(Self::FARTHEST)
    }

    #[inline(never)]
    fn ratio(self, whole: Self) -> Self {
        let (part, whole) = (self as u32, whole as u32);
        if whole == 0 {
            0
        } else if part / u32::from(MAX_RATIO) >= whole {
            i32::from(MAX_RATIO) << UNIT_BITS
        } else {
            quotient(part, whole, UNIT_BITS + 1).div_ceil(2) as i32
        }
    }

    #[inline]
    fn amplified(self, factor: u16) -> Self {
        // In two parts, so that the product fits.
        let (ratio, factor) = (self as u32, u32::from(factor));
        let product = (ratio >> 8) * factor + (((ratio & 255) * factor) >> 8);
        product.min(u32::from(MAX_RATIO) << UNIT_BITS) as i32
    }

    #[inline]
    fn plus(self, other: Self) -> Self {
        self.wrapping_add(other).min(Self::FARTHEST)
    }

    #[inline]
    fn plus_square(self, gap: Self) -> Self {
        self.wrapping_add(gap.wrapping_mul(gap)).min(Self::FARTHEST)
    }

    #[inline]
    fn to_256ths(self) -> i32 {
        self
    }

    fn unit_to_f32(self) -> f32 {
        float(self, UNIT_BITS)
    }
}
