//! Users' data, in the numbers that a model takes.

use std::path::Path;

use anyhow::Result;
use mfld::{Number, Samples};

use crate::model::Description;
use crate::output::note;
use crate::table::{self, ReadOptions, Table};
use crate::units::{self, Unit};

/// How to read DATA.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Reading DATA")]
pub struct InputOptions {
    #[command(flatten)]
    pub text: ReadOptions,
}

/// Rows of readings. Unlabelled ones all have the first class.
#[derive(Clone, Debug, PartialEq)]
pub struct Rows<N> {
    pub readings: Vec<N>,
    pub labels: Vec<u8>,
    pub inputs: usize,
}

impl<N: Number> Rows<N> {
    fn from_table(table: &Table, units: &[Unit]) -> Self {
        table.notes.iter().for_each(|text| note(text));
        let mut labels = table.labels.clone();
        labels.resize(table.rows(), 0);
        Self {
            readings: units::readings(units, &table.values),
            labels,
            inputs: units.len(),
        }
    }

    pub fn samples(&self) -> Result<Samples<'_, N>> {
        Ok(Samples::new(&self.readings, &self.labels, self.inputs)?)
    }

    pub fn count(&self) -> usize {
        self.labels.len()
    }

    pub fn row(&self, row: usize) -> &[N] {
        &self.readings[row * self.inputs..][..self.inputs]
    }

    /// A copy of some rows.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            readings: rows
                .iter()
                .flat_map(|&row| self.row(row))
                .copied()
                .collect(),
            labels: rows.iter().map(|&row| self.labels[row]).collect(),
            inputs: self.inputs,
        }
    }
}

/// Reads the data that a new model will learn from.
pub fn read_training<N: Number>(
    path: &Path,
    options: &InputOptions,
) -> Result<(Description, Rows<N>)> {
    let table = table::read_training(path, &options.text)?;
    let units = Unit::for_columns(N::KIND, &table.values, table.schema.columns.len());
    let rows = Rows::from_table(&table, &units);
    Ok((
        Description {
            schema: table.schema,
            units,
        },
        rows,
    ))
}

/// Reads labelled data for a model of another number type, choosing new units for `N`.
pub fn read_converted<N: Number>(
    path: &Path,
    options: &InputOptions,
    old: &Description,
) -> Result<(Description, Rows<N>)> {
    let table = table::read_labelled(path, &options.text, &old.schema)?;
    let units = Unit::for_columns(N::KIND, &table.values, old.units.len());
    let rows = Rows::from_table(&table, &units);
    Ok((
        Description {
            units,
            ..old.clone()
        },
        rows,
    ))
}

/// Reads labelled data as a model's own was read.
pub fn read_labelled<N: Number>(
    path: &Path,
    options: &InputOptions,
    description: &Description,
) -> Result<Rows<N>> {
    let table = table::read_labelled(path, &options.text, &description.schema)?;
    Ok(Rows::from_table(&table, &description.units))
}

/// Reads data to classify, which needs no labels.
pub fn read_unlabelled<N: Number>(
    path: &Path,
    options: &InputOptions,
    description: &Description,
) -> Result<Rows<N>> {
    let table = table::read_unlabelled(path, &options.text, &description.schema)?;
    Ok(Rows::from_table(&table, &description.units))
}
