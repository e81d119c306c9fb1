//! Recognises row counters, ids and timestamps.
//!
//! They give the label away when classes were recorded in turn. Losing a real column is as bad,
//! and a table may be sorted by one, so rising values alone never condemn a column. Their gaps can:
//! sorted measurements come in clumps, and numbers that were handed out do not.

use std::collections::HashSet;

use crate::read::heading::positional_name;
use crate::read::names::words;
use crate::read::number::{is_date_or_time, is_missing, is_number};
use crate::read::sheet::Sheet;

/// Words that name a timestamp and nothing else.
const STAMPS: &[&str] = &[
    "timestamp",
    "datetime",
    "date",
    "millis",
    "micros",
    "uptime",
    "unixtime",
];
/// Words that name a clock, or a measured duration.
const CLOCKS: &[&str] = &[
    "time", "stamp", "elapsed", "epoch", "clock", "tick", "ticks", "ts", "zeit", "temps", "tiempo",
];
/// Words that go with a clock's name. Alone they could name anything: t is a temperature too.
const TIME_UNITS: &[&str] = &[
    "t",
    "s",
    "ms",
    "us",
    "µs",
    "ns",
    "sec",
    "secs",
    "msec",
    "seconds",
    "milliseconds",
    "microseconds",
    "unix",
    "utc",
];
/// Words that name an id.
const IDS: &[&str] = &["id", "uuid", "guid", "key", "pk"];
/// Endings that only look like that of "sampleid".
const MATTER: &[&str] = &[
    "humid", "acid", "quid", "fluid", "solid", "grid", "oid", "lipid",
];
/// Words that name a row's number.
const ROW_NUMBERS: &[&str] = &[
    "index", "idx", "row", "rowid", "no", "nr", "seq", "sequence", "serial", "record", "unnamed",
];
/// Words that name a row's number, or a measured count.
const COUNTS: &[&str] = &[
    "n", "i", "num", "number", "count", "counter", "sample", "line", "frame", "packet", "step",
    "obs", "entry", "trial",
];

const COUNTER: &str = "a row counter";
const ID: &str = "an id";
pub const TIMESTAMP: &str = "a timestamp";

