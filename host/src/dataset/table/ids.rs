//! Recognises what may be a row counter, an id or a clock. `doubts` then judges it by what it tells.
//!
//! They give the label away when classes were recorded in turn. Losing a real column is as bad,
//! and a table may be sorted by one, so rising values alone never condemn a column. Their gaps can:
//! sorted measurements come in clumps, and numbers that were handed out do not.

use std::collections::HashSet;

use super::clock;
use crate::read::heading::positional_name;
use crate::read::names::words;
use crate::read::number::{is_missing, is_number};
use crate::read::sheet::Sheet;

/// Nothing in the values of a shuffled id need show what it is, so a name that ends in one of these raises the doubt.
const IDS: [&str; 8] = ["id", "uuid", "guid", "key", "idx", "no", "nr", "unnamed"];

/// What a column seems to be, if it is no measurement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The file says that it is a clock, by its name or by holding dates.
    Timestamp,
    /// The index that pandas or R wrote.
    Index,
    Counter,
    Id,
    /// It moves in steps that are more even than a measurement's.
    Clock,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Timestamp | Self::Clock => "a timestamp",
            Self::Index | Self::Counter => "a row counter",
            Self::Id => "an id",
        }
    }

    /// Whether it cannot be a measurement, whatever it tells of the label.
    pub fn is_certain(self) -> bool {
        matches!(self, Self::Timestamp | Self::Index)
    }
}

pub fn is_named_as_id(name: &str) -> bool {
    let words = words(name);
    let mut lettered = words
        .iter()
        .filter(|word| !is_number(word) && *word != "number");
    // Many a measurement is an index of something.
    words == ["index"]
        || lettered
            .next_back()
            .is_some_and(|word| IDS.contains(&word.as_str()))
}

/// What a column looks like, if it is bookkeeping and not a measurement.
pub fn recognise(sheet: &Sheet, column: usize) -> Option<Kind> {
    let name = &sheet.names[column];
    let cells = sheet.cells(column).filter(|cell| !is_missing(cell));
    if clock::is_certain(sheet, column) {
        return Some(Kind::Timestamp);
    }
    if column == 0 && sheet.has_index && distinct(cells.clone()) {
        return Some(Kind::Index);
    }
    if !cells.clone().take(100).any(is_number) {
        return is_named_as_id(name).then_some(Kind::Id);
    }
    let values = (cells.clone()).map(|cell| sheet.value(cell).unwrap_or(f64::NAN));
    // Most columns are cleared here, within a few rows.
    let start = Series::new(values.clone().take(100).collect());
    let may_be_id = start.is_whole() && (is_named_as_id(name) || distinct(cells.clone().take(100)));
    if !may_be_id && !start.rises() && start.direction() == 0.0 {
        return None;
    }
    let series = Series::new(values.collect());
    let (rows, whole, is_distinct) = (series.values.len(), series.is_whole(), distinct(cells));
    // A few rows may count by chance, unless they start where a counter does.
    let counts = series.share(|step| step == 1.0) >= 0.9
        && (rows >= 20 || (rows >= 10 && matches!(series.values[0], 0.0 | 1.0)));
    // A swept setting has equal steps, but a clock that is read in a loop jitters.
    let is_swept = column == 0
        && *name != positional_name(0)
        && !series.jitters()
        && !clock::mentions_time(name);

    if whole && (counts || (is_distinct && rows >= 50 && series.skips())) {
        Some(Kind::Counter)
    } else if whole
        && ((is_named_as_id(name) && (is_distinct || series.rises()))
            || (is_distinct && is_shuffled_id(sheet, column, &series)))
    {
        Some(Kind::Id)
    } else if (is_distinct && series.is_handed_out())
        || (!is_swept && series.is_steady() && clock::holds_clock(sheet, column))
    {
        Some(Kind::Clock)
    } else {
        None
    }
}

/// Whether whole numbers that all differ lie too close for that to be chance. A designed experiment gives
/// several columns such values, so an id must be alone in them, and come first or leave few numbers out.
fn is_shuffled_id(sheet: &Sheet, column: usize, series: &Series) -> bool {
    let is_like = |other: usize| {
        let values = sheet
            .cells(other)
            .map(|cell| sheet.value(cell).filter(|value| value.fract() == 0.0));
        let own = values
            .collect::<Option<Vec<f64>>>()
            .filter(|_| distinct(sheet.cells(other)));
        own.is_some_and(|own| !series.sorted().skips() || Series::new(own).sorted().skips())
    };
    series.direction() == 0.0
        && series.never_collides()
        && (column == 0 || series.sorted().skips())
        && !(0..sheet.names.len()).any(|other| other != column && is_like(other))
}

