//! The arithmetic of signals: readings with room for sums, and the totals of a window of them.
//!
//! For `i16` an [`Accumulator`] has 4 bits after the point, so an offset is under 2²⁰. It holds a
//! block's sum of those, and a [`Total`] holds 2²⁰ products of two offsets.

use core::fmt::Debug;
use core::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};

use super::SoftFloat;
use super::twiddles::{self, Twiddles};

/// The bits after the point of the factor in [`Accumulator::turned`].
pub const TURN_BITS: u32 = 15;

/// A reading's offset from another, or a short sum of such.
pub trait Accumulator:
    Pod + Default + PartialOrd + Debug + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    /// Bits after the point.
    const BITS: i32;
    /// log₂ of the least size that counts, which stands in for the logarithm of 0.
    const LOG2_LEAST: i32;
    /// Holds a window's sum of these, or of their products.
    type Total: Total;
    /// log₂ of what a product with a twiddle is divided by. It keeps a transform's integers from overflowing.
    const LOSS: u32;
    /// 2^(4·[`LOSS`](Self::LOSS)), by which a frame gains bits before it is transformed.
    const GAIN: Self;
    type Twiddle: Copy + 'static;

    fn twiddles() -> &'static Twiddles<Self::Twiddle>;
    /// Its products with a twiddle's two parts.
    fn twiddled(self, twiddle: Self::Twiddle) -> [Self; 2];
    /// A total in the place of a complex number.
    fn stored(total: Self::Total) -> [Self; 2];
    fn loaded(pair: [Self; 2]) -> Self::Total;
    /// Where a block's sum starts. A float goes on from its `total`, so that its bits do not depend on the blocks.
    fn resumed(total: Self::Total) -> Self;
    /// That `total` with the block's sum.
    fn settled(self, total: Self::Total) -> Self::Total;

    fn nearest(value: SoftFloat) -> Self;
    fn size(self) -> Self;
    /// −1, 0 or 1.
    fn sign(self) -> i32;
    /// `self`/2^`places`.
    fn halved(self, places: u32) -> Self;
    /// The product with a sine that has [`TURN_BITS`] after its point.
    fn turned(self, sine: i32) -> Self;
    fn total(self) -> Self::Total;
    fn product(self, other: Self) -> Self::Total;
    /// Whether 2²⁰ of its fourth powers fit a total.
    fn has_small_powers(self) -> bool;
}

/// A long sum.
pub trait Total: Pod + Default + Debug + Add<Output = Self> + Sub<Output = Self> {
    /// Whether the difference of two running sums is exactly the sum of what lies between.
    const IS_EXACT: bool;

    /// With the binary point ignored.
    fn soft_float(self) -> SoftFloat;
    /// `self`/2^`places`.
    fn halved(self, places: u32) -> Self;
    /// The top half of the nearest finite `f32` to a sum that is not negative.
    fn top_half(self) -> u16;
}

impl Accumulator for f32 {
    const BITS: i32 = 0;
    const LOG2_LEAST: i32 = -40;
    type Total = Self;
    const LOSS: u32 = 0;
    const GAIN: Self = 1.0;
    type Twiddle = [Self; 2];

    #[inline(always)]
    fn twiddles() -> &'static Twiddles<[Self; 2]> {
        &twiddles::FLOAT
    }

    #[inline(always)]
    fn twiddled(self, [cosine, sine]: [Self; 2]) -> [Self; 2] {
        [self * cosine, self * sine]
    }

    #[inline(always)]
    fn stored(total: Self) -> [Self; 2] {
        [total, 0.0]
    }

    #[inline(always)]
    fn loaded([total, _]: [Self; 2]) -> Self {
        total
    }

    #[inline(always)]
    fn resumed(total: Self) -> Self {
        total
    }

    #[inline(always)]
    fn settled(self, _: Self) -> Self {
        self
    }

    fn nearest(value: SoftFloat) -> Self {
        value.to_f32()
    }

    #[inline(always)]
    fn size(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn sign(self) -> i32 {
        let bits = self.to_bits() as i32;
        if bits << 1 == 0 { 0 } else { bits >> 31 | 1 }
    }

    #[inline(always)]
    fn halved(self, places: u32) -> Self {
        self * Self::from_bits(127_u32.wrapping_sub(places) << 23)
    }

    #[inline(always)]
    fn turned(self, sine: i32) -> Self {
        self * Accumulator::halved(sine as Self, TURN_BITS)
    }

    #[inline(always)]
    fn total(self) -> Self {
        self
    }

    #[inline(always)]
    fn product(self, other: Self) -> Self {
        self * other
    }

    #[inline(always)]
    fn has_small_powers(self) -> bool {
        true
    }
}

impl Total for f32 {
    const IS_EXACT: bool = false;

