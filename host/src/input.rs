//! Users' data, in the numbers that a model takes.

use std::path::Path;

use anyhow::{Result, ensure};
use mfld::{Number, Samples};

use crate::model::Description;
use crate::output::note;
use crate::recordings;
use crate::table::{self, ReadOptions, Table};
use crate::units::{self, Unit};

/// How to read DATA.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Reading DATA")]
pub struct InputOptions {
    #[command(flatten)]
    pub text: ReadOptions,
    /// Cut recordings into examples of this many rows [default: blank lines separate them]
    #[arg(long, value_name = "ROWS", help_heading = "Reading data")]
    pub window: Option<usize>,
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

/// Reads the data that a new model will learn from: a table, or a folder of recordings.
pub fn read_training<N: Number>(
    path: &Path,
    options: &InputOptions,
) -> Result<(Description, Rows<N>)> {
    if path.is_dir() {
        return recordings::read_training(path, options);
    }
    check_is_table(path, options)?;
    let table = table::read_training(path, &options.text)?;
    let units = Unit::for_columns(N::KIND, &table.values, table.schema.columns.len());
    let rows = Rows::from_table(&table, &units);
    Ok((Description::of_table(table.schema, units), rows))
}

/// Reads labelled data for a model of another number type, choosing new units for `N`.
pub fn read_converted<N: Number>(
    path: &Path,
    options: &InputOptions,
    old: &Description,
) -> Result<(Description, Rows<N>)> {
    if let Some(windowing) = &old.windowing {
        let recordings = windowing.read_folder(path, options, &old.schema.classes)?;
        return recordings::describe(path, &recordings, windowing.rows, windowing.is_cut);
    }
    check_is_table(path, options)?;
    let table = table::read_labelled(path, &options.text, &old.schema)?;
    let units = Unit::for_columns(N::KIND, &table.values, old.units.len());
    let rows = Rows::from_table(&table, &units);
    Ok((Description::of_table(old.schema.clone(), units), rows))
}

/// Reads labelled data as a model's own was read.
pub fn read_labelled<N: Number>(
    path: &Path,
    options: &InputOptions,
    description: &Description,
) -> Result<Rows<N>> {
    if let Some(windowing) = &description.windowing {
        let recordings = windowing.read_folder(path, options, &description.schema.classes)?;
        return windowing.features(path, &recordings);
    }
    check_is_table(path, options)?;
    let table = table::read_labelled(path, &options.text, &description.schema)?;
    Ok(Rows::from_table(&table, &description.units))
}

/// Reads data to classify, which needs no labels.
pub fn read_unlabelled<N: Number>(
    path: &Path,
    options: &InputOptions,
    description: &Description,
) -> Result<Rows<N>> {
    if let Some(windowing) = &description.windowing {
        return windowing.features(path, &windowing.read_file(path, options)?);
    }
    check_is_table(path, options)?;
    let table = table::read_unlabelled(path, &options.text, &description.schema)?;
    Ok(Rows::from_table(&table, &description.units))
}

fn check_is_table(path: &Path, options: &InputOptions) -> Result<()> {
    let name = path.display();
    ensure!(
        !path.is_dir(),
        "{name} is a folder, but the model was trained on a table; give a table with its columns"
    );
    ensure!(
        options.window.is_none(),
        "{name} is read as a table, and --window cuts recordings; leave it out, or train on a folder with one recording a class"
    );
    Ok(())
}
