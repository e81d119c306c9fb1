//! What a model remembers of its data, and how DATA is read with or without one.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use crc::{CRC_32_ISO_HDLC, Crc};
use mfld::field::Gate;
use mfld::field::{Families, WindowShape};
use mfld::model::Unit;
use mfld::{Number, NumberKind};

use super::folder::Parts;
use super::groups::Groups;
use super::layouts::found::Labels;
use super::recordings::log::Log;
use super::recordings::set::Recordings;
use super::rows::Rows;
use super::schema::{Column, Schema};
use super::table::rows::Table;
use super::windowing::{self, Windowing};
use super::{classes, following, layouts, table, units};
use crate::error::{Parameter, Problem};
use crate::read::options::{Logs, ReadOptions};

/// What a model's inputs and classes mean.
#[derive(Clone, Debug, PartialEq)]
pub struct Description {
    pub schema: Schema,
    /// One for each column.
    pub units: Vec<Unit>,
    /// For a model of recordings, whose columns are features of their channels.
    pub windowing: Option<Windowing>,
}

/// Values as a user's files have them.
#[derive(Clone, Debug)]
pub enum Data {
    Table(Table),
    /// With the usual rows of an example, and whether a window cut them.
    Recordings(Recordings, usize, bool),
}

impl Data {
    /// Reads `path` as a model's own data was read.
    pub fn read_like(
        model: &Description,
        path: &Path,
        options: &ReadOptions,
        labels: Labels<'_>,
    ) -> Result<Self> {
        let (schema, path) = (&model.schema, &part(path, labels == Labels::Known));
        if let Some(windowing) = &model.windowing {
            let mut recordings = windowing.read(path, options, &schema.classes, labels)?;
            if recordings.examples.is_empty() {
                following::cut_like(&mut recordings, windowing)?;
            }
            return Ok(
                Self::Recordings(recordings, windowing.shape.rows, windowing.is_cut).noted(),
            );
        }
        check_is_table(path, options)?;
        let mut table = match labels {
            Labels::Known => table::read_labelled(path, options, schema),
            Labels::Growing => table::read_extending(path, options, schema),
            Labels::Unread | Labels::All(_) => table::read_unlabelled(path, options, schema),
        }?;
        let mut label = 0;
        if let Labels::All(class) = labels {
            label = classes::position(&schema.classes, class).unwrap_or(schema.classes.len());
            table
                .schema
                .classes
                .resize(schema.classes.len().max(label + 1), class.trim().to_owned());
        }
        table.labels.resize(table.rows(), label.try_into()?);
        Ok(Self::Table(table).noted())
    }

    pub(crate) fn noted(self) -> Self {
        self.notes().iter().for_each(Problem::note);
        self
    }

    /// What the user should know about how it was read.
    pub fn notes(&self) -> &[Problem] {
        let (Self::Table(Table { notes, .. }) | Self::Recordings(Recordings { notes, .. }, ..)) =
            self;
        notes
    }

    pub fn classes(&self) -> &[String] {
        let (Self::Table(Table { schema, .. }) | Self::Recordings(Recordings { schema, .. }, ..)) =
            self;
        &schema.classes
    }

    /// Each example's rows of values. A table has none.
    pub fn examples(&self) -> &[Vec<f64>] {
        match self {
            Self::Table(_) => &[],
            Self::Recordings(recordings, ..) => &recordings.examples,
        }
    }

    pub fn labels(&self) -> &[u8] {
        let (Self::Table(Table { labels, .. }) | Self::Recordings(Recordings { labels, .. }, ..)) =
            self;
        labels
    }

    pub fn groups(&self) -> &Groups {
        let (Self::Table(Table { groups, .. }) | Self::Recordings(Recordings { groups, .. }, ..)) =
            self;
        groups
    }

    /// Tells these values and labels from others.
    pub fn checksum(&self) -> u32 {
        let (table, targets) = match self {
            Self::Table(table) => (&table.values[..], &table.targets),
            Self::Recordings(set, ..) => (&[][..], &set.targets),
        };
        let crc = Crc::<u32>::new(&CRC_32_ISO_HDLC);
        let mut digest = crc.digest();
        (table.iter().chain(targets))
            .chain(self.examples().iter().flatten())
            .for_each(|value| digest.update(&value.to_le_bytes()));
        digest.update(self.labels());
        digest.finalize()
    }

    /// What a model of it says, with the units that suit `number`.
    pub fn describe(&self, number: NumberKind) -> Description {
        match self {
            Self::Table(table) => Description {
                schema: table.schema.clone(),
                units: units::for_table(number, table),
                windowing: None,
            },
            Self::Recordings(recordings, rows, is_cut) => {
                let windowing = Windowing {
                    shape: WindowShape::new(recordings.schema.columns.len(), *rows),
                    is_cut: *is_cut,
                    rate: recordings.rate,
                    channels: recordings.schema.columns.clone(),
                    units: units::for_channels(number, recordings),
                    timing: None,
                    thresholds: Vec::new(),
                };
                Description::of_recordings(self.classes().to_vec(), windowing)
            }
        }
    }

    /// What `model` would say of it in `number`: all but the units stay.
    pub fn redescribe(&self, model: &Description, number: NumberKind) -> Description {
        let mut own = self.describe(number);
        own.schema.classes.clone_from(&model.schema.classes);
        match (own.windowing, &model.windowing) {
            (Some(Windowing { units, .. }), Some(old)) => Description::of_recordings(
                own.schema.classes,
                Windowing {
                    units,
                    ..old.clone()
                },
            ),
            (windowing, _) => Description { windowing, ..own },
        }
    }

