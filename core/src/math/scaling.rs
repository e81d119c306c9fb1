//! How a column of readings becomes an input of the network.

use super::SoftFloat;

/// The largest size of an `f32` reading.
pub const MAX_READING: f32 = 1e30;

/// How one column's reading x becomes an input: z = clamp(bend(x − center)·gain, ±limit).
///
/// `bend` is the identity up to ±knee. Beyond it, its slope halves at 1, 3, 7, 15… knees, as a
/// μ-law codec's does, which tames a heavy tail without a logarithm.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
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
        let times =
            |value: f32| (SoftFloat::from_f32(value) * SoftFloat::from_f32(factor)).to_f32();
        Self {
            gain: times(self.gain),
            limit: times(self.limit),
            ..self
        }
    }

    /// How much a transform has amplified this column of `inputs`: 1 if not at all.
    pub fn emphasis(&self, inputs: usize) -> f32 {
        (SoftFloat::from_f32(self.limit) / standard_limit(inputs)).to_f32()
    }

    /// Floats that are not negative are ordered like their bits, with the rest above them.
    pub(crate) const fn is_sound(&self) -> bool {
        const FAR: u32 = (4.0 * MAX_READING).to_bits();
        self.center.abs().to_bits() <= FAR
            && self.gain.to_bits() <= f32::MAX.to_bits()
            && self.limit.to_bits() <= Self::MAX_LIMIT.to_bits()
            && self.knee.to_bits() <= FAR
            && self.knee.to_bits().trailing_zeros() >= 23
    }
}

/// The limit at which a row of `inputs` standardised columns has a length of about 1.5.
pub fn standard_limit(inputs: usize) -> SoftFloat {
    SoftFloat::from_int(6) / SoftFloat::from_count(inputs).sqrt()
}
