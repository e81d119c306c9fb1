//! Examples that are labelled by quantities.

use std::path::Path;

use anyhow::{Context, Result};
use mfld::{Number, Output, ValueSamples};

use super::description::{Data, Description, check_is_table};
use super::layouts::found::Labels;
use super::rows::Rows;
use super::{classes, table};
use crate::output::text::quoted;
use crate::read::options::{ReadOptions, TaskKind};

/// The output of a regressor of recordings, whose labels lie in no column.
pub(super) const UNNAMED: &str = "value";

/// Rows, and each one's quantities. A regressor's rows all have the first class, and a classifier's have
/// no quantities.
#[derive(Clone, Debug, PartialEq)]
pub struct Valued<N> {
    pub rows: Rows<N>,
    /// Row after row.
    pub values: Vec<f32>,
    /// The same as the file has them, which is what scores are measured against.
    pub exact: Vec<f64>,
    pub outputs: usize,
    /// The places of the readings that were missing, where a task cares.
    pub gaps: Vec<usize>,
}

impl<N: Number> From<Rows<N>> for Valued<N> {
    fn from(rows: Rows<N>) -> Self {
        Self::new(rows, Vec::new(), 0)
    }
}

impl<N: Number> Valued<N> {
    pub fn new(rows: Rows<N>, exact: Vec<f64>, outputs: usize) -> Self {
        Self {
            rows,
            values: exact.iter().map(|&value| value as f32).collect(),
            exact,
            outputs,
            gaps: Vec::new(),
        }
    }

    /// The examples of `data`, in the units of `model`.
    pub fn of(data: &Data, model: &Description) -> Result<Self> {
        let mut rows = data.rows(model)?;
        let values = match data {
            Data::Table(table) => table.targets.clone(),
            Data::Recordings(set, ..) if !set.targets.is_empty() => set.targets.clone(),
            Data::Recordings(..) => {
                let level = |name: &String| {
                    classes::numeric(name).with_context(|| {
                        format!(
                            "the recordings' label {} is not a number; name each folder or file by its quantity, as in 1200/take-1.csv",
                            quoted(name)
                        )
                    })
                };
                let levels = data
                    .classes()
                    .iter()
                    .map(level)
                    .collect::<Result<Vec<_>>>()?;
                let value = |&label: &u8| levels[usize::from(label)];
                rows.labels.iter().map(value).collect()
            }
        };
        rows.labels.fill(0);
        Ok(Self::new(rows, values, model.schema.classes.len()))
    }

    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.outputs..][..self.outputs]
    }

    /// A copy of some of `rows`, with their part of the `exact` values of all.
    pub fn picked(rows: &Rows<N>, exact: &[f64], picks: &[usize]) -> Self {
        let outputs = exact.len() / rows.count();
        let values = picks
            .iter()
            .flat_map(|row| &exact[row * outputs..][..outputs]);
        Self::new(rows.select(picks), values.copied().collect(), outputs)
    }

    /// The same quantities, for other forms of the rows.
    pub fn with_rows<M: Number>(&self, rows: Rows<M>) -> Valued<M> {
        Valued::new(rows, self.exact.clone(), self.outputs)
    }

    /// What standardises each quantity.
    pub fn fit_outputs(&self) -> Vec<Output> {
        let own = |output: usize| {
            self.values
                .iter()
                .skip(output)
                .step_by(self.outputs)
                .copied()
        };
        (0..self.outputs).map(own).map(Output::fit).collect()
    }

    pub fn samples<'a>(&'a self, outputs: &'a [Output]) -> Result<ValueSamples<'a, N>> {
        let Rows {
            readings, inputs, ..
        } = &self.rows;
        Ok(ValueSamples::new(readings, &self.values, *inputs, outputs)?)
    }
}

impl Data {
    /// Whether a new model of it is a regressor.
    pub fn has_quantities(&self, options: &ReadOptions) -> bool {
        match self {
            Self::Table(table) => !table.targets.is_empty(),
            Self::Recordings(..) => options.task == Some(TaskKind::Regress),
        }
    }

    /// Reads `path` as a regressor's own data was read. Unless it `needs_values`, it may have none.
    pub fn read_for_regressor(
        model: &Description,
        path: &Path,
        options: &ReadOptions,
        needs_values: bool,
    ) -> Result<Self> {
        match (&model.windowing, needs_values) {
            (Some(_), false) => Self::read_like(model, path, options, Labels::Unread),
            // Each level of the quantity is read as a new class.
            (Some(windowing), true) => {
                let blank = Description::of_recordings(Vec::new(), windowing.clone());
                Self::read_like(&blank, path, options, Labels::Growing)
            }
            (None, _) => {
                check_is_table(path, options)?;
                let table = table::read_quantities(path, options, &model.schema, needs_values)?;
                Ok(Self::Table(table).noted())
            }
        }
    }
}

impl Description {
    /// That of a regressor. Where recordings have levels as their classes, it has one output.
    pub fn for_regressor(mut self) -> Self {
        if self.windowing.is_some() {
            self.schema.classes = vec![UNNAMED.to_owned()];
        }
        self
    }
}
