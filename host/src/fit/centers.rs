//! Fits several centres to each class, and a limit on the distance to the nearest.

use mfld::Number;
use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;
use rayon::prelude::*;

use super::limits::{quantile, without_glitches};
use super::{Pool, Split};
use crate::dataset::Rows;
use crate::model::{Limits, Near};

pub const DEFAULT_CENTERS: usize = 32;
/// A centre is the mean of at least so many rows, so that it is none of the user's own.
const FEWEST_ROWS: usize = 3;
/// A detector must know the rare but normal rows too, so only readings this many bulks out are glitches.
const DETECTOR_MARGIN: f64 = 4.0;
/// A column that tells no class keeps this share of its weight, so that a fault in it still shows.
const LEAST_SHARE: f64 = 0.125;
const ROUNDS: usize = 12;
/// Centres are fitted to at most so many numbers of a class, and a limit to at most so many rows of a fold.
const MOST_CELLS: usize = 200_000;
const MOST_HELD: usize = 4000;
/// A classifier's centres weigh at most so much, so that a few taught examples can still move them.
const LIGHT: usize = 4;

/// How many centres there may be, and what they are for.
#[derive(Clone, Copy, Debug)]
pub struct Wish {
    pub most: usize,
    pub classes: usize,
    pub is_detector: bool,
    /// The share of known rows that must be within the limit.
    pub keep: f32,
    pub seed: u64,
}

/// `nearest` is the network's class for each row. There is none if no class gets more than its one centre.
pub fn fit<N: Number>(pool: &Pool<N>, nearest: &[u8], wish: Wish) -> Option<Near> {
    let mut near = (wish.most >= wish.classes).then(|| place(&pool.rows, wish))?;
    (wish.is_detector || near.centers.count() > wish.classes).then_some(())?;
    let of_split = |split: &Split| {
        let (mut own, held) = (place(&pool.rows.select(&split.kept), wish), &split.held);
        // Strangeness saturates, so it is measured against a reach that few rows come near.
        own.reach = pool.rows.inputs as f64;
        let held = held.iter().step_by(held.len().div_ceil(MOST_HELD));
        own.with(|known| {
            held.map(|&row| {
                f64::from(known.strangeness(nearest[row], pool.rows.row(row))) * own.reach
            })
            .collect::<Vec<_>>()
        })
    };
    if wish.keep < 1.0 {
        let splits: Vec<Split> = pool.splits(wish.seed).collect();
        let power = if wish.is_detector { 2 } else { 1 };
        let distances = splits.par_iter().flat_map_iter(of_split).map(|distance| {
            if wish.is_detector {
                distance.sqrt()
            } else {
                distance
            }
        });
        // Identical rows all score 0, and a reach is at least a quarter of one column's spread.
        near.reach = (1.001 * quantile(distances.collect(), wish.keep.into())?)
            .max(0.25)
            .powi(power);
    }
    Some(near)
}

/// The centres and the weights.
fn place<N: Number>(rows: &Rows<N>, wish: Wish) -> Near {
    let rows = without_glitches(
        rows,
        wish.classes,
        (MOST_CELLS / rows.inputs).max(64),
        if wish.is_detector {
            DETECTOR_MARGIN
        } else {
            1.0
        },
    );
    let mut weights = Limits::fit(&rows, wish.classes).weights;
    if !wish.is_detector {
        favour_telling(&mut weights, &rows, wish.classes);
    }
    let (mut centers, mut counts, mut squares) = (
        rows.select(&[]).cast::<f32>(),
        Vec::new(),
        vec![0.0; rows.inputs],
    );
    for class in 0..wish.classes {
        let scaled = |&row: &usize| {
            (0..rows.inputs)
                .map(|column| rows.value(row, column) * weights[column])
                .collect()
        };
        let own = rows.of_class(class);
        let points: Vec<Vec<f64>> = own.iter().map(scaled).collect();
        for members in clusters(&points, wish.most / wish.classes, wish.seed) {
            for (column, squares) in squares.iter_mut().enumerate() {
                let values = members
                    .iter()
                    .map(|&member| rows.value(own[member], column));
                let mean = values.clone().sum::<f64>() / members.len() as f64;
                *squares += values.map(|value| (value - mean).powi(2)).sum::<f64>();
                centers.readings.push(mean as f32);
            }
            centers.labels.push(class as u8);
            counts.push(members.len().min(if wish.is_detector {
                u8::MAX.into()
            } else {
                LIGHT
            }) as u8);
        }
    }
    // A detector's spreads are mostly those within its operating states.
    for (weight, squares) in weights
        .iter_mut()
        .zip(squares)
        .filter(|(weight, squares)| wish.is_detector && **weight > 0.0 && *squares > 0.0)
    {
        *weight = 1.0
            / ((squares / (rows.count() - counts.len()).max(1) as f64).sqrt() + 0.125 / *weight);
    }
    Near::new(centers, counts, weights, wish.is_detector)
}

