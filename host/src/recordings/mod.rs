//! From sensor recordings to a model's inputs, through the window features that a board computes.

mod sections;
mod summary;
pub mod synthetic;
mod units;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use mfld::field::{Feature, Plan, Window, WindowShape};
use mfld::{Number, NumberKind};

use crate::input::{InputOptions, Rows};
use crate::model::Description;
use crate::output::note;
use crate::table::recording::{self, Recordings};
use crate::table::{Column, Schema};
use crate::units::Unit;

pub use summary::Summary;
pub use units::coarsened;

/// However many classes there are, a model keeps this many examples of each.
const FEWEST_KEPT: usize = 4;

/// How a model's inputs are made from a recording.
#[derive(Clone, Debug, PartialEq)]
pub struct Windowing {
    /// The usual rows in an example, or 0 if the model does not say.
    pub rows: usize,
    /// Whether recordings are cut into that many rows, whatever their blank lines say.
    pub is_cut: bool,
    pub channels: Vec<Column>,
    /// One for each channel.
    pub units: Vec<Unit>,
    /// Some of the training examples, without which a board could not add a class and keep these.
    pub kept: Vec<Example>,
}

/// A window's features, which an `f32` holds exactly for both number types, and its class.
#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    pub label: u8,
    pub features: Vec<f32>,
}

/// Reads a folder that a new model will learn from.
pub fn read_training<N: Number>(
    folder: &Path,
    options: &InputOptions,
) -> Result<(Description, Rows<N>)> {
    let (train, test) = (folder.join("train"), folder.join("test"));
    if train.is_dir() && test.is_dir() && recording::class_files(folder, &mut Vec::new()).is_err() {
        bail!(
            "{} holds a training folder and a test folder; give {} --test {}",
            folder.display(),
            train.display(),
            test.display()
        );
    }
    let recordings = noted(recording::read_training(
        folder,
        &options.text,
        options.window,
    )?);
    describe(
        folder,
        &recordings,
        recordings.typical_rows(),
        options.window.is_some(),
    )
}

/// The features of `recordings` from `path`, in units that suit them, and what a model says of them.
pub fn describe<N: Number>(
    path: &Path,
    recordings: &Recordings,
    rows: usize,
    is_cut: bool,
) -> Result<(Description, Rows<N>)> {
    let mut windowing = Windowing::new(N::KIND, recordings, rows, is_cut);
    let features = windowing.features::<N>(path, recordings)?;
    let classes = recordings.schema.classes.clone();
    let share = (Plan::for_rows(1).examples / classes.len()).max(FEWEST_KEPT);
    for label in (0..=u8::MAX).take(classes.len()) {
        let own: Vec<usize> = (0..features.count())
            .filter(|&row| features.labels[row] == label)
            .collect();
        let count = own.len().min(share);
        windowing.kept.extend((0..count).map(|index| {
            Example {
                label,
                features: features
                    .row(own[index * own.len() / count])
                    .iter()
                    .map(|value| value.to_f32(0))
                    .collect(),
            }
        }));
    }
    Ok((Description::of_recordings(classes, windowing), features))
}

impl Windowing {
    /// With the channels of `recordings`, and no examples.
    pub fn new(number: NumberKind, recordings: &Recordings, rows: usize, is_cut: bool) -> Self {
        Self {
            rows,
            is_cut,
            channels: recordings.schema.columns.clone(),
            units: units::for_channels(number, recordings),
            kept: Vec::new(),
        }
    }

    /// For a model that says nothing of its channels: they are known by their places.
    pub fn unnamed(shape: WindowShape) -> Self {
        let channel = Column {
            name: String::new(),
            mean: 0.0,
        };
        Self {
            rows: shape.rows,
            is_cut: false,
            channels: vec![channel; shape.channels],
            units: vec![Unit::IDENTITY; shape.channels],
            kept: Vec::new(),
        }
    }

    pub fn shape(&self) -> WindowShape {
        WindowShape::new(self.channels.len(), self.rows)
    }

    /// The model's inputs, and the unit of each.
    pub fn columns(&self) -> (Vec<Column>, Vec<Unit>) {
        let (mut columns, mut units) = (Vec::new(), Vec::new());
        for (place, (channel, unit)) in self.channels.iter().zip(&self.units).enumerate() {
            for feature in Feature::ALL {
                let name = match channel.name.as_str() {
                    "" => format!("channel {} {}", place + 1, feature.name),
                    name => format!("{name} {}", feature.name),
                };
                let origin = if feature.is_level { unit.origin } else { 0.0 };
                let values = self
                    .kept
                    .iter()
                    .map(|example| f64::from(example.features[columns.len()]));
                let mean = origin + unit.step * values.sum::<f64>() / self.kept.len().max(1) as f64;
                columns.push(Column { name, mean });
                units.push(Unit { origin, ..*unit });
            }
        }
        (columns, units)
    }

    /// Reads a folder with one recording for each of some of `classes`.
    pub fn read_folder(
        &self,
        folder: &Path,
        options: &InputOptions,
        classes: &[String],
    ) -> Result<Recordings> {
        let (window, schema) = (self.window(options)?, self.schema(classes));
        recording::read_labelled(folder, &options.text, window, &schema, self.rows).map(noted)
    }

    /// Reads one recording.
    pub fn read_file(&self, path: &Path, options: &InputOptions) -> Result<Recordings> {
        ensure!(
            !path.is_dir(),
            "{} is a folder; give one recording",
            path.display()
        );
        let (window, schema) = (self.window(options)?, self.schema(&[]));
        recording::read_unlabelled(path, &options.text, window, &schema, self.rows).map(noted)
    }

    /// A row for each example of `recordings`, which came from `path`.
    pub fn features<N: Number>(&self, path: &Path, recordings: &Recordings) -> Result<Rows<N>> {
        let shape = self.shape();
        let compute = || {
            shape.check::<N>()?;
            let mut memory = vec![0; shape.words::<N>()];
            let mut window = Window::<N>::new(shape, &mut memory)?;
            let mut features = Vec::new();
            for example in &recordings.examples {
                window.restart(example.len() / shape.channels)?;
                for row in crate::units::readings(&self.units, example).chunks(shape.channels) {
                    features.extend_from_slice(window.push(row)?.unwrap_or_default());
                }
            }
            Ok::<_, mfld::Error>(features)
        };
        let mut labels = recordings.labels.clone();
        labels.resize(recordings.examples.len(), 0);
        Ok(Rows {
            readings: compute().with_context(|| path.display().to_string())?,
            labels,
            inputs: shape.features(),
        })
    }

    fn window(&self, options: &InputOptions) -> Result<Option<usize>> {
        ensure!(
            self.rows > 0 || options.window.is_some(),
            "the model does not say how long an example is; give --window ROWS"
        );
        Ok(options.window.or(self.is_cut.then_some(self.rows)))
    }

    fn schema(&self, classes: &[String]) -> Schema {
        Schema {
            label: String::new(),
            columns: self.channels.clone(),
            classes: classes.to_vec(),
        }
    }
}

/// Tells the user how the recordings were read.
pub fn noted(recordings: Recordings) -> Recordings {
    recordings.notes.iter().for_each(|text| note(text));
    recordings
}
