//! Gives each recording its class: from a column or from its path. Where either could be right, it asks.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::candidates::{self, Candidate, Source};
use super::choice::Context;
use super::found::{Found, Labels};
use super::label_columns::{label_columns, labels_of};
use super::names::{self, said};
use crate::dataset::classes::{self, key, position};
use crate::dataset::folder::{self, own_name};
use crate::dataset::pattern::Said;
use crate::dataset::recordings::set::Arrangement;
use crate::error::{Parameter, Problem};
use crate::output::text::{counted, quoted};
use crate::read::options::{ClassBy, ReadOptions, TaskKind};
use crate::read::recording::Labelling;
use crate::read::text;

/// What the hold-out calls the groups that paths name.
const GROUP: &str = "path";
/// A question offers at most this many readings of the paths.
const MOST_OFFERS: usize = 6;

/// `known` are the classes of a model, if there is one.
pub fn label(
    data: &Path,
    found: &mut Vec<Found>,
    options: &ReadOptions,
    labels: Labels<'_>,
    known: &[String],
    notes: &mut Vec<Problem>,
) -> Result<Arrangement> {
    let name = text::name(data);
    let all_of = |class: &str| {
        vec![
            Said {
                class: Some(class.to_owned()),
                group: None
            };
            found.len()
        ]
    };
    let said = match labels {
        Labels::Unread => {
            ensure!(found.len() == 1, "{name} is a folder; give one recording");
            let said = all_of("");
            found[0].said.group = None;
            let stretches = &mut found[0].recording.stretches;
            stretches
                .iter_mut()
                .for_each(|stretch| stretch.group = None);
            Some(said)
        }
        Labels::All(class) => {
            check_is_one_class(data, found, class)?;
            Some(all_of(class))
        }
        _ if found[0].said.class.is_some() => {
            Some(found.iter().map(|found| found.said.clone()).collect())
        }
        _ if let Some(by) = options.class_by => {
            ensure!(
                by != ClassBy::Folder || found[0].path.len() > 1,
                Problem::new(format!("{name} has no folders of recordings"))
                    .leave_out(Parameter::ClassBy)
            );
            Some(candidates::read_by(found, by, known))
        }
        _ if columns_settle_it(found, options, known) => None,
        _ => {
            let said = by_structure(data, found, options, labels, known)?;
            if known.is_empty() {
                check_inner_folder(data, found, options, labels)?;
            }
            said
        }
    };
    let arrangement = match &said {
        Some(said) => by_path(&name, found, said, labels == Labels::Unread, notes)?,
        None => by_column(found),
    };
    for (
        index,
        Found {
            recording,
            said: given,
            ..
        },
    ) in found.iter_mut().enumerate()
    {
        let guessed = said.as_ref().filter(|_| recording.group_column.is_none());
        let given = given.group.as_ref().filter(|_| options.group.is_none());
        if let Some(group) = given.or(guessed.and_then(|said| said[index].group.as_ref())) {
            let stretches = recording.stretches.iter_mut();
            stretches.for_each(|stretch| stretch.group = Some(group.clone()));
            recording.group_column = Some(GROUP.into());
        }
    }
    if labels == Labels::Known && !known.is_empty() {
        drop_unknown(&name, found, known, notes)?;
    }
    Ok(arrangement)
}

fn check_is_one_class(data: &Path, found: &[Found], class: &str) -> Result<()> {
    ensure!(
        !class.trim().is_empty(),
        Problem::about(Parameter::Class, "is blank").advise("give the class a name")
    );
    let words: HashSet<String> = found
        .iter()
        .map(|found| names::words(&found.path[0]))
        .collect();
    ensure!(
        words.len() == 1 || own_name(data).is_some_and(|own| key(&own) == key(class)),
        Problem::new(format!(
            "{} is a folder, whose files name their classes",
            data.display()
        ))
        .leave_out(Parameter::Class)
    );
    Ok(())
}

