//! The arithmetic of signals: readings with room for sums, and the totals of a window of them.
//!
//! For `i16` an [`Accumulator`] has 4 bits after the point, so an offset is under 2²⁰. That leaves room for the
//! 2⁸ by which a transform grows, and a [`Total`] holds 2²⁰ products of two offsets.

use core::fmt::Debug;
use core::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};

use super::SoftFloat;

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
pub trait Total: Pod + Default + Debug + Add<Output = Self> {
    /// With the binary point ignored.
    fn soft_float(self) -> SoftFloat;
    /// `self`/2^`places`.
    fn halved(self, places: u32) -> Self;
}

impl Accumulator for f32 {
    const BITS: i32 = 0;
    const LOG2_LEAST: i32 = -40;
    type Total = Self;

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
    fn soft_float(self) -> SoftFloat {
        SoftFloat::from_f32(self)
    }

    fn halved(self, places: u32) -> Self {
        Accumulator::halved(self, places)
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

impl Total for Long {
    fn soft_float(self) -> SoftFloat {
        SoftFloat::new(self.0, 0)
    }

    fn halved(self, places: u32) -> Self {
        Self(self.0.wrapping_shr(places))
    }
}
