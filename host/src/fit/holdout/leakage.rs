//! What the readings themselves show of which rows are related.

use std::collections::{HashMap, HashSet};

use mfld::Number;

use crate::dataset::Rows;

/// A table is a run if some column follows its last row this closely, within a class.
const FOLLOWS: f64 = 0.5;
/// Rows are copies if they differ by this much of a column's spread within classes, in the mean square.
const COPY: f64 = 0.02;
/// Copies are sought in tables of up to so many rows, if so many rows show that there are some.
const MOST_SEARCHED: usize = 30_000;
const PROBES: usize = 100;
/// Larger knots are clusters.
const MOST_COPIES: usize = 30;
/// So few different rows are the states of a machine, which will come again.
const FEW_STATES: usize = 20;

/// For each row, the first that it repeats. Where new rows will repeat the old ones too, each is its own.
pub fn twins<N: Number>(rows: &Rows<N>) -> Vec<u32> {
    let twins = copies(rows).unwrap_or_else(|| {
        let mut firsts = HashMap::<&[u8], u32>::new();
        let first = |row: usize| {
            *firsts
                .entry(bytemuck::cast_slice(rows.row(row)))
                .or_insert(row as u32)
        };
        (0..rows.count()).map(first).collect()
    });
    let different = twins
        .iter()
        .zip(0..)
        .filter(|&(&twin, row)| twin == row)
        .count();
    // Coarse readings fill a good part of all the rows that their columns' values could make.
    let levels = |column: usize| {
        (0..rows.count())
            .map(|row| rows.value(row, column).to_bits())
            .collect::<HashSet<_>>()
            .len()
    };
    let fits = |possible: usize, column: usize| {
        Some(possible * levels(column)).filter(|&possible| possible <= 4 * different)
    };
    if (different <= FEW_STATES && rows.count() >= 10 * different)
        || (0..rows.inputs).try_fold(1, fits).is_some()
    {
        return (0..rows.count() as u32).collect();
    }
    twins
}

/// The same for copies with a little noise or rounding, if the rows come in such knots. Merely crowded
/// rows have many more neighbours at three times the distance.
fn copies<N: Number>(rows: &Rows<N>) -> Option<Vec<u32>> {
    let count = Some(rows.count()).filter(|&count| count <= MOST_SEARCHED)?;
    // By quartiles, since a glitch or a heavy tail would make all other rows look alike.
    let classes: Vec<Vec<usize>> = (0..256)
        .map(|class| rows.of_class(class))
        .filter(|own| !own.is_empty())
        .collect();
    let spread = |column: usize| {
        let part = |own: &Vec<usize>| {
            let sorted = rows.sorted(own, column);
            (sorted[3 * own.len() / 4] - sorted[own.len() / 4]) * own.len() as f64 / count as f64
        };
        classes.iter().map(part).sum::<f64>().max(f64::MIN_POSITIVE)
    };
    let spreads: Vec<f64> = (0..rows.inputs).map(spread).collect();
    let are_within = |a: usize, b: usize, distance: f64| {
        let mut left = distance * distance * spreads.len() as f64;
        rows.labels[a] == rows.labels[b]
            && spreads.iter().enumerate().all(|(column, spread)| {
                left -= ((rows.value(a, column) - rows.value(b, column)) / spread).powi(2);
                left >= 0.0
            })
    };
    let probes = (0..count).step_by(count.div_ceil(PROBES));
    let neighbours = |distance: f64| -> usize {
        let of = |probe: usize| {
            (0..count)
                .filter(|&row| are_within(probe, row, distance) && rows.row(row) != rows.row(probe))
                .count()
        };
        probes.clone().map(of).sum()
    };
    let near = neighbours(COPY);
    if !(probes.len().div_ceil(2)..=MOST_COPIES * probes.len()).contains(&near)
        || 2 * neighbours(3.0 * COPY) > 3 * near
    {
        return None;
    }
    let mut firsts = Vec::new();
    let first = |row: usize| {
        let found = firsts
            .iter()
            .copied()
            .find(|&first| are_within(first, row, 3.0 * COPY));
        firsts.extend(found.is_none().then_some(row));
        found.unwrap_or(row) as u32
    };
    Some((0..count).map(first).collect())
}

/// How far each row lies from its class's mean, in one column.
fn deviations<N: Number>(rows: &Rows<N>, column: usize) -> Vec<f64> {
    let (mut sums, counts) = ([0.0; 256], rows.counts(256));
    let class = |row: usize| usize::from(rows.labels[row]);
    (0..rows.count()).for_each(|row| sums[class(row)] += rows.value(row, column));
    (0..rows.count())
        .map(|row| rows.value(row, column) - sums[class(row)] / counts[class(row)] as f64)
        .collect()
}

/// If a table's rows are a run, how many it takes for one to be forgotten. One that is sorted by a
/// column is none, since a run's clock has been left out.
pub fn memory<N: Number>(rows: &Rows<N>) -> Option<usize> {
    let pairs: Vec<usize> = (1..rows.count())
        .filter(|&row| rows.labels[row] == rows.labels[row - 1])
        .collect();
    let counts = rows.counts(256);
    let mut closest = 0.0_f64;
    for column in 0..rows.inputs {
        let steps = || {
            pairs
                .iter()
                .map(|&row| rows.value(row, column) - rows.value(row - 1, column))
        };
        let [rises, falls] = [1.0, -1.0].map(|way| steps().filter(|step| step * way > 0.0).count());
        match rises.min(falls) {
            0 if 5 * rises.max(falls) > pairs.len() => return None,
            // A setting that changes now and then says nothing either way.
            0 => continue,
            _ => {}
        }
        let (deviations, class) = (deviations(rows, column), |row: usize| {
            usize::from(rows.labels[row])
        });
        // Signs, so that no outlier decides.
        let is_above = |row: usize| deviations[row] > 0.0;
        let (mut above, mut changes) = ([(0.0, 0.0); 256], 0.0);
        for &row in &pairs {
            let (sum, count) = &mut above[class(row)];
            (*sum, *count) = (*sum + f64::from(is_above(row)), *count + 1.0);
            changes += f64::from(is_above(row) != is_above(row - 1));
        }
        let by_chance: f64 = above
            .iter()
            .map(|&(sum, count)| 2.0 * sum * (count - sum) / f64::max(count, 1.0))
            .sum();
        if by_chance - changes > 4.0 * by_chance.sqrt() {
            closest = closest.max((std::f64::consts::PI * changes / by_chance / 2.0).cos());
        }
    }
    let longest = rows.count() / (10 * counts.iter().filter(|&&count| count > 0).count());
    (closest > FOLLOWS).then(|| ((-3.0 / closest.min(0.9999).ln()).ceil() as usize).min(longest))
}
