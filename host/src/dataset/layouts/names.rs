//! The class in a file's name: `stir`, `stir_01`, `stir.k2f9` or `Ann_stirring`, but all of `speed_1`.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};

use super::parts::{Part, before_tag, last_number, parts, without_last_number, without_numbers};
use super::vocabulary::{is_activity, is_qualifier, mostly};
use crate::dataset::classes::{key, position};
use crate::dataset::table::groups;
use crate::output::text::{listed, quoted};
use crate::read::options::ClassBy;

/// So many numbered files of one name are takes, whatever their numbers are.
const MANY_TAKES: usize = 5;

pub struct Named {
    pub class: String,
    /// Who made it, if the name says.
    pub person: Option<String>,
}

/// The class of each of `stems`. Those that are `known` keep their names. If the set `may_grow`, all the
/// rest may be takes of one new class.
pub fn classes(
    folder: &str,
    stems: &[&str],
    by: Option<ClassBy>,
    known: &[String],
    may_grow: bool,
) -> Result<Vec<Named>> {
    let each =
        |read: &dyn Fn(&str) -> Named| stems.iter().map(|stem| read(stem)).collect::<Vec<_>>();
    match by {
        Some(ClassBy::Name | ClassBy::Folder) => return Ok(each(&|stem| plain(stem.into()))),
        Some(ClassBy::Words) => return Ok(each(&|stem| plain(without_numbers(stem)))),
        Some(ClassBy::First) => return Ok(each(&first_part)),
        Some(ClassBy::Last) => return Ok(each(&|stem| last_part(&without_numbers(stem)))),
        None => {}
    }
    let is_known = |class: &str| position(known, class).is_some();
    let recognised = |stem: &str| {
        let readings = [
            stem.into(),
            before_tag(stem).into(),
            without_last_number(stem),
            without_numbers(stem),
        ];
        readings.into_iter().find(|class: &String| is_known(class))
    };
    let new: Vec<&str> = stems
        .iter()
        .copied()
        .filter(|stem| recognised(stem).is_none())
        .collect();
    if !known.is_empty() && new.len() == stems.len() {
        // One person's files have nothing to tell that person's name from a class by, but the model.
        let parts: [&dyn Fn(&str) -> Named; 4] = [
            &first_part,
            &|stem| last_part(&without_numbers(stem)),
            &|stem| swapped(first_part(&without_numbers(stem))),
            &|stem| swapped(last_part(&without_numbers(stem))),
        ];
        let is_right = |named: &Vec<Named>| {
            let people: BTreeSet<_> = named
                .iter()
                .map(|named| named.person.as_deref().unwrap_or(""))
                .collect();
            let count = named.iter().filter(|named| is_known(&named.class)).count();
            let is_one_persons = people.len() == 1 && count > 0 && may_grow;
            // A lone `slow_wave` is a new class, and a lone `1_ann_7` or `Ann_wave` is not.
            let is_marked = stems.len() > 1
                || stems[0].contains(|c: char| c.is_ascii_digit() || c.is_uppercase());
            (count == named.len() || is_one_persons)
                && is_marked
                && !people.into_iter().any(is_qualifier)
        };
        if let Some(named) = parts.into_iter().map(each).find(is_right) {
            return Ok(named);
        }
    }
    // Beside the model's `gear_1`, the 2 of `gear_2` is part of its class.
    let is_numbered = |base: &str| {
        known
            .iter()
            .any(|class| key(&without_numbers(class)) == key(base))
    };
    let may_be_one = |base: &str| (may_grow || new.len() < stems.len()) && !is_numbered(base);
    let mut found = by_person(folder, takes(folder, &new, &may_be_one)?)?.into_iter();
    Ok(stems
        .iter()
        .filter_map(|stem| recognised(stem).map(plain).or_else(|| found.next()))
        .collect())
}

/// Each name without the number or tag of its take, if the files are takes.
fn takes(folder: &str, stems: &[&str], may_be_one: &dyn Fn(&str) -> bool) -> Result<Vec<String>> {
    // A tag may happen to have no digit.
    let are_tagged = mostly(stems, |stem| before_tag(stem) != stem);
    let untagged = |stem: &str| {
        stem.split('.')
            .next()
            .filter(|_| are_tagged)
            .unwrap_or(before_tag(stem))
            .to_owned()
    };
    // In `speed_1_07` beside `idle_07`, only the last number counts takes.
    let depth = |stem: &&str| {
        let is_number = |part: &Part| {
            !part.is_word && stem[part.start..part.end].contains(|c: char| c.is_ascii_digit())
        };
        parts(stem).into_iter().filter(is_number).count()
    };
    let is_uneven = stems.iter().map(depth).collect::<BTreeSet<_>>() == BTreeSet::from([1, 2]);
    let bare = |stem: &str| {
        if is_uneven {
            without_last_number(stem)
        } else {
            without_numbers(stem)
        }
    };
    let readings: [&dyn Fn(&str) -> String; 3] = [&untagged, &bare, &without_last_number];
    let distinct = stems
        .iter()
        .map(|stem| key(stem))
        .collect::<BTreeSet<_>>()
        .len();
    for (index, read) in readings.into_iter().enumerate() {
        let mut bases = BTreeMap::<String, Vec<&str>>::new();
        stems
            .iter()
            .for_each(|stem| bases.entry(key(&read(stem))).or_default().push(stem));
        let several: Vec<&Vec<&str>> = bases.values().filter(|files| files.len() > 1).collect();
        let is_padded =
            |stem: &&str| last_number(stem).len() > 1 && last_number(stem).starts_with('0');
        let is_marked = stems
            .iter()
            .all(|stem| read(stem) != *stem && (index == 0 || is_padded(stem)));
        let may_be_one = stems.iter().all(|stem| may_be_one(&read(stem)));
        if bases.contains_key("")
            || (bases.len() == distinct && !(is_marked && may_be_one))
            || (bases.len() == 1 && !may_be_one)
        {
            continue;
        }
        let is_copy = |files: &&Vec<&str>| files.iter().any(|stem| read(stem) == *stem);
        let are_takes = match several[..] {
            _ if index == 0 || several.iter().all(is_copy) => true,
            // One numbered name among plain ones is a setting, as in idle, speed_1 and speed_2.
            [_] if bases.len() > 1 && stems.iter().all(|stem| read(stem) != *stem) => true,
            [only]
                if bases.len() > 1
                    && only.len() < 2 * MANY_TAKES
                    && !only.iter().any(is_padded) =>
            {
                continue;
            }
            [only] => only.len() >= MANY_TAKES || only.iter().any(is_padded),
            _ => several.iter().all(|files| counts(files)),
        };
        if !are_takes {
            bail!(
                "{folder}: {} could be classes, or takes of {}; give --class-by name or --class-by words",
                listed(several[0]),
                quoted(&read(several[0][0]))
            );
        }
        return Ok(stems.iter().map(|stem| read(stem)).collect());
    }
    Ok(stems.iter().map(|&stem| stem.into()).collect())
}

