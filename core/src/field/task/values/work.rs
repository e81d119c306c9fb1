//! How a gauge learns, a piece at a time.
//!
//! With a factory model it keeps the network, runs each reference through it, and fits each output's offset
//! and gain. With none it trains a new network twice: first without some references, whose errors set the
//! intervals, and then with all.

use super::calibration::{calibrated, margin_of};
use super::state::{FORM, Regressor, Stage, Values, settings};
use crate::error::Error;
use crate::field::plan::Plan;
use crate::field::task::contract::Common;
use crate::kernels::Number;
use crate::math::{SoftFloat, first, pieces};
use crate::pipeline::Output;
use crate::train::ValueSamples;

impl<N: Number> Regressor<'_, N> {
    pub(super) fn work(&mut self, common: &mut Common<'_, N, Values>) -> Result<(), Error> {
        let Common {
            plan,
            store,
            novelty,
            frontend,
        } = common;
        let (readings, labels) = (store.readings(), store.labels());
        let (inputs, outputs, rows) = (store.inputs(), self.outputs.len(), labels.len());
        let samples = ValueSamples::trusted(readings, self.values, inputs, self.outputs, rows);
        self.stage = match self.stage {
            Stage::Done => Stage::Done,
            Stage::Scale(column) if column < inputs => {
                if column == 0 {
                    self.trainer.body.reset_scaler();
                    novelty.store.classes = outputs;
                    novelty.store.discounts.fill(0);
                }
                self.trainer.fit_column(&samples, column)?;
                novelty
                    .store
                    .fit_column(&store.examples(frontend.window), column);
                Stage::Scale(column + 1)
            }
            Stage::Scale(_) => {
                self.trainer.restart(settings(plan, rows))?;
                self.trainer.scatter();
                novelty.store.fit_radii(&store.examples(None), false);
                for (place, output) in self.outputs.iter_mut().enumerate() {
                    *output =
                        Output::fit(column(first(self.values, rows * outputs), place, outputs));
                }
                Stage::Trial
            }
            Stage::Trial if self.trainer.is_finished() => Stage::Guess(0),
            Stage::Trial => self
                .trainer
                .step(&samples.without_held())
                .map(|_| Stage::Trial)?,
            Stage::Guess(row) if row < rows => {
                let (model, scratch) = self.trainer.body.model(FORM)?;
                let (own, _) = samples.row(row).ok_or(Error::NoSamples)?;
                let estimates = model.estimate_readings(own, scratch)?;
                let guesses = self.guesses.get_mut(row * outputs..).unwrap_or_default();
                for (guess, estimate) in guesses.iter_mut().zip(estimates.iter()) {
                    *guess = estimate.value;
                }
                Stage::Guess(row + 1)
            }
            Stage::Guess(_) => self.conclude(plan, rows)?,
            Stage::Train if self.trainer.is_finished() => Stage::Done,
            Stage::Train => self.trainer.step(&samples).map(|_| Stage::Train)?,
        };
        Ok(())
    }

    /// Sets each output from the network's guesses.
    fn conclude(&mut self, plan: &Plan<Values>, rows: usize) -> Result<Stage, Error> {
        let (outputs, len) = (self.outputs.len(), rows * self.outputs.len());
        for (place, (output, factory)) in self.outputs.iter_mut().zip(&*self.factory).enumerate() {
            let own = |table| column(first(table, len), place, outputs).map(SoftFloat::from_f32);
            let pairs = own(self.guesses).zip(own(self.values));
            let fitted = if self.has_factory {
                calibrated(factory, pairs)
            } else {
                let held = pairs
                    .enumerate()
                    .filter(|(row, _)| ValueSamples::<N>::is_held(*row));
                let errors = held.map(|(_, (guess, truth))| output.value(guess) - truth);
                Output {
                    margin: margin_of(errors).to_f32(),
                    ..*output
                }
            };
            // Or no reader would take the file.
            if fitted.is_sound() {
                *output = fitted;
            }
        }
        if self.has_factory {
            return Ok(Stage::Done);
        }
        self.trainer.restart(settings(plan, rows))?;
        Ok(Stage::Train)
    }

    pub(super) fn work_left(&self, common: &Common<'_, N, Values>) -> u32 {
        let (plan, rows) = (&common.plan, common.store.labels().len());
        let left = |count: usize, done: usize| count.saturating_sub(done) as u64 + 1;
        let schedule = match self.stage {
            Stage::Scale(_) | Stage::Trial | Stage::Guess(_) if !self.has_factory => {
                u64::from(settings(plan, rows).steps) + 1
            }
            _ => 0,
        };
        let steps = u64::from(self.trainer.steps_left()) + 1;
        let calls = match self.stage {
            Stage::Done => 0,
            Stage::Scale(column) => {
                left(common.store.inputs(), column) + left(rows, 0) + 2 * schedule
            }
            Stage::Trial => steps + left(rows, 0) + schedule,
            Stage::Guess(row) => left(rows, row) + schedule,
            Stage::Train => steps,
        };
        calls.try_into().unwrap_or(u32::MAX)
    }
}

fn column(table: &[f32], place: usize, width: usize) -> impl Iterator<Item = f32> + Clone {
    pieces(table, width).filter_map(move |row| row.get(place).copied())
}
