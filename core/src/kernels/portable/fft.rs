//! The power spectrum of up to 256 real numbers under a Hann window, for both number types.
//!
//! Each two samples are one complex number, which is transformed by decimation in time, in passes of radix 4
//! and at most one of radix 2. The first pass also applies the window, and the last step also squares. Every
//! pass with twiddles divides by 2^[`LOSS`](Accumulator::LOSS), and their products come out negated.
//!
//! The crates that need no allocator take only floats, and fix the length while compiling.

use crate::math::twiddles::TURN;
use crate::math::{Accumulator, Arithmetic, Total};

type Complex<F> = [F; 2];

/// Each group of the longest transform's first pass, with its bits in reverse.
pub static MIRRORED: [u8; TURN / 8] = {
    let (mut mirrored, mut index) = ([0; TURN / 8], 0);
    while index < TURN / 8 {
        mirrored[index] = (8 * index as u8).reverse_bits();
        index += 1;
    }
    mirrored
};

/// The passes after the first, for 2^`log2` samples.
pub const fn later_passes(log2: u32) -> u32 {
    (log2 - 2) / 2
}

/// An `i16` band's power loses these bits, so that the longest window's sum fits.
const SPARE_BITS: u32 = 6;

/// log₂ of the power that a sine gives its band, over the square of its size.
pub const fn gain_log2<F: Accumulator>(log2: u32) -> i32 {
    (2 * log2 + 4 * F::LOSS) as i32 - (F::LOSS * (2 * later_passes(log2) + SPARE_BITS)) as i32
}

/// A bin as its power or, where sums are exact, as the running `sum` of the powers from its end of the spectrum.
#[inline(always)]
pub fn squared<F: Accumulator>([re, im]: Complex<F>, sum: &mut F::Total) -> Complex<F> {
    let power = re.product(re) + im.product(im);
    *sum = if F::Total::IS_EXACT {
        *sum + power
    } else {
        power
    };
    F::stored(*sum)
}

/// Adds the power of the bins between each two `edges` to its sum.
#[inline(never)]
pub fn add_powers<F: Accumulator>(bins: &[Complex<F>], edges: &[u8], sums: &mut [F::Total]) {
    let (at, middle) = (
        |bin: usize| {
            bins.get(bin)
                .map_or_else(Default::default, |own| F::loaded(*own))
        },
        bins.len() / 2,
    );
    let all = at(middle.wrapping_sub(1)) + at(middle);
    let before = |edge: usize| {
        if edge <= middle {
            at(edge.wrapping_sub(1))
        } else {
            all - at(edge)
        }
    };
    let Some((&first, ends)) = edges.split_first() else {
        return;
    };
    let (mut start, mut earlier) = (usize::from(first), before(first.into()));
    for (end, sum) in ends.iter().map(|&end| usize::from(end)).zip(sums) {
        let power = if F::Total::IS_EXACT {
            before(end) - core::mem::replace(&mut earlier, before(end))
        } else {
            let own = bins.get(start..end).unwrap_or_default();
            own.iter()
                .fold(F::Total::default(), |power, bin| power + F::loaded(*bin))
        };
        (*sum, start) = (*sum + power.halved(SPARE_BITS * F::LOSS), end);
    }
}

#[inline(always)]
fn butterfly<F: Accumulator>(low: Complex<F>, high: Complex<F>) -> [Complex<F>; 2] {
    [
        [low[0] + high[0], low[1] + high[1]],
        [low[0] - high[0], low[1] - high[1]],
    ]
}

/// [`butterfly`] with i times `high`.
#[inline(always)]
fn crossed<F: Accumulator>(low: Complex<F>, high: Complex<F>) -> [Complex<F>; 2] {
    [
        [low[0] - high[1], low[1] + high[0]],
        [low[0] + high[1], low[1] - high[0]],
    ]
}

/// The product with −e^(−iθ).
#[inline(always)]
fn rotated<F: Accumulator>([re, im]: Complex<F>, twiddle: F::Twiddle) -> Complex<F> {
    let (re, im) = (re.twiddled(twiddle), im.twiddled(twiddle));
    [re[0] + im[1], im[0] - re[1]]
}

/// On the scale of what has been [`rotated`].
#[inline(always)]
pub fn unrotated<F: Accumulator>([re, im]: Complex<F>) -> Complex<F> {
    [re.halved(F::LOSS), im.halved(F::LOSS)]
}

#[inline(always)]
fn halves<T>(values: &[T]) -> (&[T], &[T]) {
    values.split_at(values.len() / 2)
}

