//! The two number types that the dynamics are written over.

use core::fmt::Debug;
use core::ops::AddAssign;

use bytemuck::Pod;

use super::{Accumulator, LANES, Scaling, SoftFloat};
use crate::error::{Error, Quantity};

/// A number type, as a model file names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum NumberKind {
    /// `f32`.
    F32,
    /// `i16`.
    I16,
}

impl NumberKind {
    /// `"f32"` or `"i16"`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::F32 => "f32",
            Self::I16 => "i16",
        }
    }
}

/// The most bits, beside the sign, that [`Arithmetic::to_fixed`] gives.
pub const FIXED_BITS: i32 = 29;

/// The largest [`Wide::ratio`].
pub const MAX_RATIO: u16 = 1024;

/// The bits after the binary point that each kind of value has. All are 0 for `f32`.
pub struct Formats {
    /// Scaled inputs.
    pub input: i32,
    /// Particles and pre-activations.
    pub weight: i32,
    /// Values of about unit size: tanh, probabilities, residuals and gradients.
    pub unit: i32,
    /// Scores, before they are multiplied by the output scale.
    pub score: i32,
    /// Distances from a class, and the weights of the columns in them.
    pub distance: i32,
}

/// What the dynamics need of a number outside the kernels. It cannot be named from outside the
/// crate, which seals [`Number`](crate::Number).
pub trait Arithmetic: Pod + Default + PartialOrd + Debug + Send + Sync {
    const FORMATS: Formats;
    const ZERO: Self;
    /// 1 as a scaled input.
    const INPUT_ONE: Self;
    /// 1 as a unit value.
    const ONE: Self;
    /// ⅓ as a unit value.
    const THIRD: Self;
    const CAN_MIX: bool;

    /// Holds a distance, or the sum of a batch of unit values.
    type Sum: Wide + From<Self>;
    /// What a signal is worked on in.
    type Accumulator: Accumulator;
    /// A [`Scaling`], ready to apply.
    type Column: Pod + Debug + Send + Sync;
    /// The coefficients of a step, ready for the update kernel.
    type Rates: Copy + Debug + Sync;
    /// The factor from a score to a logit, ready for the softmax.
    type Gain: Copy + Debug + Sync;

    /// The value with its binary point ignored.
    fn to_soft_float(self) -> SoftFloat;
    /// The nearest value, with its binary point ignored.
    fn from_soft_float(value: SoftFloat) -> Self;
    /// Saturating.
    fn from_int(value: i32) -> Self;
    /// The value that `self` stands for, given its bits after the point.
    fn to_f32(self, point: i32) -> f32;
    /// The inverse of `to_f32`, saturating.
    fn from_f32(value: f32, point: i32) -> Self;
    /// The value with `point` bits after its point, cut towards zero. It must fit in [`FIXED_BITS`].
    fn to_fixed(self, point: i32) -> i32;
    /// Whether the value is finite and small enough for a reading or a particle.
    fn is_sound(self) -> bool;
    fn are_sound(values: &[Self]) -> bool;
    /// A word that sorts as the number does.
    fn sort_key(self) -> u32;
    fn from_sort_key(key: u32) -> Self;

