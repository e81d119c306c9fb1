//! A file's name as fields: the words, numbers and tags between its gaps. No word has a meaning here.

use std::ops::Range;

use crate::dataset::pattern::Said;

pub const GAPS: [char; 11] = ['_', '-', ' ', '.', '(', ')', '[', ']', '#', ':', ','];
/// A number with this many digits is a time or a serial number.
const TAG_DIGITS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Word,
    /// It may count takes, or be a level of something.
    Number,
    /// A date, a long number, or a jumble such as `k2f9`. It is never part of a class.
    Tag,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub place: Range<usize>,
    pub kind: Kind,
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

pub fn fields(name: &str) -> Vec<Field> {
    let is_point = |at: usize| {
        name[..at].ends_with(is_digit)
            && name[at..]
                .strip_prefix('.')
                .is_some_and(|rest| rest.starts_with(is_digit))
    };
    let gaps = name.match_indices(GAPS).map(|(at, _)| at);
    let (mut fields, mut start) = (Vec::new(), 0);
    for end in gaps.filter(|&at| !is_point(at)).chain([name.len()]) {
        let place = std::mem::replace(&mut start, end + 1)..end;
        let text = &name[place.clone()];
        let turns = text
            .as_bytes()
            .chunk_by(|a, b| a.is_ascii_alphabetic() == b.is_ascii_alphabetic());
        let kind = if text.matches(is_digit).count() >= TAG_DIGITS
            && !text.contains(char::is_alphabetic)
        {
            Kind::Tag
        } else if !text.contains(char::is_alphabetic) {
            Kind::Number
        } else if text.is_ascii()
            && text.contains(is_digit)
            && text.len() >= 4
            && turns.count() >= 3
        {
            Kind::Tag
        } else {
            Kind::Word
        };
        fields.extend((!text.is_empty()).then_some(Field { place, kind }));
    }
    // A year among three or more numbers makes them all a date.
    for run in fields.chunk_by_mut(|a, b| a.kind != Kind::Word && b.kind != Kind::Word) {
        let is_year = |field: &Field| matches!(name[field.place.clone()].parse(), Ok(1990..2100));
        if run.len() >= 3 && run.iter().any(is_year) {
            run.iter_mut().for_each(|field| field.kind = Kind::Tag);
        }
    }
    fields
}

/// What precedes the first dot, if a tag follows it. Edge Impulse names its files so.
pub fn before_tag(name: &str) -> Option<&str> {
    let (class, tag) = name.split_once('.')?;
    let is_fraction =
        class.ends_with(is_digit) && tag.len() < TAG_DIGITS && tag.chars().all(is_digit);
    (tag.contains(is_digit)
        && !is_fraction
        && !(class.ends_with(is_digit) && tag.contains(['_', '-', ' ']) && !tag.contains('.')))
    .then_some(class)
}

pub fn has_tag(name: &str) -> bool {
    before_tag(name).is_some() || fields(name).iter().any(|field| field.kind == Kind::Tag)
}

/// A name without its numbers and tags. The digits of `stir7` go too, but not those of `fan1_07`.
pub fn words(name: &str) -> String {
    match before_tag(name) {
        Some(class) => class.to_owned(),
        None if fields(name).iter().all(|field| field.kind == Kind::Word) => {
            name.trim_end_matches(is_digit).to_owned()
        }
        None => word_fields(name),
    }
}

/// The fields that are words, with their own gaps where they are neighbours.
pub fn word_fields(name: &str) -> String {
    let fields = fields(name);
    let runs = fields.split(|field| field.kind != Kind::Word);
    let runs = runs.filter_map(|run| Some(&name[run.first()?.place.start..run.last()?.place.end]));
    runs.collect::<Vec<_>>().join("_")
}

/// The first field as the class, and the other words as the group.
pub fn first(name: &str) -> Said {
    let place = fields(name)
        .first()
        .map_or(0..name.len(), |field| field.place.clone());
    said(&name[place.clone()], &word_fields(&name[place.end..]))
}

/// The last word as the class, and the words before it as the group.
pub fn last(name: &str) -> Said {
    let words = words(name);
    let start = fields(&words).last().map_or(0, |field| field.place.start);
    said(&words[start..], words[..start].trim_end_matches(GAPS))
}

pub fn said(class: &str, group: &str) -> Said {
    let some = |text: &str| (!text.trim().is_empty()).then(|| text.to_owned());
    Said {
        class: some(class),
        group: some(group),
    }
}
