//! A whole signal on each line, with its axes taking turns: x y z x y z …

use anyhow::{Result, ensure};

use crate::dataset::recordings::set::Arrangement;
use crate::dataset::schema::Schema;
use crate::error::{Parameter, Problem};
use crate::output::text::counted;
use crate::read::heading::{Heading, positional_name};
use crate::read::options::ReadOptions;
use crate::read::recording::{Form, Recording, Series};

/// A line with this many numbers, and no names, is a signal unless something else marks the examples.
const WIDE: usize = 32;
/// With this many, it is one in any case.
const VERY_WIDE: usize = 128;
const MOST_AXES: usize = 12;
/// How many times chance the places in a line must differ for their axes to count as found.
const EVIDENCE: f64 = 30.0;

fn has_numbers(series: &Series) -> bool {
    series.values.iter().flatten().any(|value| !value.is_nan())
}

/// The numbers in a line. A stray cell far to the right of a sheet adds only empty columns.
fn width(recording: &Recording) -> usize {
    let columns = recording.series.iter().flatten();
    columns.filter(|series| has_numbers(series)).count()
}

/// If the recordings are such lines, makes each line an example.
pub fn unfold(
    name: &str,
    recordings: &mut [Recording],
    arrangement: Arrangement,
    options: &ReadOptions,
    model: Option<&Schema>,
    notes: &mut Vec<Problem>,
) -> Result<()> {
    let channels = model.map(|model| model.columns.len());
    let is_lines = |recording: &Recording| {
        let width = width(recording);
        let is_unmarked = recording.marks.blanks.len() <= 1
            && arrangement != Arrangement::NamedFiles
            && arrangement != Arrangement::FolderPerClass;
        let suits = match (channels, options.window) {
            (Some(channels), _) => width >= 4 * channels,
            (None, Some(window)) => window == 1 || width > VERY_WIDE,
            (None, None) => is_unmarked || width > VERY_WIDE,
        };
        recording.form == Form::Text
            && (options.axes.is_some() || (width >= WIDE && !recording.heading.has_header && suits))
    };
    if !recordings.iter().all(is_lines) {
        let (first, width) = (&recordings[0], width(&recordings[0]));
        if model.is_none() && first.form == Form::Text && !first.heading.has_header && width >= WIDE
        {
            notes.push(
                Problem::new(format!(
                    "{name}: took each line for one reading of {width} channels"
                ))
                .give(Parameter::Axes)
                .outcome("if it is a whole signal"),
            );
        }
        return Ok(());
    }
    let mut signals = Vec::new();
    for recording in recordings.iter_mut() {
        let columns = std::mem::take(&mut recording.series).into_iter().flatten();
        // A short column can look like anything, so one without a name is left out only if it has no numbers.
        let columns = columns.filter(|series| {
            series.doubt.is_none() || (!recording.heading.has_header && has_numbers(series))
        });
        let columns = columns
            .map(|series| series.values.map_err(anyhow::Error::new))
            .collect::<Result<Vec<_>>>()?;
        signals.push(
            (0..recording.rows())
                .map(|line| columns.iter().map(|column| column[line]).collect())
                .collect::<Vec<Vec<f64>>>(),
        );
    }
    let axes = options.axes.or(channels).unwrap_or_else(|| {
        let axes = likeliest_axes(&signals);
        notes.push(
            Problem::new(format!(
                "{name}: took each line for a signal of {}",
                counted(axes, "interleaved channel")
            ))
            .give(Parameter::Axes)
            .outcome("if it has another number"),
        );
        axes
    });
    for (recording, lines) in recordings.iter_mut().zip(signals) {
        let (file, width) = (&recording.heading.file, lines[0].len());
        ensure!(
            axes > 0 && width >= axes && width % axes == 0,
            Problem::new(format!(
                "{file} has {width} readings a line, which {axes} axes cannot share"
            ))
            .advise_with("give their number with", Parameter::Axes)
        );
        let length = width / axes;
        let axis = |axis: usize| {
            lines
                .iter()
                .flat_map(|line| line[axis..].iter().step_by(axes).copied())
                .collect()
        };
        let heading = Heading {
            names: (0..axes).map(positional_name).collect(),
            has_header: false,
            ..recording.heading.clone()
        };
        let mut unfolded =
            Recording::plain(Form::Lines, heading, (0..axes).map(axis).collect(), None);
        unfolded.stretches.clone_from(&recording.stretches);
        for stretch in &mut unfolded.stretches {
            stretch.rows = length * stretch.rows.start..length * stretch.rows.end;
        }
        unfolded.group_column = recording.group_column.take();
        unfolded.marks.blanks = (0..lines.len()).map(|line| length * line).collect();
        unfolded.marks.damaged = recording
            .marks
            .damaged
            .iter()
            .map(|line| length * line)
            .collect();
        unfolded.marks.lines = recording
            .marks
            .lines
            .iter()
            .flat_map(|&line| std::iter::repeat_n(line, length))
            .collect();
        *recording = unfolded;
    }
    Ok(())
}

/// Axes differ in their levels, or in their steps to the next. So of the counts that divide a line, the
/// right one is that whose places differ most, for the number of places that it has.
fn likeliest_axes(files: &[Vec<Vec<f64>>]) -> usize {
    let divides = |axes: &usize| files.iter().all(|lines| lines[0].len() % axes == 0);
    let evidence = |axes: usize| {
        let in_file = |lines: &Vec<Vec<f64>>| {
            contrast(lines, axes, |pair| pair[0])
                .max(contrast(lines, axes, |pair| (pair[1] - pair[0]).abs()))
        };
        (axes, files.iter().map(in_file).fold(0.0, f64::max))
    };
    let scores = (2..=MOST_AXES)
        .filter(divides)
        .map(evidence)
        .filter(|score| score.1 > EVIDENCE);
    scores
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map_or(1, |(axes, _)| axes)
}

/// How far the mean `value` of a reading and its next differs among the axes: about 1 by chance.
fn contrast(lines: &[Vec<f64>], axes: usize, value: fn(&[f64]) -> f64) -> f64 {
    let (mut sums, mut squares) = (vec![(0.0, 0.0); axes], 0.0);
    let values = lines
        .iter()
        .flat_map(|line| line.windows(2).map(value).enumerate());
    for (place, value) in values.filter(|(_, value)| value.is_finite()) {
        let (sum, count) = &mut sums[place % axes];
        (*sum, *count, squares) = (*sum + value, *count + 1.0, squares + value * value);
    }
    let (sum, count) = sums.iter().fold((0.0, 0.0), |all: (f64, f64), one| {
        (all.0 + one.0, all.1 + one.1)
    });
    let between: f64 = sums
        .iter()
        .map(|(own, rows)| rows * (own / rows - sum / count).powi(2))
        .sum();
    between / (axes - 1) as f64 / (squares / count - (sum / count).powi(2))
}
