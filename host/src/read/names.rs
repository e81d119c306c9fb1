//! Names as people spell them: case and spacing say nothing.

/// A name with each run of white space as one space.
pub fn tidy(name: &str) -> String {
    let words = name
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// What is left of a name without its case and spacing.
pub fn fold(name: &str) -> String {
    let letters = name
        .chars()
        .filter(|c| !c.is_whitespace() && !c.is_control());
    letters.flat_map(char::to_lowercase).collect()
}

/// The names that mark a column as the label.
pub const LABEL_NAMES: [&str; 3] = ["label", "class", "target"];