    /// Its examples in the units of `model`.
    pub fn rows<N: Number>(&self, model: &Description) -> Result<Rows<N>> {
        let readings = match (self, &model.windowing) {
            (Self::Table(table), _) => units::readings(&model.units, &table.values),
            (Self::Recordings(set, ..), Some(own)) => {
                windowing::features(own.shape, &own.units, &set.examples)?
            }
            (Self::Recordings(..), None) => {
                bail!("the model was trained on a table, and takes no recordings")
            }
        };
        Ok(Rows {
            readings,
            labels: self.labels().to_vec(),
            inputs: model.units.len(),
        })
    }

    /// The places among a table's values of the cells that were empty, and so hold their column's mean in `model`.
    pub fn gaps(&self, model: &Description) -> Vec<usize> {
        let Self::Table(table) = self else {
            return Vec::new();
        };
        let cells = table
            .values
            .iter()
            .zip(model.schema.columns.iter().cycle())
            .enumerate();
        cells
            .filter(|(_, (value, column))| **value == column.mean)
            .map(|(place, _)| place)
            .collect()
    }

    /// Its examples as the stream of `model` would meet them, which places a gesture only to within a block.
    pub fn rows_as_met<N: Number>(&self, model: &Description) -> Result<Rows<N>> {
        let gated = model.windowing.as_ref().and_then(|own| {
            let timing = own
                .timing
                .filter(|timing| timing.gate != Gate::STATES && !own.thresholds.is_empty())?;
            Some((own, timing.block as usize))
        });
        let (Self::Recordings(set, ..), Some((own, block))) = (self, gated) else {
            return self.rows(model);
        };
        Ok(Rows {
            readings: windowing::features(
                own.shape,
                &own.units,
                &following::unaligned(set, block),
            )?,
            labels: self.labels().to_vec(),
            inputs: model.units.len(),
        })
    }
}

impl Description {
    pub fn of_recordings(classes: Vec<String>, windowing: Windowing) -> Self {
        let (columns, units) = windowing.columns();
        let schema = Schema {
            label: String::new(),
            columns,
            classes,
        };
        Self {
            schema,
            units,
            windowing: Some(windowing),
        }
    }

    /// The columns of a row as a user has it, and their units. In a recording they are the channels.
    pub fn row(&self) -> (&[Column], &[Unit]) {
        match &self.windowing {
            Some(windowing) => (&windowing.channels, &windowing.units),
            None => (&self.schema.columns, &self.units),
        }
    }

    /// The families of a model of recordings, unless they are the statistics alone.
    pub fn rich_features(&self) -> Option<Families> {
        let families = self.windowing.as_ref()?.shape.families();
        (families != Families::STATISTICS).then_some(families)
    }

    /// Whether any value differs from its reading.
    pub fn has_units(&self) -> bool {
        self.row().1.iter().any(|unit| *unit != Unit::IDENTITY)
    }

    /// Reads recordings as they lie, with no labels.
    pub fn logs(&self, path: &Path, options: &ReadOptions) -> Result<Vec<Log>> {
        let Some(windowing) = &self.windowing else {
            bail!(
                Problem::new(
                    "the model was trained on a table, and events are found in recordings"
                )
                .leave_out(Parameter::Events)
            );
        };
        let options = ReadOptions {
            logs: Logs::Only,
            ..options.clone()
        };
        let set = windowing.read(path, &options, &self.schema.classes, Labels::Unread)?;
        set.notes.iter().for_each(Problem::note);
        Ok(set.logs)
    }

    /// Reads `path` as the model's own data was read.
    pub fn read<N: Number>(
        &self,
        path: &Path,
        options: &ReadOptions,
        labels: Labels<'_>,
    ) -> Result<Rows<N>> {
        Data::read_like(self, path, options, labels)?.rows(self)
    }
}

/// `path`, or the part of it that is for testing or for training.
pub fn part(path: &Path, is_test: bool) -> PathBuf {
    let Parts { train, test } = Parts::of(path);
    let Some(test) = test else {
        return train;
    };
    let (part, purpose) = if is_test {
        (test, "testing")
    } else {
        (train, "training")
    };
    log::info!("{}: took {} for {purpose}", path.display(), part.display());
    part
}

pub(super) fn check_is_table(path: &Path, options: &ReadOptions) -> Result<()> {
    ensure!(
        path.is_dir() || !layouts::is_recordings(path),
        "{} is a recording, but the model was trained on a table; give a table with its columns",
        path.display()
    );
    check_suits_table(path, options)
}

/// Refuses what would have no effect on a table.
pub fn check_suits_table(path: &Path, options: &ReadOptions) -> Result<()> {
    let given = [
        (options.window.is_some(), Parameter::Window),
        (options.axes.is_some(), Parameter::Axes),
        (options.rate.is_some(), Parameter::Rate),
        (options.class_by.is_some(), Parameter::ClassBy),
        (
            options
                .pattern
                .as_ref()
                .is_some_and(|own| !path.is_dir() || own.contains("{class}")),
            Parameter::Pattern,
        ),
    ];
    if let Some(&(_, parameter)) = given.iter().find(|own| own.0) {
        bail!(
            Problem::about(
                parameter,
                format!(
                    "is for recordings, and {} is read as a table",
                    path.display()
                )
            )
            .leave_out(parameter)
        );
    }
    Ok(())
}