    /// `self` − `origin`.
    fn offset(self, origin: Self) -> Self::Accumulator;
    /// The inverse of [`offset`](Self::offset), to nearest.
    fn moved(self, offset: Self::Accumulator) -> Self;
    /// The mean of `count` readings, whose `offsets` from `self` have this sum.
    fn mean(self, offsets: <Self::Accumulator as Accumulator>::Total, count: usize) -> Self;
    /// Saturating.
    fn plus(self, other: Self) -> Self;
    /// Saturating.
    fn minus(self, other: Self) -> Self;
    /// The nearest sum, up to [`Wide::FARTHEST`]. It is for a PC.
    fn sum(value: f64) -> Self::Sum;
    /// Saturating.
    fn narrow(sum: Self::Sum) -> Self;
    /// The product with a unit value, in the format of `self`.
    fn times(self, unit: Self) -> Self;
    /// `self`·2^`power`, saturating, for a power of at most 15 in size.
    fn doubled(self, power: i32) -> Self;
    /// Σ weight·|reading − centre|, saturating.
    fn distance(readings: &[Self], center: &[Self], weights: &[Self::Sum]) -> Self::Sum;
    /// weight·(reading − centre). For `i16` it is at most 2⁷ in size, and cut towards zero at 8 bits after the point.
    fn gap(reading: Self, center: Self, weight: Self::Sum) -> Self::Sum;
    /// The sum of the squares of [`gap`](Self::gap)s, saturating. It may stop once that has passed `enough`.
    fn squared_distance(
        readings: &[Self],
        center: &[Self],
        weights: &[Self::Sum],
        enough: Self::Sum,
    ) -> Self::Sum;
    /// Σ weight·(reading − centre), as a [`gap`](Self::gap) that is rounded down.
    fn combined_gap(readings: &[Self], center: &[Self], weights: &[Self::Sum]) -> Self::Sum;
    /// The sum of the products of two rows of unit values, with 26 bits after the point.
    fn unit_dot(left: &[Self; LANES], right: &[Self; LANES]) -> i32;
    /// A probability over `count`, to nearest and with a distance's bits added. It is 0 if `count` is.
    fn per(self, count: u32) -> Self::Sum;

    /// The largest limit that every one of `inputs` columns may have.
    fn widest_limit(inputs: usize) -> f32;
    /// The nearest column to a scaling that has passed its own check.
    fn column(scaling: &Scaling) -> Self::Column;
    fn scaling(column: &Self::Column) -> Scaling;
    fn scale(column: &Self::Column, reading: Self) -> Self;
    /// An input, within its column's limit.
    fn bounded(column: &Self::Column, input: Self) -> Self;

    /// For x ← x − gradient·g − decay·x + noise·ξ. Rounding may vary with `step`.
    fn rates(gradient: SoftFloat, decay: SoftFloat, noise: SoftFloat, step: u32) -> Self::Rates;
    fn gain(factor: SoftFloat) -> Self::Gain;
    /// The inverse of [`gain`](Self::gain), for a score with its binary point ignored.
    fn factor(gain: Self::Gain) -> SoftFloat;
    /// Turns scores into probabilities.
    fn softmax(scores: &mut [Self], gain: Self::Gain);
    /// Turns each score into the probability that [`softmax`](Self::softmax) gives it against 0.
    fn logistic(scores: &mut [Self], gain: Self::Gain);
}

/// The 32-bit companion of a number type.
pub trait Wide: Pod + Default + PartialOrd + Debug + Send + Sync + AddAssign + Into<f64> {
    /// The largest distance.
    const FARTHEST: Self;

    fn soft_float(self) -> SoftFloat;
    /// The nearest value, up to [`FARTHEST`](Self::FARTHEST).
    fn nearest(value: SoftFloat) -> Self;
    /// `self`/`whole` as a unit value, to nearest and at most [`MAX_RATIO`]. It is 0 if `whole` is.
    /// Exports repeat it to the bit.
    fn ratio(self, whole: Self) -> Self;
    /// A [`ratio`](Self::ratio) times `factor`/256, at most [`MAX_RATIO`].
    fn amplified(self, factor: u16) -> Self;
    /// The sum of two distances, saturating.
    fn plus(self, other: Self) -> Self;
    /// `self` and the square of a [`gap`](Arithmetic::gap), saturating.
    fn plus_square(self, gap: Self) -> Self;
    /// A gap in 256ths, of which there are at most 2¹⁵.
    fn to_256ths(self) -> i32;
    /// The number that a unit value stands for.
    fn unit_to_f32(self) -> f32;
}

/// Refuses readings that are not sound, or not as many as `expected`.
pub fn check_readings<N: Arithmetic>(readings: &[N], expected: usize) -> Result<(), Error> {
    Quantity::Inputs.equal(readings.len(), expected)?;
    Error::Reading.unless(N::are_sound(readings))
}

/// Swaps between this processor's byte order and little-endian.
pub fn little_endian<T: Pod>(mut number: T) -> T {
    if cfg!(target_endian = "big") {
        bytemuck::bytes_of_mut(&mut number).reverse();
    }
    number
}
