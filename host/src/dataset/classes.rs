//! From the spellings of labels to classes.

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, BTreeSet, HashMap};

use unicode_normalization::UnicodeNormalization;

use crate::output::text::listed;
use crate::read::names::{fold, tidy};

/// Where classes have this many rows on average, one with a single row is likely a slip.
const AMPLE_ROWS: usize = 8;

/// The value of a label that is a plain number, short enough for an f64 to tell from others.
pub fn numeric(label: &str) -> Option<f64> {
    let label = label.replace('−', "-").replace(',', ".");
    // NumPy writes 1 as 1.000000000000000000e+00, but 1E5 is as likely a part number.
    let plain = label.contains('.') || !label.contains(char::is_alphabetic);
    label
        .parse::<f64>()
        .ok()
        .filter(|value| plain && value.abs() < 1e15)
        .map(|value| value + 0.0)
}

/// What all spellings of one class share. Keyboards add full-width letters, and a stop after a word.
pub fn key(label: &str) -> String {
    let label: String = label.nfkc().collect();
    let word =
        (label.trim_end().strip_suffix('.')).filter(|word| word.ends_with(char::is_alphabetic));
    numeric(&label).map_or_else(|| fold(word.unwrap_or(&label)), |value| value.to_string())
}

/// The classes of a training set.
pub struct Classes {
    /// Each class's commonest spelling, in natural order.
    pub names: Vec<String>,
    /// On classes that are spelled in several ways, or that may be a misspelling.
    pub notes: Vec<String>,
}

impl Classes {
    /// From how often each spelling occurs, so the order of the rows cannot matter.
    pub fn new(spellings: &HashMap<&str, usize>) -> Self {
        let mut classes = BTreeMap::<String, BTreeMap<String, usize>>::new();
        for (label, count) in spellings {
            *classes
                .entry(key(label))
                .or_default()
                .entry(tidy(label))
                .or_default() += count;
        }
        let (mut names, mut notes) = (Vec::new(), Vec::new());
        for spellings in classes.values() {
            let commonest = spellings
                .iter()
                .min_by_key(|&(name, count)| (Reverse(count), name.len(), Reverse(name)));
            names.extend(commonest.map(|(name, _)| class_name(name)));
            if spellings.len() > 1 {
                notes.push(format!("took {} for one class", listed(spellings.keys())));
            }
        }
        let lone = classes.values().filter(|class| class.values().eq(&[1]));
        let lone: Vec<&String> = lone.flat_map(BTreeMap::keys).collect();
        let rows: usize = spellings.values().sum();
        if !lone.is_empty() && rows >= AMPLE_ROWS * classes.len() {
            notes.push(format!(
                "kept a class of only one row for {}; correct any slip",
                listed(lone)
            ));
        }
        names.sort_by(|a, b| natural_order(a, b));
        Self { names, notes }
    }
}

/// A class written 1.0 is named 1, as it is in the same table saved by another program.
fn class_name(spelling: &str) -> String {
    match numeric(spelling) {
        Some(value) if spelling.contains(['.', ',', '−']) => value.to_string(),
        _ => spelling.to_owned(),
    }
}

/// Each class's index by its [`key`].
pub fn indices(names: &[String]) -> HashMap<String, u8> {
    names
        .iter()
        .map(|name| key(name))
        .zip(0..=u8::MAX)
        .collect()
}

/// Where `class` is among `names`, however it is spelled.
pub fn position(names: &[String], class: &str) -> Option<usize> {
    names.iter().position(|name| key(name) == key(class))
}

/// The classes of these labels in a few words: "3 classes: gear, jam, off".
pub fn summary<'a>(labels: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 8;
    let names = Classes::new(&labels.into_iter().map(|label| (label, 1)).collect()).names;
    let noun = if names.len() == 1 { "class" } else { "classes" };
    let more = if names.len() > SHOWN { ", …" } else { "" };
    format!(
        "{} {noun}: {}{more}",
        names.len(),
        names[..names.len().min(SHOWN)].join(", ")
    )
}

/// The note that so `many` rows or recordings were left out of a test for their `unknown` classes.
pub fn left_out(many: &str, unknown: &BTreeSet<String>) -> String {
    format!(
        "left out {many} of {}, which the model has no class for",
        listed(unknown)
    )
}

/// The refusal of a test, `name`, that has only classes that a model does not.
pub fn none_known(name: &str, unknown: &BTreeSet<String>, known: &[String]) -> String {
    format!(
        "{name} has {}, and none of the model's classes ({}); rename them, or add them with `mfld teach`",
        listed(unknown),
        listed(known)
    )
}

/// Numbers by value, then text, in which "fault 2" comes before "fault 10".
fn natural_order(a: &str, b: &str) -> Ordering {
    match (numeric(a), numeric(b)) {
        (Some(a), Some(b)) => a.total_cmp(&b),
        (Some(_), None) => Ordering::Less,
        (None, Some(_)) => Ordering::Greater,
        (None, None) => runs(&fold(a)).cmp(runs(&fold(b))),
    }
}

/// Runs of digits and of other bytes. A run of digits sorts by its length first.
fn runs(name: &str) -> impl Iterator<Item = (bool, usize, &[u8])> {
    let runs = name
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| {
        if run[0].is_ascii_digit() {
            (false, run.len(), run)
        } else {
            (true, 0, run)
        }
    })
}
