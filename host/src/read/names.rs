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

/// The lower-case words of a name such as "Time (ms)", "sample_id" or "rowNumber".
pub fn words(name: &str) -> Vec<String> {
    if name.starts_with("Unnamed: ") {
        return vec!["unnamed".to_owned()];
    }
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    let words = spaced
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}
