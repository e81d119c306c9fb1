//! From labelled recordings to the examples that training, testing and teaching share.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use anyhow::{Result, ensure};

use super::channels;
use super::cut::{Knife, Unmarked, median};
use super::log::{Log, Span, is_damaged};
use crate::dataset::classes::{self, Classes};
use crate::dataset::groups::Groups;
use crate::dataset::schema::{Column, Schema};
use crate::dataset::table::columns;
use crate::output::text::{counted, listed, quoted};
use crate::read::limits::{MAX_CLASSES, MAX_NAME_BYTES};
use crate::read::options::{Logs, ReadOptions};
use crate::read::recording::Recording;

/// The broken lines that a note lists.
const LISTED_LINES: usize = 20;
/// A file that is so many times longer or shorter than the others is no take.
const UNLIKE: usize = 10;

/// Raw examples. The schema's columns are the channels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recordings {
    pub schema: Schema,
    /// Each example is row after row, and each row is in the order of `schema.columns`.
    pub examples: Vec<Vec<f64>>,
    /// One class an example.
    pub labels: Vec<u8>,
    /// Each example's quantity, if its class is only the range in which that lies.
    pub targets: Vec<f64>,
    pub groups: Groups,
    /// The rows in a second, if the files show it.
    pub rate: Option<f32>,
    /// The recordings as they lie, if they were asked for or mark no examples.
    pub logs: Vec<Log>,
    /// If they mark none, what to say unless some are found.
    pub unmarked: Option<Unmarked>,
    /// How the files were understood, in words.
    pub layout: String,
    /// What the user should know about how they were read.
    pub notes: Vec<String>,
}

/// What gives each recording its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrangement {
    FilePerClass,
    NamedFiles,
    FolderPerClass,
    Log,
}

impl Arrangement {
    fn name(self) -> &'static str {
        match self {
            Self::FilePerClass => "a recording for each class",
            Self::NamedFiles => "recordings named by their classes",
            Self::FolderPerClass => "a folder for each class",
            Self::Log => "a labelled log",
        }
    }
}

/// What a model expects of recordings.
#[derive(Clone, Copy)]
pub struct Expected<'a> {
    /// Its channels, and the classes that any others will follow.
    pub schema: &'a Schema,
    pub rows: usize,
    pub rate: Option<f32>,
}

impl Recordings {
    /// The median number of rows in an example.
    pub fn typical_rows(&self) -> usize {
        let cells = median(self.examples.iter().map(Vec::len));
        cells.checked_div(self.schema.columns.len()).unwrap_or(0)
    }

    /// Makes its examples anew: the rows that `cut` finds in each span of its logs, but for damaged ones.
    pub fn recut(&mut self, mut cut: impl FnMut(&Log, &Span) -> Vec<Range<usize>>) {
        let column = self.groups.column.take();
        (self.examples, self.labels, self.groups) = Default::default();
        self.groups.column = column;
        for log in &self.logs {
            for span in &log.spans {
                for rows in cut(log, span)
                    .into_iter()
                    .filter(|rows| !is_damaged(&log.damaged, rows))
                {
                    self.examples.push(log.part(rows).to_vec());
                    self.labels.push(span.label);
                    self.groups.push(&span.source);
                }
            }
        }
    }
}