/// Whether an index, or a column that is named as the label, gives the classes. A column that has its own
/// value all through each file only repeats the file's name, and gives way to it.
fn columns_settle_it(found: &[Found], options: &ReadOptions, known: &[String]) -> bool {
    let labelled = |how: Labelling| {
        found
            .iter()
            .filter(|found| found.recording.labelling == how)
            .count()
    };
    if labelled(Labelling::Indexed) > 0 || labelled(Labelling::None) > 0 {
        return labelled(Labelling::Indexed) > 0;
    }
    let is_named = labelled(Labelling::Named) == found.len();
    let varies = found.iter().any(|found| {
        found.recording.stretches.len() > 1
            && (labels_of(found).len() > 1
                || found
                    .recording
                    .stretches
                    .iter()
                    .any(|stretch| stretch.class.is_none()))
    });
    let all: BTreeSet<String> = found.iter().flat_map(labels_of).collect();
    let is_known = |class: &str| position(known, class).is_some();
    if varies {
        return is_named || found.len() == 1 || all.iter().any(|class| is_known(class));
    }
    let has_known_names = found
        .iter()
        .all(|found| is_known(&found.path[0]) || is_known(&names::words(&found.path[0])));
    let is_lesson = found.len() == 1
        && !known.is_empty()
        && all.iter().all(|class| classes::numeric(class).is_none());
    let is_shared = is_named && (2..found.len()).contains(&all.len());
    options.label.is_some()
        || (!has_known_names && (is_shared || is_lesson || all.iter().all(|class| is_known(class))))
}

/// What each path says, or nothing if a column of words has the classes.
fn by_structure(
    data: &Path,
    found: &[Found],
    options: &ReadOptions,
    labels: Labels<'_>,
    known: &[String],
) -> Result<Option<Vec<Said>>> {
    let all_of = |class: &str| Ok(Some(vec![said(class, ""); found.len()]));
    let (all, own) = (candidates::all(found, known), own_name(data));
    let taking = |source: Source| all.iter().find(|own| own.source == source);
    let is_known = |class: &str| position(known, class).is_some();
    let is_flat = found[0].path.len() == 1;
    // One class's folder, out of a folder for each.
    if let Some(own) = own.as_ref().filter(|_| is_flat && !known.is_empty()) {
        let words = taking(Source::Words);
        let is_new = labels == Labels::Growing
            && words.is_none()
            && known.iter().all(|class| classes::numeric(class).is_none());
        if is_new || (is_known(own) && !words.is_some_and(|words| words.classes().any(is_known))) {
            return all_of(own);
        }
    }
    let context = Context {
        found,
        known,
        may_grow: labels == Labels::Growing,
        window: options.window,
        is_mirrored: folder::is_mirrored(data),
    };
    let mut standing = context.standing(all.clone());
    let has_known = standing.iter().any(|own| own.classes().any(is_known));
    if options.task == Some(TaskKind::Anomaly) && !has_known {
        // All of it is normal, however it is named.
        let plainest = taking(Source::Folder).or(taking(Source::Words));
        return plainest.map_or_else(
            || all_of(own.as_deref().unwrap_or("normal")),
            |own| Ok(Some(own.said.clone())),
        );
    }

    let columns = label_columns(found);
    let rival = columns
        .iter()
        .find(|column| column.changes && known.is_empty());
    let are_whole_names =
        |own: &Candidate| own.source == Source::Name && own.members().len() == found.len();
    if rival.is_some_and(|column| column.is_text) && standing.iter().all(are_whole_names) {
        return Ok(None);
    }
    // Numbered files of one name may all be takes of one state.
    let words: HashSet<String> = found
        .iter()
        .map(|found| key(&names::words(found.name())))
        .collect();
    let may_be_one = is_flat
        && found.len() > 1
        && words.len() == 1
        && labels == Labels::Known
        && known.is_empty()
        && options.task.is_none()
        && !context.mark_examples();
    match &standing[..] {
        _ if rival.is_some() || may_be_one => {}
        [only] => return Ok(Some(only.said.clone())),
        [] => {
            return Ok(Some(
                all.first()
                    .map_or(vec![Said::default(); found.len()], |own| own.said.clone()),
            ));
        }
        _ => {}
    }

    let name = text::name(data);
    let is_numbered = standing
        .iter()
        .all(|own| matches!(own.source, Source::Name | Source::Words | Source::Stem));
    let mut question = Problem::new(match rival {
        Some(column) => format!(
            "{name} has {}, which may be its labels or a channel",
            column.title
        ),
        None if is_flat && is_numbered => format!(
            "{name} has numbered files, which may be takes of one class or classes of their own"
        ),
        None => format!(
            "{name} has paths such as {}, in which more than one part may be the class",
            quoted(&found[found.len() - 1].shown)
        ),
    });
    for column in columns.iter().filter(|_| known.is_empty()) {
        question = question.offer(Parameter::Label.is(&column.argument), &column.summary);
    }
    standing.truncate(MOST_OFFERS);
    for own in &standing {
        question = question.offer(own.setting.clone(), classes::summary(own.classes()));
    }
    if may_be_one && rival.is_none() {
        question = question
            .offer(Parameter::Task.is("anomaly"), "1 class, which is normal")
            .give(Parameter::Label.like("COLUMN"))
            .outcome("if a column has the labels");
    }
    bail!(question)
}

