//! Where results go: standard output, progress on a terminal, and files that are replaced whole.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use tempfile::NamedTempFile;

/// Prints a result. Unlike `println!`, it does not panic when the reader has gone.
pub fn print(text: &str) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", text.trim_end())?)
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(&serde_json::to_string(value)?)
}

pub fn note(text: &str) {
    eprintln!("note: {text}");
}

/// A name from a user's file, with no control characters that could act on a terminal.
pub fn printable(name: &str) -> String {
    name.chars()
        .map(|c| {
            if c.is_control() {
                c.escape_default().to_string()
            } else {
                c.to_string()
            }
        })
        .collect()
}

/// A bar on standard error, which is drawn only on a terminal and clears itself.
pub fn progress(title: &str, len: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} {wide_bar} {pos}/{len} {msg} {eta} left");
    ProgressBar::new(len)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_prefix(title.to_owned())
        .with_finish(ProgressFinish::AndClear)
}

/// Replaces `path` in one move, so that it never holds part of `bytes`.
pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        let (mut file, target) = temporary_beside(path)?;
        file.write_all(bytes)?;
        if let Ok(old) = fs::metadata(&target) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file().sync_all()?;
        file.persist(target).map_err(|failure| failure.error)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Finds out before a long run that its result can be saved, and would replace none of `inputs`.
pub fn check_target<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let (_, target) =
        temporary_beside(path).with_context(|| format!("cannot write {}", path.display()))?;
    for input in inputs {
        let same = resolve(input).is_ok_and(|input| input == target);
        ensure!(
            !same,
            "{} is also used for something else here; write to another file",
            path.display()
        );
    }
    Ok(())
}

fn temporary_beside(path: &Path) -> Result<(NamedTempFile, PathBuf)> {
    let target = resolve(path)?;
    ensure!(
        !target.exists() || target.is_file(),
        "it is not an ordinary file"
    );
    let mut builder = tempfile::Builder::new();
    // The mode that any new file would get, rather than a temporary file's private one.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let file = builder.tempfile_in(target.parent().unwrap_or(&target));
    Ok((file.map_err(|error| io::Error::from(error.kind()))?, target))
}

/// The file that `path` names once links are followed, whether or not it exists yet.
fn resolve(path: &Path) -> Result<PathBuf> {
    if path.exists() {
        return Ok(path.canonicalize()?);
    }
    let path = std::path::absolute(path)?;
    let (folder, name) = path
        .parent()
        .zip(path.file_name())
        .context("it is not a file's name")?;
    Ok(folder
        .canonicalize()
        .context("its folder does not exist")?
        .join(name))
}
