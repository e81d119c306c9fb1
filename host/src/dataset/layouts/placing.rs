//! Gives each recording its class: from a column, from its folder or from its name.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::folder::own_name;
use super::found::{Found, Labels};
use super::names;
use super::parts::{before_tag, names_a_person, without_numbers};
use super::vocabulary::{is_activity, is_qualifier, mostly};
use crate::dataset::classes::{key, position};
use crate::dataset::recordings::set::Arrangement;
use crate::dataset::table::groups;
use crate::output::text::{listed, quoted};
use crate::read::options::{ClassBy, ReadOptions};
use crate::read::recording::{Labelling, Recording};

/// What the hold-out calls the groups that paths name.
const PERSON: &str = "person";

/// What people call the time when nothing happens.
const IDLE: [&str; 9] = [
    "idle",
    "rest",
    "still",
    "pause",
    "none",
    "null",
    "nothing",
    "silence",
    "background",
];

/// `known` are the classes of a model, if there is one. Messages call DATA `name`.
pub fn label(
    name: &str,
    found: &mut [Found],
    options: &ReadOptions,
    labels: Labels<'_>,
    known: &[String],
    notes: &mut Vec<String>,
) -> Result<Arrangement> {
    let as_one = |found: &mut [Found], class: &str| {
        found
            .iter_mut()
            .for_each(|found| found.recording.label(class));
        Ok(if found.len() > 1 {
            Arrangement::NamedFiles
        } else {
            Arrangement::FilePerClass
        })
    };
    match labels {
        Labels::Unread => {
            ensure!(found.len() == 1, "{name} is a folder; give one recording");
            found[0]
                .recording
                .stretches
                .iter_mut()
                .for_each(|stretch| stretch.group = None);
            return as_one(found, "");
        }
        Labels::All(class) => {
            ensure!(
                !class.trim().is_empty(),
                "the recording's class has no name; give --class NAME"
            );
            let bases: HashSet<String> = found
                .iter()
                .map(|found| without_numbers(&found.path[0]))
                .collect();
            ensure!(
                bases.len() == 1
                    || own_name(Path::new(name)).is_some_and(|own| key(&own) == key(class)),
                "{name} is a folder, whose files name their classes; leave out --class"
            );
            return as_one(found, class);
        }
        Labels::Known | Labels::Growing => {}
    }
    // One class's folder, out of a folder for each.
    let is_known = |class: &str| position(known, class).is_some();
    let has_no_class = |found: &Found| {
        let words = without_numbers(&found.path[0]);
        found.path.len() == 1
            && !found.recording.has_labels()
            && !is_known(&words)
            && !is_known(before_tag(&found.path[0]))
    };
    if let Some(own) = own_name(Path::new(name)).filter(|_| {
        !known.is_empty() && options.class_by.is_none() && found.iter().all(has_no_class)
    }) {
        let are_counted = found
            .iter()
            .all(|found| without_numbers(&found.path[0]).is_empty())
            && !mostly(known, |class| class.parse::<f64>().is_ok());
        if is_known(&own) || (are_counted && labels == Labels::Growing) {
            notes.push(format!(
                "{name}: took the folder's name for the class of all its files"
            ));
            return as_one(found, &own);
        }
    }
    let arrangement = match by_column(found, known).filter(|_| options.class_by.is_none()) {
        Some(arrangement) => arrangement,
        None => by_path(
            name,
            found,
            options.class_by,
            labels == Labels::Growing,
            known,
            notes,
        )?,
    };
    for Found { recording, .. } in found
        .iter_mut()
        .filter(|_| labels == Labels::Known && !known.is_empty())
    {
        // A log may name the time between its events, though the model needs no class for it.
        for stretch in recording
            .stretches
            .iter_mut()
            .filter(|_| arrangement == Arrangement::Log)
        {
            stretch.class.take_if(|class| {
                position(known, class).is_none()
                    && IDLE.contains(&class.trim().to_lowercase().as_str())
            });
        }
        for class in recording
            .stretches
            .iter()
            .flat_map(|stretch| &stretch.class)
        {
            ensure!(
                position(known, class).is_some(),
                "{}: {} is not one of the model's classes ({}); rename it, or add the class with `mfld teach`",
                recording.heading.file,
                quoted(class),
                listed(known)
            );
        }
    }
    Ok(arrangement)
}

/// A column that only repeats what a file's name says gives way to the name.
fn by_column(found: &mut [Found], known: &[String]) -> Option<Arrangement> {
    let classes = |found: &Found| -> BTreeSet<Option<String>> {
        found
            .recording
            .stretches
            .iter()
            .map(|stretch| stretch.class.as_deref().map(key))
            .collect()
    };
    let varies = found.iter().any(|found| classes(found).len() > 1);
    let arrangement = if varies {
        Arrangement::Log
    } else {
        Arrangement::NamedFiles
    };
    if found
        .iter()
        .any(|found| found.recording.labelling == Labelling::Indexed)
    {
        for Found { recording, path } in found
            .iter_mut()
            .filter(|found| !found.recording.has_labels())
        {
            recording.label(before_tag(&path[0]));
        }
        return Some(arrangement);
    }
    found
        .iter()
        .all(|found| found.recording.has_labels())
        .then_some(())?;
    let distinct: BTreeSet<_> = found.iter().flat_map(classes).collect();
    let is_known = |class: &str| position(known, class).is_some();
    let has_known_names = found
        .iter()
        .all(|found| is_known(&without_numbers(&found.path[0])) || is_known(&found.path[0]));
    let are_known = distinct
        .iter()
        .all(|class| class.as_deref().is_some_and(is_known));
    let are_named = found
        .iter()
        .all(|found| found.recording.labelling == Labelling::Named);
    let are_shared = are_named && distinct.len() > 1 && distinct.len() < found.len();
    let are_words = distinct.iter().all(|class| {
        class
            .as_deref()
            .is_some_and(|class| class.parse::<f64>().is_err())
    });
    let are_people = found.iter().all(|found| names_a_person(&found.path[0]));
    let is_lesson = found.len() == 1 && !known.is_empty() && are_words;
    (varies || (!has_known_names && (are_known || are_shared || are_people || is_lesson)))
        .then_some(arrangement)
}

