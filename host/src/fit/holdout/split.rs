//! Splits rows so that each class has about the same share of every part.

use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

/// The rows on each side, in their order in the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    pub kept: Vec<usize>,
    pub held: Vec<usize>,
}

impl Split {
    pub(super) fn of(fold_of: &[Option<usize>], fold: usize) -> Self {
        let (held, kept) = (0..fold_of.len()).partition(|&row| fold_of[row] == Some(fold));
        Self { kept, held }
    }
}

/// `count` splits of rows that have nothing to do with each other.
pub fn folds(labels: &[u8], count: usize, seed: u64) -> impl Iterator<Item = Split> {
    let fold_of = deal(
        labels,
        &(0..labels.len() as u32).collect::<Vec<_>>(),
        count,
        seed,
    );
    (0..count).map(move |fold| Split::of(&fold_of, fold))
}

/// Each row's fold. The rows of a unit stay together, and a unit that has all of a class has no fold,
/// since the class could not be learned without it.
pub(super) fn deal(labels: &[u8], units: &[u32], count: usize, seed: u64) -> Vec<Option<usize>> {
    let mut generator = Xoshiro128PlusPlus::seed_from_u64(seed);
    let turns: Vec<u32> = (0..=units.iter().copied().max().unwrap_or(0))
        .map(|_| generator.next_u32())
        .collect();
    let mut order: Vec<usize> = (0..labels.len()).collect();
    order.sort_by_key(|&row| (turns[units[row] as usize], units[row]));

    let mut totals = [0; 256];
    labels
        .iter()
        .for_each(|&label| totals[usize::from(label)] += 1);
    let (mut fold_of, mut filled, mut sizes) = (
        vec![None; labels.len()],
        vec![[0; 256]; count],
        vec![0; count],
    );
    for unit in order.chunk_by(|&a, &b| units[a] == units[b]) {
        let mut own: Vec<usize> = unit.iter().map(|&row| labels[row].into()).collect();
        own.sort_unstable();
        let classes = || {
            own.chunk_by(|a, b| a == b)
                .map(|class| (class[0], class.len()))
        };
        let leaves_some = |fold: &usize| {
            classes().all(|(class, rows)| filled[*fold][class] + rows < totals[class])
        };
        let crowding = |fold: usize| -> f64 {
            let shares = classes().map(|(class, rows)| {
                (filled[fold][class] * rows) as f64 / (totals[class] as f64).powi(2)
            });
            shares.sum()
        };
        let emptiest = (0..count).filter(leaves_some).min_by(|&a, &b| {
            crowding(a)
                .total_cmp(&crowding(b))
                .then(sizes[a].cmp(&sizes[b]))
        });
        if let Some(fold) = emptiest {
            classes().for_each(|(class, rows)| filled[fold][class] += rows);
            sizes[fold] += unit.len();
            unit.iter().for_each(|&row| fold_of[row] = Some(fold));
        }
    }
    fold_of
}
