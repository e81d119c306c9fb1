//! What the kernels of a window compute: sums and extremes, the passes of the Fourier transform, and band powers.
//!
//! They are chosen while compiling, so an image links only those of its own families. The defaults are the
//! portable code. A back end replaces those that it does faster, and gives the same bits in both number types.

use super::portable::{Scalar, fft};
use super::{Channel, Sums};
use crate::math::{Accumulator, Arithmetic};

/// A complex number, or a bin's power as [`Accumulator::stored`] has it.
pub type Bin<N> = [<N as Arithmetic>::Accumulator; 2];
pub type Power<N> = <<N as Arithmetic>::Accumulator as Accumulator>::Total;

/// [`fft`] says what each pass does. Where lengths disagree, a kernel touches nothing past them.
pub trait Signal<N: Arithmetic, S: Sums<N>> {
    /// Adds this many `rows` of `readings` to the `sums` of their channels, whose first readings were `origins`.
    #[inline(always)]
    fn add_sums(sums: &mut [S], origins: &[N], readings: &[N], rows: u16) {
        let channels = sums.len() as u16;
        for (channel, (sums, &origin)) in sums.iter_mut().zip(origins).enumerate() {
            sums.add(origin, Channel::new(readings, rows, channels, channel));
        }
    }

    #[inline(always)]
    fn first_pass(early: &[N], late: &[N], log2: u32, values: &mut [Bin<N>]) -> N::Accumulator {
        fft::first_pass(early, late, log2, values)
    }

    #[inline(always)]
    fn radix_4<const LEN: usize>(values: &mut [Bin<N>]) {
        fft::radix_4::<_, LEN>(values);
    }

    #[inline(always)]
    fn radix_2(values: &mut [Bin<N>], log2: u32) {
        fft::radix_2(values, log2);
    }

    #[inline(always)]
    fn unpack(inner: &mut [Bin<N>], log2: u32, leak: N::Accumulator, sums: &mut [Power<N>; 2]) {
        fft::unpack(inner, log2, leak, sums);
    }

    #[inline(always)]
    fn add_powers(bins: &[Bin<N>], edges: &[u8], sums: &mut [Power<N>]) {
        fft::add_powers(bins, edges, sums);
    }
}

impl<N: Arithmetic, S: Sums<N>> Signal<N, S> for Scalar {}

cfg_select! {
    all(target_arch = "arm", tuned_f32, not(feature = "helium")) => {
        pub use super::processor::f32_loops::Fpu as FloatSignal;
    }
    _ => {
        pub use super::portable::Scalar as FloatSignal;
    }
}

cfg_select! {
    all(target_arch = "arm", tuned_i16, feature = "cortex-m-dsp") => {
        pub use super::processor::i16_loops::Dsp as IntegerSignal;
    }
    _ => {
        pub use super::portable::Scalar as IntegerSignal;
    }
}
