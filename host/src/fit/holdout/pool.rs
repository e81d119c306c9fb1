//! Which rows are too alike to test each other, and splits that keep those on one side.

use std::collections::HashSet;

use mfld::Number;

use super::leakage::{memory, twins};
use super::split::{Split, deal, folds};
use crate::dataset::{Data, Rows, Valued};
use crate::output::text::quoted;

/// The parts of a split, of which one is held out.
const FOLDS: usize = 5;
const FEWEST_SOURCES: usize = 30;

/// What is held out together.
#[derive(Clone, Debug, PartialEq)]
pub enum Basis {
    Rows,
    /// Rows, with their repeats.
    Repeats,
    /// The rows that share a value of this column.
    Groups(String),
    /// Unbroken stretches of a table's rows. So many on either side are left out of training.
    Stretches(usize),
    /// A class's files or, if it has only one, stretches of that, and whether any has more.
    Recordings(usize, bool),
}

impl Basis {
    /// What was held out, in words.
    pub fn describe(&self) -> String {
        match self {
            Self::Rows => "rows at random".into(),
            Self::Repeats => "rows at random, each with all its repeats".into(),
            Self::Groups(column) => format!("whole groups of {}", quoted(column)),
            Self::Stretches(_) => {
                "a stretch of each class, since neighbouring rows are alike".into()
            }
            &Self::Recordings(guard, has_files) => {
                let part = if has_files {
                    "whole files or runs, or a stretch where a class has only one"
                } else {
                    "a stretch of each recording"
                };
                let beside = if guard > 0 {
                    ", and did not train on the neighbouring windows"
                } else {
                    ""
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

#[derive(Clone, Copy, Debug)]
struct Origin {
    /// Its place in DATA.
    place: usize,
    /// Its group, its file, or its unbroken run of one label.
    source: u32,
    /// The first row with the same readings, or nearly.
    twin: u32,
}

impl<N: Number> Pool<N> {
    /// The `examples` are those of `data`, and then any others.
    pub fn new(examples: Valued<N>, data: &Data) -> Self {
        let (rows, values) = (examples.rows, examples.exact);
        let (groups, twins) = (data.groups(), twins(&rows));
        let ungrouped = match data {
            Data::Recordings(.., is_cut) => {
                Basis::Recordings((*is_cut).into(), groups.count() > data.classes().len())
            }
            Data::Table(_) => match memory(&rows) {
                Some(guard) => Basis::Stretches(guard),
                None if twins.iter().zip(0..).all(|(&twin, row)| twin == row) => Basis::Rows,
                None => Basis::Repeats,
            },
        };
        let mut label_run = 0;
        let origin = |(place, twin): (usize, u32)| {
            label_run += u32::from(place > 0 && rows.labels[place] != rows.labels[place - 1]);
            let source = groups
                .ids
                .get(place)
                .copied()
                .unwrap_or(groups.ids.len() as u32 + label_run);
            Origin {
                place,
                source,
                twin,
            }
        };
        let origins = twins.into_iter().enumerate().map(origin).collect();
        let basis = groups
            .column
            .clone()
            .map_or(ungrouped.clone(), Basis::Groups);
        let mut pool = Self {
            rows,
            values,
            basis,
            origins,
        };
        if let Some(column) = groups
            .column
            .as_ref()
            .filter(|_| pool.splits(0).next().is_none())
        {
            log::info!(
                "no group of {} can be held out without losing a class, so the score says nothing of a new one",
                quoted(column)
            );
            pool.basis = ungrouped;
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
        let outputs = self.values.len() / self.rows.count();
        let values = (rows.iter()).flat_map(|row| &self.values[row * outputs..][..outputs]);
        Valued::new(self.rows.select(rows), values.copied().collect(), outputs)
    }

    pub fn all_examples(&self) -> Valued<N> {
        self.examples(&Vec::from_iter(0..self.rows.count()))
    }

    /// Whether it has few groups, or mostly repeats. Then new rows may well be more of the same, on
    /// which a network does better than its splits show.
    pub fn is_narrow(&self) -> bool {
        let is_grouped = matches!(self.basis, Basis::Groups(_));
        let sources = self.origins.iter().map(|origin| {
            if is_grouped {
                origin.source
            } else {
                origin.twin
            }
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
        let by = |unit: fn(&Origin) -> u32| {
            deal(
                labels,
                &self.origins.iter().map(unit).collect::<Vec<_>>(),
                FOLDS,
                seed,
            )
        };
        let (fold_of, guard) = match self.basis {
            Basis::Rows | Basis::Repeats => (by(|origin| origin.twin), 0),
            Basis::Groups(_) => (by(|origin| origin.source), 0),
            Basis::Stretches(guard) => (self.stretches(vec![None; labels.len()], seed), guard),
            Basis::Recordings(guard, _) => {
                (self.stretches(by(|origin| origin.source), seed), guard)
            }
        };
        let splits = (0..FOLDS).map(move |fold| self.parted(Split::of(&fold_of, fold), guard));
        splits.filter(|split| !split.held.is_empty())
    }

    /// Cuts each class that has no folds yet into stretches, between its sources if it has enough.
    fn stretches(&self, mut fold_of: Vec<Option<usize>>, seed: u64) -> Vec<Option<usize>> {
        for class in 0..=self.rows.labels.iter().copied().max().unwrap_or(0) {
            let own = self.rows.of_class(class.into());
            let mut pieces: Vec<&[usize]> = own
                .chunk_by(|&a, &b| self.origins[a].source == self.origins[b].source)
                .collect();
            if pieces.len() < FOLDS {
                pieces = own.chunks(1).collect();
            }
            let count = pieces.len().min(FOLDS);
            if count > 1 && own.iter().all(|&row| fold_of[row].is_none()) {
                for (index, piece) in pieces.iter().enumerate() {
                    // The last stretch comes first, since the future is what a model is for.
                    let fold =
                        (index * count / pieces.len() + 1 + (seed % count as u64) as usize) % count;
                    piece.iter().for_each(|&row| fold_of[row] = Some(fold));
                }
            }
        }
        fold_of
    }

    /// Leaves the held rows' neighbours out of training, and repeats of training rows out of the test.
    fn parted(&self, Split { kept, mut held }: Split, guard: usize) -> Split {
        let is_clear = |&row: &usize| {
            let (origin, next) = (
                self.origins[row],
                held.partition_point(|&other| other < row),
            );
            let mut beside = held[next.saturating_sub(1)..held.len().min(next + 1)]
                .iter()
                .map(|&other| self.origins[other]);
            let is_one_run = |other: &Origin| {
                matches!(self.basis, Basis::Stretches(_)) || other.source == origin.source
            };
            !beside.any(|other| other.place.abs_diff(origin.place) <= guard && is_one_run(&other))
        };
        let left: HashSet<u8> = kept
            .iter()
            .filter(|row| is_clear(row))
            .map(|&row| self.rows.labels[row])
            .collect();
        let kept: Vec<usize> = kept
            .into_iter()
            .filter(|row| is_clear(row) || !left.contains(&self.rows.labels[*row]))
            .collect();
        let seen: HashSet<u32> = kept.iter().map(|&row| self.origins[row].twin).collect();
        held.retain(|&row| !seen.contains(&self.origins[row].twin));
        Split { kept, held }
    }
}
