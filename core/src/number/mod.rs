//! The two number types that the dynamics are written over.

pub(crate) mod float;
pub(crate) mod integer;

use core::fmt::Debug;
use core::ops::AddAssign;

use bytemuck::Pod;

use crate::Scaling;
use crate::backend::Kernels;
use crate::real::Real;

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

/// The type of readings and particles: `f32`, or `i16` for training in fixed point.
///
/// | Limit | `f32` | `i16` |
/// |---|---|---|
/// | Inputs | 16,384 | 1,024 |
/// | Particles | 1,048,576 | 16,384 |
/// | Batch | 16,777,216 | 256 |
/// | Output scale | 10,000 | 128 |
///
/// Within these limits no `i16` sum can overflow, whatever the readings and particles are.
pub trait Number: Arithmetic {
    /// Which type this is.
    const KIND: NumberKind;
    /// The most inputs.
    const MAX_INPUTS: usize;
    /// The most particles.
    const MAX_PARTICLES: usize;
    /// The largest batch.
    const MAX_BATCH: usize;
    /// The largest output scale R.
    const MAX_SCALE: f32;
}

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
}

/// What the dynamics need of a number outside the kernels. It cannot be named from outside the
/// crate, which seals [`Number`].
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
    /// The largest sum of the columns' limits at which a pre-activation cannot overflow.
    const MAX_LIMIT_SUM: f32;
    const SCALAR: &'static dyn Kernels<Self>;

    /// Holds the sum of a batch of unit values.
    type Sum: Default + From<Self> + AddAssign;
    /// A [`Scaling`], ready to apply.
    type Column: Pod + Debug + Send + Sync;
    /// The coefficients of a step, ready for the update kernel.
    type Rates: Copy + Debug + Sync;
    /// The factor from a score to a logit, ready for the softmax.
    type Gain: Copy;

    /// The fastest kernels that this processor runs.
    fn best_kernels() -> &'static dyn Kernels<Self>;

    /// The value with its binary point ignored.
    fn to_real(self) -> Real;
    /// The nearest value, with its binary point ignored.
    fn from_real(value: Real) -> Self;
    /// The value that `self` stands for, given its bits after the point.
    fn to_f32(self, point: i32) -> f32;
    /// The inverse of `to_f32`, saturating.
    fn from_f32(value: f32, point: i32) -> Self;
    /// Whether the value is finite and small enough for a reading or a particle.
    fn is_sound(self) -> bool;
    /// A word that sorts as the number does.
    fn sort_key(self) -> u32;
    fn from_sort_key(key: u32) -> Self;
    /// Swaps between this processor's byte order and little-endian.
    fn to_le(self) -> Self;

    /// Saturating.
    fn plus(self, other: Self) -> Self;
    /// Saturating.
    fn minus(self, other: Self) -> Self;
    /// Saturating.
    fn narrow(sum: Self::Sum) -> Self;
    /// The product with a unit value, in the format of `self`.
    fn times(self, unit: Self) -> Self;

    /// The largest limit that every one of `inputs` columns may have.
    fn widest_limit(inputs: usize) -> f32;
    /// The nearest column to a scaling that has passed its own check.
    fn column(scaling: &Scaling) -> Self::Column;
    fn scaling(column: &Self::Column) -> Scaling;
    fn scale(column: &Self::Column, reading: Self) -> Self;

    /// For x ← x − gradient·g − decay·x + noise·ξ. Rounding may vary with `step`.
    fn rates(gradient: Real, decay: Real, noise: Real, step: u32) -> Self::Rates;
    fn gain(factor: Real) -> Self::Gain;
    /// Turns scores into probabilities.
    fn softmax(scores: &mut [Self], gain: Self::Gain);
    /// Turns each score into the probability that [`softmax`](Self::softmax) gives it against 0.
    fn logistic(scores: &mut [Self], gain: Self::Gain);
}
