//! Amplifies the input directions that matter before training starts.

mod printed;
mod whiten;

use anyhow::{Result, ensure};
use mfld::transform::{Estimator, Form};
use mfld::{Number, Trainer};

use super::holdout::folds;
use crate::dataset::Rows;
use crate::error::{Parameter, Problem};
use crate::model::Weights;
pub(super) use whiten::Whitening;

/// More rows than this add little to an estimate, so a larger table is thinned for it.
pub(super) const MAX_ROWS: usize = 50_000;
/// Mixing costs d² for every row of every step, which past this is more than the network.
const MAX_MIXED_INPUTS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transform {
    /// `Diagonal` or `Whiten`, if it does better on held-out training rows.
    Auto,
    None,
    Diagonal,
    Full,
    /// A matrix while training, which is then folded into the particles.
    Whiten,
    /// The paper's estimator as printed.
    Paper,
}

impl Transform {
    /// The form of the transform that a model holds.
    pub fn of(
        Weights {
            header, scalings, ..
        }: &Weights,
    ) -> Self {
        // A regressor's columns have clips of their own, which amplify nothing.
        if header.shape.regresses {
            return Self::None;
        }
        match (
            header.shape.mixing,
            scalings
                .iter()
                .all(|scaling| scaling.limit == scalings[0].limit),
        ) {
            (true, _) => Self::Full,
            (false, false) => Self::Diagonal,
            (false, true) => Self::None,
        }
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Whether the shape needs room for a matrix.
    pub fn mixes(self) -> bool {
        matches!(self, Self::Full | Self::Whiten | Self::Paper)
    }

    pub fn check(self, inputs: usize) -> Result<()> {
        ensure!(
            !self.mixes() || inputs <= MAX_MIXED_INPUTS,
            Problem::about(
                Parameter::Transform.is(self.name()),
                format!("takes at most {MAX_MIXED_INPUTS} columns and there are {inputs}")
            )
            .give(Parameter::Transform.is(Self::Diagonal.name()))
        );
        Ok(())
    }

    /// Estimates the transform from `rows`, to which the trainer's scaler has been fitted.
    pub fn apply<N: Number>(self, trainer: &mut Trainer<'_, N>, rows: &Rows<N>) -> Result<()> {
        let parts = rows.count().div_ceil(MAX_ROWS);
        if self != Self::None
            && parts > 1
            && let Some(part) = folds(&rows.labels, parts, trainer.settings().seed).next()
        {
            return self.apply(trainer, &rows.select(&part.held));
        }
        match self {
            Self::Auto | Self::None => Ok(()),
            Self::Diagonal => estimate(Form::Diagonal, trainer, rows),
            Self::Full => estimate(Form::Full, trainer, rows),
            Self::Whiten => {
                let triangle = Whitening::of(trainer, rows)?.triangle.into_iter();
                Ok(trainer.set_mixing(
                    &triangle
                        .map(|entry| N::from_f32(entry, 0))
                        .collect::<Vec<N>>(),
                )?)
            }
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
