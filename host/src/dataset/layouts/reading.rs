//! Reads a file or a folder of recordings, and gives each its class.

use std::path::Path;

use anyhow::{Result, bail};

use super::found::{Found, Labels};
use super::{lines, placing, sensors, strays};
use crate::dataset::folder::{self, Entry};
use crate::dataset::recordings::capture;
use crate::dataset::recordings::set::{Expected, Recordings, assemble};
use crate::dataset::schema::Schema;
use crate::error::{Parameter, Problem};
use crate::output::text::listed;
use crate::read::options::{ReadOptions, TaskKind};
use crate::read::recording::{Form, Recording};
use crate::read::{edge_impulse, text, wav};

/// Whether `path` can only be recordings, and no table.
pub fn is_recordings(path: &Path) -> bool {
    path.is_dir() || ["wav", "json", "cbor"].contains(&text::ending(path).as_str())
}

/// Reads what a new model will learn from.
pub fn read_training(path: &Path, options: &ReadOptions) -> Result<Recordings> {
    // A detector's recording needs no column of labels.
    let labels = if options.task == Some(TaskKind::Anomaly) {
        Labels::Growing
    } else {
        Labels::Known
    };
    read(path, options, labels, None)
}

/// Reads a file, a folder, or standard input for `-`, in a `model`'s channels or in its own.
pub fn read(
    path: &Path,
    options: &ReadOptions,
    labels: Labels<'_>,
    model: Option<Expected<'_>>,
) -> Result<Recordings> {
    let (name, schema, mut notes) = (
        text::name(path),
        model.map(|model| model.schema),
        Vec::new(),
    );
    let (mut found, mut others) = if path.is_dir() {
        let read = |entry: &Entry| read_file(&entry.file, options, schema, false);
        let cells = |own: &Recording| own.rows() * own.series.len();
        let (read, others) = folder::list(path, options)?.read(read, cells, &mut notes)?;
        (
            read.into_iter()
                .map(|(entry, own)| Found::new(entry, own))
                .collect(),
            others,
        )
    } else {
        let own_name = path
            .file_name()
            .filter(|_| path != "-")
            .unwrap_or(" ".as_ref());
        let mut entries = vec![Entry::new(own_name.as_ref(), path.into())];
        folder::keep_fitting(&mut entries, options)?;
        let is_log = labels == Labels::Known && entries[0].said.class.is_none();
        let recording = read_file(path, options, schema, is_log)?;
        (vec![Found::new(entries.remove(0), recording)], Vec::new())
    };
    check_options(&name, &found, options)?;
    edge_impulse::apply_labels(path, found.iter_mut().map(|found| &mut found.recording))?;
    for Found { recording, .. } in &mut found {
        for column in options
            .ignore
            .iter()
            .flat_map(|name| recording.heading.find(Parameter::Ignore, name))
        {
            recording.series[column] = None;
        }
    }
    strays::check_side_files(&name, &found)?;
    let mut found = sensors::merge(found, path, &mut others)?;
    others.extend(strays::remove(&mut found));
    others.extend(strays::keep_one_depth(&name, &mut found, options)?);
    if !others.is_empty() {
        others.sort();
        notes.push(format!("{name}: did not read {}", listed(&others)).into());
    }
    let known = schema.map_or(&[][..], |schema| &schema.classes);
    let arrangement = placing::label(path, &mut found, options, labels, known, &mut notes)?;
    let mut recordings: Vec<Recording> = found.into_iter().map(|found| found.recording).collect();
    lines::unfold(
        &name,
        &mut recordings,
        arrangement,
        options,
        schema,
        &mut notes,
    )?;

    // Without labels, the one nameless class must not count against the model's limit.
    let bare = schema
        .filter(|_| labels == Labels::Unread)
        .map(|schema| Schema {
            classes: Vec::new(),
            ..schema.clone()
        });
    let model = model.map(|model| Expected {
        schema: bare.as_ref().unwrap_or(model.schema),
        ..model
    });
    let mut set = assemble(&name, recordings, arrangement, options, model)?;
    set.notes.splice(0..0, notes);
    Ok(set)
}

/// Refuses what concerns only text, if there is none.
fn check_options(name: &str, found: &[Found], options: &ReadOptions) -> Result<()> {
    let given = [
        (options.label.is_some(), Parameter::Label),
        (options.group.is_some(), Parameter::Group),
        (options.axes.is_some(), Parameter::Axes),
        (options.delimiter.is_some(), Parameter::Delimiter),
        (options.decimal.is_some(), Parameter::Decimal),
        (options.header.is_some(), Parameter::Header),
        (options.encoding.is_some(), Parameter::Encoding),
    ];
    let has_text = found.iter().any(|own| own.recording.form == Form::Text);
    if let Some(&(_, parameter)) = given.iter().find(|own| own.0 && !has_text) {
        let form = found[0].recording.form.name();
        let what = format!("is for rows of text, and {name} has only {form}");
        bail!(Problem::about(parameter, what).leave_out(parameter));
    }
    Ok(())
}

fn read_file(
    path: &Path,
    options: &ReadOptions,
    model: Option<&Schema>,
    is_log: bool,
) -> Result<Recording> {
    let recording = match text::ending(path).as_str() {
        "wav" => wav::read(path)?,
        "json" | "cbor" => edge_impulse::read(path)?,
        _ => return capture::read(path, options, model, is_log),
    };
    Ok(capture::with_common_rules(recording, options))
}
