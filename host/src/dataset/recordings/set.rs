//! From labelled recordings to the examples that training, testing and teaching share.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::{Result, bail, ensure};

use super::brief;
use super::channels;
use super::common::{common_rate, find_classes};
use super::cut::{Cut, Example, Knife, median, windows};
use super::log::{Log, Span, is_damaged};
use super::losses::Losses;
use crate::dataset::classes;
use crate::dataset::codes::{self, Role};
use crate::dataset::groups::Groups;
use crate::dataset::schema::{Column, Schema};
use crate::dataset::table::columns;
use crate::error::{Parameter, Problem};
use crate::output::text::{counted, listed};
use crate::read::heading::condensed;
use crate::read::options::{Logs, ReadOptions};
use crate::read::recording::Form;
use crate::read::recording::Recording;

/// A file that is this many times longer or shorter than the others is no take.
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
    pub unmarked: Option<Problem>,
    /// How the files were understood, in words.
    pub layout: String,
    /// What the user should know about how they were read.
    pub notes: Vec<Problem>,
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

    /// Makes each example a log of its own, which marks none.
    pub fn unmark(&mut self) {
        let each = std::mem::take(&mut self.examples)
            .into_iter()
            .zip(self.labels.drain(..));
        let channels = self.schema.columns.len();
        let logs = each
            .zip(&self.groups.ids)
            .map(|((values, label), group)| Log {
                name: String::new(),
                channels,
                spans: vec![Span {
                    rows: 0..values.len() / channels,
                    label,
                    source: group.to_string(),
                }],
                values,
                has_labels: false,
                damaged: Vec::new(),
            });
        self.logs = logs.collect();
    }

    /// Makes its examples anew, as windows of this many rows.
    pub fn cut_windows(&mut self, window: usize) {
        let labelled = self.logs.iter().filter(|log| log.has_labels);
        let runs = labelled
            .flat_map(|log| &log.spans)
            .map(|span| (span.label, span.rows.len()));
        let (classes, mut runs) = (brief::classes(runs, window, true), Vec::new());
        self.recut(|log, span| {
            if std::ptr::eq(span, &log.spans[0]) {
                let own = log
                    .spans
                    .iter()
                    .filter(|span| log.has_labels && classes.contains(&span.label));
                runs = own.map(|span| span.rows.clone()).collect();
            }
            let own = runs
                .binary_search_by_key(&span.rows.start, |rows| rows.start)
                .ok();
            let mut all = windows(&span.rows, window);
            all.extend(own.and_then(|index| brief::around(&runs, index, window, log.rows())));
            all
        });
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
    set.schema.classes = find_classes(
        name,
        &recordings,
        options,
        model.map(|own| own.schema),
        &mut set.notes,
    )?;
    let (wanted, owner) = match model {
        Some(model) => (model.schema.columns.clone(), "the model".to_owned()),
        None => channels::choose(&mut recordings, name, options)?,
    };
    let readings = recordings
        .iter_mut()
        .map(|recording| channels::take(recording, &wanted, &owner, model.is_none()));
    let readings = readings.collect::<Result<Vec<_>>>()?;
    if model.is_none() && recordings[0].form != Form::Sound {
        for (place, channel) in wanted.iter().enumerate() {
            // A sensor may stay at the end of its range for a whole recording.
            let each = readings.iter().map(|own| &own[place]);
            let values = each.filter(|own| codes::varies(own.iter())).flatten();
            codes::check(name, &channel.name, Role::Input, values, options)?;
        }
    }
    set.schema.columns = if model.is_some() {
        wanted
    } else {
        with_means(wanted, &readings)
    };
    set.rate = common_rate(
        name,
        &recordings,
        options.rate,
        model.and_then(|model| model.rate),
    )?;

    let labelled: HashSet<String> = recordings
        .iter()
        .flat_map(|recording| &recording.stretches)
        .filter_map(|stretch| stretch.class.as_deref().map(classes::key))
        .collect();
    let has_takes = arrangement != Arrangement::FilePerClass
        && recordings.len() > 1
        && (model.is_some() || recordings.len() > labelled.len());
    let knife = Knife::new(
        &recordings,
        options.window,
        model.map(|model| model.rows),
        has_takes,
    );
    let mut losses = Losses::default();
    let is_one_log = recordings.len() == 1 && arrangement == Arrangement::Log;
    let usual = model.map_or_else(
        || median(recordings.iter().map(Recording::rows)),
        |model| model.rows,
    );
    let cuts = recordings.iter_mut().filter(|_| options.logs != Logs::Only);
    let cuts = cuts
        .map(|recording| knife.cut(recording))
        .collect::<Result<Vec<_>>>()?;
    let unmarked = cuts.iter().map(|cut| match cut {
        Cut::Unmarked(problem) => Some(problem.clone()),
        Cut::Examples(_) => None,
    });
    let unmarked: Option<Vec<_>> = unmarked.collect();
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
    let mut unlike = None;
    for ((mut recording, readings), cut) in recordings.into_iter().zip(readings).zip(cuts) {
        let (mut examples, rows) = match cut {
            Cut::Examples(examples) => (examples, recording.rows()),
            Cut::Unmarked(problem) => return Err(problem.into()),
        };
        let is_whole_take = has_takes && options.window.is_none() && examples.len() == 1;
        if is_whole_take && (rows > UNLIKE * usual || UNLIKE * rows < usual) {
            recording.heading.note(
                Problem::new(format!(
                    "left it out, since it has {} where an example has about {usual}",
                    counted(rows, "row")
                ))
                .give(Parameter::Window.like("ROWS"))
                .outcome("to cut every file by length"),
            );
            examples.clear();
            unlike = unlike.max(Some((rows, recording.heading.file.clone())));
        }
        set.add(&mut recording, &readings, examples, is_one_log, &mut losses);
        set.notes.append(&mut recording.heading.notes);
    }

    let lost = set.drop_empty_classes(model.map_or(0, |model| model.schema.classes.len()));
    // A log's brief labels are no loss, but a recording that was made for a class is.
    let is_loss = !lost.is_empty() && arrangement != Arrangement::Log;
    if let Some((rows, file)) = unlike.filter(|_| is_loss) {
        bail!(
            Problem::new(format!(
                "{file} has {} where most files have about {usual}, which leaves no example of {}",
                counted(rows, "row"),
                listed(&lost)
            ))
            .offer(
                Parameter::Window.is(usual.min(rows)),
                "cuts every file into examples of one length"
            )
        );
    }
    ensure!(
        !set.examples.is_empty() && !is_loss,
        Problem::new(match lost.iter().all(String::is_empty) {
            true => format!("{name} gives no whole example"),
            false => format!("{name} gives no whole example of {}", listed(&lost)),
        })
        .advise("record more")
        .advise_with("give a smaller", Parameter::Window)
    );
    if !lost.is_empty() {
        set.notes.push(
            format!(
                "{name}: left out {}, which never lasts for a whole example",
                listed(&lost)
            )
            .into(),
        );
    }
    set.notes = condensed(set.notes);
    set.notes
        .extend(losses.notes(name, arrangement != Arrangement::FilePerClass));
    Ok(set)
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
        examples: Vec<Example>,
        is_one_log: bool,
        losses: &mut Losses,
    ) {
        let (marks, indices) = (&recording.marks, classes::indices(&self.schema.classes));
        let (mut values, mut lengths, mut used) = (Vec::new(), Vec::new(), 0);
        for Example { rows, stretch } in examples {
            let Some(class) = &recording.stretches[stretch].class else {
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
            self.groups.push(&recording.source(stretch, is_one_log));
        }
        (losses.rows, losses.unused_rows) = (
            losses.rows + recording.rows(),
            losses.unused_rows + recording.rows().saturating_sub(used),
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
