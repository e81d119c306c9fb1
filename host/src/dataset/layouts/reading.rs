//! Reads a file or a folder of recordings, and gives each its class.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::found::{Found, Labels};
use super::{folder, lines, placing, sensors};
use crate::dataset::recordings::capture;
use crate::dataset::recordings::set::{Expected, Recordings, assemble};
use crate::dataset::schema::Schema;
use crate::output::text::listed;
use crate::read::layout::NoNumbers;
use crate::read::limits::MAX_CELLS;
use crate::read::options::{ReadOptions, TaskKind};
use crate::read::recording::Recording;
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
    let mut found = if path.is_dir() {
        read_folder(path, options, schema, &mut notes)?
    } else {
        let stem = path
            .file_stem()
            .filter(|_| path != "-")
            .unwrap_or_default()
            .to_string_lossy();
        let recording = read_file(path, options, schema, labels == Labels::Known)?;
        vec![Found {
            recording,
            path: vec![text::composed(&stem).into_owned()],
        }]
    };
    let folder = if path.is_dir() {
        path
    } else {
        path.parent().unwrap_or(path)
    };
    edge_impulse::apply_labels(folder, found.iter_mut().map(|found| &mut found.recording))?;
    for Found { recording, .. } in &mut found {
        for column in options
            .ignore
            .iter()
            .flat_map(|name| recording.heading.find("--ignore", name))
        {
            recording.series[column] = None;
        }
    }
    let mut found = sensors::merge(found, path, &mut notes)?;
    let known = schema.map_or(&[][..], |schema| &schema.classes);
    let arrangement = placing::label(&name, &mut found, options, labels, known, &mut notes)?;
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

fn read_file(
    path: &Path,
    options: &ReadOptions,
    model: Option<&Schema>,
    is_log: bool,
) -> Result<Recording> {
    match text::ending(path).as_str() {
        "wav" => wav::read(path),
        "json" | "cbor" => edge_impulse::read(path),
        _ => capture::read(path, options, model, is_log),
    }
}

fn read_folder(
    root: &Path,
    options: &ReadOptions,
    model: Option<&Schema>,
    notes: &mut Vec<String>,
) -> Result<Vec<Found>> {
    let (name, mut listing, cells) = (
        root.display(),
        folder::list(root, options)?,
        AtomicUsize::new(0),
    );
    let read = |entry: &folder::Entry| {
        let is_within = |cells: usize| {
            ensure!(
                cells <= MAX_CELLS,
                "{name} is over the limit of {MAX_CELLS} cells; use fewer recordings"
            );
            Ok(())
        };
        is_within(cells.load(Ordering::Relaxed))?;
        let recording = read_file(&entry.file, options, model, false)?;
        let own = recording.rows() * recording.series.len();
        is_within(cells.fetch_add(own, Ordering::Relaxed) + own).map(|()| recording)
    };
    let results: Vec<Result<Recording>> = listing.entries.par_iter().map(read).collect();
    let (mut found, mut first_stray) = (Vec::new(), None);
    for (entry, result) in listing.entries.iter().zip(results) {
        match result {
            Ok(recording) => found.push(Found {
                recording,
                path: entry.path.clone(),
            }),
            Err(error) if error.is::<NoNumbers>() && listing.can_spare(entry) => {
                listing.others.push(entry.shown.clone());
                first_stray = first_stray.or(Some(error));
            }
            Err(error) => return Err(error),
        }
    }
    if let Some(error) = first_stray.filter(|_| found.is_empty()) {
        return Err(error);
    }
    if !listing.others.is_empty() {
        listing.others.sort();
        notes.push(format!("{name}: did not read {}", listed(&listing.others)));
    }
    Ok(found)
}
