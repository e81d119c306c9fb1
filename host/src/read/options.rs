//! What a file leaves open.

use encoding_rs::Encoding;

/// How to read a data file. The default works everything out from the file.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The column of classes, by name or number.
    pub label: Option<String>,
    /// What to learn from the labels.
    pub task: Option<TaskKind>,
    /// The column that says who or what each row came from.
    pub group: Option<String>,
    /// The columns to leave out.
    pub ignore: Vec<String>,
    /// The columns that are inputs, even if they look like counters or give the label away.
    pub used: Vec<String>,
    /// Whether counters, ids and timestamps are features too.
    pub keep_ids: bool,
    /// What stands for a missing value, beside the usual marks. With [`NO_CODE`], every other number is real.
    pub missing: Vec<String>,
    /// The rows in a second, whatever the files say.
    pub rate: Option<f64>,
    pub delimiter: Option<u8>,
    pub decimal: Option<Decimal>,
    pub header: Option<Header>,
    pub encoding: Option<&'static Encoding>,
    /// The rows of a recording's examples, unless blank lines separate them.
    pub window: Option<usize>,
    /// The axes that take turns, where each line is a whole signal.
    pub axes: Option<usize>,
    pub class_by: Option<ClassBy>,
    /// Which of a folder's files to read, and where class and group lie in their paths.
    pub pattern: Option<String>,
    /// Whether each row is an example, even in what looks like a sensor's log.
    pub is_table: bool,
    pub logs: Logs,
}

/// Among [`ReadOptions::missing`], it says that no further number is a code.
pub const NO_CODE: &str = "none";

impl ReadOptions {
    /// The numbers that stand for a missing value.
    pub fn missing_numbers(&self) -> Vec<f64> {
        self.missing
            .iter()
            .filter_map(|code| number(code))
            .collect()
    }

    /// The other text that does.
    pub fn missing_marks(&self) -> Vec<&str> {
        let marks = self.missing.iter().map(|mark| mark.trim());
        marks
            .filter(|&mark| mark != NO_CODE && number(mark).is_none())
            .collect()
    }
}

fn number(code: &str) -> Option<f64> {
    let value = code.trim().replace(',', ".").parse().ok();
    value.filter(|value: &f64| value.is_finite())
}

/// What a model is to say of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskKind {
    /// Its class.
    Classify,
    /// One or more quantities.
    Regress,
    /// Whether it is normal.
    Anomaly,
}

impl TaskKind {
    /// Its name in options and reports.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Classify => "classify",
            Self::Regress => "regress",
            Self::Anomaly => "anomaly",
        }
    }
}

/// Whether recordings are kept as they lie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Logs {
    /// Only if they mark no examples.
    #[default]
    IfUnmarked,
    /// Beside their examples.
    Beside,
    /// In place of them.
    Only,
}

/// What in a recording's path is its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassBy {
    Folder,
    /// The file's whole name.
    Name,
    /// Its name without numbers and tags.
    Words,
    /// The first word or number of its name.
    First,
    /// The last word of its name.
    Last,
}

impl ClassBy {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Folder => "folder",
            Self::Name => "name",
            Self::Words => "words",
            Self::First => "first",
            Self::Last => "last",
        }
    }
}

/// The mark between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    Point,
    Comma,
}

/// Whether a file has a row of column names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Header {
    Yes,
    No,
}
