//! Which files of a folder may hold data, and how one that cannot be read is passed over.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, anyhow, bail, ensure};
use rayon::prelude::*;
use walkdir::WalkDir;

use super::classes;
use super::pattern::{Pattern, Said};
use crate::error::{self, Parameter, Problem};
use crate::output::text::{listed, quoted};
use crate::read::layout::NoNumbers;
use crate::read::limits::MAX_CELLS;
use crate::read::names::fold;
use crate::read::options::ReadOptions;
use crate::read::{edge_impulse, foreign, text};

const ENDINGS: [&str; 9] = [
    "csv", "tsv", "txt", "log", "dat", "xlsx", "wav", "json", "cbor",
];
/// Files and folders that tools and custom put among any data. Some have numbers enough to pass for it.
const CUSTOMARY: [&str; 7] = [
    "readme",
    "license",
    "licence",
    "requirements",
    "_background_noise_",
    "__macosx",
    "__pycache__",
];
const DEEPEST: usize = 8;
const MAX_FILES: usize = 1_000_000;
/// One broken file among this many is left out. More mean that they are being misread.
const FILES_PER_FAULT: usize = 20;

/// DATA, or the parts for training and for testing that lie side by side in it.
pub struct Parts {
    pub train: PathBuf,
    pub test: Option<PathBuf>,
}

impl Parts {
    pub fn of(path: &Path) -> Self {
        let mut entries: Vec<PathBuf> = fs::read_dir(path)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect();
        entries.sort();
        let called = |names: &[&str]| {
            let is_called = |entry: &&PathBuf, name: &str| {
                let stem = entry.file_stem().map(|stem| fold(&stem.to_string_lossy()));
                stem.as_deref() == Some(name) && (entry.is_dir() || is_recording(entry))
            };
            names
                .iter()
                .find_map(|name| entries.iter().find(|entry| is_called(entry, name)))
        };
        let (train, test) = (
            called(&["train", "training"]),
            called(&["test", "testing", "val", "valid", "validation"]),
        );
        // Alone, a train may be one of the vehicles that are to be told apart.
        match train.filter(|train| test.is_some_and(|test| test.is_dir() == train.is_dir())) {
            Some(train) => Self {
                train: train.clone(),
                test: test.cloned(),
            },
            None => Self {
                train: path.into(),
                test: None,
            },
        }
    }
}

/// Whether `path` is a part for training, and the part for testing has files and folders of just the same names.
pub fn is_mirrored(path: &Path) -> bool {
    let names = |folder: &Path| {
        let listing = list(folder, &ReadOptions::default()).ok()?;
        let tops = listing
            .entries
            .into_iter()
            .map(|mut entry| entry.path.remove(0));
        Some(BTreeSet::from_iter(tops))
    };
    let parts = Parts::of(&path.join(".."));
    parts.train.file_name() == path.file_name()
        && parts.test.is_some_and(|test| names(&test) == names(path))
}

pub struct Entry {
    pub file: PathBuf,
    /// The folders that lead to it, and then its name without the ending.
    pub path: Vec<String>,
    /// Its path within DATA.
    pub shown: String,
    /// What the user's pattern makes of that.
    pub said: Said,
}

pub struct Listing {
    name: String,
    /// There is at least one, and no file system changes their order.
    pub entries: Vec<Entry>,
    /// What is not read.
    others: Vec<String>,
}

/// What was read of each file, and the names of the others.
type Contents<T> = (Vec<(Entry, T)>, Vec<String>);

impl Listing {
    /// Reads every file. One that has no numbers is a stray, and so is a broken one that has an unusual
    /// ending or is one among many.
    pub fn read<T: Send>(
        mut self,
        read: impl Fn(&Entry) -> Result<T> + Sync,
        cells: impl Fn(&T) -> usize + Sync,
        notes: &mut Vec<Problem>,
    ) -> Result<Contents<T>> {
        let total = AtomicUsize::new(0);
        let within_limit = |entry: &Entry| {
            (total.load(Ordering::Relaxed) <= MAX_CELLS).then(|| {
                read(entry).inspect(|own| _ = total.fetch_add(cells(own), Ordering::Relaxed))
            })
        };
        let results: Option<Vec<_>> = self.entries.par_iter().map(within_limit).collect();
        let Some(results) = results.filter(|_| total.into_inner() <= MAX_CELLS) else {
            bail!(
                "{} is over the limit of {MAX_CELLS} cells; use fewer files",
                self.name
            );
        };
        let (mut found, mut faults) = (Vec::new(), Vec::new());
        for (entry, result) in self.entries.into_iter().zip(results) {
            match result {
                Ok(own) => found.push((entry, own)),
                Err(error) => faults.push((entry, error)),
            }
        }
        if found.is_empty() {
            faults.sort_by_key(|(_, error)| error.is::<NoNumbers>());
            return Err(faults.remove(0).1);
        }
        let endings: HashSet<String> = found
            .iter()
            .map(|(entry, _)| text::ending(&entry.file))
            .collect();
        let is_broken = |(entry, error): &(Entry, anyhow::Error)| {
            let ending = text::ending(&entry.file);
            let is_prose =
                ["txt", "log", "json"].contains(&ending.as_str()) && !endings.contains(&ending);
            !error.is::<NoNumbers>() && !is_prose
        };
        let (mut broken, strays): (Vec<_>, Vec<_>) = faults.into_iter().partition(is_broken);
        if FILES_PER_FAULT * broken.len() > found.len() {
            return Err(broken.remove(0).1);
        }
        if let Some((_, error)) = broken.first() {
            let files = listed(broken.iter().map(|(entry, _)| &entry.shown));
            let cause = error::reworded(error, |problem| problem.what.clone());
            notes.push(format!("{}: left out {files}, as broken ({cause})", self.name).into());
        }
        self.others
            .extend(strays.into_iter().map(|(entry, _)| entry.shown));
        Ok((found, self.others))
    }
}

