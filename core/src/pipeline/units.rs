//! From a user's values to a model's readings.
//!
//! The result is that of `((value - origin) / step) as f32` in `f64`, but it is worked out in
//! integers, so that no chip links a routine for doubles.

use bytemuck::{Pod, Zeroable};

use crate::kernels::Number;
use crate::math::{Arithmetic, MAX_READING, NumberKind, SoftFloat};

const LARGEST: SoftFloat = SoftFloat::from_f32(MAX_READING);

/// reading = (value − origin) / step, where the step is a power of two.
///
/// A column has one if the number type cannot hold its values: fractions for `i16`, or a faint
/// signal on a huge offset for `f32`.
///
/// ```
/// let unit = mfld::model::Unit::new(1.0, 0.25);
/// assert_eq!(unit.reading::<i16>(3.6_f32), 10);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Unit {
    origin: [u8; 8],
    step: [u8; 8],
}

impl Unit {
    /// Leaves a value as it is.
    pub const IDENTITY: Self = Self::new(0.0, 1.0);

    /// A model refuses a unit whose `step` is no power of two.
    pub const fn new(origin: f64, step: f64) -> Self {
        Self {
            origin: origin.to_le_bytes(),
            step: step.to_le_bytes(),
        }
    }

    /// The value that becomes 0.
    pub const fn origin(&self) -> f64 {
        f64::from_le_bytes(self.origin)
    }

    /// The change of value for one count.
    pub const fn step(&self) -> f64 {
        f64::from_le_bytes(self.step)
    }

    /// The nearest reading, which saturates.
    pub fn reading<N: Number>(&self, value: impl Value) -> N {
        let offset = value.exact().minus(self.origin().exact());
        let offset = offset
            .rounded(f64::MANTISSA_DIGITS)
            .rounded(f32::MANTISSA_DIGITS);
        let log2_step = (self.step().to_bits() >> 52) as i32 - 1023;
        let reading = SoftFloat::new(offset.mantissa, offset.exponent - log2_step);
        N::from_soft_float(match N::KIND {
            NumberKind::F32 => reading.min(LARGEST).max(-LARGEST),
            NumberKind::I16 => reading,
        })
    }

    pub(crate) const fn is_sound(&self) -> bool {
        let step = self.step().to_bits();
        is_finite(self.origin()) && step << 12 == 0 && matches!(step >> 52, 1..0x7ff)
    }
}

/// `f64::is_finite` would call a routine.
pub const fn is_finite(value: f64) -> bool {
    value.to_bits() >> 52 & 0x7ff != 0x7ff
}

/// A number as the training file had it: `f64`, `f32`, `i32` or `i16`.
pub trait Value: Copy {
    #[doc(hidden)]
    fn exact(self) -> Exact;

    /// Whether it is finite, and at most 10³⁰ in size.
    fn is_sound(self) -> bool {
        true
    }

    /// The reading that it is without a unit. One of the model's own type needs no arithmetic.
    #[doc(hidden)]
    fn plain<N: Number>(self) -> N {
        Unit::IDENTITY.reading(self)
    }
}

/// [`Value::plain`] for the two types that are numbers too.
fn plain<V: Value + Number, N: Number>(value: V) -> N {
    bytemuck::try_cast(value).unwrap_or_else(|_| Unit::IDENTITY.reading(value))
}

impl Value for f64 {
    fn exact(self) -> Exact {
        let bits = self.to_bits();
        Exact::of_float(bits >> 63 == 1, (bits >> 52 & 0x7ff) as i32, bits, 52, 1023)
    }

    fn is_sound(self) -> bool {
        self.abs().to_bits() <= const { (MAX_READING as f64).to_bits() }
    }
}

impl Value for f32 {
    fn exact(self) -> Exact {
        let bits = self.to_bits();
        Exact::of_float(
            bits >> 31 == 1,
            (bits >> 23 & 0xff) as i32,
            bits.into(),
            23,
            127,
        )
    }

    fn is_sound(self) -> bool {
        Arithmetic::is_sound(self)
    }

    fn plain<N: Number>(self) -> N {
        plain(self)
    }
}

impl Value for i32 {
    fn exact(self) -> Exact {
        Exact::new(self.into(), 0)
    }
}

impl Value for i16 {
    fn exact(self) -> Exact {
        i32::from(self).exact()
    }

    fn plain<N: Number>(self) -> N {
        plain(self)
    }
}

/// `mantissa` × 2^`exponent`, where the mantissa is 0 or has 62 bits.
#[derive(Clone, Copy)]
pub struct Exact {
    mantissa: i64,
    exponent: i32,
}

impl Exact {
    /// Zero gets the lowest exponent, so that it never pushes another number's bits out.
    #[inline(never)]
    fn new(mantissa: i64, exponent: i32) -> Self {
        match mantissa.unsigned_abs().leading_zeros() as i32 {
            64 => Self {
                mantissa,
                exponent: -2048,
            },
            0 | 1 => Self {
                mantissa: (mantissa >> 1) | (mantissa & 1),
                exponent: exponent + 1,
            },
            zeros => Self {
                mantissa: mantissa << (zeros - 2),
                exponent: exponent + 2 - zeros,
            },
        }
    }

    /// Infinity and NaN become larger than any finite number.
    fn of_float(is_negative: bool, biased: i32, bits: u64, point: i32, bias: i32) -> Self {
        let size = (bits & ((1 << point) - 1)) as i64 | i64::from(biased > 0) << point;
        Self::new(
            if is_negative { -size } else { size },
            biased.max(1) - bias - point,
        )
    }

    /// Bits that are shifted out leave a 1 behind, so that they still decide a tie.
    fn minus(self, other: Self) -> Self {
        let exponent = self.exponent.max(other.exponent);
        let aligned = |number: Self| {
            let shift = (exponent - number.exponent).min(63);
            let kept = number.mantissa >> shift;
            kept | i64::from(kept << shift != number.mantissa)
        };
        Self::new(aligned(self) - aligned(other), exponent)
    }

    /// To this many `bits`, with ties to even.
    fn rounded(self, bits: u32) -> Self {
        let (shift, size) = (62 - bits, self.mantissa.abs());
        let size = (size + (1 << (shift - 1)) - 1 + (size >> shift & 1)) >> shift;
        Self::new(size * self.mantissa.signum(), self.exponent + shift as i32)
    }
}
