//! A folder of files that are exported together.
//!
//! A list in it has each file's checksum, so the next export knows which files are as it left them. It replaces
//! or removes only those.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path};

use anyhow::{Context, Result, ensure};

use super::files::{self, checksum};
use crate::error::{Parameter, Problem};

const LIST: &str = ".mfld-export.json";

/// By their paths in the folder.
#[derive(Default)]
pub struct Files(BTreeMap<String, File>);

struct File {
    bytes: Vec<u8>,
    is_example: bool,
}

impl Files {
    /// One that goes with the others, so that an export stops if the user has changed it.
    pub fn add(&mut self, path: impl Into<String>, bytes: impl Into<Vec<u8>>) {
        self.0.insert(
            path.into(),
            File {
                bytes: bytes.into(),
                is_example: false,
            },
        );
    }

    /// One that users are meant to change, and that then stays as they have it.
    pub fn add_example(&mut self, path: impl Into<String>, bytes: impl Into<Vec<u8>>) {
        self.0.insert(
            path.into(),
            File {
                bytes: bytes.into(),
                is_example: true,
            },
        );
    }

    /// Writes them all or, if that would lose a change and is not `forced`, none.
    pub fn write(mut self, folder: &Path, is_forced: bool) -> Result<()> {
        check(folder, is_forced)?;
        let old = listed(folder).unwrap_or_default();
        let found = |path: &str| {
            fs::read(folder.join(path))
                .ok()
                .map(|bytes| checksum(&bytes))
        };
        let mut list: BTreeMap<String, u32> = (self.0.iter())
            .map(|(path, file)| (path.clone(), checksum(&file.bytes)))
            .collect();
        let is_changed = |path: &str| {
            found(path)
                .is_some_and(|own| old.get(path) != Some(&own) && list.get(path) != Some(&own))
        };
        let changed: Vec<String> = self
            .0
            .keys()
            .filter(|path| !is_forced && is_changed(path))
            .cloned()
            .collect();
        if let Some(path) = changed.iter().find(|path| !self.0[*path].is_example) {
            let problem = Problem::new(format!(
                "{} has been changed since it was exported, and would be lost",
                folder.join(path).display()
            ));
            return Err(problem
                .advise("write to a new folder")
                .give(Parameter::Force)
                .into());
        }
        let stale: Vec<&String> = old
            .keys()
            .filter(|path| !list.contains_key(*path) && !is_changed(path))
            .collect();
        for path in changed {
            log::info!(
                "{} has been changed, and stays as it is",
                folder.join(&path).display()
            );
            self.0.remove(&path);
            list.remove(&path);
        }
        for (path, file) in &self.0 {
            let path = folder.join(path);
            fs::create_dir_all(path.parent().unwrap_or(folder))
                .with_context(|| format!("cannot write {}", path.display()))?;
            files::save(&path, &file.bytes)?;
        }
        for path in stale {
            // Its folders go too, as far as they are empty.
            _ = fs::remove_file(folder.join(path));
            _ = Path::new(path)
                .ancestors()
                .skip(1)
                .try_for_each(|parent| fs::remove_dir(folder.join(parent)));
        }
        files::save(&folder.join(LIST), &serde_json::to_vec_pretty(&list)?)
    }
}

/// Refuses a folder that holds anything but an export, unless `is_forced`.
pub fn check(folder: &Path, is_forced: bool) -> Result<()> {
    let name = folder.display();
    if !folder.exists() {
        return Ok(());
    }
    let mut entries = fs::read_dir(folder).with_context(|| format!("{name} is not a folder"))?;
    ensure!(
        is_forced || listed(folder).is_some() || entries.next().is_none(),
        Problem::new(format!(
            "{name} is not a library from mfld that lists its files, and they could be lost"
        ))
        .advise("write to a new folder")
        .give(Parameter::Force)
    );
    Ok(())
}

/// The checksums of the last export's files, as far as those lie in the folder.
fn listed(folder: &Path) -> Option<BTreeMap<String, u32>> {
    let mut list: BTreeMap<String, u32> =
        serde_json::from_slice(&fs::read(folder.join(LIST)).ok()?).ok()?;
    list.retain(|path, _| {
        Path::new(path)
            .components()
            .all(|part| matches!(part, Component::Normal(_)))
    });
    Some(list)
}
