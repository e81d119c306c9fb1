//! Tells a folder's recordings from the other things that lie among them: indexes, notes and side files.
//!
//! The recordings are what most of the rows look like. A stray is left out, unless it could be all there
//! is of a class, since losing that would train the wrong model.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::{Result, bail, ensure};

use super::found::Found;
use crate::dataset::recordings::cut::median;
use crate::error::{Parameter, Problem};
use crate::output::text::{counted, quoted};
use crate::read::names::fold;
use crate::read::options::{ClassBy, ReadOptions};
use crate::read::recording::Recording;

/// So few files may each be a class.
const FEW_FILES: usize = 16;

/// The names of the columns that could be channels. Without a header, only their number tells.
fn channels(recording: &Recording) -> BTreeSet<String> {
    let columns = recording.heading.names.iter().zip(&recording.series);
    let sound = columns.filter(|(_, series)| {
        series
            .as_ref()
            .is_some_and(|series| series.doubt.is_none() && series.values.is_ok())
    });
    sound.map(|(name, _)| fold(name)).collect()
}

/// Takes away the files that share no channel with the others, and returns their names.
pub fn remove(found: &mut Vec<Found>) -> Vec<String> {
    let all: Vec<_> = found
        .iter()
        .map(|found| channels(&found.recording))
        .collect();
    let mut kinds = HashMap::<&BTreeSet<String>, (usize, usize, usize)>::new();
    for (index, own) in all.iter().enumerate().filter(|(_, own)| !own.is_empty()) {
        let (files, rows, _) = kinds.entry(own).or_insert((0, 0, index));
        (*files, *rows) = (*files + 1, *rows + found[index].recording.rows());
    }
    let Some(&(.., leader)) = kinds
        .values()
        .max_by_key(|&&(files, rows, index)| (rows, files, index))
    else {
        return Vec::new();
    };
    let usual_rows = median(found.iter().map(|found| found.recording.rows()));
    let is_stray = |(
        Found {
            recording, path, ..
        },
        own,
    ): (&Found, &BTreeSet<String>)| {
        let leading = &found[leader].recording;
        let is_unlike = match recording.heading.has_header && leading.heading.has_header {
            true => own.is_disjoint(&all[leader]),
            false => {
                own.len() != all[leader].len() && recording.series.len() != leading.series.len()
            }
        };
        let has_text = recording
            .series
            .iter()
            .flatten()
            .any(|series| series.values.is_err());
        let may_be_class = path.len() == 1
            && found.len() <= FEW_FILES
            && !has_text
            && !own.is_empty()
            && 4 * recording.rows() >= usual_rows;
        is_unlike && !may_be_class
    };
    let mut strays = found
        .iter()
        .zip(&all)
        .map(is_stray)
        .collect::<Vec<_>>()
        .into_iter();
    let strays = found.extract_if(.., |_| strays.next() == Some(true));
    strays.map(|found| found.shown).collect()
}

/// Refuses a table whose labels lie in a file of their own, row for row.
pub fn check_side_files(name: &str, found: &[Found]) -> Result<()> {
    let beside = found.iter().filter(|found| found.path.len() == 1);
    let holds_codes = |found: &&Found| match &found.recording.series[..] {
        [Some(only)] => {
            (only.values.iter().flatten()).all(|value| value.fract() == 0.0)
                && found.recording.rows() > 1
        }
        _ => false,
    };
    let Some(wide) = beside
        .clone()
        .max_by_key(|found| found.recording.series.len())
    else {
        return Ok(());
    };
    let rows = wide.recording.rows();
    let sides = beside
        .filter(holds_codes)
        .filter(|side| side.recording.rows() == rows);
    let sides: Vec<String> = sides.map(|side| quoted(&side.shown)).collect();
    ensure!(
        sides.is_empty() || wide.recording.series.len() == 1,
        "{name} has one number in {} for each row of {}, which may be its label; join the files' columns into one table, as `paste` does",
        sides.join(" and "),
        quoted(&wide.shown)
    );
    Ok(())
}

/// Keeps either the files that lie loose or those in folders, and returns the names of the others.
pub fn keep_one_depth(
    name: &str,
    found: &mut Vec<Found>,
    options: &ReadOptions,
) -> Result<Vec<String>> {
    let (loose, nested): (Vec<&Found>, Vec<&Found>) =
        found.iter().partition(|found| found.path.len() == 1);
    let folders = nested
        .iter()
        .map(|found| &found.path[0])
        .collect::<HashSet<_>>()
        .len();
    let is_nested = match (loose.len(), folders, options.class_by) {
        _ if options.pattern.is_some() => return Ok(Vec::new()),
        (0, ..) | (_, 1.., Some(ClassBy::Folder)) | (1, 2.., None) => true,
        (_, 0, _) | (.., Some(_)) => false,
        (files, 1, None) if files > 1 && files >= nested.len() => false,
        (files, _, None) => bail!(
            Problem::new(format!(
                "{name} has recordings both in its folders and beside them"
            ))
            .offer(
                Parameter::ClassBy.is("folder"),
                format!("the {} in folders", counted(nested.len(), "file"))
            )
            .offer(
                Parameter::Pattern.is("*"),
                format!("the {} beside them", counted(files, "file"))
            )
        ),
    };
    let others = found.extract_if(.., |found| (found.path.len() > 1) != is_nested);
    Ok(others.map(|found| found.shown).collect())
}
