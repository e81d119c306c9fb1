//! The options that several commands take.

use std::num::NonZeroUsize;
use std::path::Path;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use encoding_rs::Encoding;
use mfld::field::{Families, Family};
use mfld::{Backend, Neuron, Number, NumberKind};

use super::spelling::CommandLine;
use crate::boards::{self, Board};
use crate::dataset::{ClassBy, Decimal, Header};
use crate::dataset::{ReadOptions, TaskKind};
use crate::fit::{Batch, ClassWeight, Run};
use crate::model::ModelFile;
use crate::output::files::{self, Kind};
use crate::runtime::watch::Watcher;

pub const NUMBERS: &[(&str, NumberKind, &str)] =
    &[("f32", NumberKind::F32, ""), ("i16", NumberKind::I16, "")];
pub const NEURONS: &[(&str, Neuron, &str)] = &[
    (
        "weighted",
        Neuron::Weighted,
        "R·tanh(a)·tanh(w·z + b), for any number of classes",
    ),
    (
        "paper",
        Neuron::Paper,
        "R·(tanh(w·z + b) + 2·tanh(c))/3, for two classes",
    ),
];
const TASKS: &[(&str, TaskKind, &str)] = &[
    ("classify", TaskKind::Classify, "The labels are classes"),
    ("regress", TaskKind::Regress, "The labels are quantities"),
    ("anomaly", TaskKind::Anomaly, "The rows show what is normal"),
];
const CLASS_PARTS: &[(&str, ClassBy, &str)] = &[
    ("folder", ClassBy::Folder, "walk/take 3.csv is of walk"),
    ("name", ClassBy::Name, "speed_3.csv is of speed_3"),
    (
        "words",
        ClassBy::Words,
        "swipe_left_03.csv is of swipe_left",
    ),
    ("first", ClassBy::First, "walk_ann_3.csv is of walk"),
    ("last", ClassBy::Last, "ann_walk_3.csv is of walk"),
];
const BACKENDS: &[(&str, bool, &str)] = &[
    ("best", false, "The fastest that this processor runs"),
    (
        "scalar",
        true,
        "Portable code, which gives the same bytes on every processor",
    ),
];

/// Parses one of some choices: its name and any others after a `|`, its value, and any help.
pub fn one_of<T: Copy + Send + Sync>(
    choices: &'static [(&'static str, T, &'static str)],
) -> impl TypedValueParser<Value = T> {
    let listed = choices.iter().filter_map(|&(names, _, help)| {
        let mut names = names.split('|');
        let value = PossibleValue::new(names.next()?).aliases(names);
        Some(if help.is_empty() {
            value
        } else {
            value.help(help)
        })
    });
    PossibleValuesParser::new(listed).try_map(move |given| {
        let found = choices
            .iter()
            .find(|(names, ..)| names.split('|').any(|name| name == given));
        found.map(|choice| choice.1).ok_or("no such choice")
    })
}

pub fn board() -> impl TypedValueParser<Value = &'static Board> {
    PossibleValuesParser::new(boards::ALL.iter().map(|board| board.name))
        .try_map(|name| Board::named(&name).ok_or("no such board"))
}

pub fn batch(text: &str) -> Result<Batch, &'static str> {
    match text {
        "full" => Ok(Batch::Full),
        _ => text
            .parse()
            .map(Batch::Rows)
            .map_err(|_| "give a number of rows, or `full`"),
    }
}

pub fn families(text: &str) -> Result<Families, String> {
    let known = || {
        Family::ALL
            .iter()
            .map(|family| family.name())
            .collect::<Vec<_>>()
            .join(", ")
    };
    text.split([',', '+'])
        .map(str::trim)
        .try_fold(Families::NONE, |families, name| {
            let family = Family::ALL
                .iter()
                .copied()
                .find(|family| family.name().eq_ignore_ascii_case(name));
            match (family, name) {
                (Some(family), _) => Ok(families.with(family)),
                (None, "all") => Ok(Families::ALL),
                (None, _) => Err(format!(
                    "give all, or some of these with commas between: {}",
                    known()
                )),
            }
        })
}

