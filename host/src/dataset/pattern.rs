//! A user's account of where class and group lie in a path, such as `{group}/{class}_*.csv`.
//!
//! `{class}`, `{group}` and `*` each stand for part of one name, and `**` for any folders. Where a name
//! could be parted in several ways, the class takes as much as it can.

use std::path::Path;

use anyhow::{Result, bail};
use regex::Regex;

use crate::error::{Parameter, Problem};

/// What each placeholder stands for. The longer of two that start alike comes first.
const PLACEHOLDERS: [(&str, &str); 5] = [
    ("{class}", "([^/]+)"),
    ("{group}", "([^/]+?)"),
    ("**/", "(?:.*/)?"),
    ("**", ".*"),
    ("*", "[^/]*?"),
];

pub struct Pattern {
    regex: Regex,
    /// Whether each capture is of the class, and not of the group.
    is_class: Vec<bool>,
}

/// What a path says of a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Said {
    pub class: Option<String>,
    pub group: Option<String>,
}

impl Pattern {
    pub fn new(pattern: &str) -> Result<Self> {
        let pattern = pattern.replace('\\', "/");
        let (mut rest, mut source) = (pattern.trim_start_matches("./"), String::from("(?i)^"));
        let mut is_class = Vec::new();
        while let Some(letter) = rest.chars().next() {
            let found = PLACEHOLDERS.iter().find(|(name, _)| rest.starts_with(name));
            let length = match found {
                Some(&(name, meaning)) => {
                    source += meaning;
                    is_class.extend(name.starts_with('{').then_some(name == "{class}"));
                    name.len()
                }
                None if letter == '{' => bail!(
                    Problem::about(Parameter::Pattern, "has braces around an unknown word")
                        .advise("write {class} or {group}, and * for any other part")
                ),
                None => {
                    source += &regex::escape(&letter.to_string());
                    letter.len_utf8()
                }
            };
            rest = &rest[length..];
        }
        let regex = Regex::new(&(source + "$"))?;
        Ok(Self { regex, is_class })
    }

    /// What `path` says, if it fits with its ending or without. Several parts of one kind are joined.
    pub fn read(&self, path: &str) -> Option<Said> {
        let ending = Path::new(path).extension().map_or(0, |end| end.len() + 1);
        let bare = &path[..path.len() - ending];
        let found = (self.regex.captures(bare)).or_else(|| self.regex.captures(path))?;
        let joined = |of_class: bool| {
            let parts = found.iter().skip(1).zip(&self.is_class);
            let own = parts.filter_map(|(part, &is_class)| part.filter(|_| is_class == of_class));
            let own: Vec<&str> = own.map(|part| part.as_str()).collect();
            (!own.is_empty()).then(|| own.join("_"))
        };
        Some(Said {
            class: joined(true),
            group: joined(false),
        })
    }
}