/// What tells the known classes apart is likely to tell another from them. So a column's weight falls with the
/// spread between classes over that within them, as a share of the best column's. A constant one keeps its own.
fn favour_telling<N: Number>(weights: &mut [f64], rows: &Rows<N>, classes: usize) {
    let members: Vec<Vec<usize>> = (0..classes).map(|class| rows.of_class(class)).collect();
    let telling = |column: usize| {
        let squares = |own: &[usize]| {
            let values = own.iter().map(|&row| rows.value(row, column));
            let mean = values.clone().sum::<f64>() / own.len() as f64;
            values.map(|value| (value - mean).powi(2)).sum::<f64>()
        };
        let all = squares(&members.concat());
        let within: f64 = members.iter().map(|own| squares(own)).sum();
        (all > 0.0).then(|| (all - within).max(0.0).sqrt() / (within.sqrt() + all.sqrt() / 10.0))
    };
    let ratios: Vec<Option<f64>> = (0..rows.inputs).map(telling).collect();
    let best = ratios
        .iter()
        .flatten()
        .fold(f64::MIN_POSITIVE, |best, &ratio| best.max(ratio));
    for (weight, ratio) in weights.iter_mut().zip(ratios) {
        *weight *= ratio.map_or(1.0, |ratio| (ratio / best).max(LEAST_SHARE));
    }
}

/// The members of at `most` so many clusters, by k-means.
fn clusters(points: &[Vec<f64>], most: usize, seed: u64) -> Vec<Vec<usize>> {
    let gap = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>();
    let (mut generator, mut means) = (
        Xoshiro128PlusPlus::seed_from_u64(seed),
        Vec::<Vec<f64>>::new(),
    );
    // Each start is drawn with a chance that grows with its squared distance from those before.
    let mut chances = vec![1.0; points.len()];
    while means.len() < most.min(points.len().div_ceil(2)) {
        let mut left =
            chances.iter().sum::<f64>() * f64::from(generator.next_u32()) / 2_f64.powi(32);
        let Some(start) = chances.iter().position(|chance| {
            left -= chance;
            left < 0.0
        }) else {
            break;
        };
        for (chance, point) in chances.iter_mut().zip(points) {
            *chance =
                gap(point, &points[start]).min(if means.is_empty() { f64::MAX } else { *chance });
        }
        means.push(points[start].clone());
    }
    let mut members = Vec::new();
    for round in 0.. {
        let mut found = vec![Vec::new(); means.len()];
        for (index, point) in points.iter().enumerate() {
            let gaps = means.iter().map(|mean| gap(point, mean)).enumerate();
            gaps.min_by(|a, b| a.1.total_cmp(&b.1))
                .into_iter()
                .for_each(|(nearest, _)| found[nearest].push(index));
        }
        let is_settled = round >= ROUNDS || found == members;
        members = found;
        if is_settled {
            let smallest = members.iter().enumerate().min_by_key(|(_, own)| own.len());
            match smallest.filter(|(_, own)| own.len() < FEWEST_ROWS && members.len() > 1) {
                Some((smallest, _)) => drop(members.remove(smallest)),
                None => break,
            }
        }
        members.retain(|own| !own.is_empty());
        let mean = |own: &Vec<usize>| {
            (0..points[0].len())
                .map(|column| {
                    own.iter()
                        .map(|&member| points[member][column])
                        .sum::<f64>()
                        / own.len() as f64
                })
                .collect()
        };
        means = members.iter().map(mean).collect();
    }
    members
}