/// A number of bytes, or of KiB if it ends in K, KB or KiB.
pub fn bytes(text: &str) -> Result<usize, &'static str> {
    let lower = text.trim().to_lowercase();
    let digits = lower.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = match &lower[digits.len()..] {
        "" | "b" => Some(1),
        "k" | "kb" | "kib" => Some(1024),
        _ => None,
    };
    let count = digits.trim().parse::<usize>().ok();
    count
        .zip(unit)
        .and_then(|(count, unit)| count.checked_mul(unit))
        .ok_or("give a number of bytes, such as 16384 or 16K")
}

pub fn rate(text: &str) -> Result<f32, &'static str> {
    let rate = text
        .parse()
        .ok()
        .filter(|rate: &f32| (1e-3..=1e6).contains(rate));
    rate.ok_or("give a number from 0.001 to 1000000")
}

pub fn fraction(text: &str) -> Result<f32, &'static str> {
    let share = text
        .parse()
        .ok()
        .filter(|share| (f32::MIN_POSITIVE..=1.0).contains(share));
    share.ok_or("give a number above 0 and at most 1, such as 0.99")
}

pub fn class_weight(text: &str) -> Result<ClassWeight, &'static str> {
    let weight = |text: &str| {
        text.parse()
            .ok()
            .filter(|weight| ClassWeight::RANGE.contains(weight))
    };
    match (text, text.rsplit_once('=')) {
        ("auto", _) => Some(ClassWeight::Auto),
        ("balanced", _) => Some(ClassWeight::Balanced),
        ("none", _) => Some(ClassWeight::None),
        (_, pair) => {
            pair.and_then(|(class, text)| Some(ClassWeight::Of(class.into(), weight(text)?)))
        }
    }
    .ok_or("give auto, balanced, none, or CLASS=WEIGHT with a weight from 0.0001 to 10000")
}

/// The options that choose how a run is computed, and not what.
#[derive(clap::Args, Clone, Copy, Debug)]
pub struct Compute {
    /// The most threads to use; the result is the same for any number [default: one for each core]
    #[arg(long, value_name = "T")]
    threads: Option<NonZeroUsize>,
    /// The kernels to use
    #[arg(long = "backend", value_name = "BACKEND", value_parser = one_of(BACKENDS), default_value = "best", action = clap::ArgAction::Set)]
    pub is_scalar: bool,
}

impl Compute {
    pub fn backend<N: Number>(&self) -> Backend<N> {
        if self.is_scalar {
            Backend::scalar()
        } else {
            Backend::best()
        }
    }

    pub fn schedule<'a, N>(&self, watcher: &'a dyn Watcher, title: &'a str) -> Run<'a, N> {
        Run {
            watcher,
            title,
            threads: self.threads,
            watched: None,
        }
    }
}

/// Whether the user insists.
#[derive(clap::Args, Clone, Copy, Debug)]
pub struct Force {
    /// Go on even if that loses another kind of file, or the precision of stored examples
    #[arg(long = "force")]
    pub is_given: bool,
}

impl Force {
    /// For a command that writes no file but a plot.
    pub fn check_plots(line: &CommandLine, plot: Option<&Path>) -> anyhow::Result<()> {
        match plot {
            Some(_) => Ok(()),
            None => line.refuse(["force"], "without --plot, no file is written"),
        }
    }

    /// Refuses an output that cannot be written, or that would lose something.
    pub fn check<'a>(
        self,
        path: &Path,
        kind: Kind,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> anyhow::Result<()> {
        files::check_target(path, kind, self.is_given, inputs)
    }
}

