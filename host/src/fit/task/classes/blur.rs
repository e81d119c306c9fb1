//! Blurred copies of windows that come from very few recordings.
//!
//! The windows of one recording are far more alike than those of the next will be. A network can tell
//! them apart by any handful of the features, and the handful that it picks may not survive another
//! load or mounting. Noise on every feature makes it use them all.

use mfld::Number;
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use crate::dataset::Rows;

/// The noise, in each feature's spreads.
const BLUR: f64 = 0.6;
/// Copies stop at this many rows in all, or at this many copies of each row.
const MOST_ROWS: usize = 3000;
const MOST_COPIES: usize = 8;

/// `rows`, and then their copies.
pub fn blurred<N: Number>(rows: &Rows<N>, seed: u64) -> Rows<N> {
    let (all, mut generator): (Vec<usize>, _) = (
        (0..rows.count()).collect(),
        Xoshiro128PlusPlus::seed_from_u64(seed),
    );
    let spread = |column: usize| {
        let (sorted, tail) = (rows.sorted(&all, column), all.len() / 6);
        (sorted[all.len() - 1 - tail] - sorted[tail]) / 2.0
    };
    let sizes: Vec<f64> = (0..rows.inputs)
        .map(|column| BLUR * spread(column))
        .collect();
    let mut blurred = rows.clone();
    for _ in 0..(MOST_ROWS / rows.count()).min(MOST_COPIES) {
        let mut copy = rows.clone();
        for (reading, size) in copy.readings.iter_mut().zip(sizes.iter().cycle()) {
            // The sum of four bytes is nearly normal, and is the same on every machine.
            let sum: f64 = generator
                .next_u32()
                .to_le_bytes()
                .map(f64::from)
                .iter()
                .sum();
            *reading = N::from_f32(
                (f64::from(reading.to_f32(0)) + size * (sum - 510.0) / 147.8) as f32,
                0,
            );
        }
        blurred.append(copy);
    }
    blurred
}
