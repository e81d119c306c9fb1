//! A gauge's network and references. A reference is a stored example whose true values are known.

use crate::error::{Error, Quantity};
use crate::field::plan::Plan;
use crate::field::store::Store;
use crate::kernels::{Backend, Number};
use crate::math::{carve, check_readings, close_gap, copy};
use crate::network::{Form, Head, Settings};
use crate::pipeline::Output;
use crate::train::Trainer;

/// The [`Task`](crate::field::Task) of a [`Gauge`](crate::field::Gauge).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Values;

pub const FORM: Form = Form {
    head: Head::Linear,
    ..Form::PLAIN
};

pub struct Regressor<'a, N: Number> {
    pub(super) trainer: Trainer<'a, N>,
    /// For each stored example, its true values, and the network's outputs for it.
    pub(super) values: &'a mut [f32],
    pub(super) guesses: &'a mut [f32],
    pub(super) outputs: &'a mut [Output],
    /// What the outputs were before any reference, if `has_factory`.
    pub(super) factory: &'a mut [Output],
    pub(super) has_factory: bool,
    pub(super) stage: Stage,
}

/// What the next piece of work does. A factory model needs only `Guess`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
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

impl<'a, N: Number> Regressor<'a, N> {
    #[inline(always)]
    pub(super) fn new(plan: &Plan<Values>, memory: &mut &'a mut [u32]) -> Self {
        let (shape, settings) = (plan.shape(), settings(plan, plan.examples));
        let outputs = usize::from(plan.classes);
        Self {
            trainer: Trainer::scattered(
                shape,
                plan.most_inputs(),
                settings,
                memory,
                Backend::best(),
            ),
            values: carve(memory, plan.examples * outputs),
            guesses: carve(memory, plan.examples * outputs),
            outputs: carve(memory, outputs),
            factory: carve(memory, outputs),
            has_factory: false,
            stage: Stage::Done,
        }
    }

    pub(super) fn clear(&mut self, plan: &Plan<Values>) -> Result<(), Error> {
        (self.has_factory, self.stage) = (false, Stage::Done);
        bytemuck::fill_zeroes(self.outputs);
        self.trainer
            .start_afresh(plan.shape(), settings(plan, plan.examples))
    }

    pub(super) fn teach(
        &mut self,
        store: &mut Store<'_, N>,
        values: &[f32],
        example: &[N],
    ) -> Result<(), Error> {
        let outputs = self.outputs.len();
        Quantity::Outputs.equal(values.len(), outputs)?;
        check_readings(values, outputs)?;
        if store.is_full() {
            close_gap(self.values, 0, outputs);
        }
        store.push(0);
        copy(example, store.newest());
        let place = store.labels().len().saturating_sub(1) * outputs;
        copy(values, self.values.get_mut(place..).unwrap_or_default());
        self.stage = match self.has_factory {
            true => Stage::Guess(0),
            false => Stage::Scale(0),
        };
        Ok(())
    }

    pub(super) fn forget(&mut self, store: &mut Store<'_, N>) {
        store.vacate();
        self.stage = Stage::Done;
        match self.has_factory {
            true => copy(self.factory, self.outputs),
            false => self.trainer.body.has_scaler = false,
        }
    }
}

/// Those for this many `references`.
pub const fn settings(plan: &Plan<Values>, references: usize) -> Settings {
    plan.scheduled(Settings::for_values(references))
}
