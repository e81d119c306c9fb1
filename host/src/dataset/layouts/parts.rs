//! A file's name as words, and the numbers and tags between them.

use crate::dataset::table::groups;

/// Words that count takes.
const TAKES: [&str; 9] = [
    "take",
    "trial",
    "sample",
    "rec",
    "recording",
    "rep",
    "no",
    "copy",
    "data",
];
const GAPS: [char; 4] = ['_', '-', ' ', '.'];

/// Edge Impulse names a file by its label, a dot, and a tag.
pub fn before_tag(stem: &str) -> &str {
    let is_digit = |c: char| c.is_ascii_digit();
    match stem.split_once('.') {
        Some((class, tag))
            if tag.contains(is_digit)
                && !(class.ends_with(is_digit) && tag.starts_with(is_digit)) =>
        {
            class
        }
        _ => stem,
    }
}

/// A name's words. A number that starts it stays if it is followed by another, as in `3_ann_12`.
pub fn without_numbers(stem: &str) -> String {
    let parts = parts(stem);
    let leads = matches!(parts[..], [first, word, .., last] if !first.is_word && word.is_word && !last.is_word);
    let kept: Vec<&Part> = parts
        .iter()
        .enumerate()
        .filter(|(index, part)| part.is_word || (leads && *index == 0))
        .map(|(_, part)| part)
        .collect();
    match kept[..] {
        _ if kept.len() == parts.len() => stem.into(),
        [first, .., last]
            if parts
                .iter()
                .all(|part| part.is_word || part.end <= first.end || part.start >= last.end) =>
        {
            stem[first.start..last.end].into()
        }
        _ => kept
            .iter()
            .map(|part| &stem[part.start..part.end])
            .collect::<Vec<_>>()
            .join("_"),
    }
}

pub fn without_last_number(stem: &str) -> String {
    match parts(stem)[..] {
        [.., before, last] if !last.is_word => stem[..before.end].into(),
        _ => stem.into(),
    }
}

pub fn last_number(stem: &str) -> &str {
    parts(stem)
        .iter()
        .rfind(|part| !part.is_word)
        .map_or("", |part| &stem[part.start..part.end])
}

/// A word, or else a number or a tag.
#[derive(Clone, Copy)]
pub struct Part {
    pub start: usize,
    pub end: usize,
    pub is_word: bool,
}

pub fn parts(stem: &str) -> Vec<Part> {
    let (mut parts, mut end, is_digit) = (Vec::<Part>::new(), 0, |c: char| c.is_ascii_digit());
    for piece in stem.split_inclusive(|c| GAPS.contains(&c) || "()[]#:,".contains(c)) {
        let (start, text) = (
            end,
            piece.trim_end_matches(|c| GAPS.contains(&c) || "()[]#:,".contains(c)),
        );
        end += piece.len();
        let turns = text
            .as_bytes()
            .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
            .count();
        let word = text.trim_end_matches(is_digit).to_lowercase();
        let is_take = word.len() < text.len() && TAKES.contains(&word.as_str());
        let part = Part {
            start,
            end: start + text.len(),
            is_word: !word.is_empty() && !is_take && (turns < 3 || text.len() < 4),
        };
        let count = parts.len();
        match parts
            .last_mut()
            .map(|last| (stem[last.start..last.end].to_lowercase(), last))
        {
            _ if text.is_empty() => {}
            Some((before, last)) if word.is_empty() && groups::is_source_word(&before) => {
                last.end = part.end
            }
            Some((before, last))
                if word.is_empty() && count > 1 && TAKES.contains(&before.as_str()) =>
            {
                last.is_word = false;
                parts.push(part);
            }
            _ => parts.push(part),
        }
    }
    // The number in stir7 is its take's, but not the one in fan1_07.
    if let Some(&last) = parts
        .last()
        .filter(|_| parts.iter().all(|part| part.is_word))
    {
        let text = &stem[last.start..last.end];
        let cut = last.start + text.trim_end_matches(is_digit).len();
        if cut < last.end && (parts.len() == 1 || !groups::is_source(text)) {
            parts.splice(
                parts.len() - 1..,
                [
                    Part { end: cut, ..last },
                    Part {
                        start: cut,
                        is_word: false,
                        ..last
                    },
                ],
            );
        }
    }
    parts
}

/// Whether a name has a part such as `subject3`.
pub fn names_a_person(stem: &str) -> bool {
    groups::is_source(stem)
        || parts(stem)
            .iter()
            .any(|part| groups::is_source(&stem[part.start..part.end]))
}
