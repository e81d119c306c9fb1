//! A file of text as a recording: a row a reading, perhaps with a column of labels.

use std::ops::Range;
use std::path::Path;

use anyhow::Result;

use super::runs::{changes_seldom, label, runs, unnamed_wearer};
use crate::dataset::schema::Schema;
use crate::dataset::table::labels::is_unlabelled;
use crate::dataset::table::{clock, columns, groups};
use crate::error::Parameter;
use crate::read::names::fold;
use crate::read::options::ReadOptions;
use crate::read::rate::Rate;
use crate::read::recording::Doubt;
use crate::read::recording::{Form, Labelling, Marks, Recording, Series, Stretch};
use crate::read::sheet::{Kind, Sheet};

/// A rate is the median over pieces of at most this many rows, so that a pause does not count.
const TIMED_ROWS: usize = 256;

/// If the file `is_log`, it must have a column of labels.
pub fn read(
    path: &Path,
    options: &ReadOptions,
    model: Option<&Schema>,
    is_log: bool,
) -> Result<Recording> {
    let mut sheet = Sheet::read(
        path,
        options,
        model.map(Schema::known).unwrap_or_default(),
        Kind::Recording,
    )?;
    // A column to ignore may be in only some of the files.
    let mut options = options.clone();
    options
        .ignore
        .retain(|name| sheet.find(Parameter::Ignore, name).is_ok());
    let (label, labelling) = label(&mut sheet, &options, model, is_log)?
        .map_or((None, Labelling::None), |(column, labelling)| {
            (Some(column), labelling)
        });
    let group = match model {
        None => groups::find(&sheet, &options, label)?,
        Some(_) => groups::find(&sheet, &options, label).ok().flatten(),
    };
    let candidates = columns::candidates(&sheet, &options, label)?;
    let group = group.or_else(|| unnamed_wearer(&sheet, label, &candidates));

    let (mut series, mut clocks) = (vec![None; sheet.names.len()], Vec::new());
    for &column in &candidates {
        let is_clock = clock::holds_clock(&sheet, column);
        let is_text = columns::holds_text(&sheet, column);
        let doubt = columns::reason_to_leave_out(&sheet, &options, column).or_else(|| {
            let kind = if is_clock {
                Some("a timestamp")
            } else {
                (group == Some(column)).then_some("the source of each row")
            };
            let numbers = kind
                .filter(|_| !columns::is_trusted(&sheet, &options, column))
                .map(|kind| Doubt::of_numbers(format!("looks like {kind}")));
            numbers.or_else(|| {
                (is_text && changes_seldom(&sheet, column)).then(|| Doubt::of_text("holds text"))
            })
        });
        let values = match is_text {
            true => Err(columns::text_refusal(&sheet, column, label.is_none())),
            false => sheet
                .numbers(&[column])
                .map(|values| padded(&sheet, values, f64::NAN)),
        };
        series[column] = Some(Series { values, doubt });
        clocks.extend(is_clock.then_some(column));
    }

    let runs = runs(&sheet, [label, group]);
    let pieces = timed_pieces(&sheet, &runs);
    let timed: Vec<(usize, Rate)> = clocks
        .into_iter()
        .filter_map(|column| Some((column, clock::rate(&sheet, column, &pieces)?)))
        .collect();
    let rate = timed.first().map(|&(_, rate)| rate);
    // By name, so that the files of several sensors agree on which of their clocks it is.
    let clock = timed
        .iter()
        .map(|&(column, _)| column)
        .min_by_key(|&column| fold(&sheet.names[column]));
    let times = clock.map_or(Vec::new(), |column| {
        padded(
            &sheet,
            sheet
                .cells(column)
                .map(|cell| clock::time(&sheet, cell).unwrap_or(f64::NAN))
                .collect(),
            f64::NAN,
        )
    });
    // Broken lines keep their places, so that windows stay in step.
    let place = |row: usize| {
        if row == 0 {
            0
        } else {
            row + sheet.damaged.partition_point(|&(before, _)| before <= row)
        }
    };
    let stretch = |run: &Range<usize>| {
        let cell = |column: usize| sheet.grid.cell(sheet.rows[run.start], column);
        Stretch {
            rows: place(run.start)..place(run.end),
            class: label
                .map(cell)
                .filter(|cell| !is_unlabelled(cell))
                .map(str::to_owned),
            group: group.map(|column| cell(column).to_owned()),
        }
    };
    Ok(Recording {
        form: Form::Text,
        series,
        rate,
        times,
        stretches: runs.iter().map(stretch).collect(),
        labelling,
        label_column: label,
        group_column: group.map(|column| sheet.names[column].clone()),
        marks: marks(&sheet),
        heading: sheet.heading,
    })
}

