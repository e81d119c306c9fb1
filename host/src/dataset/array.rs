//! Examples that a program already holds as numbers. Nothing is guessed: every column is an input, in its place.

use anyhow::{Result, bail, ensure};

use super::description::{Data, Description};
use super::groups::Groups;
use super::recordings::set::Recordings;
use super::schema::{Column, Schema};
use super::table::columns;
use super::table::rows::Table;
use super::targets::Targets;
use crate::output::text::{counted, quoted};
use crate::read::heading::{Heading, positional_name};
use crate::read::limits::{MAX_COLUMNS, MAX_MAGNITUDE, MAX_NAME_BYTES};

const NAME: &str = "the array";

/// Rows of a table, or windows of a recording.
pub struct Array {
    /// Row after row, with NaN for a missing one.
    values: Vec<f64>,
    columns: usize,
    /// The rows of an example, if the columns are channels.
    window: Option<usize>,
}

/// What files would have said beside the numbers.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// Those of the columns or channels.
    pub names: Option<Vec<String>>,
    /// Who or what each example came from.
    pub groups: Option<Vec<usize>>,
    /// Whether the windows were cut one after another from longer recordings.
    pub is_cut: bool,
    /// The windows' rows in a second.
    pub rate: Option<f32>,
}

impl Array {
    /// What messages call it.
    pub const NAME: &str = NAME;

    /// `values` are row after row. With a `window`, each `window` rows are one example.
    pub fn new(values: Vec<f64>, columns: usize, window: Option<usize>) -> Result<Self> {
        ensure!(
            !values.is_empty() && values.len().is_multiple_of(columns * window.unwrap_or(1)),
            "{NAME} is empty, or ends within an example"
        );
        ensure!(
            columns <= MAX_COLUMNS,
            "{NAME} has {columns} columns, over the limit of {MAX_COLUMNS}; use fewer"
        );
        if let Some(place) = values.iter().position(|value| value.abs() > MAX_MAGNITUDE) {
            bail!(
                "{} of {NAME} holds {:e}, which is beyond the limit of ±{MAX_MAGNITUDE:e}",
                positional_name(place % columns),
                values[place]
            );
        }
        Ok(Self {
            values,
            columns,
            window,
        })
    }

    fn examples(&self) -> usize {
        self.values.len() / self.columns / self.window.unwrap_or(1)
    }

    /// As what a new model will learn from.
    pub fn for_training(self, targets: Targets, facts: Facts) -> Result<Data> {
        let examples = self.examples();
        let mut labelled = targets.labelled(examples, self.window.is_some())?;
        let positional = || (0..self.columns).map(positional_name).collect();
        let names = facts.names.clone().unwrap_or_else(positional);
        ensure!(
            names.len() == self.columns,
            "there are {} for {}; give one for each",
            counted(names.len(), "name"),
            counted(self.columns, "column")
        );
        let mut all_names = names.iter().chain(&labelled.classes).chain(&labelled.label);
        if let Some(name) = all_names.find(|name| name.len() > MAX_NAME_BYTES) {
            bail!(
                "the name {} is over the limit of {MAX_NAME_BYTES} bytes; shorten it",
                quoted(name)
            );
        }
        ensure!(
            self.window.is_some() || (!facts.is_cut && facts.rate.is_none()),
            "only windows have a rate or are cut from recordings, and {NAME} is a table"
        );
        ensure!(
            facts.rate.is_none_or(|rate| rate.is_normal() && rate > 0.0),
            "the rate must be a number above 0"
        );
        // Where a file's label has no name, it is known by its place.
        let unnamed = match facts.names {
            Some(_) => "label".to_owned(),
            None => positional_name(self.columns),
        };
        // So is one that has an input's name, or that input would be taken for it in a later file.
        let set_apart = |name: &mut String, place: usize| {
            if names.contains(name) {
                *name = positional_name(self.columns + place);
            }
        };
        let mut label = labelled.label.unwrap_or(unnamed);
        set_apart(&mut label, 0);
        if self.window.is_none() && !labelled.values.is_empty() {
            for (place, output) in labelled.classes.iter_mut().enumerate() {
                set_apart(output, place);
            }
        }
        let schema = Schema {
            label,
            columns: columns::describe(names.iter(), self.values.chunks(self.columns)),
            classes: labelled.classes,
        };
        let groups = self.groups(&facts, &labelled.labels)?;
        Ok(self.into_data(schema, (labelled.labels, labelled.values), groups, &facts))
    }

