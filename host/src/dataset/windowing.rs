//! From sensor recordings to a model's inputs, through the window features that a board computes.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use mfld::Number;
use mfld::field::{Listening, Measure, Timing, Window, WindowShape};
use mfld::model::{Channels, Unit};
use rayon::prelude::*;

use super::layouts::found::Labels;
use super::recordings::set::{Expected, Recordings};
use super::schema::{Column, Schema};
use super::{layouts, units};
use crate::error::{Parameter, Problem};
use crate::read::options::ReadOptions;

/// How a model's inputs are made from a recording.
#[derive(Clone, Debug, PartialEq)]
pub struct Windowing {
    /// Its rows are the usual ones of an example, or 0 if the model does not say.
    pub shape: WindowShape,
    /// Whether recordings are cut into that many rows, whatever their blank lines say.
    pub is_cut: bool,
    /// The rows in a second, if the recordings showed it.
    pub rate: Option<f32>,
    pub channels: Vec<Column>,
    /// One for each channel.
    pub units: Vec<Unit>,
    /// How a stream is followed, if not by default.
    pub timing: Option<Timing>,
    /// Its gate's threshold for each channel, as a difference of values. There may be none.
    pub thresholds: Vec<f64>,
}

/// The features of each example in turn, with one of `units` for each channel.
pub fn features<N: Number>(
    shape: WindowShape,
    units: &[Unit],
    examples: &[impl AsRef<[f64]> + Sync],
) -> Result<Vec<N>> {
    shape
        .check::<N>()
        .with_context(|| format!("the recordings do not suit {}", N::KIND.name()))?;
    let of_example = |memory: &mut Vec<u32>, example: &[f64]| {
        let (mut window, readings) = (
            Window::<N>::new(shape, memory)?,
            units::readings(units, example),
        );
        window.restart(example.len() / shape.channels)?;
        let features = window.push_rows(&mut &readings[..])?;
        Ok(features.context("an example has no rows")?.to_vec())
    };
    let each = examples.par_iter().map_init(
        || vec![0; shape.words::<N>()],
        |memory, example| of_example(memory, example.as_ref()),
    );
    Ok(each.collect::<Result<Vec<_>>>()?.concat())
}

impl Windowing {
    /// If a model says nothing of its channels, they are known by their places.
    pub fn new(shape: WindowShape, described: Channels<'_>, rate: Option<f32>) -> Result<Self> {
        let (mut channels, mut units) = (Vec::new(), Vec::new());
        for channel in described {
            let name = str::from_utf8(channel.name)
                .map_err(|_| mfld::Error::Malformed)?
                .to_owned();
            channels.push(Column {
                name,
                mean: channel.mean,
            });
            units.push(channel.unit);
        }
        channels.resize(
            shape.channels,
            Column {
                name: String::new(),
                mean: 0.0,
            },
        );
        units.resize(shape.channels, Unit::IDENTITY);
        Ok(Self {
            shape,
            is_cut: described.is_cut,
            rate,
            channels,
            units,
            timing: None,
            thresholds: Vec::new(),
        })
    }

    /// The same with what a model says of its streams.
    pub fn listening(self, listening: Listening<'_>) -> Self {
        let thresholds = listening.thresholds.iter().zip(&self.units);
        Self {
            timing: listening.timing.copied(),
            thresholds: thresholds
                .map(|(&counts, unit)| f64::from(counts) * unit.step())
                .collect(),
            ..self
        }
    }

    /// Its timing, or the default for its windows.
    pub fn timing(&self) -> Timing {
        self.timing
            .unwrap_or(Timing::default_for(self.shape, self.is_cut))
    }

    /// The gate's thresholds in readings.
    pub fn threshold_readings(&self) -> Vec<f32> {
        let thresholds = self.thresholds.iter().zip(&self.units);
        thresholds
            .map(|(value, unit)| ((value / unit.step()) as f32).min(f32::MAX))
            .collect()
    }

    /// The model's inputs, and the unit of each.
    pub fn columns(&self) -> (Vec<Column>, Vec<Unit>) {
        let described = self.shape.inputs().map(|input| {
            let name = match self.channels[input.channel].name.as_str() {
                "" => format!("channel {} {input}", input.channel + 1),
                name => format!("{name} {input}"),
            };
            let (unit, step) = (self.units[input.channel], |bits: i32| {
                f64::from(-bits).exp2()
            });
            let unit = match input.measure {
                Measure::Level => unit,
                Measure::Spread => Unit::new(0.0, unit.step()),
                Measure::Octaves => Unit::new(unit.step().log2(), step(Measure::OCTAVE_BITS)),
                Measure::Pure(bits) => Unit::new(0.0, step(bits)),
            };
            (Column { name, mean: 0.0 }, unit)
        });
        described.unzip()
    }

    /// Reads recordings for a model with these `classes`.
    pub fn read(
        &self,
        path: &Path,
        options: &ReadOptions,
        classes: &[String],
        labels: Labels<'_>,
    ) -> Result<Recordings> {
        ensure!(
            self.shape.rows > 0 || options.window.is_some(),
            Problem::new("the model does not say how long an example is")
                .give(Parameter::Window.like("ROWS"))
        );
        let options = ReadOptions {
            window: options.window.or(self.is_cut.then_some(self.shape.rows)),
            ..options.clone()
        };
        let schema = Schema {
            label: String::new(),
            columns: self.channels.clone(),
            classes: classes.to_vec(),
        };
        let model = Expected {
            schema: &schema,
            rows: self.shape.rows,
            rate: self.rate,
        };
        layouts::read(path, &options, labels, Some(model))
    }
}