/// The examples of one or more recordings, in a `model`'s channels or in their own. Messages call them `name`.
pub fn assemble(
    name: &str,
    mut recordings: Vec<Recording>,
    arrangement: Arrangement,
    options: &ReadOptions,
    model: Option<Expected<'_>>,
) -> Result<Recordings> {
    let mut set = Recordings {
        layout: format!("{}, as {}", arrangement.name(), recordings[0].form.name()),
        ..Recordings::default()
    };
    set.schema.classes = find_classes(name, &recordings, model, &mut set.notes)?;
    let (wanted, owner) = match model {
        Some(model) => (model.schema.columns.clone(), "the model".to_owned()),
        None => channels::choose(&mut recordings, name, options)?,
    };
    let readings = recordings
        .iter_mut()
        .map(|recording| channels::take(recording, &wanted, &owner, model.is_none()));
    let readings = readings.collect::<Result<Vec<_>>>()?;
    set.schema.columns = if model.is_some() {
        wanted
    } else {
        with_means(wanted, &readings)
    };
    set.rate = common_rate(&recordings, model.and_then(|model| model.rate))?;

    let labelled: HashSet<String> = recordings
        .iter()
        .flat_map(|recording| &recording.stretches)
        .filter_map(|stretch| stretch.class.as_deref().map(classes::key))
        .collect();
    let has_takes = arrangement != Arrangement::FilePerClass
        && recordings.len() > 1
        && (model.is_some() || recordings.len() > labelled.len());
    let knife = Knife {
        window: options.window,
        trained_rows: model.map(|model| model.rows),
        has_takes,
    };
    let mut losses = Losses::default();
    let is_one_log = recordings.len() == 1 && arrangement == Arrangement::Log;
    let usual = model.map_or_else(
        || median(recordings.iter().map(Recording::rows)),
        |model| model.rows,
    );
    let cuts: Vec<_> = (recordings.iter_mut())
        .filter(|_| options.logs != Logs::Only)
        .map(|recording| knife.cut(recording))
        .collect();
    let unmarked = |cut: &Result<_>| cut.as_ref().err()?.downcast_ref::<Unmarked>().cloned();
    let unmarked: Option<Vec<_>> = cuts.iter().map(unmarked).collect();
    if unmarked.is_some() || options.logs == Logs::Beside {
        let both = recordings.iter().zip(&readings);
        set.logs = both
            .map(|(recording, readings)| Log::new(recording, readings, &set.schema, is_one_log))
            .collect();
    }
    set.groups.column = recordings
        .iter()
        .find_map(|recording| recording.group_column.clone());
    if let Some(unmarked) = unmarked {
        set.unmarked = unmarked.into_iter().next();
        set.notes.extend(
            recordings
                .into_iter()
                .flat_map(|recording| recording.heading.notes),
        );
        set.notes = condensed(set.notes);
        return Ok(set);
    }
    for ((mut recording, readings), cut) in recordings.into_iter().zip(readings).zip(cuts) {
        let (mut examples, rows) = (cut?, recording.rows());
        let is_whole_take = has_takes && options.window.is_none() && examples.len() == 1;
        if is_whole_take && (rows > UNLIKE * usual || UNLIKE * rows < usual) {
            recording.heading.note(format!("left it out, since it has {} where an example has about {usual}; --window cuts long ones", counted(rows, "row")));
            examples.clear();
        }
        set.add(&mut recording, &readings, examples, is_one_log, &mut losses);
        set.notes.append(&mut recording.heading.notes);
    }

    let lost = set.drop_empty_classes(model.map_or(0, |model| model.schema.classes.len()));
    // A log's brief labels are no loss, but a recording that was made for a class is.
    ensure!(
        !set.examples.is_empty() && (lost.is_empty() || arrangement == Arrangement::Log),
        "{name} gives no whole example{}; record more, or give a smaller --window",
        if lost.iter().all(String::is_empty) {
            String::new()
        } else {
            format!(" of {}", listed(&lost))
        }
    );
    if !lost.is_empty() {
        set.notes.push(format!(
            "{name}: left out {}, which never lasts for a whole example",
            listed(&lost)
        ));
    }
    set.notes = condensed(set.notes);
    set.notes
        .extend(losses.notes(name, arrangement != Arrangement::FilePerClass));
    Ok(set)
}

/// What gave no example.
#[derive(Default)]
struct Losses {
    rows: usize,
    unused_rows: usize,
    examples: usize,
    /// Each file that has broken lines, and those.
    broken: Vec<(String, Vec<usize>)>,
}

impl Losses {
    fn notes(&self, name: &str, counts_rows: bool) -> impl Iterator<Item = String> {
        let all = self.broken.iter().flat_map(|(file, lines)| {
            lines
                .iter()
                .enumerate()
                .map(move |(index, line)| match index {
                    0 => format!("{file}, line {line}"),
                    _ => line.to_string(),
                })
        });
        let (count, shown) = (
            all.clone().count(),
            all.take(LISTED_LINES).collect::<Vec<_>>().join(", "),
        );
        let more = if count > LISTED_LINES {
            " and others"
        } else {
            ""
        };
        let broken = (count > 0).then(|| {
            format!(
                "{name}: left out {} for {}: {shown}{more}",
                counted(self.examples, "example"),
                counted(count, "broken line")
            )
        });
        let unused = (counts_rows && self.unused_rows > 0).then(|| {
            format!(
                "{name}: left out {} of {} rows, which have no label or fill no window",
                self.unused_rows, self.rows
            )
        });
        broken.into_iter().chain(unused)
    }
}

impl Recordings {
    /// Takes away the classes after the first `kept` that have no example, and returns them.
    pub fn drop_empty_classes(&mut self, kept: usize) -> Vec<String> {
        let (mut lost, used) = (
            Vec::new(),
            self.labels.iter().copied().collect::<HashSet<_>>(),
        );
        for class in (kept..self.schema.classes.len())
            .rev()
            .filter(|&class| !used.contains(&(class as u8)))
        {
            lost.insert(0, self.schema.classes.remove(class));
            self.labels
                .iter_mut()
                .for_each(|label| *label -= u8::from(usize::from(*label) > class));
        }
        lost
    }