/// How to read DATA.
#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Reading data")]
pub struct Reading {
    /// The column of classes or quantities, by name or number; a,b for several quantities [default: label, class or target, else the last]
    #[arg(long, value_name = "COLUMN")]
    label: Option<String>,
    /// What to learn [default: detected from the labels]
    #[arg(long, value_parser = one_of(TASKS))]
    task: Option<TaskKind>,
    /// The column that says who or what a row came from; whole groups are held out [default: one named like subject, user or session]
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// Leave a column out, by name or number (may be repeated)
    #[arg(long, value_name = "COLUMN")]
    ignore: Vec<String>,
    /// Train on a column even if it looks like a counter or gives the label away (may be repeated)
    #[arg(long = "use", value_name = "COLUMN")]
    used: Vec<String>,
    /// Train on every such column of numbers, timestamps too
    #[arg(long)]
    keep_ids: bool,
    /// A number or word that marks a missing value, such as -200 (may be repeated); "none" if every number is real
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// The rows in a second, where the files do not say or are wrong [default: from their clock]
    #[arg(long, value_name = "HZ", value_parser = hertz, conflicts_with = "table")]
    rate: Option<f64>,
    /// The character between cells, or "tab" or "space" [default: detected]
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<u8>,
    /// The decimal mark [default: detected]
    #[arg(long, value_name = "MARK", value_parser = one_of(&[("point|.", Decimal::Point, ""), ("comma|,", Decimal::Comma, "")]))]
    decimal: Option<Decimal>,
    /// Whether a row names the columns [default: detected]
    #[arg(long, value_parser = one_of(&[("yes", Header::Yes, ""), ("no", Header::No, "")]))]
    header: Option<Header>,
    /// The text encoding, such as utf-16le or windows-1252 [default: detected]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// Cut recordings or a labelled log into examples of this many rows [default: blank lines or files separate them, or else it is chosen]
    #[arg(long, value_name = "ROWS")]
    window: Option<usize>,
    /// Classify each row alone, even if DATA looks like a sensor's log
    #[arg(long, conflicts_with = "window")]
    table: bool,
    /// Each line is a whole signal, in which this many axes take turns [default: detected]
    #[arg(long, value_name = "COUNT")]
    axes: Option<usize>,
    /// What in a recording's path is its class [default: detected]
    #[arg(long, value_name = "PART", value_parser = one_of(CLASS_PARTS))]
    class_by: Option<ClassBy>,
    /// Which of a folder's files to read, and where class and group lie in their paths, as in '{group}/{class}_*.csv'
    #[arg(long)]
    pattern: Option<String>,
}

impl Reading {
    /// Refuses what the `model` that DATA is read for has settled.
    pub fn refuse_settled(line: &CommandLine, model: &ModelFile) -> anyhow::Result<()> {
        line.refuse(
            ["task", "table"],
            "the model says what its examples and its task are",
        )?;
        match model.description.windowing {
            Some(_) => Ok(()),
            None => line.refuse(["use", "keep-ids"], "the model says which columns it takes"),
        }
    }

    pub fn options(&self) -> ReadOptions {
        let Self {
            label,
            task,
            group,
            ignore,
            used,
            keep_ids,
            missing,
            rate,
            delimiter,
            decimal,
            header,
            encoding,
            window,
            axes,
            class_by,
            pattern,
            table,
        } = self.clone();
        ReadOptions {
            label,
            task,
            group,
            ignore,
            used,
            keep_ids,
            missing,
            rate,
            delimiter,
            decimal,
            header,
            encoding,
            window,
            axes,
            class_by,
            pattern,
            is_table: table,
            ..ReadOptions::default()
        }
    }
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        b"comma" => Ok(b','),
        b"semicolon" => Ok(b';'),
        &[byte] if !byte.is_ascii_alphanumeric() && !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err("give one punctuation character, \"tab\" or \"space\""),
    }
}

fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("give a name such as utf-8, utf-16le, windows-1252 or shift_jis")
}

fn hertz(text: &str) -> Result<f64, &'static str> {
    let rate = text
        .parse()
        .ok()
        .filter(|&rate: &f64| rate > 0.0 && (rate as f32).is_normal());
    rate.ok_or("give the rows in a second, such as 100 or 12.5")
}
