//! The options that settle what a file leaves open.

use clap::{Args, ValueEnum};
use encoding_rs::Encoding;

/// How to read a data file. The default works everything out from the file.
#[derive(Args, Clone, Debug, Default)]
#[command(about = None, long_about = None)]
pub struct ReadOptions {
    /// The column of classes, by name or number [default: label, class or target, else the last]
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    pub label: Option<String>,

    /// Leave a column out, by name or number (may be repeated)
    #[arg(long, value_name = "COLUMN", help_heading = HEADING)]
    pub ignore: Vec<String>,

    /// Train on numeric row counters, ids and timestamps too
    #[arg(long, help_heading = HEADING)]
    pub keep_ids: bool,

    /// The character between cells, or "tab" or "space" [default: detected]
    #[arg(long, value_name = "CHAR", value_parser = delimiter, help_heading = HEADING)]
    pub delimiter: Option<u8>,

    /// The decimal mark [default: detected]
    #[arg(long, value_name = "MARK", help_heading = HEADING)]
    pub decimal: Option<Decimal>,

    /// Whether a row names the columns [default: detected]
    #[arg(long, help_heading = HEADING)]
    pub header: Option<Header>,

    /// The text encoding, such as utf-16le or windows-1252 [default: detected]
    #[arg(long, value_name = "NAME", value_parser = encoding, help_heading = HEADING)]
    pub encoding: Option<&'static Encoding>,
}

const HEADING: &str = "Reading data";

/// The mark between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Decimal {
    #[value(alias = ".")]
    Point,
    #[value(alias = ",")]
    Comma,
}

/// Whether a file has a row of column names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Header {
    Yes,
    No,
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
