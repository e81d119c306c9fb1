//! Measures what one column alone tells of the labels, and finds a column that gives them away.
//!
//! Rows are sorted by the column and compared in pairs. If the labels of a pair are as unlike as those of
//! any two rows, the column tells 0 of them, and if they are the same it tells 1. No model is fitted. A
//! measurement tells as much by a near value as by the same one. A code or an id tells only by the same.

use std::collections::HashMap;

use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use crate::error::{Parameter, Problem};

/// More rows add little to the measures.
const MOST_ROWS: usize = 20_000;
/// With fewer pairs that chance would make unlike, a column may agree with the labels by luck.
const FEWEST_PAIRS: f64 = 10.0;
/// A column that tells this much of the classes decides them.
const DECIDES: f64 = 0.9;
/// An id has at least this many values. It tells `ID_TELLS` by the same value, and `ID_LEAD` less by the next.
const ID_VALUES: usize = 10;
const ID_TELLS: f64 = 0.7;
const ID_LEAD: f64 = 0.4;
/// A trend is measured between rows that lie one part in this many apart.
const TREND_PARTS: usize = 20;

/// The rows to judge `count` rows by, in their order.
pub fn sample(count: usize) -> Vec<usize> {
    let mut rows = shuffled(count);
    rows.truncate(MOST_ROWS);
    rows.sort_unstable();
    rows
}

fn shuffled(count: usize) -> Vec<usize> {
    let mut generator = Xoshiro128PlusPlus::seed_from_u64(0);
    let mut rows = Vec::from_iter(0..count);
    rows.sort_by_cached_key(|_| generator.next_u32());
    rows
}

/// How a column gives the labels away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Giveaway {
    Copy,
    /// Its values name trials or sources, each of which has one label.
    Id,
    /// It runs one way while the classes come in turn.
    Order,
}

impl Giveaway {
    /// The question whether the column of this `title` and `argument` is an input.
    pub fn question(self, file: &str, title: &str, argument: &str) -> Problem {
        let how = match self {
            Self::Copy => "as a copy of it would",
            Self::Id => "as the number of a trial or a source would",
            Self::Order => "by running one way while the classes come in turn",
        };
        let mut question =
            Problem::new(format!("{file}: {title} alone gives the label away, {how}")).offer(
                Parameter::Ignore.is(argument),
                "learns from the other columns",
            );
        if self == Self::Id {
            question = question.offer(
                Parameter::Group.is(argument),
                "the same, and tests on values that it has not seen",
            );
        }
        question.offer(
            Parameter::Use.is(argument),
            "if the device will have it as an input",
        )
    }
}

/// Each row's class, as any number, or its quantity.
pub struct Outcomes {
    values: Vec<f64>,
    pub are_classes: bool,
    different: usize,
    /// How unlike two rows are by chance.
    chance: f64,
    /// The order of rows that tie in a column. In the file's order, neighbours in time would be paired.
    ties: Vec<usize>,
}

impl Outcomes {
    pub fn new(values: Vec<f64>, are_classes: bool) -> Self {
        let (rows, mut counts) = (values.len() as f64, HashMap::<u64, usize>::new());
        for value in &values {
            *counts.entry(value.to_bits()).or_default() += 1;
        }
        let chance = match are_classes {
            true => {
                1.0 - counts.values().map(|count| count * count).sum::<usize>() as f64
                    / (rows * rows)
            }
            false => 2.0 * covariance(&values, &values),
        };
        Self {
            ties: shuffled(values.len()),
            different: counts.len(),
            values,
            are_classes,
            chance,
        }
    }

    /// What `column` tells by rising or falling, if that is more than luck, and otherwise 0.
    pub fn trend(&self, column: &[f64]) -> f64 {
        let order = self.sorted_by(column);
        let later = order.iter().skip(order.len().div_ceil(TREND_PARTS));
        let told = self.told(order.iter().zip(later).map(|(&a, &b)| [a, b]));
        told.filter(|told| told * (order.len() as f64).sqrt() > 3.0)
            .unwrap_or(0.0)
    }