/// Gathers the windowed samples into transforms of four, in the order of the later passes. Returns their plain sum.
#[inline(never)]
pub fn first_pass<N: Arithmetic>(
    early: &[N],
    late: &[N],
    log2: u32,
    values: &mut [Complex<N::Accumulator>],
) -> N::Accumulator {
    let (loss, places) = (N::Accumulator::LOSS, TURN.ilog2().wrapping_sub(log2) % 8);
    // The sample that the window weighs most.
    let origin = late.first().copied().unwrap_or(N::ZERO);
    let ((first, second), (third, fourth)) = (
        halves(early.as_chunks::<2>().0),
        halves(late.as_chunks::<2>().0),
    );
    let (groups, mut total) = (values.as_chunks_mut::<4>().0, N::Accumulator::default());
    // Samples half a frame apart have the weights 1 − cos θ and 1 + cos θ.
    let mut pair = |early: N, late: N| {
        let (early, late) = (
            early.offset(origin) * N::Accumulator::GAIN,
            late.offset(origin) * N::Accumulator::GAIN,
        );
        total = total + (early + late).halved(2 * loss);
        (early + late, early - late)
    };
    let quarters = first.iter().zip(second).zip(third.iter().zip(fourth));
    for (index, (((first, second), (third, fourth)), mirrored)) in
        quarters.zip(&MIRRORED).enumerate()
    {
        let mut part = |part: usize| {
            let twiddle =
                N::Accumulator::twiddles().quarter[((2 * index + part) << places) % (TURN / 4)];
            let (sum, gap) = pair(first[part], third[part]);
            let even = [
                sum.halved(loss) + gap.twiddled(twiddle)[0],
                gap.halved(loss) + sum.twiddled(twiddle)[0],
            ];
            let (sum, gap) = pair(second[part], fourth[part]);
            let odd = [
                sum.halved(loss) - gap.twiddled(twiddle)[1],
                gap.halved(loss) - sum.twiddled(twiddle)[1],
            ];
            (even, odd)
        };
        let Some(group) = groups.get_mut(usize::from(*mirrored) >> places) else {
            break;
        };
        let (even_re, odd_re) = part(0);
        (group[0][0], group[2][0]) = (even_re[0] + odd_re[0], even_re[0] - odd_re[0]);
        let (even_im, odd_im) = part(1);
        (group[0][1], group[2][1]) = (even_im[0] + odd_im[0], even_im[0] - odd_im[0]);
        [group[3], group[1]] = crossed([even_re[1], even_im[1]], [odd_re[1], odd_im[1]]);
    }
    total
}

/// Joins each four transforms of length `LEN`, if there are that many.
#[inline(never)]
pub fn radix_4<F: Accumulator, const LEN: usize>(values: &mut [Complex<F>]) {
    let groups = values.as_chunks_mut::<LEN>().0.as_chunks_mut::<4>().0;
    if groups.is_empty() {
        return;
    }
    for index in 0..LEN {
        let [once, twice, thrice] = F::twiddles().triples[index * (TURN / 16 / LEN)];
        for [a, b, c, d] in &mut *groups {
            let [sum, gap] = butterfly(rotated(c[index], once), rotated(d[index], thrice));
            let [odd, even] = butterfly(unrotated(a[index]), rotated(b[index], twice));
            [c[index], a[index]] = butterfly(even, sum);
            [b[index], d[index]] = crossed(odd, gap);
        }
    }
}

/// Joins the two halves. Angles a quarter turn apart share a twiddle.
#[inline(never)]
pub fn radix_2<F: Accumulator>(values: &mut [Complex<F>], log2: u32) {
    let (low, high) = values.split_at_mut(values.len() / 2);
    let ((a, b), (c, d)) = (
        low.split_at_mut(low.len() / 2),
        high.split_at_mut(high.len() / 2),
    );
    let (mut angle, step) = (0, (2 * TURN).wrapping_shr(log2));
    for ((a, b), (c, d)) in a.iter_mut().zip(b).zip(c.iter_mut().zip(d)) {
        let twiddle = F::twiddles().quarter[angle % (TURN / 4)];
        [*c, *a] = butterfly(unrotated(*a), rotated(*c, twiddle));
        [*b, *d] = crossed(unrotated(*b), rotated(*d, twiddle));
        angle += step;
    }
}

/// Parts the transforms of the even and the odd samples, joins them, and leaves them [`squared`] into the `sums` of the
/// lower and the upper half. `inner` lacks the two end bins, and its middle one stays. Its first gains `leak`.
#[inline(never)]
pub fn unpack<F: Accumulator>(
    inner: &mut [Complex<F>],
    log2: u32,
    mut leak: F,
    sums: &mut [F::Total; 2],
) {
    let (lows, highs) = inner.split_at_mut(inner.len() / 2);
    let (mut angle, step, [mut lower, mut upper]) = (0, TURN.wrapping_shr(log2), *sums);
    for (low, high) in lows.iter_mut().zip(highs.iter_mut().rev()) {
        angle += step;
        let even = unrotated([low[0] + high[0], low[1] - high[1]]);
        let odd = rotated(
            [low[1] + high[1], high[0] - low[0]],
            F::twiddles().quarter[angle % (TURN / 4)],
        );
        let [mirrored, [re, im]] = butterfly(even, odd);
        *low = squared([re + core::mem::take(&mut leak), im], &mut lower);
        *high = squared(mirrored, &mut upper);
    }
    *sums = [lower, upper];
}

/// The steps of a whole turn from one sample of a frame to the next, if the frame has this many `pairs` of them.
/// Tuned loops rely on it.
#[cfg(all(target_arch = "arm", any(tuned_f32, tuned_i16)))]
#[allow(dead_code, reason = "only some back ends have such loops")]
#[inline(always)]
pub fn step(log2: u32, pairs: usize) -> Option<usize> {
    (matches!(log2, 3..=8) && pairs == 1 << (log2 - 1)).then(|| TURN >> log2)
}
