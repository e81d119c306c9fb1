//! What the user asks of a training job.

use std::path::Path;

use mfld::{Neuron, Sampling, Settings};

use super::features::Constraints;
use super::transform::Transform;
use super::weighting::ClassWeight;
use crate::dataset::{Array, Parts, ReadOptions};

/// What to train on, and how. Whatever is `None` takes its default, or the resumed model's.
pub struct Recipe<'a> {
    /// Empty, if the data comes from no file.
    pub data: &'a Path,
    pub test: Option<&'a Path>,
    pub reading: ReadOptions,
    pub constraints: Constraints,
    pub particles: Option<usize>,
    pub batch: Option<Batch>,
    pub neuron: Option<Neuron>,
    pub sampling: Option<Sampling>,
    pub transform: Option<Transform>,
    /// Changes the default settings, or the resumed model's.
    pub tune: Box<dyn Fn(Settings) -> Settings + Sync + 'a>,
    pub effort: Effort,
    pub is_scalar: bool,
    /// The share of known rows that "none of these" must spare.
    pub keep: Option<f32>,
    /// The most centres by which to tell strange rows.
    pub centers: Option<usize>,
    pub class_weights: &'a [ClassWeight],
    pub calibrates: bool,
    /// Whether a model of recordings carries some of its examples.
    pub keeps_examples: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Batch {
    Rows(usize),
    Full,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    Normal,
    /// A classifier learns from a larger model of the rows, and a regressor trains for longer.
    High,
}

impl Default for Recipe<'_> {
    /// What `mfld train` does with no options.
    fn default() -> Self {
        Self {
            data: Path::new(""),
            test: None,
            reading: ReadOptions::default(),
            constraints: Constraints::default(),
            particles: None,
            batch: None,
            neuron: None,
            sampling: None,
            transform: None,
            tune: Box::new(|settings| settings),
            effort: Effort::Normal,
            is_scalar: false,
            keep: None,
            centers: None,
            class_weights: &[],
            calibrates: true,
            keeps_examples: true,
        }
    }
}

impl Recipe<'_> {
    /// The most `centers` that may be asked for.
    pub const MAX_CENTERS: u16 = 1024;

    /// The `keep` of a detector that may call this share of normal rows strange.
    pub fn keep_for(false_alarms: f32) -> f32 {
        (1.0 - false_alarms).max(f32::MIN_POSITIVE)
    }

    /// The test data that was named, or else the data itself if it has a part for testing.
    pub(super) fn test_path(&self) -> Option<&Path> {
        self.test.or(Parts::of(self.data).test.map(|_| self.data))
    }

    /// What messages call the data.
    pub(super) fn data_name(&self) -> String {
        match self.data == "" {
            true => Array::NAME.to_owned(),
            false => self.data.display().to_string(),
        }
    }
}