/// Gives a recording that came as numbers what one of text gets as it is read: its codes for missing
/// values are gaps, and a clock is no channel.
pub fn with_common_rules(mut recording: Recording, options: &ReadOptions) -> Recording {
    let (codes, is_sound) = (options.missing_numbers(), recording.form == Form::Sound);
    for (column, series) in recording.series.iter_mut().enumerate() {
        let Some(Series {
            values: Ok(values),
            doubt,
        }) = series
        else {
            continue;
        };
        let coded = values.iter_mut().filter(|value| codes.contains(value));
        coded.for_each(|value| *value = f64::NAN);
        let name = &recording.heading.names[column];
        if !is_sound && clock::is_clock(name, column, values.iter().copied()) {
            *doubt = (!columns::is_trusted(&recording.heading, options, column))
                .then(|| Doubt::of_numbers("looks like a timestamp"));
            let step = (values[values.len() - 1] - values[0]) / (values.len() - 1) as f64;
            recording.rate = recording.rate.or(clock::rate_of_step(name, step, false));
            recording.times.clone_from(values);
        }
    }
    recording
}

/// Pieces within which the clock runs on.
fn timed_pieces(sheet: &Sheet, runs: &[Range<usize>]) -> Vec<Range<usize>> {
    // With nothing to mark examples, a clock may start again anywhere, and only short pieces miss that.
    let marks = sheet.rows.iter().filter(|row| row.after_blank).count() + sheet.restarts.len();
    let longest = if marks > 1 {
        TIMED_ROWS
    } else {
        (sheet.rows.len() / 8).clamp(12, TIMED_ROWS)
    };
    let mut pieces = Vec::new();
    for run in runs {
        let mut start = run.start;
        for end in run.start + 1..=run.end {
            if end == run.end
                || end - start == longest
                || sheet.rows[end].after_blank
                || sheet.restarts.binary_search(&end).is_ok()
            {
                pieces.push(std::mem::replace(&mut start, end)..end);
            }
        }
    }
    pieces.retain(|piece| piece.len() > 1);
    pieces
}

/// One value for each data row, with `filler` for each broken line.
fn padded<T: Copy>(sheet: &Sheet, values: Vec<T>, filler: T) -> Vec<T> {
    if sheet.damaged.is_empty() {
        return values;
    }
    let (mut all, mut start) = (Vec::new(), 0);
    for &(before, _) in &sheet.damaged {
        all.extend(&values[std::mem::replace(&mut start, before)..before]);
        all.push(filler);
    }
    all.extend(&values[start..]);
    all
}

fn marks(sheet: &Sheet) -> Marks {
    let mut rows = padded(sheet, sheet.rows.clone(), sheet.rows[0]);
    let damaged: Vec<usize> = sheet
        .damaged
        .iter()
        .enumerate()
        .map(|(index, (before, _))| before + index)
        .collect();
    damaged
        .iter()
        .zip(&sheet.damaged)
        .for_each(|(&place, &(_, row))| rows[place] = row);
    let place = |&row: &usize| row + sheet.damaged.partition_point(|&(before, _)| before < row);
    Marks {
        lines: rows.iter().map(|row| row.line).collect(),
        blanks: (0..rows.len())
            .filter(|&row| rows[row].after_blank)
            .collect(),
        restarts: sheet.restarts.iter().map(place).collect(),
        damaged,
    }
}
