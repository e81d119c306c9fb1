//! Leakage groups: rows that repeat one another, exactly or nearly, and so cannot test each other.

use std::collections::{HashMap, HashSet};

use mfld::Number;

use crate::dataset::{Data, Rows};

/// Rows are copies if they differ by this much of a column's spread within classes, in the mean square.
const COPY: f64 = 0.02;
/// Copies are sought in tables of up to `MOST_SEARCHED` rows, if a sample of `PROBES` rows shows some.
const MOST_SEARCHED: usize = 30_000;
const PROBES: usize = 100;
/// Larger knots are clusters.
const MOST_COPIES: usize = 30;
/// So few different rows are the states of a machine, which will come again.
const FEW_STATES: usize = 20;
/// Test data with a larger share of training rows was not gathered apart from them.
const MOST_REPEATS: f64 = 0.25;

/// For each row, the first that it repeats. Where new rows will repeat the old ones too, each is its own.
pub fn twins<N: Number>(rows: &Rows<N>) -> Vec<u32> {
    let twins = copies(rows).unwrap_or_else(|| exact_twins(rows));
    match are_coarse(rows, &twins) {
        true => (0..rows.count() as u32).collect(),
        false => twins,
    }
}

/// Whether there are so few possible rows that new ones will repeat these.
fn are_coarse<N: Number>(rows: &Rows<N>, twins: &[u32]) -> bool {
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
    (different <= FEW_STATES && rows.count() >= 10 * different)
        || (0..rows.inputs).try_fold(1, fits).is_some()
}

/// The examples of `test` that may score a model of `train`, whose readings are `rows`. Those that repeat a
/// training example may not, unless such repeats are few, and no commoner than within the training data.
pub fn unseen<N: Number>(test: &Data, train: &Data, rows: &Rows<N>) -> Vec<usize> {
    let mut counts = HashMap::<&[u8], usize>::new();
    for example in examples(train) {
        *counts.entry(example).or_default() += 1;
    }
    let tested = test.labels().len();
    let new = examples(test).enumerate();
    let new = new.filter(|(_, example)| !counts.contains_key(example));
    let new: Vec<usize> = new.map(|(index, _)| index).collect();
    let repeated: usize = counts.values().filter(|&&count| count > 1).sum();
    let expected = (repeated * tested) as f64 / train.labels().len() as f64;
    let usual = (expected + 3.0 * expected.sqrt()).min(MOST_REPEATS * tested as f64);
    match (tested - new.len()) as f64 <= usual || are_coarse(rows, &exact_twins(rows)) {
        true => (0..tested).collect(),
        false => new,
    }
}

/// The values of each example, as the file has them.
fn examples(data: &Data) -> impl Iterator<Item = &[u8]> {
    let (cells, width) = match data {
        Data::Table(table) => (&table.values[..], table.schema.columns.len()),
        Data::Recordings(..) => (&[][..], 1),
    };
    let recorded = data.examples().iter().map(Vec::as_slice);
    cells
        .chunks(width)
        .chain(recorded)
        .map(bytemuck::cast_slice)
}

fn exact_twins<N: Number>(rows: &Rows<N>) -> Vec<u32> {
    let mut firsts = HashMap::<&[u8], u32>::new();
    let first = |row: usize| {
        *firsts
            .entry(bytemuck::cast_slice(rows.row(row)))
            .or_insert(row as u32)
    };
    (0..rows.count()).map(first).collect()
}

/// Each row's first copy with a little noise or rounding, if the rows come in such knots. Merely crowded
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
