//! Finds the same channels in every recording of a set.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail, ensure};

use crate::dataset::schema::Column;
use crate::dataset::table::columns;
use crate::error::{Parameter, Problem};
use crate::output::text::quoted;
use crate::read::heading::Heading;
use crate::read::options::ReadOptions;
use crate::read::recording::Doubt;
use crate::read::recording::Recording;

/// A column that counts does so at least this many times in a row, and keeps a value for as many rows.
const COUNTED: usize = 5;

/// The channels of a new model, whose means are yet to be found, and the file that gave them.
pub fn choose(
    recordings: &mut [Recording],
    folder: &str,
    options: &ReadOptions,
) -> Result<(Vec<Column>, String)> {
    let ignored = options.ignore.iter().map(|name| (Parameter::Ignore, name));
    for (parameter, name) in ignored.chain(options.used.iter().map(|name| (Parameter::Use, name))) {
        let is_found = recordings
            .iter()
            .any(|recording| recording.heading.find(parameter, name).is_ok());
        ensure!(
            is_found,
            Problem::about(
                parameter,
                format!(
                    "names {}, and no file in {folder} has that column",
                    quoted(name)
                )
            )
        );
    }
    // One short file says little of what a column is, so each has a vote.
    let mut votes = HashMap::<String, (isize, Option<Doubt>)>::new();
    for recording in &*recordings {
        for (name, series) in recording.heading.names.iter().zip(&recording.series) {
            let (lead, doubt) = votes.entry(name.clone()).or_default();
            match series.as_ref().map(|series| &series.doubt) {
                Some(Some(own)) => (*lead, *doubt) = (*lead + 1, Some(own.clone())),
                Some(None) => *lead -= 1,
                None => {}
            }
        }
    }
    // A whole number that only files differ in is a code for the class, or for the person.
    let codes = |column: usize| {
        recordings.iter().map(move |recording| {
            let values = recording
                .series
                .get(column)?
                .as_ref()?
                .values
                .as_ref()
                .ok()?;
            let first = *values.first()?;
            (first.fract() == 0.0 && values.iter().all(|&value| value == first || value.is_nan()))
                .then_some(first as i64)
        })
    };
    let is_code = |&column: &usize| {
        codes(column)
            .collect::<Option<HashSet<_>>>()
            .is_some_and(|codes| codes.len() > 1)
    };
    let code_columns: Vec<usize> = candidates(&recordings[0])
        .into_iter()
        .filter(is_code)
        .filter(|&column| !columns::is_trusted(&recordings[0].heading, options, column))
        .collect();
    if code_columns.len() + 1 < candidates(&recordings[0]).len() {
        let doubt = Some(Doubt::of_numbers("is the same all through each file"));
        for recording in recordings.iter_mut() {
            for &column in &code_columns {
                votes.insert(recording.heading.names[column].clone(), (1, doubt.clone()));
                recording.series[column]
                    .iter_mut()
                    .for_each(|series| series.doubt.clone_from(&doubt));
            }
        }
    }
    for recording in recordings.iter_mut() {
        for (name, series) in recording.heading.names.iter().zip(&mut recording.series) {
            if let (Some(series), (1.., doubt)) = (series, &votes[name]) {
                series.doubt = series.doubt.take().or_else(|| doubt.clone());
            }
        }
    }
    // A sketch prints its header only at the start, so some files may have missed it.
    let leader = recordings
        .iter()
        .position(|recording| recording.heading.has_header)
        .unwrap_or(0);
    let (candidates, heading) = (
        candidates(&recordings[leader]),
        &mut recordings[leader].heading,
    );
    let judged = |column: usize| {
        let (lead, doubt) = &votes[&heading.names[column]];
        (column, doubt.clone().filter(|_| *lead >= 0))
    };
    let channels = columns::without_doubts(heading, candidates.into_iter().map(judged).collect())?;
    let heading = &recordings[leader].heading;
    for &column in channels.iter().filter(|_| channels.len() > 1) {
        let counts = |recording| counts_stretches(recording, &heading.names[column]);
        ensure!(
            columns::is_trusted(heading, options, column) || !recordings.iter().all(counts),
            counter_question(folder, heading, column)
        );
    }
    let names = channels.iter().map(|&column| &heading.names[column]);
    Ok((
        columns::describe(names, std::iter::empty()),
        heading.file.clone(),
    ))
}

