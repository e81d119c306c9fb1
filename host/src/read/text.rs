//! From a path to text whose lines end in LF.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::limits::MAX_FILE_BYTES;
use crate::error::{Parameter, Problem};

/// What messages call the file.
pub fn name(path: &Path) -> String {
    if path == "-" {
        "standard input".to_owned()
    } else {
        path.display().to_string()
    }
}

/// What follows the last dot of a file's name, in lower case.
pub fn ending(path: &Path) -> String {
    path.extension().map_or(String::new(), |ending| {
        ending.to_string_lossy().to_lowercase()
    })
}

/// The text of a file, or of standard input for `-`, and the encoding that it was read in.
pub fn read(
    path: &Path,
    encoding: Option<&'static Encoding>,
) -> Result<(String, &'static Encoding)> {
    let name = name(path);
    ensure!(
        path == "-" || !path.is_dir(),
        "{name} is a folder; give a table file"
    );
    let bytes = bytes(path)?;
    let (text, encoding, malformed) = encoding.unwrap_or_else(|| guess(&bytes)).decode(&bytes);
    // DOS tools end a file with Ctrl-Z, and loggers pad theirs with zeros.
    let text = text.trim_end_matches(['\u{1a}', '\0']);
    if let Some((before, _)) = text.split_once('\0') {
        bail!(
            Problem::new(format!(
                "{name}, line {}: a zero byte is not text",
                before.split('\n').count()
            ))
            .advise("remove it")
            .advise("name a workbook .xlsx")
            .give(Parameter::Encoding.is("utf-16le"))
            .outcome("if the file is UTF-16")
        );
    }
    ensure!(
        !malformed,
        Problem::new(format!("{name} is not valid {} text", encoding.name()))
            .advise_with("name its encoding with", Parameter::Encoding)
    );
    // Serial logs keep the terminal's colour codes.
    let text = if text.contains('\u{1b}') {
        console::strip_ansi_codes(text)
    } else {
        text.into()
    };
    let text = composed(&text);
    if !text.contains('\r') {
        return Ok((text.into_owned(), encoding));
    }
    // CR CR LF is what a CRLF becomes when Windows writes it in text mode.
    let text = text.replace("\r\r\n", "\n").replace("\r\n", "\n");
    Ok((text.replace('\r', "\n"), encoding))
}

/// Text with each accented letter as one character. macOS stores the accent apart.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) {
        text.into()
    } else {
        text.nfc().collect()
    }
}

/// A whole file, or standard input for `-`.
pub fn bytes(path: &Path) -> Result<Vec<u8>> {
    bytes_within_limit(path).map_err(|error| anyhow!("cannot read {}: {error}", name(path)))
}

fn bytes_within_limit(path: &Path) -> Result<Vec<u8>> {
    let within_limit = |size: u64| {
        ensure!(
            size <= MAX_FILE_BYTES,
            "it is over the limit of {} GiB; use a sample of its rows",
            MAX_FILE_BYTES >> 30
        );
        Ok(())
    };
    let source: Box<dyn Read> = if path == "-" {
        Box::new(io::stdin())
    } else {
        let file = File::open(path)?;
        within_limit(file.metadata()?.len())?;
        Box::new(file)
    };
    let mut bytes = Vec::new();
    source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    within_limit(bytes.len() as u64)?;
    Ok(bytes)
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow)
}
