//! Files that are replaced whole, or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use crate::error::{Parameter, Problem};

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

pub fn checksum(bytes: &[u8]) -> u32 {
    crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(bytes)
}

const STAMP: &str = "// Exporting again replaces this file only while it has the checksum ";

/// Exported source, with a last line by which a later export can tell that it has been changed.
pub fn stamped(source: String) -> Vec<u8> {
    format!("{source}{STAMP}{:08x}.\n", checksum(source.as_bytes())).into_bytes()
}

/// Whether a file that was [`stamped`] has been changed since, in more than its line endings.
fn is_edited(path: &Path) -> bool {
    let text = fs::read_to_string(path)
        .unwrap_or_default()
        .replace("\r\n", "\n");
    text.rsplit_once(STAMP)
        .is_some_and(|(source, _)| stamped(source.into()) != text.as_bytes())
}

/// What `mfld` writes. Such a file may be replaced by another of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Model,
    Plot,
    Export,
    ParityTable,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Model => "a model",
            Self::Plot => "a plot",
            Self::Export => "an exported model",
            Self::ParityTable => "a table of a parity",
        }
    }

    /// Whether a file that starts with `head` is one.
    fn starts(self, head: &[u8]) -> bool {
        let has = |words: &[u8]| head.windows(words.len()).any(|window| window == words);
        match self {
            Self::Model => head.starts_with(b"MFLD") && head.contains(&0),
            Self::Plot => head.starts_with(b"<svg width="),
            Self::Export => {
                has(b" classes, written by mfld ") || has(b" outputs, written by mfld ")
            }
            Self::ParityTable => {
                head.starts_with(b"z1,")
                    && head
                        .iter()
                        .all(|byte| b"z0123456789,.-+elab\n".contains(byte))
            }
        }
    }
}

/// Finds out before a long run that its result can be saved, and would lose nothing. Unless
/// `is_forced`, a file that is there must be of its `kind`. It may never be one of `inputs`, or lie in one.
pub fn check_target<'a>(
    path: &Path,
    kind: Kind,
    is_forced: bool,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    let (name, target) = (path.display(), check_writable(path)?);
    let head = head(&target).with_context(|| format!("cannot read {name}"))?;
    let is_own = head.is_empty() || kind.starts(&head);
    for input in inputs.into_iter().filter_map(|input| resolve(input).ok()) {
        let is_within = || {
            let entries = fs::read_dir(&input).into_iter().flatten().flatten();
            entries
                .filter_map(|entry| resolve(&entry.path()).ok())
                .any(|entry| entry == target)
        };
        ensure!(
            input != target && (is_own || !is_within()),
            "{name} is also used for something else here; write to another file"
        );
    }
    ensure!(
        is_forced || kind != Kind::Export || !is_edited(&target),
        Problem::new(format!(
            "{name} has been changed since it was exported, and would be lost"
        ))
        .advise("write to another file")
        .give(Parameter::Force)
    );
    ensure!(
        is_own || is_forced,
        Problem::new(format!(
            "{name} is not {} from mfld, and would be lost",
            kind.name()
        ))
        .advise("write to another file")
        .give(Parameter::Force)
    );
    Ok(())
}

/// Finds out that `path` can be saved, and returns the file that it names.
pub fn check_writable(path: &Path) -> Result<PathBuf> {
    let found = temporary_beside(path).with_context(|| format!("cannot write {}", path.display()));
    Ok(found?.1)
}

/// Enough of a file to tell its kind, or nothing if there is no such file.
fn head(path: &Path) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    if path.exists() {
        File::open(path)?.take(256).read_to_end(&mut head)?;
    }
    Ok(head)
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