/// Whether the column of this `name` holds whole numbers that last, and then go up or start again.
/// Most steps are of one, but a take that went wrong may have been deleted.
fn counts_stretches(recording: &Recording, name: &str) -> bool {
    let column = recording.heading.names.iter().position(|own| own == name);
    let series = column.and_then(|column| recording.series[column].as_ref());
    let values = series
        .into_iter()
        .flat_map(|series| series.values.iter().flatten());
    let values = Vec::from_iter(values.copied().filter(|value| !value.is_nan()));
    let runs = Vec::from_iter(values.chunk_by(|a, b| a == b));
    let count = |test: &dyn Fn(f64, f64) -> bool| {
        let steps = runs.array_windows();
        steps.filter(|[a, b]| test(a[0], b[0])).count()
    };
    let (ones, rises) = (count(&|a, b| b == a + 1.0), count(&|a, b| b > a));
    let restarts = count(&|a, b| b < a && b == values[0]);
    ones >= COUNTED * (restarts + 1)
        && 4 * ones >= 3 * rises
        && rises + restarts + 1 == runs.len()
        && values.len() >= COUNTED * runs.len()
        && values[0].fract() == 0.0
}

fn counter_question(folder: &str, heading: &Heading, column: usize) -> Problem {
    let (title, argument) = (heading.title(column), heading.argument(column));
    Problem::new(format!(
        "{folder}: {title} counts stretches of rows, and may be no channel"
    ))
    .offer(Parameter::Group.is(&argument), "it numbers the takes")
    .offer(Parameter::Ignore.is(&argument), "it is a slow clock")
    .offer(Parameter::Use.is(&argument), "it is a channel")
}

/// Takes the `wanted` channels out of a recording. `owner` is what wants them. A set that `is_new` may
/// have no others.
pub fn take(
    recording: &mut Recording,
    wanted: &[Column],
    owner: &str,
    is_new: bool,
) -> Result<Vec<Vec<f64>>> {
    let mut candidates = candidates(recording);
    let has_doubt = |&column: &usize| {
        recording.series[column]
            .as_ref()
            .is_some_and(|series| series.doubt.is_some())
    };
    let doubtful: Vec<usize> = candidates.iter().copied().filter(has_doubt).collect();
    let heading = &mut recording.heading;
    let is_wanted = |column: usize| {
        wanted
            .iter()
            .any(|channel| channel.name == heading.names[column])
    };
    let has_all = candidates
        .iter()
        .filter(|&&column| is_wanted(column))
        .count()
        == wanted.len();
    if candidates.len() > wanted.len() {
        // Columns without names are in the same places if the channels did not start the row.
        let are_placed = has_all
            && !heading.has_header
            && !is_wanted(0)
            && candidates.last().is_some_and(|&last| is_wanted(last));
        candidates.retain(|&column| match are_placed {
            true => is_wanted(column),
            false => (is_wanted(column) && heading.has_header) || !doubtful.contains(&column),
        });
    }
    let channels = columns::locate(heading, &candidates, &doubtful, wanted, owner)?;
    if let Some(&extra) = candidates
        .iter()
        .find(|column| is_new && !channels.contains(column))
    {
        bail!(
            Problem::new(format!(
                "{} has {}, which has no readings in {owner}",
                heading.file,
                heading.title(extra)
            ))
            .offer(
                Parameter::Ignore.is(heading.argument(extra)),
                "leaves it out"
            )
        );
    }
    let mut all = std::mem::take(&mut recording.series);
    let taken = channels.iter().filter_map(|&column| all[column].take());
    taken
        .map(|series| series.values.map_err(anyhow::Error::new))
        .collect()
}

fn candidates(recording: &Recording) -> Vec<usize> {
    (0..recording.series.len())
        .filter(|&column| recording.series[column].is_some())
        .collect()
}
