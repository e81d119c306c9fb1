//! The Fourier transform of up to 256 real numbers, in place, for both number types.
//!
//! The crates that need no allocator take only floats, and fix the length while compiling.

use core::cell::Cell;

use crate::math::Accumulator;

/// A whole turn, in the steps of [`cosine`].
pub const TURN: usize = 256;

/// A quarter of a turn, with [`TURN_BITS`](crate::math::TURN_BITS) after the point.
const SINES: [u16; TURN / 4 + 1] = [
    0, 804, 1608, 2411, 3212, 4011, 4808, 5602, 6393, 7180, 7962, 8740, 9512, 10279, 11039, 11793,
    12540, 13279, 14010, 14733, 15447, 16151, 16846, 17531, 18205, 18868, 19520, 20160, 20788,
    21403, 22006, 22595, 23170, 23732, 24279, 24812, 25330, 25833, 26320, 26791, 27246, 27684,
    28106, 28511, 28899, 29269, 29622, 29957, 30274, 30572, 30853, 31114, 31357, 31581, 31786,
    31972, 32138, 32286, 32413, 32522, 32610, 32679, 32729, 32758, 32768,
];

/// Half a turn, so that looking one up takes no branch.
static COSINES: [i32; TURN / 2] = {
    let (mut cosines, mut angle) = ([0; TURN / 2], 0);
    while angle < TURN / 2 {
        let size = SINES[angle.abs_diff(TURN / 4)] as i32;
        cosines[angle] = if angle > TURN / 4 { -size } else { size };
        angle += 1;
    }
    cosines
};

/// Each index of the longest transform, with its bits in reverse.
static MIRRORED: [u8; TURN / 2] = {
    let (mut mirrored, mut index) = ([0; TURN / 2], 0);
    while index < TURN / 2 {
        mirrored[index] = (2 * index as u8).reverse_bits();
        index += 1;
    }
    mirrored
};

/// The sine of an angle of up to a quarter turn.
#[inline(always)]
fn sine(angle: usize) -> i32 {
    cosine((TURN / 4).wrapping_sub(angle))
}

/// The cosine of an angle of under half a turn.
#[inline(always)]
pub fn cosine(angle: usize) -> i32 {
    COSINES[angle % (TURN / 2)]
}

/// The product with e^(−iθ).
#[inline(always)]
fn rotated<F: Accumulator>([re, im]: [F; 2], cosine: i32, sine: i32) -> [F; 2] {
    [
        re.turned(cosine) + im.turned(sine),
        im.turned(cosine) - re.turned(sine),
    ]
}

#[inline(always)]
fn butterfly<F: Accumulator>(low: [F; 2], [re, im]: [F; 2]) -> [[F; 2]; 2] {
    [[low[0] + re, low[1] + im], [low[0] - re, low[1] - im]]
}

/// `bins` has 2^`log2` samples, two to an item, and one item to spare. It becomes twice their
/// transform, from the constant term to half the sampling rate.
#[inline(never)]
pub fn real<F: Accumulator>(bins: &mut [[F; 2]], log2: u32) {
    let Some((last, packed)) = bins.split_last_mut() else {
        return;
    };
    complex(packed, log2);
    *last = packed.first().copied().unwrap_or_default();

    // The even samples were the real parts, and the odd ones the imaginary.
    let (mut rest, mut angle) = (bins, 0);
    while let [low, between @ .., high] = rest {
        let (even, odd) = (
            [low[0] + high[0], low[1] - high[1]],
            [low[1] + high[1], high[0] - low[0]],
        );
        let [sum, [re, im]] = butterfly(even, rotated(odd, cosine(angle), sine(angle)));
        (*low, *high) = (sum, [re, F::default() - im]);
        (rest, angle) = (between, angle + TURN.wrapping_shr(log2));
    }
    if let [[re, im]] = rest {
        (*re, *im) = (*re + *re, F::default() - *im - *im);
    }
}

/// By decimation in time. The length is half of 2^`log2`, and at least 4.
#[inline(never)]
fn complex<F: Accumulator>(values: &mut [[F; 2]], log2: u32) {
    let len = values.len();
    for (index, mirrored) in MIRRORED.iter().enumerate().take(len) {
        let mirrored = usize::from(*mirrored).wrapping_shr(TURN.ilog2().wrapping_sub(log2));
        if index < mirrored && mirrored < len {
            values.swap(index, mirrored);
        }
    }
    // The first two stages turn by whole quarters, and need no product.
    for group in values.as_chunks_mut().0 {
        let [mut a, mut b, mut c, mut d] = *group;
        [a, b] = butterfly(a, b);
        [c, d] = butterfly(c, d);
        [a, c] = butterfly(a, c);
        [b, d] = butterfly(b, [d[1], F::default() - d[0]]);
        *group = [a, b, c, d];
    }
    let (mut quarter, mut stride) = (2, TURN / 8);
    while 4 * quarter <= len {
        for index in 0..quarter {
            let (cosine, sine) = (cosine(index * stride), sine(index * stride));
            each_pair(values, index, 2 * quarter, |high| {
                rotated(high, cosine, sine)
            });
            // The second half of a group's angles are the first half's, and a quarter turn.
            each_pair(values, index + quarter, 2 * quarter, |high| {
                let [re, im] = rotated(high, cosine, sine);
                [im, F::default() - re]
            });
        }
        (quarter, stride) = (2 * quarter, stride / 2);
    }
}

/// The butterflies that share an angle: one at `place` in each group of twice `half` values.
#[inline(always)]
fn each_pair<F: Accumulator>(
    values: &mut [[F; 2]],
    mut place: usize,
    half: usize,
    turn: impl Fn([F; 2]) -> [F; 2],
) {
    let cells = Cell::from_mut(values).as_slice_of_cells();
    let highs = cells.get(half..).unwrap_or_default();
    while let Some((high, low)) = highs.get(place).zip(cells.get(place)) {
        let [sum, difference] = butterfly(low.get(), turn(high.get()));
        low.set(sum);
        high.set(difference);
        place += 2 * half;
    }
}
