//! Pieces of the reader's messages.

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
