//! The options of `mfld train`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::Result;
use clap::ValueEnum;
use mfld::{Neuron, NumberKind};

use super::{BackendArg, Dynamics};
use crate::input::InputOptions;
use crate::model::Model;
use crate::output::check_target;
use crate::transform::Transform;

#[derive(clap::Args, Clone, Default)]
pub struct TrainArgs {
    /// A table with a column of labels (- for standard input), or a folder with one recording for each class
    pub data: PathBuf,
    /// Rows to measure accuracy on [default: a fifth of DATA is held out, then the model is trained again on all]
    #[arg(long, value_name = "DATA")]
    pub test: Option<PathBuf>,
    /// Where to save the model
    #[arg(long, short, value_name = "MODEL")]
    pub out: Option<PathBuf>,
    /// Continue this model's schedule, or start a new one from its particles if it has finished
    #[arg(long, value_name = "MODEL")]
    pub resume: Option<PathBuf>,
    /// Hidden units [default: 64]
    #[arg(long, value_name = "N")]
    pub particles: Option<usize>,
    /// Rows in a step, or `full` [default: 16]
    #[arg(long, value_name = "B|full")]
    pub batch: Option<Batch>,
    /// What a particle computes [default: weighted]
    #[arg(long)]
    pub neuron: Option<NeuronArg>,
    /// The type to train in; i16 needs no FPU [default: f32]
    #[arg(long)]
    pub number: Option<NumberArg>,
    /// Amplify the columns that matter [default: auto for a table on the PC, and otherwise none]
    #[arg(long)]
    pub transform: Option<Transform>,
    /// Draw the learning curve
    #[arg(long, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
    /// The most threads to use; the result is the same for any number [default: one for each core]
    #[arg(long, value_name = "T")]
    pub threads: Option<NonZeroUsize>,
    /// The kernels to use
    #[arg(long, value_enum, default_value_t)]
    pub backend: BackendArg,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub dynamics: Dynamics,
    #[command(flatten)]
    pub input: InputOptions,
}

impl TrainArgs {
    /// The model to resume, if any, and the number type to train in.
    pub fn starting_point(&self) -> Result<(Option<Model>, NumberKind)> {
        let model = self.resume.as_deref().map(Model::open).transpose()?;
        let number = self
            .number
            .map(NumberKind::from)
            .or(model.as_ref().map(|model| model.number));
        Ok((model, number.unwrap_or(NumberKind::F32)))
    }

    /// Refuses outputs that cannot be written, or that would replace something else in use.
    pub fn check_outputs(&self) -> Result<()> {
        let data = || {
            [Some(self.data.as_path()), self.test.as_deref()]
                .into_iter()
                .flatten()
        };
        if let Some(out) = &self.out {
            check_target(out, data())?;
        }
        if let Some(plot) = &self.plot {
            let models: [Option<&Path>; 2] = [self.out.as_deref(), self.resume.as_deref()];
            check_target(plot, data().chain(models.into_iter().flatten()))?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Batch {
    Rows(usize),
    Full,
}

impl FromStr for Batch {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "full" {
            return Ok(Self::Full);
        }
        text.parse()
            .map(Self::Rows)
            .map_err(|_| "give a number of rows, or `full`")
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum NeuronArg {
    /// R·tanh(a)·tanh(w·z + b), for any number of classes
    #[default]
    Weighted,
    /// R·(tanh(w·z + b) + 2·tanh(c))/3, for two classes
    Paper,
}

impl From<NeuronArg> for Neuron {
    fn from(neuron: NeuronArg) -> Self {
        match neuron {
            NeuronArg::Weighted => Self::Weighted,
            NeuronArg::Paper => Self::Paper,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum NumberArg {
    #[default]
    F32,
    I16,
}

impl From<NumberArg> for NumberKind {
    fn from(number: NumberArg) -> Self {
        match number {
            NumberArg::F32 => Self::F32,
            NumberArg::I16 => Self::I16,
        }
    }
}
