//! Every way in which the paths of some recordings could give their classes.
//!
//! Each candidate comes with the setting that asks for it, and is worked out by the code that obeys that
//! setting. So a question offers only what the answer will really give.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::found::Found;
use super::names::{self, Kind, said};
use crate::dataset::classes::{self, key};
use crate::dataset::pattern::{Pattern, Said};
use crate::error::{Parameter, Setting};
use crate::read::options::ClassBy;

/// A name with more fields than this offers only its first and its last.
const MOST_FIELDS: usize = 8;

/// What in a path a candidate takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// The top folder.
    Folder,
    /// A whole name.
    Name,
    /// A name without its numbers and tags.
    Words,
    /// A name without its last number.
    Stem,
    /// One field of a name.
    Field,
}

#[derive(Clone)]
pub struct Candidate {
    pub setting: Setting,
    pub source: Source,
    /// One for each recording. All have a class.
    pub said: Vec<Said>,
}

impl Candidate {
    pub fn classes(&self) -> impl Iterator<Item = &str> + Clone {
        self.said.iter().filter_map(|said| said.class.as_deref())
    }

    /// The recordings of each class, in the order of their first.
    pub fn members(&self) -> Vec<Vec<usize>> {
        let mut members = HashMap::<String, Vec<usize>>::new();
        for (index, class) in self.classes().enumerate() {
            members.entry(key(class)).or_default().push(index);
        }
        let mut members: Vec<_> = members.into_values().collect();
        members.sort();
        members
    }
}

/// What each path says when it is read `by` that. `known` are a model's classes.
pub fn read_by(found: &[Found], by: ClassBy, known: &[String]) -> Vec<Said> {
    let depth = usize::from(by != ClassBy::Folder && names_are_inside(found, by, known));
    let read = |Found { path, .. }: &Found| {
        let name = &path[depth];
        let own = match by {
            // As in walk/ann/1.csv.
            ClassBy::Folder if path.len() > 2 => said(name, &path[1]),
            ClassBy::Folder | ClassBy::Name => said(name, ""),
            ClassBy::Words => said(&names::words(name), ""),
            ClassBy::First => names::first(name),
            ClassBy::Last => names::last(name),
        };
        match depth {
            0 => own,
            _ => Said {
                group: Some(path[0].clone()),
                ..own
            },
        }
    };
    let mut all: Vec<Said> = found.iter().map(read).collect();
    // A group says something only if it has several classes.
    let pairs: HashSet<_> = all.iter().map(|said| (&said.group, &said.class)).collect();
    let groups: HashSet<_> = all.iter().map(|said| &said.group).collect();
    if groups.len() < 2 || groups.len() == pairs.len() || groups.contains(&None) {
        all.iter_mut().for_each(|said| said.group = None);
    }
    all
}

/// Whether a name is what lies in a top folder. If those differ only in number, it is the folder's own.
fn names_are_inside(found: &[Found], by: ClassBy, known: &[String]) -> bool {
    let inner = found
        .iter()
        .map(|found| Some(key(&names::words(found.path.get(1)?))));
    match inner
        .collect::<Option<BTreeSet<String>>>()
        .map(Vec::from_iter)
        .as_deref()
    {
        None => false,
        Some([only]) if only.is_empty() => by != ClassBy::Words,
        Some([only]) => classes::position(known, only).is_some(),
        Some(_) => true,
    }
}

/// All candidates, the plainest first.
pub fn all(found: &[Found], known: &[String]) -> Vec<Candidate> {
    let depth = found
        .iter()
        .map(|found| found.path.len())
        .min()
        .unwrap_or(1);
    let is_inside = names_are_inside(found, ClassBy::Name, known);
    let name = |found: &Found| found.path[usize::from(is_inside)].clone();
    let mut ways = vec![
        (ClassBy::Name, Source::Name),
        (ClassBy::Words, Source::Words),
    ];
    if found.iter().all(|found| names::has_tag(&name(found))) {
        ways.reverse();
    }
    ways.extend([
        (ClassBy::First, Source::Field),
        (ClassBy::Last, Source::Field),
    ]);
    // The "take" of "pour take 1" is no part of its class.
    let rests = found
        .iter()
        .map(|found| names::first(&names::words(&name(found))).group);
    if matches!(
        Vec::from_iter(rests.collect::<BTreeSet<_>>())[..],
        [Some(_)]
    ) && found
        .iter()
        .any(|found| names::words(&name(found)) != name(found))
    {
        let place = ways.iter().position(|way| way.0 == ClassBy::Words);
        ways.insert(place.unwrap_or(0), (ClassBy::First, Source::Words));
    }
    if depth > 1 {
        ways.insert(0, (ClassBy::Folder, Source::Folder));
    }
    let by_part = ways.into_iter().map(|(by, source)| Candidate {
        setting: Parameter::ClassBy.is(by.name()),
        source,
        said: read_by(found, by, known),
    });
    let by_pattern = patterns(found, depth)
        .into_iter()
        .filter_map(|(text, source)| {
            let pattern = Pattern::new(&text).ok()?;
            let said = found.iter().map(|found| pattern.read(&found.shown));
            Some(Candidate {
                said: said.collect::<Option<_>>()?,
                setting: Parameter::Pattern.is(text),
                source,
            })
        });
    // The name of a sensor is in a file's path, but no longer in its recording's.
    let by_pattern = by_pattern.filter(|candidate| {
        let mut each = candidate.classes().zip(found);
        each.all(|(class, found)| found.path.iter().any(|name| name.contains(class)))
    });
    let is_whole = |candidate: &Candidate| candidate.classes().count() == found.len();
    by_part.chain(by_pattern).filter(is_whole).collect()
}

/// Patterns for deeper folders, and for each field of names that are all built like the first.
fn patterns(found: &[Found], depth: usize) -> Vec<(String, Source)> {
    let has_tops = found.iter().any(|other| other.path[0] != found[0].path[0]);
    let top = if has_tops { "{group}/" } else { "*/" };
    let mut patterns: Vec<_> = (2..depth)
        .map(|level| {
            (
                format!("{top}{}{{class}}/**", "*/".repeat(level - 2)),
                Source::Name,
            )
        })
        .collect();
    let deepest = found.iter().map(|found| found.path.len()).max();
    let above = match deepest {
        Some(3..) => format!("{top}**/"),
        Some(2) => top.to_owned(),
        _ => String::new(),
    };
    patterns.push((format!("{above}{{class}}"), Source::Name));

    let name = found[0].name();
    let fields = names::fields(name);
    let gap = |after: usize| &name[fields[after].place.end..fields[after + 1].place.start];
    if let [.., _, last] = &fields[..]
        && last.kind != Kind::Word
    {
        patterns.push((
            format!("{above}{{class}}{}*", gap(fields.len() - 2)),
            Source::Stem,
        ));
    }
    let is_alike = |other: &Found| {
        names::fields(other.name()).len() == fields.len()
            && names::before_tag(other.name()).is_none()
    };
    if (2..=MOST_FIELDS).contains(&fields.len()) && found.iter().all(is_alike) {
        for own in (0..fields.len()).filter(|&own| fields[own].kind != Kind::Tag) {
            let part = |index: usize| {
                let before = index.checked_sub(1).map_or("", gap);
                format!("{before}{}", if index == own { "{class}" } else { "*" })
            };
            let parts: String = (0..fields.len()).map(part).collect();
            patterns.push((format!("{above}{parts}"), Source::Field));
        }
    }
    patterns
}
