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

/// Fills `bins` with the powers of a frame less its mean, up to half the sampling rate, for [`Signal::add_powers`]. The frame
/// is its `early` and `late` halves, of 2^`log2` samples in all.
#[inline(never)]
pub fn powers<N: Arithmetic, S: Sums<N>, K: Signal<N, S>>(
    early: &[N],
    late: &[N],
    log2: u32,
    bins: &mut [Bin<N>],
) {
    let Some((last, values)) = bins.split_last_mut() else {
        return;
    };
    let sum = K::first_pass(early, late, log2, values);
    K::radix_4::<4>(values);
    K::radix_4::<16>(values);
    if log2.is_multiple_of(2) {
        K::radix_2(values, log2);
    }
    let [constant, inner @ ..] = values else {
        return;
    };
    let (mut sums, zero) = ([Default::default(); 2], N::Accumulator::default());
    let doubled = |[re, im]: Bin<N>| fft::unrotated([re + re, im + im]);
    *last = fft::squared(doubled([constant[0] - constant[1], zero]), &mut sums[1]);
    *constant = [zero; 2];
    // Under a Hann window the mean reaches only the first bin past the constant one.
    K::unpack(
        inner,
        log2,
        sum.halved(N::Accumulator::LOSS * fft::later_passes(log2)),
        &mut sums,
    );
    if let Some(middle) = inner.get_mut(inner.len() / 2) {
        *middle = fft::squared(doubled(*middle), &mut sums[1]);
    }
}
