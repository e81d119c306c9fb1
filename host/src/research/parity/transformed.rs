//! The rows that MFLD sees after the gradient-covariance transform of section 4.2.

use anyhow::Result;
use mfld::{Backend, Settings, Shape, Trainer};

use super::problem::Dense;
use crate::dataset::Rows;
use crate::fit::transform::Transform;
use crate::runtime::memory::Memory;

/// Estimates `transform` from the training rows, which come first, and applies it to both. They keep
/// their mean squared length, so that a step size means what it does without the transform.
pub fn transformed(
    transform: Transform,
    splits: [Dense; 2],
    settings: Settings,
    backend: Backend<f32>,
) -> Result<[Dense; 2]> {
    let old_gain = splits[0].unit_gain();
    let [train, test] = splits.map(|rows| Rows {
        readings: rows.readings,
        labels: rows.labels,
        inputs: rows.dim,
    });
    // This trainer only lends its scaler. Transforming once is cheaper than in every step.
    let mut shape = Shape::new(train.inputs, 1, 2);
    shape.mixing = transform.mixes();
    let mut memory = Memory::new::<f32>(&shape)?;
    let mut trainer = Trainer::with_backend(shape, settings, memory.arena(), backend)?;
    if transform == Transform::Paper {
        trainer.disable_scaler();
    } else {
        trainer.fit_scaler(&train.samples()?)?;
    }
    transform.apply(&mut trainer, &train)?;

    let mut splits = [
        train.scaled_by(&mut trainer)?,
        test.scaled_by(&mut trainer)?,
    ]
    .map(|rows| Dense {
        readings: rows.readings,
        labels: rows.labels,
        dim: rows.inputs,
    });
    let gain = (splits[0].unit_gain() / old_gain) as f32;
    // One row standardises to zero.
    if gain.is_finite() {
        (splits.iter_mut().flat_map(|rows| &mut rows.readings)).for_each(|z| *z *= gain);
    }
    Ok(splits)
}
