//! Splits that keep related rows on one side.
//!
//! Rows of one person, one recording or one minute are far more alike than new rows will be, so a model
//! that is tested on the relatives of its training rows looks better than it is. Known groups are held out
//! whole. Any other rows are held out in unbroken stretches of time, which costs a shuffled table nothing,
//! and so needs no test of whether the rows have an order.

use std::collections::HashSet;

use mfld::Number;

use super::leakage::twins;
use super::split::{Split, deal, folds};
use crate::dataset::{Data, Rows, Valued};
use crate::output::text::quoted;

/// The parts of a split, of which one is held out.
const FOLDS: usize = 5;
/// A pool with fewer groups, or fewer different rows, is narrow.
const FEWEST_SOURCES: usize = 30;
/// On each side of a table's held stretch, one in this many of the class's rows is not trained on.
const GAP_SHARE: usize = 50;

/// What is held out together.
#[derive(Clone, Debug, PartialEq)]
pub enum Basis {
    /// The rows that share a value of this column.
    Groups(String),
    /// Unbroken stretches of each class of a table.
    Stretches {
        /// Whether a clock orders the rows otherwise than the file does.
        by_clock: bool,
    },
    /// A class's files or, if it has only one, stretches of that.
    Recordings {
        /// Whether the examples are windows, each of which goes on from the one before.
        are_cut: bool,
        /// Whether any class has several files.
        has_files: bool,
    },
}

impl Basis {
    /// What was held out, in words.
    pub fn describe(&self) -> String {
        match *self {
            Self::Groups(ref column) => format!("whole groups of {}", quoted(column)),
            Self::Stretches { by_clock } => {
                let order = if by_clock { "clock" } else { "file" };
                format!("stretches of rows in the {order}'s order, with their repeats")
            }
            Self::Recordings { are_cut, has_files } => {
                let part = match has_files {
                    true => "whole files or runs, or a stretch where a class has only one",
                    false => "a stretch of each recording",
                };
                let beside = match are_cut {
                    true => ", and did not train on the neighbouring windows",
                    false => "",
                };
                format!("{part}{beside}")
            }
        }
    }
}

/// Examples to train on, and where each came from.
#[derive(Clone, Debug)]
pub struct Pool<N> {
    pub rows: Rows<N>,
    /// Each row's quantities, if the task has any.
    values: Vec<f64>,
    pub basis: Basis,
    origins: Vec<Origin>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Origin {
    /// Its rank in time.
    moment: usize,
    /// Its group, its file, or its unbroken run of one label.
    source: u32,
    /// The first row with the same readings, or nearly.
    twin: u32,
}

impl<N: Number> Pool<N> {
    /// The `examples` are those of `data`, and then any others.
    pub fn new(examples: Valued<N>, data: &Data) -> Self {
        let (rows, values, groups) = (examples.rows, examples.exact, data.groups());
        let (mut order, ungrouped) = match data {
            Data::Table(table) => {
                let order = table.order();
                let by_clock = !order.is_sorted();
                (order, Basis::Stretches { by_clock })
            }
            &Data::Recordings(_, _, are_cut) => {
                let has_files = groups.count() > data.classes().len();
                (Vec::new(), Basis::Recordings { are_cut, has_files })
            }
        };
        order.extend(order.len()..rows.count());
        let (twins, mut origins) = (twins(&rows), vec![Origin::default(); rows.count()]);
        let mut run = groups.ids.len() as u32;
        for (moment, &row) in order.iter().enumerate() {
            run += u32::from(moment > 0 && rows.labels[row] != rows.labels[order[moment - 1]]);
            origins[row] = Origin {
                moment,
                source: groups.ids.get(row).copied().unwrap_or(run),
                twin: twins[row],
            };
        }
        let mut pool = Self {
            rows,
            values,
            basis: ungrouped.clone(),
            origins,
        };
        if let Some(column) = &groups.column {
            pool.basis = Basis::Groups(column.clone());
            if pool.splits(0).next().is_none() {
                log::info!(
                    "no group of {} can be held out without losing a class, so the score says nothing of a new one",
                    quoted(column)
                );
                pool.basis = ungrouped;
            }
        }
        if let Basis::Stretches { .. } = pool.basis {
            // A repeat goes wherever the row that it repeats does.
            for (row, &twin) in twins.iter().enumerate() {
                pool.origins[row] = pool.origins[twin as usize];
            }
        }
        pool
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        let examples = self.examples(rows);
        Self {
            rows: examples.rows,
            values: examples.exact,
            basis: self.basis.clone(),
            origins: rows.iter().map(|&row| self.origins[row]).collect(),
        }
    }

    /// A copy of some of its examples.
    pub fn examples(&self, rows: &[usize]) -> Valued<N> {
        Valued::picked(&self.rows, &self.values, rows)
    }

    pub fn all_examples(&self) -> Valued<N> {
        self.examples(&Vec::from_iter(0..self.rows.count()))
    }

