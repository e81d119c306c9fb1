//! How a gauge learns, a piece at a time.

use super::fit::{calibrated, margin_of};
use super::{FORM, Gauge};
use crate::error::Error;
use crate::field::FieldError;
use crate::kernels::Number;
use crate::math::{SoftFloat, first, pieces};
use crate::pipeline::Output;
use crate::train::ValueSamples;

/// What the next call of [`Gauge::work`] does. A factory model needs only `Guess`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    Done,
    /// Fits this column's scaling or, past the last, starts a new network.
    Scale(usize),
    /// Trains without every fourth reference, so that those can set the intervals.
    Trial,
    /// Runs this reference through the network or, past the last, draws the conclusions.
    Guess(usize),
    /// Trains on with all of them.
    Train,
}

impl Stage {
    /// In the order of their numbers in a file. One that counts starts again, and comes to the same.
    pub const SAVED: [Self; 5] = [
        Self::Done,
        Self::Scale(0),
        Self::Trial,
        Self::Guess(0),
        Self::Train,
    ];

    pub const fn number(self) -> u32 {
        match self {
            Self::Done => 0,
            Self::Scale(_) => 1,
            Self::Trial => 2,
            Self::Guess(_) => 3,
            Self::Train => 4,
        }
    }
}

impl<N: Number> Gauge<'_, N> {
    /// Fits one column, runs one reference, or takes one step of training. Returns
    /// [`work_left`](Self::work_left), and does nothing once that is 0.
    pub fn work(&mut self) -> Result<u32, FieldError> {
        let (inputs, outputs, rows) = (self.inputs(), self.outputs.len(), self.rows);
        let (readings, labels) = (
            first(self.readings, rows * inputs),
            first(self.labels, rows),
        );
        let samples = ValueSamples::trusted(readings, self.values, inputs, self.outputs, rows);
        self.stage = match self.stage {
            Stage::Done => Stage::Done,
            Stage::Scale(column) if column < inputs => {
                if column == 0 {
                    self.trainer.body.reset_scaler();
                }
                self.trainer.fit_column(&samples, column)?;
                self.known.fit_column(readings, labels, column);
                Stage::Scale(column + 1)
            }
            Stage::Scale(_) => {
                self.trainer.restart(self.plan.settings(rows))?;
                self.trainer.scatter();
                self.known.fit_reaches(readings, labels);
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
                let guesses = Self::guesses_of(self.guesses, row, outputs);
                for (guess, estimate) in guesses.iter_mut().zip(estimates.iter()) {
                    *guess = estimate.value;
                }
                Stage::Guess(row + 1)
            }
            Stage::Guess(_) => self.conclude()?,
            Stage::Train if self.trainer.is_finished() => Stage::Done,
            Stage::Train => self.trainer.step(&samples).map(|_| Stage::Train)?,
        };
        Ok(self.work_left())
    }

    /// Sets each output from the network's guesses.
    fn conclude(&mut self) -> Result<Stage, Error> {
        let (outputs, len) = (self.outputs.len(), self.rows * self.outputs.len());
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
        self.trainer.restart(self.plan.settings(self.rows))?;
        Ok(Stage::Train)
    }

    /// The calls of [`work`](Self::work) that it takes to learn what has been taught.
    pub fn work_left(&self) -> u32 {
        let left = |count: usize, done: usize| count.saturating_sub(done) as u64 + 1;
        let schedule = match self.stage {
            Stage::Scale(_) | Stage::Trial | Stage::Guess(_) if !self.has_factory => {
                u64::from(self.plan.settings(self.rows).steps) + 1
            }
            _ => 0,
        };
        let steps = left(
            self.trainer.settings().steps as usize,
            self.trainer.steps_taken() as usize,
        );
        let calls = match self.stage {
            Stage::Done => 0,
            Stage::Scale(column) => left(self.inputs(), column) + left(self.rows, 0) + 2 * schedule,
            Stage::Trial => steps + left(self.rows, 0) + schedule,
            Stage::Guess(row) => left(self.rows, row) + schedule,
            Stage::Train => steps,
        };
        calls.try_into().unwrap_or(u32::MAX)
    }
}

fn column(table: &[f32], place: usize, width: usize) -> impl Iterator<Item = f32> + Clone {
    pieces(table, width).filter_map(move |row| row.get(place).copied())
}