/// A folder around all the others settles nothing, so what is a question within it is one from outside.
fn check_inner_folder(
    data: &Path,
    found: &mut [Found],
    options: &ReadOptions,
    labels: Labels<'_>,
) -> Result<()> {
    let top = found[0].path[0].clone();
    if options.pattern.is_some()
        || !found
            .iter()
            .all(|own| own.path.len() > 2 && own.path[0] == top)
    {
        return Ok(());
    }
    let (inner, start) = (data.join(&top), format!("{top}/"));
    for own in found.iter_mut() {
        own.path.remove(0);
        own.shown = own.shown.replacen(&start, "", 1);
    }
    let is_settled = by_structure(&inner, found, options, labels, &[]).is_ok();
    for own in found {
        own.path.insert(0, top.clone());
        own.shown.insert_str(0, &start);
    }
    ensure!(
        is_settled,
        "{} has paths in which more than one part may be the class; give that folder, to see each reading",
        inner.display()
    );
    Ok(())
}

fn by_column(found: &mut [Found]) -> Arrangement {
    let is_log = found.iter().any(|found| {
        let stretches = &found.recording.stretches;
        stretches
            .iter()
            .any(|stretch| stretch.class != stretches[0].class)
    });
    // An index may have missed a file, whose path may yet name one of its classes.
    let classes: BTreeSet<String> = found.iter().flat_map(labels_of).collect();
    for Found {
        recording, path, ..
    } in found
        .iter_mut()
        .filter(|found| !found.recording.has_labels())
    {
        let mut names = path
            .iter()
            .map(|name| names::before_tag(name).unwrap_or(name));
        let top = names.clone().next();
        let listed = names.find(|name| classes.contains(&key(name)));
        recording.label(listed.or(top).unwrap_or_default());
    }
    if is_log {
        Arrangement::Log
    } else {
        Arrangement::NamedFiles
    }
}

fn by_path(
    name: &str,
    found: &mut [Found],
    said: &[Said],
    is_unread: bool,
    notes: &mut Vec<Problem>,
) -> Result<Arrangement> {
    let mut classes = Vec::new();
    for (found, said) in found.iter_mut().zip(said) {
        let Some(class) = &said.class else {
            bail!(
                Problem::new(format!(
                    "{} has nothing in its path to name a class",
                    found.recording.heading.file
                ))
                .advise("give the file the name of its class")
            );
        };
        found.recording.label(class);
        classes.push(class);
    }
    let is_top = |(found, class): (&Found, &&String)| found.path[0] == **class;
    let are_tops = found.iter().zip(&classes).all(is_top);
    let is_part = |(found, class): &(&Found, &&String)| {
        !found.path.contains(class) && found.shown.contains(class.as_str())
    };
    if let Some((found, class)) = found
        .iter()
        .zip(&classes)
        .find(is_part)
        .filter(|_| !is_unread)
    {
        let (class, file) = (quoted(class), quoted(&found.shown));
        notes.push(
            format!("{name}: took each class from a part of the name, as {class} from {file}")
                .into(),
        );
    }
    Ok(match (are_tops, found[0].path.len()) {
        (true, 2..) => Arrangement::FolderPerClass,
        (true, _) => Arrangement::FilePerClass,
        (false, _) if found.len() == 1 => Arrangement::FilePerClass,
        (false, _) => Arrangement::NamedFiles,
    })
}

/// Leaves out of a test what a model has no class for. In a log, such rows are the time between events.
fn drop_unknown(
    name: &str,
    found: &mut Vec<Found>,
    known: &[String],
    notes: &mut Vec<Problem>,
) -> Result<()> {
    let (mut unknown, mut count) = (BTreeSet::new(), 0);
    let mut is_log = false;
    found.retain_mut(|Found { recording, .. }| {
        for stretch in &mut recording.stretches {
            let class = stretch
                .class
                .take_if(|class| position(known, class).is_none());
            count += usize::from(class.is_some());
            unknown.extend(class);
        }
        is_log |= recording.stretches.len() > 1;
        recording
            .stretches
            .iter()
            .any(|stretch| stretch.class.is_some())
    });
    ensure!(
        !found.is_empty(),
        classes::none_known(name, &unknown, known)
    );
    if count > 0 {
        let many = counted(count, if is_log { "run" } else { "recording" });
        notes.push(format!("{name}: {}", classes::left_out(&many, &unknown)).into());
    }
    Ok(())
}
