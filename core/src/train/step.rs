//! Takes steps of the dynamics, in one of two ways.
//!
//! `uniform` learns from every row of a batch, as the paper does. `residual` spends its time on the
//! rows that the network still gets wrong. Both are built from the parts in `phases`.

use super::residual::PIECE;
use super::{Dataset, Trainer};
use crate::error::Error;
use crate::kernels::Number;
use crate::network::{Loss, Neuron, Sampling, Scheduler, Serial};

impl<N: Number> Trainer<'_, N> {
    /// Takes the next step of the schedule, and returns the loss on its rows before they moved it.
    #[inline(always)]
    pub fn step(&mut self, data: &impl Dataset<N>) -> Result<Loss, Error> {
        self.step_on(data, &mut Serial)
    }

    /// Like [`step`](Self::step), with `scheduler` running the strips, perhaps on several threads.
    #[inline(always)]
    pub fn step_on<D: Dataset<N>>(
        &mut self,
        data: &D,
        scheduler: &mut impl Scheduler<N>,
    ) -> Result<Loss, Error> {
        match self.sampling() {
            Sampling::Residual if !D::HAS_VALUES => {
                self.step_by_residual(self.body.shape.form(), data, None, scheduler)
            }
            _ => self.step_uniformly(data, scheduler, false),
        }
    }

    /// Takes steps until the schedule ends, or until `goes_on` says no to a step's loss. They are those
    /// of [`step_on`](Self::step_on), but a full batch is scaled only once.
    pub fn steps_on<D: Dataset<N>>(
        &mut self,
        data: &D,
        scheduler: &mut impl Scheduler<N>,
        mut goes_on: impl FnMut(Loss) -> bool,
    ) -> Result<(), Error> {
        let mut is_kept = false;
        while !self.is_finished() {
            let loss = match self.sampling() {
                Sampling::Residual if !D::HAS_VALUES => {
                    self.step_by_residual(self.body.shape.form(), data, None, scheduler)
                }
                _ => self.step_uniformly(data, scheduler, is_kept),
            };
            if !goes_on(loss?) {
                break;
            }
            is_kept = self.body.settings.full_batch;
        }
        Ok(())
    }

    /// How a classifier's steps pick their rows, given the settings and the neuron.
    pub const fn sampling(&self) -> Sampling {
        match (self.body.settings.full_batch, self.body.shape.neuron) {
            (false, Neuron::Weighted) => self.body.settings.sampling,
            _ => Sampling::Uniform,
        }
    }

    /// The most rows that the strips are given at once.
    pub fn rows_at_once(&self) -> usize {
        match self.sampling() {
            Sampling::Residual if !self.body.shape.regresses => self.body.shape.batch.min(PIECE),
            _ => self.body.shape.batch,
        }
    }
}