    fn soft_float(self) -> SoftFloat {
        SoftFloat::from_f32(self)
    }

    #[inline(always)]
    fn halved(self, places: u32) -> Self {
        Accumulator::halved(self, places)
    }

    #[inline(always)]
    fn top_half(self) -> u16 {
        ((self.to_bits() >> 15).div_ceil(2)).min(Self::MAX.to_bits() >> 16) as u16
    }
}

/// The [`Accumulator`] of `i16`. Its bounds are kept by design, so no operation checks them.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Pod, Zeroable)]
#[repr(transparent)]
pub struct Fixed(pub i32);

macro_rules! wrapping {
    ($($operator:ident $method:ident $wrapping:ident)*) => {$(
        impl $operator for Fixed {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$wrapping(other.0))
            }
        }
    )*};
}
wrapping!(Add add wrapping_add Sub sub wrapping_sub Mul mul wrapping_mul);

impl Accumulator for Fixed {
    const BITS: i32 = 4;
    const LOG2_LEAST: i32 = -Self::BITS;
    type Total = Long;
    const LOSS: u32 = 1;
    const GAIN: Self = Self(16);
    type Twiddle = i32;

    #[inline(always)]
    fn twiddles() -> &'static Twiddles<i32> {
        &twiddles::FIXED
    }

    #[inline(always)]
    fn twiddled(self, twiddle: i32) -> [Self; 2] {
        let times = |factor: i32| {
            Self(if cfg!(armv6m) {
                // The same bits, for a core with no long product.
                ((self.0 >> 16) * factor).wrapping_add(((self.0 & 0xffff) * factor) >> 16)
            } else {
                ((i64::from(self.0) * i64::from(factor)) >> 16) as i32
            })
        };
        [times((twiddle as i16).into()), times(twiddle >> 16)]
    }

    #[inline(always)]
    fn stored(total: Long) -> [Self; 2] {
        bytemuck::must_cast(total)
    }

    #[inline(always)]
    fn loaded(pair: [Self; 2]) -> Long {
        bytemuck::must_cast(pair)
    }

    #[inline(always)]
    fn resumed(_: Long) -> Self {
        Self(0)
    }

    #[inline(always)]
    fn settled(self, total: Long) -> Long {
        total + self.total()
    }

    fn nearest(value: SoftFloat) -> Self {
        Self(value.shifted(Self::BITS).round())
    }

    #[inline(always)]
    fn size(self) -> Self {
        Self(self.0.wrapping_abs())
    }

    #[inline(always)]
    fn sign(self) -> i32 {
        self.0 >> 31 | (self.0.wrapping_neg() as u32 >> 31) as i32
    }

    #[inline(always)]
    fn halved(self, places: u32) -> Self {
        Self(self.0.wrapping_shr(places))
    }

    #[inline(always)]
    fn turned(self, sine: i32) -> Self {
        Self(if cfg!(armv6m) {
            // The same bits, for a core with no long product.
            let (high, low) = (self.0 >> TURN_BITS, self.0 & ((1 << TURN_BITS) - 1));
            high.wrapping_mul(sine)
                .wrapping_add(low.wrapping_mul(sine) >> TURN_BITS)
        } else {
            ((i64::from(self.0) * i64::from(sine)) >> TURN_BITS) as i32
        })
    }

    #[inline(always)]
    fn total(self) -> Long {
        Long(self.0.into())
    }

    #[inline(always)]
    fn product(self, other: Self) -> Long {
        Long(i64::from(self.0) * i64::from(other.0))
    }

    #[inline(always)]
    fn has_small_powers(self) -> bool {
        self.0.unsigned_abs() < 3 << 9
    }
}

/// An `i64` that may lie in any word of an arena.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Pod, Zeroable)]
#[repr(C, packed(4))]
pub struct Long(pub i64);

impl Add for Long {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl Sub for Long {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}

impl Total for Long {
    const IS_EXACT: bool = true;

    fn soft_float(self) -> SoftFloat {
        SoftFloat::new(self.0, 0)
    }

    #[inline(always)]
    fn halved(self, places: u32) -> Self {
        Self(self.0.wrapping_shr(places))
    }

    #[inline]
    fn top_half(self) -> u16 {
        let (high, low) = ((self.0 >> 32) as u32, self.0 as u32);
        let (high, low, biased) = if high == 0 {
            (low, 0, 157)
        } else {
            (high, low, 189)
        };
        if high == 0 {
            return 0;
        }
        // The leading 1, and any carry from rounding, add themselves to the exponent.
        let zeros = high.leading_zeros();
        let top = high << zeros | low >> 1 >> (31 - zeros);
        (((biased - zeros) << 7) + (top >> 23).div_ceil(2)) as u16
    }
}