/// Whether the files' numbers count them, or are dates or tags. 7, 14 and 21 are sizes of something.
fn counts(files: &[&str]) -> bool {
    let mut numbers: Vec<Option<u16>> = files
        .iter()
        .map(|stem| last_number(stem).parse().ok())
        .collect();
    numbers.sort();
    let has_several = |stem: &&str| parts(stem).iter().filter(|part| !part.is_word).count() > 1;
    files.len() >= MANY_TAKES
        || files.iter().any(has_several)
        || numbers.contains(&None)
        || numbers.windows(2).any(|pair| {
            pair[0]
                .zip(pair[1])
                .is_some_and(|(low, high)| high - low <= 1)
        })
}

/// Where every word comes with every other, one of the two may be who made the recording.
fn by_person(folder: &str, names: Vec<String>) -> Result<Vec<Named>> {
    let distinct: BTreeSet<&String> = names.iter().collect();
    let cuts: [&dyn Fn(&str) -> Named; 2] = [&first_part, &|name| swapped(last_part(name))];
    for cut in cuts {
        let pairs: Option<Vec<(String, String)>> = distinct
            .iter()
            .map(|name| cut(name))
            .map(|named| Some((named.class, named.person?)))
            .collect();
        let (lefts, rights): (BTreeSet<String>, BTreeSet<String>) =
            pairs.into_iter().flatten().unzip();
        let [lefts, rights] = [lefts, rights].map(Vec::from_iter);
        let is_grid = lefts.len().min(rights.len()) > 1
            && 5 * distinct.len() >= 4 * lefts.len() * rights.len();
        // Not everyone need have done everything.
        let is_partial =
            lefts.len().min(rights.len()) > 1 && distinct.len() > lefts.len().max(rights.len());
        let is_qualified = |side: &[String]| {
            mostly(side, |part| {
                is_qualifier(part) || part.parse::<f64>().is_ok()
            })
        };
        let are_people = |side: &[String], other: &[String]| {
            let is_capital = |part: &str| {
                part.starts_with(char::is_uppercase) && part.chars().skip(1).all(char::is_lowercase)
            };
            let is_proper = side.iter().all(|part| is_capital(part))
                && !other
                    .iter()
                    .any(|part| part.starts_with(char::is_uppercase));
            mostly(side, groups::is_source)
                || (!is_qualified(side)
                    && !mostly(side, is_activity)
                    && (mostly(other, is_activity) || (is_proper && !mostly(other, is_qualifier))))
        };
        match (are_people(&lefts, &rights), are_people(&rights, &lefts)) {
            _ if !is_grid && !is_partial => {}
            (true, false) => return Ok(names.iter().map(|name| swapped(cut(name))).collect()),
            (false, true) => return Ok(names.iter().map(|name| cut(name)).collect()),
            _ if !is_grid => {}
            _ if is_qualified(&rights) || mostly(&lefts, is_qualifier) => break,
            _ => bail!(
                "{folder}: the classes could be {}, or {}, or each pair of those; give --class-by first, last or words",
                listed(&lefts),
                listed(&rights)
            ),
        }
    }
    Ok(names.into_iter().map(plain).collect())
}

fn plain(class: String) -> Named {
    Named {
        class,
        person: None,
    }
}

fn swapped(named: Named) -> Named {
    match named.person {
        Some(person) => Named {
            class: person,
            person: Some(named.class),
        },
        None => named,
    }
}

/// The first part as the class, and the other words as the person.
fn first_part(stem: &str) -> Named {
    match parts(stem).as_slice() {
        [first, second, ..] => Named {
            class: stem[..first.end].into(),
            person: Some(without_numbers(&stem[second.start..])).filter(|rest| !rest.is_empty()),
        },
        _ => plain(stem.into()),
    }
}

fn last_part(stem: &str) -> Named {
    match parts(stem).as_slice() {
        [.., before, last] => Named {
            class: stem[last.start..].into(),
            person: Some(stem[..before.end].into()),
        },
        _ => plain(stem.into()),
    }
}