/// A column of whole numbers that changes, but seldom, as labels do.
fn stepping_column(recording: &Recording) -> Option<usize> {
    recording.series.iter().rposition(|series| {
        let values = series
            .as_ref()
            .and_then(|series| series.values.as_ref().ok())
            .map_or(&[][..], Vec::as_slice);
        let runs = values.chunk_by(|a, b| a == b).count();
        runs > 1
            && 50 * runs <= values.len()
            && values
                .iter()
                .all(|value| value.fract() == 0.0 || value.is_nan())
    })
}

fn by_path(
    name: &str,
    found: &mut [Found],
    by: Option<ClassBy>,
    may_grow: bool,
    known: &[String],
    notes: &mut Vec<String>,
) -> Result<Arrangement> {
    let is_nested = found.iter().all(|found| found.path.len() > 1);
    ensure!(
        is_nested || by != Some(ClassBy::Folder),
        "{name} has no folders of recordings; leave out --class-by"
    );
    let part = |depth: usize| {
        found
            .iter()
            .map(|found| found.path[depth].as_str())
            .collect::<Vec<_>>()
    };
    // Files that are named by who made them, or all alike, leave their folders to say the rest.
    let are_mute = is_nested
        && (mostly(&part(1), groups::is_source)
            || part(1).iter().all(|name| *name == found[0].path[1]));
    let by_folder = is_nested
        && (are_mute
            || by.map_or_else(
                || are_classes(name, &part(0), &part(1), known),
                |by| Ok(by == ClassBy::Folder),
            )?);
    let depth = usize::from(is_nested && !by_folder);
    ensure!(
        part(depth).iter().all(|stem| !stem.trim().is_empty()),
        "the recording's class has no name; give --class NAME"
    );
    let by = by.or((by_folder && !are_mute).then_some(ClassBy::Folder));
    let mut named = names::classes(name, &part(depth), by, known, may_grow)?;
    if by.is_none()
        && named
            .iter()
            .all(|named| names_a_person(&named.class) && position(known, &named.class).is_none())
        && let Some((recording, column)) = found
            .iter()
            .find_map(|found| Some((&found.recording, stepping_column(&found.recording)?)))
    {
        bail!(
            "{name}: the classes could be the people in its names, or {} in its files; give --label {} or --class-by name",
            recording.heading.title(column),
            recording.heading.argument(column)
        );
    }
    if let Some((found, named)) = found
        .iter()
        .zip(&named)
        .find(|(found, named)| found.path[depth] != named.class)
    {
        let (file, class) = (quoted(&found.path[depth]), quoted(&named.class));
        notes.push(format!("{name}: took each class from a part of the name, as {class} from {file}; --class-by name takes whole names"));
    }
    let is_whole = !is_nested
        && found
            .iter()
            .zip(&named)
            .all(|(found, named)| found.path[0] == named.class);
    for (Found { recording, path }, named) in found.iter_mut().zip(&mut named) {
        recording.label(&named.class);
        let person = if depth == 1 {
            Some(path[0].clone())
        } else if by_folder && groups::is_source(&path[1]) {
            Some(path[1].clone())
        } else {
            named.person.take()
        };
        if person.is_some() && recording.group_column.is_none() {
            recording
                .stretches
                .iter_mut()
                .for_each(|stretch| stretch.group.clone_from(&person));
            recording.group_column = Some(PERSON.into());
        }
    }
    Ok(match (by_folder, is_whole) {
        (true, _) => Arrangement::FolderPerClass,
        (_, true) => Arrangement::FilePerClass,
        _ => Arrangement::NamedFiles,
    })
}

/// Whether the top folders are classes, as in `walk/1.csv`, or sources, as in `Ann/walk.csv`.
fn are_classes(name: &str, folders: &[&str], inner: &[&str], known: &[String]) -> Result<bool> {
    let distinct = |names: &[&str]| {
        names
            .iter()
            .map(|name| name.to_lowercase())
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect::<Vec<_>>()
    };
    let bare: Vec<String> = inner.iter().map(|name| without_numbers(name)).collect();
    let (outer, words) = (
        distinct(folders),
        distinct(&bare.iter().map(String::as_str).collect::<Vec<_>>()),
    );
    let are_known = |names: &[String]| names.iter().all(|name| position(known, name).is_some());
    if are_known(&outer) || are_known(&words) || are_known(&distinct(inner)) {
        return Ok(are_known(&outer));
    }
    let pairs: HashSet<_> = folders.iter().zip(&bare).collect();
    let is_grid = words.len() > 1 && 5 * pairs.len() >= 4 * outer.len() * words.len();
    if !is_grid || mostly(&outer, is_activity) || mostly(&words, groups::is_source) {
        return Ok(true);
    }
    if outer.len() == 1 || mostly(&outer, groups::is_source) || mostly(&words, is_activity) {
        return Ok(false);
    }
    if mostly(&outer, |folder| folder.parse::<f64>().is_ok()) || mostly(&words, is_qualifier) {
        return Ok(true);
    }
    bail!(
        "{name}: the classes could be its folders ({}) or the files in them ({}); give --class-by folder, name or words",
        listed(&outer),
        listed(&words)
    )
}
