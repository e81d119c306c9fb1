//! One network of a regressor. It trains in floats on inputs that were scaled and whitened beforehand, and
//! is then folded and converted.

use anyhow::Result;
use mfld::{Number, NumberKind, Scaling, Settings, Shape, Trainer};

use super::line;
use super::scaler::scaled;
use super::style::Style;
use crate::dataset::Valued;
use crate::fit::recipe::Effort;
use crate::fit::run::{History, Run};
use crate::fit::setup::Setup;
use crate::model::{ModelFile, Weights};
use crate::runtime::memory::Memory;

/// How many times as long high effort trains.
const HIGH_EFFORT: u32 = 8;
/// Heads start smaller than weights, so that the first answers are near the mean.
const HEAD_START: f32 = 0.1;

/// The network and the schedule for training on `rows` examples.
pub fn schedule<N: Number>(setup: &Setup<'_, N>, rows: usize, style: Style) -> (Shape, Settings) {
    let mut usual = style.applied_to(Settings::for_values(rows));
    if setup.recipe.effort == Effort::High {
        usual.steps *= HIGH_EFFORT;
    }
    let (settings, schema) = (setup.settings(usual), &setup.description.schema);
    let usual = Shape::regressor(
        setup.train.rows.inputs,
        Shape::DEFAULT_PARTICLES,
        schema.classes.len() as u16,
    );
    let mut shape = setup.shape(usual, rows, &settings);
    shape.mixing = false;
    (shape, settings)
}

/// Trains a network, from `start` or from nothing. It has no intervals yet.
pub fn train<N: Number>(
    setup: &Setup<'_, N>,
    examples: &Valued<N>,
    style: Style,
    start: Option<&ModelFile>,
    run: &Run<'_, f32>,
) -> Result<(ModelFile, History)> {
    let (shape, settings) = schedule(setup, examples.rows.count(), style);
    let (line, examples) = line::fit(examples, style);
    let (scalings, mixing, rows) = scaled(&examples.rows.cast(), style)?;
    let (inputs, outputs) = (examples.with_rows(rows), examples.fit_outputs());

    let mut memory = Memory::new::<f32>(&shape)?;
    let mut trainer = Trainer::with_backend(shape, settings, memory.arena(), setup.backend())?;
    match start {
        Some(model) => {
            rebased(&model.weights, &scalings, &mixing).load_into(&mut trainer)?;
            if !setup.continues {
                trainer.restart(settings)?;
            }
        }
        None => {
            for particle in 0..shape.particles {
                for head in shape.inputs + 1..shape.coordinates() {
                    let start = trainer.coordinate(particle, head).unwrap_or(0.0);
                    trainer.set_coordinate(particle, head, HEAD_START * start)?;
                }
            }
        }
    }
    trainer.disable_scaler();
    let history = run.train(&mut trainer, &inputs.samples(&outputs)?)?;

    let mut weights = Weights {
        scalings,
        mixing,
        ..Weights::of(&trainer)
    };
    weights.header.shape.mixing = style.whitens;
    // Folding rounds, so a stopped network keeps its matrix and goes on as an unbroken run would.
    if weights.is_finished() {
        weights.fold();
    }
    let description = &setup.description;
    let mut model = ModelFile::of(NumberKind::F32, weights, description.clone());
    (model.outputs, model.line) = (outputs, line);
    Ok((model.converted(N::KIND, description.clone())?, history))
}

/// The network of `old`, for inputs that have been through `scalings` and any `mixing` already.
fn rebased(old: &Weights, scalings: &[Scaling], mixing: &[f32]) -> Weights {
    let mut weights = old.clone();
    if (&old.scalings[..], &old.mixing[..]) != (scalings, mixing) {
        weights.fold();
        let shape = weights.header.shape;
        for particle in weights.particles.chunks_mut(shape.coordinates()) {
            for (column, (from, to)) in old.scalings.iter().zip(scalings).enumerate() {
                let slope = particle[column] * from.gain;
                particle[column] = if to.gain > 0.0 { slope / to.gain } else { 0.0 };
                // Past a bend, a shift of the centre is no longer a shift of the input.
                if to.knee == 0.0 {
                    particle[shape.inputs] += slope * (to.center - from.center);
                }
            }
        }
        if !mixing.is_empty() {
            weights.unfold(mixing.to_vec());
        }
    }
    // An `i16` model has larger heads, and a smaller scale to match.
    let (shape, scale) = (old.header.shape, old.header.settings.scale);
    if old.answer_scale != scale {
        let particles = weights.particles.chunks_mut(shape.coordinates());
        for head in particles.flat_map(|particle| &mut particle[shape.inputs + 1..]) {
            *head = libm::atanhf(libm::tanhf(*head) * (old.answer_scale / scale).min(1.0));
        }
    }
    Weights {
        answer_scale: scale,
        scalings: Vec::new(),
        mixing: Vec::new(),
        ..weights
    }
}
