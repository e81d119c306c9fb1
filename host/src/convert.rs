//! Carries a trained network from one number type to the other.

use anyhow::{Context, Result};
use mfld::{Number, NumberKind, Scaling, Trainer};

use crate::model::Model;
use crate::output::note;
use crate::units::Unit;

/// Gives `trainer`, whose readings are in `units`, the particles and scaler of `model`.
pub fn convert<N: Number>(
    model: &Model,
    units: &[Unit],
    trainer: &mut Trainer<'_, N>,
) -> Result<()> {
    match model.number {
        NumberKind::F32 => convert_from::<f32, N>(model, units, trainer),
        NumberKind::I16 => convert_from::<i16, N>(model, units, trainer),
    }
}

fn convert_from<Old: Number, N: Number>(
    model: &Model,
    units: &[Unit],
    trainer: &mut Trainer<'_, N>,
) -> Result<()> {
    let mut memory = model.memory::<Old>()?;
    let old = model.trainer::<Old>(&mut memory)?;

    let scalings: Vec<Scaling> = old.scalings().collect();
    let change = |column: usize, _| {
        in_unit(
            scalings[column],
            model.description.units[column],
            units[column],
        )
    };
    trainer
        .rescale(change)
        .with_context(|| format!("the model's scaler does not fit {}", N::KIND.name()))?;

    let mut clipped = 0;
    for particle in 0..old.shape().particles {
        for index in 0..old.shape().coordinates() {
            let value = old.coordinate(particle, index).unwrap_or_default();
            trainer.set_coordinate(particle, index, value)?;
            let kept = trainer.coordinate(particle, index).unwrap_or_default();
            clipped += usize::from((kept - value).abs() > 1e-3);
        }
    }
    if clipped > 0 {
        note(&format!(
            "{clipped} weights were past ±16, and were clipped"
        ));
    }
    Ok(())
}

/// The scaling that does to readings in `new` what `scaling` does to readings in `old`.
fn in_unit(scaling: Scaling, old: Unit, new: Unit) -> Scaling {
    let center = f64::from(scaling.center) * old.step + old.origin;
    let stretch = old.step / new.step;
    Scaling {
        center: ((center - new.origin) / new.step) as f32,
        gain: (f64::from(scaling.gain) / stretch) as f32,
        knee: (f64::from(scaling.knee) * stretch) as f32,
        limit: scaling.limit,
    }
}