/// Whether nearly every step goes one way.
pub fn is_ordered(values: &[f64]) -> bool {
    Series::new(values.to_vec()).direction() != 0.0
}

struct Series {
    values: Vec<f64>,
    steps: Vec<f64>,
}

impl Series {
    fn new(values: Vec<f64>) -> Self {
        let steps = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
        Self { values, steps }
    }

    fn sorted(&self) -> Self {
        let mut values = self.values.clone();
        values.sort_by(f64::total_cmp);
        Self::new(values)
    }

    /// The share of the steps from row to row that pass a test.
    fn share(&self, test: impl Fn(f64) -> bool) -> f64 {
        self.steps.iter().filter(|&&step| test(step)).count() as f64
            / self.steps.len().max(1) as f64
    }

    fn is_whole(&self) -> bool {
        self.values.iter().all(|value| value.fract() == 0.0)
    }

    /// Whether it goes up far more often than down.
    fn rises(&self) -> bool {
        self.share(|step| step > 0.0) > 5.0 * self.share(|step| step < 0.0)
    }

    /// 1 or −1 if nearly every step goes that way, and otherwise 0. It may start again with each class.
    fn direction(&self) -> f64 {
        [1.0, -1.0]
            .into_iter()
            .find(|sign| self.share(|step| step * sign > 0.0) >= 0.95)
            .unwrap_or(0.0)
    }

    /// Whether it counts up or down, with some numbers missed. Measurements so close would tie.
    fn skips(&self) -> bool {
        let way = self.direction();
        way != 0.0 && self.share(|step| step == way) >= 0.5
    }

    /// Whether it runs one way in steps that jitter, unlike a swept setting's, but are more even than
    /// the gaps of sorted measurements could be by chance.
    fn is_handed_out(&self) -> bool {
        /// The deviation over the mean of exponential gaps without their largest twentieth, and of that
        /// figure for a single gap.
        const OF_MEASUREMENTS: (f64, f64) = (0.85, 0.65);
        // Whole numbers that differ are at least 1 apart, which is not evenness.
        let (way, least) = (self.direction(), if self.is_whole() { 0.5 } else { 0.0 });
        let mut steps: Vec<f64> = self
            .steps
            .iter()
            .map(|step| step * way - least)
            .filter(|&step| step > 0.0)
            .collect();
        let turns = steps
            .windows(3)
            .filter(|three| (three[1] - three[0]) * (three[2] - three[1]) < 0.0)
            .count();
        steps.sort_by(f64::total_cmp);
        steps.truncate(steps.len() - steps.len() / 20);
        let count = steps.len() as f64;
        let mean = steps.iter().sum::<f64>() / count;
        let unevenness = (steps
            .iter()
            .map(|step| (step / mean - 1.0).powi(2))
            .sum::<f64>()
            / count)
            .sqrt();
        // Rounding makes an even sweep jitter between two sizes of step.
        steps.dedup_by(|a, b| (*a - *b).abs() < 1e-6 * mean);
        count >= 25.0
            && steps.len() > 2
            && turns as f64 > count / 4.0
            && unevenness < OF_MEASUREMENTS.0 - 3.0 * OF_MEASUREMENTS.1 / count.sqrt()
    }

    /// Whether this many whole numbers, if they were measured, would have repeated many times.
    fn never_collides(&self) -> bool {
        let mut gaps = self.sorted().steps;
        gaps.sort_by(f64::total_cmp);
        gaps.len() >= 99 && gaps.len() as f64 / gaps[gaps.len() / 2] >= 40.0
    }

    /// Whether it rises at a sampling rate, with some jitter. The gaps of sorted measurements
    /// are far less even.
    fn is_steady(&self) -> bool {
        let mut steps = self.steps.clone();
        steps.sort_by(f64::total_cmp);
        let usual = steps.get(steps.len() / 2).copied().unwrap_or(0.0);
        steps.len() >= 5
            && usual > 0.0
            && self.share(|step| (step - usual).abs() <= 0.3 * usual) >= 0.9
    }

    /// Whether whole steps of some size often differ from the one before.
    fn jitters(&self) -> bool {
        let changes = self
            .steps
            .windows(2)
            .filter(|pair| pair[0] != pair[1])
            .count();
        self.share(|step| step >= 4.0) >= 0.9 && 10 * changes > self.steps.len()
    }
}

/// Whether no cell repeats another.
pub fn distinct<'a>(mut cells: impl Iterator<Item = &'a str>) -> bool {
    let mut seen = HashSet::new();
    cells.all(|cell| seen.insert(cell))
}