/// The files of a folder that may hold data, and that fit any pattern.
pub fn list(root: &Path, options: &ReadOptions) -> Result<Listing> {
    let (name, mut entries, mut others) = (text::name(root), Vec::new(), Vec::new());
    // Hidden files, and Excel's lock files.
    let is_shown = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name.starts_with("~$"))
    };
    let walk = WalkDir::new(root).max_depth(DEEPEST).follow_links(true);
    for entry in walk.into_iter().filter_entry(is_shown) {
        let file = entry
            .map_err(|error| anyhow!("cannot read {name}: {error}"))?
            .into_path();
        if file.is_dir() {
            continue;
        }
        let entry = Entry::new(file.strip_prefix(root)?.to_owned().as_path(), file);
        let is_customary = entry
            .path
            .iter()
            .any(|name| CUSTOMARY.contains(&fold(name).as_str()));
        // A pattern may ask for a file of any ending.
        let is_asked = options.pattern.as_ref().is_some_and(|pattern| {
            pattern
                .to_lowercase()
                .ends_with(&format!(".{}", text::ending(&entry.file)))
        });
        if (is_recording(&entry.file) || is_asked) && !is_customary {
            entries.push(entry);
        } else if !edge_impulse::INDEXES
            .iter()
            .any(|index| entry.file.ends_with(index))
        {
            others.push(entry.shown);
        }
        ensure!(
            entries.len() + others.len() <= MAX_FILES,
            "{name} is over the limit of {MAX_FILES} files; use fewer"
        );
    }
    others.sort();
    if entries.is_empty() {
        others
            .iter()
            .try_for_each(|other| foreign::refuse(&root.join(other)))?;
        let only = if others.is_empty() {
            String::new()
        } else {
            format!(", only {}", listed(&others))
        };
        bail!("{name} has no recordings{only}; give a folder of CSV, WAV or JSON files");
    }
    entries.sort_by_cached_key(|entry| {
        let keys = entry.path.iter().map(|name| classes::key(name));
        (keys.collect::<Vec<_>>(), entry.file.clone())
    });
    others.extend(keep_fitting(&mut entries, options)?);
    Ok(Listing {
        name,
        entries,
        others,
    })
}

impl Entry {
    /// `within` is the path of `file` within DATA.
    pub fn new(within: &Path, file: PathBuf) -> Self {
        let names = |path: &Path| -> Vec<String> {
            path.iter()
                .map(|name| text::composed(&name.to_string_lossy()).into_owned())
                .collect()
        };
        Self {
            path: names(&within.with_extension("")),
            shown: names(within).join("/"),
            said: Said::default(),
            file,
        }
    }
}

/// Keeps the entries that fit the user's pattern, and returns the names of the others. If none fits from
/// the top of DATA, the pattern may start at any folder, in DATA or above it.
pub fn keep_fitting(entries: &mut Vec<Entry>, options: &ReadOptions) -> Result<Vec<String>> {
    let Some(text) = &options.pattern else {
        return Ok(Vec::new());
    };
    ensure!(
        options.class_by.is_none() || !text.contains("{class}"),
        Problem::about(Parameter::Pattern, "already says where the class is")
            .leave_out(Parameter::ClassBy)
    );
    let (pattern, anywhere) = (Pattern::new(text)?, Pattern::new(&format!("**/{text}"))?);
    let mut said: Vec<_> = entries
        .iter()
        .map(|entry| pattern.read(&entry.shown))
        .collect();
    if said.iter().all(Option::is_none) {
        let whole = |entry: &Entry| Entry::new(&entry.file, PathBuf::new()).shown;
        said = entries
            .iter()
            .map(|entry| anywhere.read(&whole(entry)))
            .collect();
    }
    ensure!(
        said.iter().any(Option::is_some),
        Problem::about(
            Parameter::Pattern.is(text),
            format!("fits no path, such as {}", quoted(&entries[0].shown))
        )
    );
    let mut said = said.into_iter();
    let misfits = entries.extract_if(.., |entry| {
        said.next().flatten().map(|own| entry.said = own).is_none()
    });
    Ok(misfits.map(|entry| entry.shown).collect())
}

/// The name of `path` itself, if it is a folder.
pub fn own_name(path: &Path) -> Option<String> {
    let path = std::path::absolute(path).ok().filter(|_| path.is_dir())?;
    Some(path.file_name()?.to_string_lossy().into_owned())
}

fn is_recording(path: &Path) -> bool {
    ENDINGS.contains(&text::ending(path).as_str())
}