    /// Whether it has few groups, or mostly repeats. Then new rows may well be more of the same, on
    /// which a network does better than its splits show.
    pub fn is_narrow(&self) -> bool {
        let is_grouped = matches!(self.basis, Basis::Groups(_));
        let sources = self.origins.iter().map(|origin| match is_grouped {
            true => origin.source,
            false => origin.twin,
        });
        let sources = sources.collect::<HashSet<_>>().len();
        sources < FEWEST_SOURCES || (!is_grouped && 2 * sources <= self.rows.count())
    }

    /// About `most` of its rows, with each class's share.
    pub fn thinned(&self, most: usize, seed: u64) -> Option<Self> {
        let parts = self.rows.count().div_ceil(most);
        let part = (parts > 1).then(|| folds(&self.rows.labels, parts, seed).next())??;
        Some(self.select(&part.held))
    }

    /// Splits that each hold out other rows, and keep some of every class.
    pub fn splits(&self, seed: u64) -> impl Iterator<Item = Split> {
        let labels = &self.rows.labels;
        let mut fold_of = match self.basis {
            Basis::Stretches { .. } => vec![None; labels.len()],
            _ => {
                let sources: Vec<u32> = self.origins.iter().map(|own| own.source).collect();
                deal(labels, &sources, FOLDS, seed)
            }
        };
        let mut sequences = Vec::new();
        if !matches!(self.basis, Basis::Groups(_)) {
            let mut order = Vec::from_iter(0..labels.len());
            order.sort_by_key(|&row| (labels[row], self.origins[row].moment));
            sequences.extend((order.chunk_by(|&a, &b| labels[a] == labels[b])).map(Vec::from));
        }
        for sequence in &sequences {
            if sequence.iter().all(|&row| fold_of[row].is_none()) {
                self.cut(sequence, seed, &mut fold_of);
            }
        }
        let splits = (0..FOLDS).map(move |fold| self.parted(&fold_of, fold, &sequences));
        splits.filter(|split| !split.held.is_empty())
    }

    /// Gives a fold to each stretch of one class's `sequence` of rows.
    fn cut(&self, sequence: &[usize], seed: u64, fold_of: &mut [Option<usize>]) {
        let (len, count) = (sequence.len(), sequence.len().min(FOLDS));
        let nearest_change = |to: usize, of: fn(&Origin) -> u32| {
            let at = |index: usize| of(&self.origins[sequence[index]]);
            let changes = (1..len).filter(|&index| at(index) != at(index - 1));
            changes.min_by_key(|index| index.abs_diff(to))
        };
        // A cut moves to the end of a run of the label if one is near, and never parts repeats.
        let cut = |stretch: usize| {
            let even = (stretch * len).div_ceil(count);
            nearest_change(even, |origin| origin.source)
                .filter(|index| index.abs_diff(even) * count < len)
                .or_else(|| nearest_change(even, |origin| origin.twin))
        };
        let cuts: Vec<usize> = (1..count).filter_map(cut).collect();
        for (index, &row) in sequence.iter().enumerate().filter(|_| !cuts.is_empty()) {
            let stretch = cuts.iter().filter(|&&cut| cut <= index).count();
            // The last stretch comes first, since the future is what a model is for.
            fold_of[row] = Some((stretch + 1 + (seed % count as u64) as usize) % count);
        }
    }

    /// Holds out `fold`. Its neighbours are not trained on, and repeats of training rows are not tested.
    fn parted(&self, fold_of: &[Option<usize>], fold: usize, sequences: &[Vec<usize>]) -> Split {
        let Split { mut kept, mut held } = Split::of(fold_of, fold);
        let is_held = |row: usize| fold_of[row] == Some(fold);
        let mut neighbours = HashSet::new();
        for sequence in sequences {
            let (gap, is_one_run) = match self.basis {
                Basis::Recordings { are_cut, .. } => (usize::from(are_cut), false),
                _ => (sequence.len() / GAP_SHARE, true),
            };
            let mut near = HashSet::new();
            for (index, &[a, b]) in sequence.array_windows().enumerate() {
                let is_joined = is_one_run || self.origins[a].source == self.origins[b].source;
                if is_joined && is_held(a) != is_held(b) {
                    let around = sequence.iter().take(index + 1 + gap);
                    let around = around.skip((index + 1).saturating_sub(gap));
                    near.extend(around.filter(|&&row| !is_held(row)).copied());
                }
            }
            // A class keeps its neighbours rather than lose all of its rows.
            if sequence.iter().filter(|&&row| !is_held(row)).count() > near.len() {
                neighbours.extend(near);
            }
        }
        kept.retain(|row| !neighbours.contains(row));
        let seen: HashSet<u32> = kept.iter().map(|&row| self.origins[row].twin).collect();
        held.retain(|&row| !seen.contains(&self.origins[row].twin));
        Split { kept, held }
    }
}