    /// Whether `column` gives the labels away. Rows that `are_repeats` agree in any column, and so prove nothing.
    pub fn giveaway(
        &self,
        column: &[f64],
        are_repeats: impl Fn(usize, usize) -> bool,
    ) -> Option<Giveaway> {
        let order = self.sorted_by(column);
        let levels: Vec<&[usize]> = order.chunk_by(|&a, &b| column[a] == column[b]).collect();
        let same = levels.iter().flat_map(|rows| rows.array_windows().copied());
        let same: Vec<[usize; 2]> = same.filter(|&[a, b]| !are_repeats(a, b)).collect();
        let by_same = self
            .told(same.iter().copied())
            .filter(|_| 2 * same.len() >= order.len());
        let by_same = by_same.unwrap_or(0.0);
        let decides = by_same >= if self.are_classes { DECIDES } else { 1.0 };

        if (decides && levels.len() <= self.different) || self.is_in_other_units(column) {
            return Some(Giveaway::Copy);
        }
        // The pairs across a wide gap are left out, since a measurement's classes differ there too.
        let mut next: Vec<[usize; 2]> = levels.array_windows().map(|[a, b]| [a[0], b[0]]).collect();
        let gap = |&[a, b]: &[usize; 2]| column[b] - column[a];
        next.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
        let usual = gap(next.get(next.len() / 2)?);
        let is_numbered = next.iter().all(|pair| gap(pair) == 1.0)
            && (levels.len() < ID_VALUES || levels.iter().all(|rows| rows.len() > 2));
        next.retain(|pair| gap(pair) <= usual);
        let is_arbitrary = levels.len() >= ID_VALUES
            && by_same >= ID_TELLS
            && by_same - self.likeness(&next) >= ID_LEAD;
        let never_returns = column.chunk_by(|a, b| a == b).count() == levels.len();
        if is_arbitrary || (decides && (is_numbered || never_returns)) {
            return Some(Giveaway::Id);
        }
        let by_near = self.told(order.array_windows().copied())?;
        (self.are_classes && by_near >= DECIDES && runs_one_way(column)).then_some(Giveaway::Order)
    }

    /// Whether `column` is the quantity itself, on another scale and with no noise.
    fn is_in_other_units(&self, column: &[f64]) -> bool {
        let own = &self.values;
        !self.are_classes
            && column.len() as f64 > FEWEST_PAIRS
            && covariance(column, own).powi(2)
                > (1.0 - 1e-9) * covariance(column, column) * covariance(own, own)
    }

    /// The rows that have a value, from the least up.
    fn sorted_by(&self, column: &[f64]) -> Vec<usize> {
        let mut order = self.ties.clone();
        order.retain(|&row| !column[row].is_nan());
        order.sort_by(|&a, &b| column[a].total_cmp(&column[b]));
        order
    }

    /// The likeness of `pairs`, if there are enough to go by.
    fn told(&self, pairs: impl Iterator<Item = [usize; 2]>) -> Option<f64> {
        let pairs: Vec<_> = pairs.collect();
        let unlike = if self.are_classes { self.chance } else { 1.0 };
        (self.chance > 0.0 && pairs.len() as f64 * unlike >= FEWEST_PAIRS)
            .then(|| self.likeness(&pairs))
    }

    fn likeness(&self, pairs: &[[usize; 2]]) -> f64 {
        let distance = |&[a, b]: &[usize; 2]| match self.are_classes {
            true => f64::from(self.values[a] != self.values[b]),
            false => (self.values[a] - self.values[b]).powi(2),
        };
        1.0 - pairs.iter().map(distance).sum::<f64>() / (pairs.len() as f64 * self.chance)
    }
}

/// Whether a column never turns back.
pub fn runs_one_way(column: &[f64]) -> bool {
    column.is_sorted() || column.iter().rev().is_sorted()
}

fn covariance(a: &[f64], b: &[f64]) -> f64 {
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let (mean_a, mean_b) = (mean(a), mean(b));
    let products = a.iter().zip(b).map(|(a, b)| (a - mean_a) * (b - mean_b));
    products.sum::<f64>() / a.len() as f64
}