    fn add(
        &mut self,
        recording: &mut Recording,
        readings: &[Vec<f64>],
        examples: Vec<Range<usize>>,
        is_one_log: bool,
        losses: &mut Losses,
    ) {
        let (marks, indices) = (&recording.marks, classes::indices(&self.schema.classes));
        let (mut values, mut lengths, mut used) = (Vec::new(), Vec::new(), 0);
        for rows in examples {
            let index = recording
                .stretches
                .partition_point(|stretch| stretch.rows.end <= rows.start);
            let stretch = &recording.stretches[index];
            let Some(class) = stretch
                .class
                .as_ref()
                .filter(|_| rows.end <= stretch.rows.end || !recording.has_labels())
            else {
                continue;
            };
            used += rows.len();
            if is_damaged(&marks.damaged, &rows) {
                losses.examples += 1;
                continue;
            }
            lengths.push(rows.len() * readings.len());
            values.extend(rows.flat_map(|row| readings.iter().map(move |channel| channel[row])));
            self.labels.push(indices[&classes::key(class)]);
            self.groups.push(&recording.source(index, is_one_log));
        }
        (losses.rows, losses.unused_rows) = (
            losses.rows + recording.rows(),
            losses.unused_rows + recording.rows() - used,
        );
        if !marks.damaged.is_empty() {
            losses.broken.push((
                recording.heading.file.clone(),
                marks
                    .damaged
                    .iter()
                    .map(|&row| recording.line(row))
                    .collect(),
            ));
        }
        columns::fill(&mut recording.heading, &mut values, &self.schema.columns);
        let mut rest = &values[..];
        self.examples.extend(
            lengths
                .into_iter()
                .filter_map(|len| Some(rest.split_off(..len)?.to_vec())),
        );
    }
}

fn find_classes(
    name: &str,
    recordings: &[Recording],
    model: Option<Expected<'_>>,
    notes: &mut Vec<String>,
) -> Result<Vec<String>> {
    let mut spellings = HashMap::new();
    for recording in recordings {
        for class in recording
            .stretches
            .iter()
            .filter_map(|stretch| stretch.class.as_deref())
        {
            ensure!(
                class.len() <= MAX_NAME_BYTES,
                "{}: the class {} is over the limit of {MAX_NAME_BYTES} bytes; shorten it",
                recording.heading.file,
                quoted(class)
            );
            spellings.insert(class, 1);
        }
    }
    let found = Classes::new(&spellings);
    notes.extend(found.notes.iter().map(|note| format!("{name}: {note}")));
    let mut all = model.map_or(Vec::new(), |model| model.schema.classes.clone());
    let known = classes::indices(&all);
    all.extend(
        found
            .names
            .into_iter()
            .filter(|class| !known.contains_key(&classes::key(class))),
    );
    ensure!(
        all.len() <= MAX_CLASSES,
        "{name} would make {} classes, over the limit of {MAX_CLASSES}; say where they are with --class-by or --label",
        all.len()
    );
    Ok(all)
}

fn with_means(mut channels: Vec<Column>, readings: &[Vec<Vec<f64>>]) -> Vec<Column> {
    for (place, channel) in channels.iter_mut().enumerate() {
        let values = readings
            .iter()
            .flat_map(|recording| &recording[place])
            .filter(|value| !value.is_nan());
        let (sum, count) = values.fold((0.0, 0_usize), |(sum, count), value| {
            (sum + value, count + 1)
        });
        channel.mean = sum / count.max(1) as f64;
    }
    channels
}

/// The `model`'s rate, or else the files' median. All must agree with it.
fn common_rate(recordings: &[Recording], model: Option<f32>) -> Result<Option<f32>> {
    let mut rates: Vec<_> = recordings
        .iter()
        .filter_map(|recording| Some((recording.rate?, &recording.heading.file)))
        .collect();
    rates.sort_by(|a, b| a.0.hertz.total_cmp(&b.0.hertz));
    let (hertz, owner) = match (model, rates.get(rates.len() / 2)) {
        (Some(hertz), _) => (hertz, "the model's recordings"),
        (None, Some((rate, file))) => (rate.hertz as f32, file.as_str()),
        (None, None) => return Ok(None),
    };
    rates
        .iter()
        .try_for_each(|(rate, file)| rate.check(file, hertz.into(), owner))?;
    Ok(Some(hertz))
}

/// Where many files have the same note but for its numbers, the first speaks for them all.
fn condensed(notes: Vec<String>) -> Vec<String> {
    const MOST_ALIKE: usize = 3;
    let kind = |note: &String| {
        note.split_once(": ")
            .map_or("", |parts| parts.1)
            .replace(|c: char| c.is_ascii_digit(), "")
    };
    let mut counts = HashMap::<String, usize>::new();
    notes
        .iter()
        .for_each(|note| *counts.entry(kind(note)).or_default() += 1);
    let shown = |note: String| match counts.get_mut(&kind(&note))? {
        0 => None,
        1..=MOST_ALIKE => Some(note),
        count => Some(format!(
            "{note} (and {} more such notes)",
            std::mem::take(count) - 1
        )),
    };
    notes.into_iter().filter_map(shown).collect()
}
