//! Makes up rows near real ones, for a teacher to label.

use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use crate::dataset::Rows;

const MOST_ROWS: usize = 150_000;
const MOST_CELLS: usize = 20_000_000;
/// A row's neighbour is the nearest of this many others, or of a tenth of all.
const CANDIDATES: usize = 64;

/// Three kinds take turns, since no one of them suits all data: a step towards neighbours, a step as long
/// in any direction, and a step along the difference of any two rows.
pub fn near(rows: &Rows<f32>, seed: u64) -> Rows<f32> {
    let mut random = Random(Xoshiro128PlusPlus::seed_from_u64(seed));
    let count = MOST_ROWS.min(MOST_CELLS / rows.inputs);
    let mut made = rows.select(&(0..count).map(|_| random.row(rows)).collect::<Vec<_>>());
    for (index, row) in made.readings.chunks_mut(rows.inputs).enumerate() {
        if index % 3 == 2 {
            let (from, to) = (random.row(rows), random.row(rows));
            step(row, rows.row(from), rows.row(to), 0.5 * random.fraction());
            continue;
        }
        let (start, neighbour) = (row.to_vec(), random.neighbour(rows, row));
        if index % 3 == 0 {
            let other = random.neighbour(rows, row);
            step(row, &start, neighbour, 0.7 * random.fraction());
            step(row, neighbour, other, 0.5 * random.fraction());
        } else {
            // A uniform number's variance is a twelfth of the square of its range.
            let range = random.fraction()
                * (12.0 * squared_gap(row, neighbour) / rows.inputs as f32).sqrt();
            row.iter_mut()
                .for_each(|value| *value += range * (random.fraction() - 0.5));
        }
    }
    made
}

fn step(row: &mut [f32], from: &[f32], to: &[f32], share: f32) {
    for (value, (from, to)) in row.iter_mut().zip(from.iter().zip(to)) {
        *value += share * (to - from);
    }
}

fn squared_gap(left: &[f32], right: &[f32]) -> f32 {
    left.iter()
        .zip(right)
        .map(|(left, right)| (left - right).powi(2))
        .sum()
}

struct Random(Xoshiro128PlusPlus);

impl Random {
    fn fraction(&mut self) -> f32 {
        self.0.next_u32() as f32 / 2_f32.powi(32)
    }

    fn row(&mut self, rows: &Rows<f32>) -> usize {
        ((u64::from(self.0.next_u32()) * rows.count() as u64) >> 32) as usize
    }

    fn neighbour<'a>(&mut self, rows: &'a Rows<f32>, row: &[f32]) -> &'a [f32] {
        let mut nearest = (f32::MAX, rows.row(0));
        for _ in 0..CANDIDATES.min(rows.count().div_ceil(10)) {
            let other = rows.row(self.row(rows));
            let gap = squared_gap(row, other);
            if gap < nearest.0 {
                nearest = (gap, other);
            }
        }
        nearest.1
    }
}