/// What a column looks like, if it is bookkeeping and not a measurement.
pub fn recognise(sheet: &Sheet, column: usize) -> Option<&'static str> {
    let unnamed = sheet.names[column] == positional_name(column);
    let words = if unnamed {
        Vec::new()
    } else {
        words(&sheet.names[column])
    };
    let among = |list: &[&str], word: &String| list.contains(&word.as_str());
    let named = |list: &[&str], beside: &[&[&str]]| {
        words.iter().any(|word| among(list, word))
            && words
                .iter()
                .all(|word| among(list, word) || beside.iter().any(|list| among(list, word)))
    };
    let id = words.last().is_some_and(|word| among(IDS, word));
    // These could be a measurement's too, as in "atomic number".
    let ends_like_id = |word: &String| {
        ((word.ends_with("id") || word.ends_with("nr"))
            && !MATTER.iter().any(|end| word.ends_with(end)))
            || among(&["no", "nr", "number"], word)
    };
    let may_be_id =
        words.iter().any(|word| among(IDS, word)) || words.last().is_some_and(ends_like_id);

    let row_number = named(ROW_NUMBERS, &[COUNTS]) || (column == 0 && sheet.has_index);
    let cells = sheet.cells(column).filter(|cell| !is_missing(cell));

    if named(STAMPS, &[CLOCKS, TIME_UNITS]) || cells.clone().all(is_date_or_time) {
        return Some(TIMESTAMP);
    }
    if !cells.clone().take(100).any(is_number) {
        let clock = named(CLOCKS, &[TIME_UNITS]);
        return (id || (row_number && distinct(cells)))
            .then_some(ID)
            .or(clock.then_some(TIMESTAMP));
    }
    let first = unnamed && column == 0;
    let mentions = |list: &[&str]| words.iter().any(|word| among(list, word));
    let timed = mentions(CLOCKS) || mentions(STAMPS);
    let (clock, unit, count) = (
        named(CLOCKS, &[TIME_UNITS]),
        named(TIME_UNITS, &[]) && sheet.names[column] != "T",
        named(COUNTS, &[]),
    );
    let values = cells
        .clone()
        .map(|cell| sheet.value(cell).unwrap_or(f64::NAN));
    let hinted = may_be_id || row_number || timed || unit || count || column == 0;
    // Most columns are cleared here, within a few rows.
    if !hinted && Series::new(values.clone().take(100).collect()).direction() == 0.0 {
        return None;
    }
    let series = Series::new(values.collect());
    let rows = series.values.len();
    let whole = series.is_whole();
    let counts = whole && series.share(|step| step == 1.0) >= 0.8;
    let unbroken = whole && series.share(|step| step == 1.0) == 1.0;
    // It may start again with each class.
    let rises = series.share(|step| step > 0.0) > 5.0 * series.share(|step| step < 0.0);
    // A swept setting has equal steps, but a millisecond clock read in a loop jitters.
    let jitters = column == 0 && whole && series.jitters();

    let is_distinct = distinct(cells);
    // A designed experiment gives every column such gaps, so a shuffled id with no name must come first and alone.
    let is_shuffled_id = || {
        let is_like = |other: usize| {
            distinct(sheet.cells(other))
                && sheet
                    .cells(other)
                    .all(|cell| sheet.value(cell).is_some_and(|value| value.fract() == 0.0))
        };
        let others = (0..sheet.names.len()).filter(|&other| other != column);
        series.direction() == 0.0
            && series.never_collides()
            && (may_be_id || (column == 0 && !others.clone().any(is_like)))
    };

    if whole
        && ((id && (is_distinct || rises))
            || (is_distinct
                && (may_be_id && series.direction() != 0.0 && rows >= 20 || is_shuffled_id())))
    {
        Some(ID)
    } else if (row_number && whole && (counts || is_distinct))
        || (count && (counts || (whole && series.is_shuffled_count())))
        || (unbroken && (rows >= 100 || (rows >= 10 && matches!(series.values[0], 0.0 | 1.0))))
        || (whole && is_distinct && !unbroken && rows >= 50 && series.skips())
        || (whole && series.is_handed_out())
    {
        Some(COUNTER)
    } else if ((clock || mentions(STAMPS) || (unit && words.iter().any(|word| word.len() > 2)))
        && rises)
        || series.is_handed_out()
        || ((timed || unit || rises) && series.is_unix_time())
        || ((timed || unit || ((first || jitters) && rows >= 20)) && series.is_steady())
    {
        Some(TIMESTAMP)
    } else {
        None
    }
}

/// Whether a column runs one way through many rows. A swept or sorted measurement does, and so may an
/// id that nothing else gives away.
pub fn runs_one_way(sheet: &Sheet, column: usize) -> bool {
    let values = sheet
        .cells(column)
        .map(|cell| sheet.value(cell).unwrap_or(f64::NAN));
    let runs = |count: usize| Series::new(values.clone().take(count).collect()).direction() != 0.0;
    sheet.rows.len() >= 50 && runs(50) && runs(usize::MAX)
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

    /// The share of the steps from row to row that pass a test.
    fn share(&self, test: impl Fn(f64) -> bool) -> f64 {
        self.steps.iter().filter(|&&step| test(step)).count() as f64
            / self.steps.len().max(1) as f64
    }

    fn is_whole(&self) -> bool {
        self.values.iter().all(|value| value.fract() == 0.0)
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

    /// Whether so many whole numbers, if they were measured, would have repeated many times.
    fn never_collides(&self) -> bool {
        let mut sorted = self.values.clone();
        sorted.sort_by(f64::total_cmp);
        let mut gaps = Self::new(sorted).steps;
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

    /// Whether the values are all different, and cover most of their range.
    fn is_shuffled_count(&self) -> bool {
        let mut sorted = self.values.clone();
        sorted.sort_by(f64::total_cmp);
        let sorted = Self::new(sorted);
        sorted.steps.len() >= 20
            && sorted.share(|step| step == 0.0) == 0.0
            && sorted.share(|step| step == 1.0) >= 0.5
    }

    /// Whether every value is a time from 2008 to 2039 in seconds, or thousandths of them.
    fn is_unix_time(&self) -> bool {
        let within = |unit: &f64| {
            self.values
                .iter()
                .all(|value| (1.2e9..2.2e9).contains(&(value / unit)))
        };
        [1.0, 1e3, 1e6, 1e9].iter().any(within)
    }
}

/// Whether no cell repeats another.
pub fn distinct<'a>(mut cells: impl Iterator<Item = &'a str>) -> bool {
    let mut seen = HashSet::new();
    cells.all(|cell| seen.insert(cell))
}
