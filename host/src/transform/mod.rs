//! `--transform`: amplifies the input directions that matter before training starts.

mod auto;
mod printed;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use mfld::transform::{Estimator, Form};
use mfld::{Number, NumberKind, Trainer};

use crate::input::Rows;
use crate::model::Model;

/// More rows than this add little to an estimate, so a larger table is thinned for it.
const MAX_ROWS: usize = 50_000;
/// Mixing costs d² for every row of every step, which past this is more than the network.
const MAX_MIXED_INPUTS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Transform {
    /// `diagonal` if it does better on held-out training rows, and otherwise `none`
    Auto,
    None,
    /// A factor for each column, for tables in which some columns are noise
    Diagonal,
    /// A matrix, for signals that lie between the axes; f32 only
    Full,
    /// The matrix of the paper's estimator as printed, for comparison; f32 only
    Paper,
}

impl Transform {
    /// The form of the transform that a trainer holds.
    pub fn of<N: Number>(trainer: &Trainer<'_, N>) -> Self {
        let limits: Vec<f32> = trainer.scalings().map(|scaling| scaling.limit).collect();
        match (
            trainer.shape().mixing,
            limits.iter().all(|&limit| limit == limits[0]),
        ) {
            (true, _) => Self::Full,
            (false, false) => Self::Diagonal,
            (false, true) => Self::None,
        }
    }

    pub fn of_model(model: &Model) -> Result<Self> {
        Ok(match model.number {
            NumberKind::F32 => Self::of(&model.trainer::<f32>(&mut model.memory::<f32>()?)?),
            NumberKind::I16 => Self::of(&model.trainer::<i16>(&mut model.memory::<i16>()?)?),
        })
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Whether the shape needs room for a matrix.
    pub fn mixes(self) -> bool {
        matches!(self, Self::Full | Self::Paper)
    }

    pub fn check(self, inputs: usize) -> Result<()> {
        ensure!(
            !self.mixes() || inputs <= MAX_MIXED_INPUTS,
            "--transform {} takes at most {MAX_MIXED_INPUTS} columns and there are {inputs}; use diagonal",
            self.name()
        );
        Ok(())
    }

    /// Estimates the transform from `rows`, to which the trainer's scaler has been fitted.
    pub fn apply<N: Number>(self, trainer: &mut Trainer<'_, N>, rows: &Rows<N>) -> Result<()> {
        if self != Self::None && rows.count() > MAX_ROWS {
            let parts = rows.count().div_ceil(MAX_ROWS).max(2);
            let part = crate::training::folds(&rows.labels, parts, trainer.settings().seed).next();
            return self.apply(
                trainer,
                &rows.select(&part.map(|part| part.held).unwrap_or_default()),
            );
        }
        match self {
            Self::Auto if auto::diagonal_helps(trainer, rows)? => {
                estimate(Form::Diagonal, trainer, rows)
            }
            Self::Auto | Self::None => Ok(()),
            Self::Diagonal => estimate(Form::Diagonal, trainer, rows),
            Self::Full => estimate(Form::Full, trainer, rows),
            Self::Paper => printed::apply(trainer, rows),
        }
    }
}

fn estimate<N: Number>(form: Form, trainer: &mut Trainer<'_, N>, rows: &Rows<N>) -> Result<()> {
    let samples = rows.samples()?;
    let mut scratch = vec![0; form.scratch_words(rows.inputs)];
    let mut estimator = Estimator::new(form, trainer, &mut scratch)?;
    while !estimator.is_finished() {
        estimator.probe(trainer, &samples)?;
    }
    Ok(estimator.apply(trainer)?)
}
