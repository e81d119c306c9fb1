//! Carries a model to another number type, or to other units.

use anyhow::Result;
use mfld::NumberKind;
use mfld::model::Unit;

use super::ModelFile;
use crate::dataset::Description;

impl ModelFile {
    /// The same model in `number`, for readings in the units of `description`.
    pub fn converted(mut self, number: NumberKind, description: Description) -> Result<Self> {
        if self.classes().is_empty() {
            self.take_inputs(description.units.len());
        }
        let changes = self.description.units.iter().zip(&description.units);
        let changes: Vec<Change> = changes.map(|(&old, &new)| Change { old, new }).collect();
        for (scaling, change) in self.weights.scalings.iter_mut().zip(&changes) {
            scaling.center = change.level(scaling.center);
            scaling.gain = (f64::from(scaling.gain) / change.stretch()) as f32;
            scaling.knee = (f64::from(scaling.knee) * change.stretch()) as f32;
        }
        let move_rows = |readings: &mut [f32]| {
            for (reading, change) in readings.iter_mut().zip(changes.iter().cycle()) {
                *reading = change.level(*reading);
            }
        };
        if let Some(examples) = &mut self.examples {
            move_rows(&mut examples.readings);
        }
        if let Some(novelty) = &mut self.novelty {
            move_rows(&mut novelty.centers.readings);
            let inputs = novelty.weights.iter_mut().zip(&mut novelty.moments);
            for ((weight, [mean, deviation]), change) in inputs.zip(&changes) {
                *weight /= change.stretch();
                (*mean, *deviation) = (change.level(*mean), *deviation * change.stretch() as f32);
            }
            let pairs =
                (0..novelty.means.len()).flat_map(|row| (0..=row).map(move |column| [row, column]));
            for (place, pair) in pairs.enumerate() {
                let [row, column] = pair.map(|input| changes[input].stretch());
                novelty.links[place] /= column;
                novelty.covariances[place] *= (row * column) as f32;
            }
            move_rows(&mut novelty.means);
            if self.number != number {
                novelty.merge_cost = 0.0;
            }
        }
        for (terms, change) in self.line.inputs_mut().zip(&changes) {
            terms[0] = change.level(terms[0]);
            terms[1..]
                .iter_mut()
                .for_each(|own| *own = (f64::from(*own) / change.stretch()) as f32);
        }
        if (self.number, number) == (NumberKind::F32, NumberKind::I16) {
            self.weights.fold();
            if self.is_regressor() {
                self.weights.amplify_for_integers();
            }
            if let shrunk @ 1.. = self.weights.fit_integers() {
                log::info!("{shrunk} particles had weights past ±16, and were scaled down for i16");
            }
            if self.is_regressor() {
                self.weights.round_scaler();
                self.weights.stretch_heads();
            }
        }
        if self.references.take().is_some() {
            log::info!("the reference readings were dropped, and what they taught stays");
        }
        (self.number, self.description) = (number, description);

        // The file rounds each number to the new type.
        Self::from_bytes(&self.to_bytes()?)
    }

    /// Gives a blank learner's model another number of inputs. Its particles are placed once it has examples.
    fn take_inputs(&mut self, inputs: usize) {
        let shape = &mut self.weights.header.shape;
        shape.inputs = inputs;
        self.weights.particles = vec![0.0; shape.particles * shape.coordinates()];
        self.weights.scalings.clear();
        self.examples
            .iter_mut()
            .for_each(|examples| examples.inputs = inputs);
    }
}

/// From one column's old unit to its new one.
struct Change {
    old: Unit,
    new: Unit,
}

impl Change {
    fn stretch(&self) -> f64 {
        self.old.step() / self.new.step()
    }

    fn level(&self, reading: f32) -> f32 {
        (f64::from(reading) * self.stretch()
            + (self.old.origin() - self.new.origin()) / self.new.step()) as f32
    }
}