    /// As what `model` is asked about.
    pub fn for_model(self, model: &Description) -> Result<Data> {
        let wanted = model.row().0;
        match (self.window, &model.windowing) {
            (Some(_), None) => bail!("the model was trained on a table, and takes no windows"),
            (None, Some(_)) => bail!("the model was trained on windows, and takes no table"),
            (Some(rows), Some(own)) => ensure!(
                !own.is_cut || rows == own.shape.rows,
                "the windows have {}, and the model's have {}",
                counted(rows, "row"),
                own.shape.rows
            ),
            (None, None) => {}
        }
        ensure!(
            self.columns == wanted.len(),
            "{NAME} has {} where the model has {}",
            counted(self.columns, "column"),
            wanted.len()
        );
        let schema = Schema {
            columns: wanted.to_vec(),
            ..model.schema.clone()
        };
        let labels = (vec![0; self.examples()], Vec::new());
        Ok(self.into_data(schema, labels, Groups::default(), &Facts::default()))
    }

    /// Without any that are given, a whole window is a source as a file is, and cut ones share theirs as in a log.
    fn groups(&self, facts: &Facts, labels: &[u8]) -> Result<Groups> {
        let sources: Vec<usize> = match (&facts.groups, self.window) {
            (Some(given), _) => given.clone(),
            (None, None) => return Ok(Groups::default()),
            (None, Some(_)) => (labels.chunk_by(|a, b| facts.is_cut && a == b).enumerate())
                .flat_map(|(run, own)| std::iter::repeat_n(run, own.len()))
                .collect(),
        };
        ensure!(
            sources.len() == labels.len(),
            "there are {} for {}; give one for each",
            counted(sources.len(), "group"),
            counted(labels.len(), "example")
        );
        let mut groups = Groups::default();
        groups.column = facts.groups.as_ref().map(|_| "groups".to_owned());
        for source in sources {
            groups.push(&source.to_string());
        }
        Ok(groups)
    }

    fn into_data(
        mut self,
        schema: Schema,
        (labels, targets): (Vec<u8>, Vec<f64>),
        groups: Groups,
        facts: &Facts,
    ) -> Data {
        let mut heading = Heading {
            file: NAME.to_owned(),
            ..Heading::default()
        };
        columns::fill(&mut heading, &mut self.values, &schema.columns);
        let Some(rows) = self.window else {
            let table = Table {
                schema,
                values: self.values,
                labels,
                targets,
                groups,
                times: Vec::new(),
                notes: heading.notes,
            };
            return Data::Table(table).noted();
        };
        let examples = self.values.chunks(rows * self.columns);
        let recordings = Recordings {
            schema,
            examples: examples.map(<[f64]>::to_vec).collect(),
            labels,
            targets,
            groups,
            rate: facts.rate,
            notes: heading.notes,
            ..Recordings::default()
        };
        Data::Recordings(recordings, rows, facts.is_cut).noted()
    }
}

/// The names of `columns`, unless they are known only by their places.
pub fn given_names(columns: &[Column]) -> Option<Vec<&str>> {
    let names = columns.iter().map(|column| column.name.as_str());
    let is_named = |name: &str| !name.is_empty() && columns::position(name).is_none();
    names.clone().any(is_named).then(|| names.collect())
}
