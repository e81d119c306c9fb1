//! Formats that are not read, and the way round each.

use std::path::Path;

use anyhow::{Result, bail};

use super::text;

const AS_WAV: &str = "convert it to WAV, as with `ffmpeg -i FILE take.wav`";
const BY_PANDAS: &str = "load it with pandas, and save it with `to_csv`";
const ARFF: (&str, &str) = (
    "an ARFF file",
    "keep the lines after @data as a CSV file, or save it as CSV from Weka",
);
const TS: (&str, &str) = (
    "in sktime's .ts format",
    "load it with sktime or aeon, and save each class as a CSV file with a row a reading and a blank line after each example",
);

/// Endings, what such a file is, and what to do with it.
const FORMATS: &[(&[&str], (&str, &str))] = &[
    (&["arff"], ARFF),
    (&["ts"], TS),
    (
        &["mat"],
        (
            "a MATLAB .mat file",
            "save its array as CSV, with `writematrix`, or with SciPy's `loadmat` and NumPy's `savetxt`",
        ),
    ),
    (
        &["npy", "npz"],
        (
            "a NumPy .npy or .npz file",
            "save its array as CSV, with `numpy.savetxt`",
        ),
    ),
    (
        &["xls", "xlsb", "ods", "numbers"],
        ("a workbook that is not .xlsx", "save it as .xlsx or CSV"),
    ),
    (&["parquet"], ("a Parquet file", BY_PANDAS)),
    (&["h5", "hdf5"], ("an HDF5 file", BY_PANDAS)),
    (&["pkl", "pickle"], ("a Python pickle", BY_PANDAS)),
    (
        &["mp3", "m4a", "aac", "ogg", "opus", "flac"],
        ("compressed sound", AS_WAV),
    ),
    (
        &["zip", "gz", "bz2", "xz", "7z", "rar", "tar", "tgz"],
        ("a compressed archive", "unpack it first"),
    ),
];

/// Refuses a file by its ending.
pub fn refuse(path: &Path) -> Result<()> {
    let ending = text::ending(path);
    let format = FORMATS
        .iter()
        .find(|(endings, _)| endings.contains(&ending.as_str()));
    format.map_or(Ok(()), |(_, format)| refusal(&text::name(path), *format))
}

/// Refuses text by its first lines, whatever its file is called.
pub fn refuse_text(name: &str, text: &str) -> Result<()> {
    let first = text
        .lines()
        .map(str::trim)
        .find(|line| !line.is_empty() && !line.starts_with(['%', '#']));
    match first
        .and_then(|line| line.split_whitespace().next())
        .map(str::to_lowercase)
        .as_deref()
    {
        Some("@relation") => refusal(name, ARFF),
        Some("@problemname") => refusal(name, TS),
        _ => Ok(()),
    }
}

fn refusal(name: &str, (what, remedy): (&str, &str)) -> Result<()> {
    bail!("{name} is {what}, which mfld does not read; {remedy}")
}
