//! Users' text in messages and in files, where it must stay text.

use std::borrow::Cow;

/// Users' text in a message: quoted, on one line, and short.
pub fn quoted(text: &str) -> String {
    const SHOWN: usize = 40;
    let shown = text
        .chars()
        .take(SHOWN)
        .map(|c| if c.is_control() { ' ' } else { c });
    let rest = if text.chars().nth(SHOWN).is_some() {
        "…"
    } else {
        ""
    };
    format!("\"{}{rest}\"", shown.collect::<String>())
}

/// The first few names, quoted, and how many more there are.
pub fn listed<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<_> = names
        .by_ref()
        .take(6)
        .map(|name| quoted(name.as_ref()))
        .collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// "1 row" or "2 rows".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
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

/// A name as a CSV cell that a spreadsheet shows as text, and does not run as a formula.
///
/// Plain numbers such as `-1` stay as they are. Quoting is the CSV writer's job.
pub fn csv_text(name: &str) -> Cow<'_, str> {
    let formula =
        name.starts_with(['\t', '\r']) || name.trim_start().starts_with(['=', '+', '-', '@']);
    if formula && !name.parse().is_ok_and(f64::is_finite) {
        Cow::Owned(format!("'{name}"))
    } else {
        Cow::Borrowed(name)
    }
}
