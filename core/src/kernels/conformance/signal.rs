//! The kernels of a window against the portable ones, whose bits they must give in both number types.

use super::arguments::MAX_LEN;
use super::failure::Failure;
use crate::kernels::portable::Scalar;
use crate::kernels::signal::{Bin, Power};
use crate::kernels::{Number, Signal, Sums};
use crate::math::twiddles::TURN;
use crate::math::{GOLDEN, first_mut, take};

const CHANNELS: usize = 3;
const EDGES: [u8; 9] = [1, 2, 4, 5, 9, 16, 33, 70, 129];

pub fn check<N: Number>(mut scratch: &mut [u32]) -> Result<(), Failure> {
    let failure = |kernel, height| Failure {
        kernel,
        height,
        depth: 0,
        index: 0,
    };
    let readings: &mut [N] = take(&mut scratch, TURN).map_err(|_| failure("scratch", 0))?;
    let bins = take(&mut scratch, TURN / 2 + 1).map_err(|_| failure("scratch", 0))?;
    // Faint noise, loud noise, and nothing but the two ends of the range.
    for (places, gain) in [(29, 1), (16, 1), (31, 1 << 17)] {
        for (index, reading) in (0_u32..).zip(&mut *readings) {
            let noise = index.wrapping_mul(index).wrapping_mul(GOLDEN) as i32 >> places;
            *reading = N::from_int(noise * gain + gain / 2);
        }
        for log2 in 3..=TURN.ilog2() {
            let found = powers::<N, N::Signal>(readings, log2, bins);
            if bytemuck::bytes_of(&found)
                != bytemuck::bytes_of(&powers::<N, Scalar>(readings, log2, bins))
            {
                return Err(failure("spectrum", 1 << log2));
            }
        }
        for rows in 1..=MAX_LEN {
            if statistics::<N, N::Signal>(readings, rows) != statistics::<N, Scalar>(readings, rows)
            {
                return Err(failure("sums", rows));
            }
        }
    }
    Ok(())
}

fn powers<N: Number, K: Signal<N, N::Sums>>(
    readings: &[N],
    log2: u32,
    bins: &mut [Bin<N>],
) -> [Power<N>; EDGES.len() - 1] {
    let (half, mut sums) = (1 << (log2 - 1), [Default::default(); _]);
    let bins = first_mut(bins, half + 1);
    crate::kernels::powers::<N, _, K>(&readings[half..2 * half], &readings[..half], log2, bins);
    K::add_powers(bins, &EDGES.map(|edge| edge.min(half as u8 + 1)), &mut sums);
    sums
}

/// Of two blocks of this many `rows`.
fn statistics<N: Number, K: Signal<N, N::Sums>>(readings: &[N], rows: usize) -> [[N; 5]; CHANNELS] {
    let mut sums: [N::Sums; CHANNELS] =
        core::array::from_fn(|channel| Sums::new(readings[channel]));
    for start in [0, 1] {
        K::add_sums(&mut sums, readings, &readings[start..], rows as u16);
    }
    core::array::from_fn(|channel| {
        sums[channel].end_run();
        sums[channel].end_quarter(readings[channel], 2 * rows, 2 * rows);
        sums[channel].whole(readings[channel], 2 * rows)
    })
}
