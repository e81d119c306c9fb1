//! Carries a model to another number type, or to other units.

use anyhow::Result;
use mfld::NumberKind;
use mfld::model::Unit;

use super::ModelFile;
use crate::dataset::Description;

impl ModelFile {
    /// The same model in `number`, for readings in the units of `description`.
    pub fn converted(mut self, number: NumberKind, description: Description) -> Result<Self> {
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
        let weigh = |weights: &mut [f64]| {
            weights
                .iter_mut()
                .zip(&changes)
                .for_each(|(weight, change)| *weight /= change.stretch());
        };
        if let Some(limits) = &mut self.limits {
            move_rows(&mut limits.centers);
            weigh(&mut limits.weights);
        }
        if let Some(near) = &mut self.near {
            move_rows(&mut near.centers.readings);
            weigh(&mut near.weights);
            for ([mean, deviation], change) in near.moments.iter_mut().zip(&changes) {
                (*mean, *deviation) = (change.level(*mean), *deviation * change.stretch() as f32);
            }
            if self.number != number {
                near.cheapest = 0.0;
            }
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
