//! Which files of a folder are recordings.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use walkdir::WalkDir;

use crate::dataset::classes;
use crate::output::text::listed;
use crate::read::names::fold;
use crate::read::options::{ClassBy, ReadOptions};
use crate::read::{edge_impulse, foreign, text};

const ENDINGS: [&str; 9] = [
    "csv", "tsv", "txt", "log", "dat", "xlsx", "wav", "json", "cbor",
];
/// The names of files and folders that describe the recordings.
const DESCRIPTIVE: &[&str] = &[
    "",
    "readme",
    "license",
    "licence",
    "notes",
    "requirements",
    "metadata",
    "meta",
    "annotation",
    "annotations",
    "labels",
    "info",
    "cmakelists",
    "testing_list",
    "validation_list",
    "_background_noise_",
    "__macosx",
    "__pycache__",
];
const DEEPEST: usize = 4;
const MAX_FILES: usize = 1_000_000;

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

pub struct Entry {
    pub file: PathBuf,
    /// The folders that lead to it, and then its name without the ending.
    pub path: Vec<String>,
    /// Its path within DATA.
    pub shown: String,
}

pub struct Listing {
    /// There is at least one, and no file system changes their order.
    pub entries: Vec<Entry>,
    /// What is not read.
    pub others: Vec<String>,
    /// Whether the entries are so many that each cannot be a class.
    is_numbered: bool,
}

impl Listing {
    /// Whether a file with no numbers may be passed over. One that could be all of a class may not.
    pub fn can_spare(&self, entry: &Entry) -> bool {
        let ending = text::ending(&entry.file);
        let alike = self
            .entries
            .iter()
            .filter(|other| text::ending(&other.file) == ending);
        let is_prose = || {
            let text = text::read(&entry.file, None).map_or(String::new(), |read| read.0);
            text.lines().count() > 1
                && 10 * text.matches(|c: char| c.is_ascii_digit()).count() < text.len()
        };
        entry.path.len() > 1
            || self.is_numbered
            || ending == "json"
            || (!["csv", "tsv", "xlsx", "wav"].contains(&ending.as_str())
                && (2 * alike.count() <= self.entries.len() || is_prose()))
    }
}

pub fn list(root: &Path, options: &ReadOptions) -> Result<Listing> {
    let (name, mut entries, mut others) = (root.display(), Vec::new(), Vec::new());
    // Hidden files, and Excel's lock files.
    let is_shown = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name.starts_with("~$"))
    };
    for entry in WalkDir::new(root)
        .max_depth(DEEPEST)
        .follow_links(true)
        .into_iter()
        .filter_entry(is_shown)
    {
        let file = entry
            .map_err(|error| anyhow!("cannot read {name}: {error}"))?
            .into_path();
        if file.is_dir() {
            continue;
        }
        let within = file.strip_prefix(root)?;
        let names = within.with_extension("");
        let path: Vec<String> = names
            .iter()
            .map(|name| text::composed(&name.to_string_lossy()).into_owned())
            .collect();
        let shown = text::composed(&within.to_string_lossy()).into_owned();
        if is_recording(&file)
            && !path
                .iter()
                .any(|name| DESCRIPTIVE.contains(&fold(name).as_str()))
        {
            entries.push(Entry { file, path, shown });
        } else if !edge_impulse::INDEXES.contains(&shown.as_str()) {
            others.push(shown);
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

    // Folders beside several recordings hold something else, as does a lone file beside several folders.
    let loose = entries.iter().filter(|entry| entry.path.len() == 1).count();
    let folders: HashSet<&String> = entries
        .iter()
        .filter(|entry| entry.path.len() > 1)
        .map(|entry| &entry.path[0])
        .collect();
    ensure!(
        loose < 2 || folders.len() < 2 || entries.len() < 4 * loose || options.class_by.is_some(),
        "{name}: the recordings could be its {loose} files or those in its folders; give --class-by name or --class-by folder"
    );
    let is_nested = !folders.is_empty()
        && (loose == 0
            || options.class_by == Some(ClassBy::Folder)
            || (loose == 1 && folders.len() > 1));
    let strays = entries.extract_if(.., |entry| (entry.path.len() > 1) != is_nested);
    others.extend(strays.map(|entry| entry.shown));
    entries.sort_by_cached_key(|entry| {
        (
            entry
                .path
                .iter()
                .map(|name| classes::key(name))
                .collect::<Vec<_>>(),
            entry.file.clone(),
        )
    });
    let is_numbered = entries.len() > 8
        && entries
            .iter()
            .all(|entry| entry.shown.contains(|c: char| c.is_ascii_digit()));
    Ok(Listing {
        entries,
        others,
        is_numbered,
    })
}

/// The name of `path` itself, if it is a folder.
pub fn own_name(path: &Path) -> Option<String> {
    let path = std::path::absolute(path).ok().filter(|_| path.is_dir())?;
    Some(path.file_name()?.to_string_lossy().into_owned())
}

fn is_recording(path: &Path) -> bool {
    ENDINGS.contains(&text::ending(path).as_str())
}
