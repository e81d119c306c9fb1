//! Models on disk, where an unfinished one never takes a finished one's place.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mfld::Error;

use super::ModelFile;
use super::file::MAX_FILE_BYTES;
use crate::error::{Parameter, Problem};
use crate::output::files;

impl ModelFile {
    /// Opens a model that a user has named, with a note if it is unfinished.
    pub fn open(path: &Path) -> Result<Self> {
        let model = read(path).with_context(|| path.display().to_string())?;
        let (name, header) = (path.display(), model.weights.header);
        if model.is_pending() {
            log::info!(
                "{name} is unfinished: it has not learned all that it was taught, which `mfld device train` does"
            );
        } else if !model.is_finished() {
            let (step, steps) = (header.step, header.settings.steps);
            Problem::new(format!(
                "{name} is unfinished: its training stopped at step {step} of {steps}"
            ))
            .advise_with("go on with `mfld train` and", Parameter::Resume.is(&name))
            .note();
        }
        Ok(model)
    }

    /// Saves it as [`save`] does.
    pub fn save(&self, path: &Path) -> Result<PathBuf> {
        save(path, &self.to_bytes()?, self.is_finished())
    }
}

/// Saves a model at `path` or, if it is unfinished and would replace anything but another such, beside
/// it. Returns where.
pub fn save(path: &Path, bytes: &[u8], is_finished: bool) -> Result<PathBuf> {
    let is_free = |path: &Path| {
        path.metadata().map_or(true, |file| file.len() == 0)
            || read(path).is_ok_and(|old| !old.is_finished())
    };
    let mut place = path.to_owned();
    while !is_finished && !is_free(&place) {
        place.add_extension("unfinished");
    }
    if place != path {
        log::info!(
            "the new model is unfinished, so {} stays as it was",
            path.display()
        );
    }
    files::save(&place, bytes).map(|()| place)
}

fn read(path: &Path) -> Result<ModelFile> {
    let file = File::open(path)?;
    ensure!(file.metadata()?.len() <= MAX_FILE_BYTES, Error::NotAModel);
    let mut bytes = Vec::new();
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
    ModelFile::from_bytes(&bytes)
}
