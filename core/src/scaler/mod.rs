//! From raw readings to the network's inputs.

mod fit;

pub(crate) use fit::{fit, standard_limit};

use crate::backend::Kernels;
use crate::real::Real;
use crate::{Error, MAX_READING, Number, Quantity};

/// How one column's reading x becomes an input: z = clamp(bend(x − center)·gain, ±limit).
///
/// `bend` is the identity up to ±knee. Beyond it, its slope halves at 1, 3, 7, 15… knees, as a
/// μ-law codec's does, which tames a heavy tail without a logarithm.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Scaling {
    /// The reading that becomes 0.
    pub center: f32,
    /// The slope at the centre. It is 0 for a constant column, and never negative.
    pub gain: f32,
    /// The largest size of the input.
    pub limit: f32,
    /// A power of two, or 0 for no bend.
    pub knee: f32,
}

impl Scaling {
    /// A fitted column reaches its limit at this many standard deviations.
    pub const CLIP: f32 = 4.0;
    /// The largest [`limit`](Self::limit).
    pub const MAX_LIMIT: f32 = 1e4;

    /// The same scaling, with its result multiplied by `factor`.
    pub fn amplified(self, factor: f32) -> Self {
        let times = |value: f32| (Real::from_f32(value) * Real::from_f32(factor)).to_f32();
        Self {
            gain: times(self.gain),
            limit: times(self.limit),
            ..self
        }
    }

    /// How much a transform has amplified this column of `inputs`: 1 if not at all.
    pub fn emphasis(&self, inputs: usize) -> f32 {
        (Real::from_f32(self.limit) / standard_limit(inputs)).to_f32()
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let at_most = |value: f32, max: f32| value.to_bits() <= max.to_bits();
        let sound = at_most(self.center.abs(), 4.0 * MAX_READING)
            && at_most(self.gain, f32::MAX)
            && at_most(self.limit, Self::MAX_LIMIT)
            && at_most(self.knee, 4.0 * MAX_READING)
            && self.knee.to_bits().trailing_zeros() >= 23;
        if sound {
            Ok(())
        } else {
            Err(Error::Setting(Quantity::Scaling))
        }
    }
}

/// Everything between a row of readings and the first layer.
pub struct Scaler<'a, N: Number> {
    pub(crate) kernels: &'static dyn Kernels<N>,
    pub(crate) columns: &'a [N::Column],
    /// The upper triangle of the mixing matrix, row by row, or nothing.
    pub(crate) mixing: &'a [N],
}

impl<N: Number> Scaler<'_, N> {
    /// Writes the scaled `readings`, and then a 1 for the bias, to `out`.
    #[inline]
    pub(crate) fn apply(&self, readings: &[N], out: &mut [N]) {
        let Some((one, inputs)) = out.split_last_mut() else {
            return;
        };
        self.kernels.scale(self.columns, readings, inputs);
        self.mix(inputs);
        *one = N::INPUT_ONE;
    }

    /// Each result needs only the inputs from its own on, so it can take its input's place.
    #[inline]
    pub(crate) fn mix(&self, mut inputs: &mut [N]) {
        let mut matrix = self.mixing;
        while N::CAN_MIX
            && let Some(row) = matrix.split_off(..inputs.len())
        {
            let mixed = inputs
                .iter()
                .zip(row)
                .fold(N::ZERO, |sum, (z, &entry)| sum.plus(z.times(entry)));
            let Some(input) = inputs.split_off_first_mut() else {
                return;
            };
            *input = mixed;
        }
    }
}
