//! A gauge's network, line and references. A reference is a stored example whose true values are known.

use bytemuck::{Pod, Zeroable};

use crate::error::{Error, Quantity};
use crate::field::plan::Plan;
use crate::field::store::Store;
use crate::field::task::contract::Common;
use crate::kernels::{Backend, Number};
use crate::math::cholesky::triangle;
use crate::math::{SoftFloat, carve, check_readings, close_gap, copy, first, pieces};
use crate::model::{Estimates, Model};
use crate::network::{Form, Head, Settings};
use crate::pipeline::{Band, Line, Output};
use crate::train::Trainer;

/// The [`Task`](crate::field::Task) of a [`Gauge`](crate::field::Gauge).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Values;

const FORM: Form = Form {
    head: Head::Linear,
    ..Form::PLAIN
};

pub struct Regressor<'a, N: Number> {
    pub(super) trainer: Trainer<'a, N>,
    /// For each stored example, its true values, and a factory model's guesses at them.
    pub(super) values: &'a mut [f32],
    pub(super) guesses: &'a mut [f32],
    pub(super) own: Meaning<'a>,
    /// What that was before any reference, if `has_factory`.
    pub(super) factory: Meaning<'a>,
    pub(super) has_factory: bool,
    /// For each output, each particle's head in the output's own unit. The network has them rounded.
    pub(super) heads: &'a mut [f32],
    /// For each output, the weight of each row of the last block that was solved.
    pub(super) weights: &'a mut [f32],
    /// Room for two triangles of a block.
    pub(super) gram: &'a mut [i32],
    pub(super) progress: Progress,
}

/// All that comes after the network.
pub struct Meaning<'a> {
    pub outputs: &'a mut [Output],
    pub bands: &'a mut [Band],
    pub terms: &'a mut [f32],
}

impl<'a> Meaning<'a> {
    #[inline(always)]
    fn new(inputs: usize, outputs: usize, memory: &mut &'a mut [u32]) -> Self {
        Self {
            outputs: carve(memory, outputs),
            bands: carve(memory, outputs),
            terms: carve(memory, Line::terms_len(inputs, outputs)),
        }
    }

    pub fn line(&self, inputs: usize) -> Line<'_> {
        Line {
            bands: self.bands,
            terms: first(self.terms, Line::terms_len(inputs, self.bands.len())),
        }
    }

    #[inline(always)]
    pub fn get_mut(&mut self, output: usize) -> Option<(&mut Output, &mut Band)> {
        self.outputs.get_mut(output).zip(self.bands.get_mut(output))
    }

    pub fn copy_from(&mut self, other: &Meaning<'_>) {
        copy(other.outputs, self.outputs);
        copy(other.bands, self.bands);
        copy(other.terms, self.terms);
    }
}

/// Where the work stands, as a file has it.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Progress {
    /// 1 more than the index of the job's next piece, or 0 if there is no job.
    pub piece: u32,
    /// The references that the job began with.
    pub rows: u32,
    /// Those that have come since, or that a stream has yet to learn.
    pub unseen: u32,
    /// Those that a full store has taken, up to its size.
    pub surplus: u32,
    /// Grows while a stream's rows lie far outside their intervals.
    pub misses: u32,
    /// The steps on a stream, which choose its blocks.
    pub steps: u32,
    /// The best choice so far: log₂ of the ridge and of the network's variance, and the misfit of those.
    pub ridge_log2: i32,
    pub bend_log2: i32,
    pub misfit: i32,
}

impl<'a, N: Number> Regressor<'a, N> {
    #[inline(always)]
    pub(super) fn new(plan: &Plan<Values>, memory: &mut &'a mut [u32]) -> Self {
        let (shape, inputs, outputs) =
            (plan.shape(), plan.most_inputs(), usize::from(plan.classes));
        Self {
            trainer: Trainer::scattered(shape, inputs, settings(plan), memory, Backend::best()),
            values: carve(memory, plan.examples * outputs),
            guesses: carve(memory, plan.examples * outputs),
            own: Meaning::new(inputs, outputs, memory),
            factory: Meaning::new(inputs, outputs, memory),
            has_factory: false,
            heads: carve(memory, plan.particles * outputs),
            weights: carve(memory, shape.batch * outputs),
            gram: carve(memory, 2 * triangle(shape.batch)),
            progress: Progress::default(),
        }
    }

    pub(super) fn clear(&mut self, plan: &Plan<Values>) -> Result<(), Error> {
        (self.has_factory, self.progress) = (false, Progress::default());
        bytemuck::fill_zeroes(self.own.outputs);
        self.trainer.start_afresh(plan.shape(), settings(plan))
    }

    pub(super) const fn outputs(&self) -> usize {
        self.own.outputs.len()
    }

    /// The model as it stands, or with `is_factory` as the factory made it, and scratch for it.
    #[inline(never)]
    pub(super) fn model(&mut self, is_factory: bool) -> Result<(Model<'_, N>, &mut [N]), Error> {
        Error::Untrained.unless(self.trainer.has_scaler())?;
        let meaning = if is_factory { &self.factory } else { &self.own };
        let (mut model, scratch) = self.trainer.body.model(FORM)?;
        (model.stages.outputs, model.stages.line) =
            (&*meaning.outputs, meaning.line(model.network.inputs));
        Ok((model, scratch))
    }

    /// What that model makes of a stored `row`.
    #[inline(never)]
    pub(super) fn estimate(
        &mut self,
        store: &Store<'_, N>,
        row: usize,
        is_factory: bool,
    ) -> Result<Estimates<'_, N>, Error> {
        let (model, scratch) = self.model(is_factory)?;
        model.estimate_readings(store.row(row), scratch)
    }

    /// A stored row's true value of one output.
    pub(super) fn value(&self, row: usize, output: usize) -> f32 {
        self.values
            .get(row * self.outputs() + output)
            .copied()
            .unwrap_or(0.0)
    }

    /// Every stored row's.
    pub(super) fn column(&self, rows: usize, output: usize) -> impl Iterator<Item = f32> + Clone {
        pieces(self.values, self.outputs())
            .take(rows)
            .filter_map(move |row| row.get(output).copied())
    }

    pub(super) fn teach(
        &mut self,
        common: &mut Common<'_, N, Values>,
        values: &[f32],
        example: &[N],
    ) -> Result<(), Error> {
        let (store, outputs, most) = (
            &mut common.store,
            self.outputs(),
            common.plan.examples as u32,
        );
        Quantity::Outputs.equal(values.len(), outputs)?;
        check_readings(values, outputs)?;
        if store.is_full() {
            close_gap(self.values, 0, outputs);
            close_gap(self.guesses, 0, outputs);
            if self.trainer.has_scaler() && !self.has_factory {
                self.progress.surplus = (self.progress.surplus + 1).min(most);
            }
        }
        store.push(0);
        copy(example, store.newest());
        let row = store.labels().len().saturating_sub(1);
        copy(
            values,
            self.values.get_mut(row * outputs..).unwrap_or_default(),
        );
        self.guess(store, row)?;
        // A job that is under way goes on, or references that never stop would never be learned.
        let Progress { piece, unseen, .. } = self.progress;
        match piece {
            0 if self.is_on_stream(&common.plan) && unseen < most => self.progress.unseen += 1,
            0 | 1 => self.begin(store),
            _ => self.progress.unseen = (unseen + 1).min(most),
        }
        Ok(())
    }

    /// Keeps any factory model's guesses at a stored `row`.
    pub(super) fn guess(&mut self, store: &Store<'_, N>, row: usize) -> Result<(), Error> {
        if self.has_factory {
            let (guesses, outputs) = (core::mem::take(&mut self.guesses), self.outputs());
            let outcome = self.estimate(store, row, true).map(|estimates| {
                for (output, place) in guesses
                    .iter_mut()
                    .skip(row * outputs)
                    .take(outputs)
                    .enumerate()
                {
                    *place = estimates
                        .guess(output)
                        .map_or(SoftFloat::ZERO, |own| own.0)
                        .to_f32();
                }
            });
            self.guesses = guesses;
            outcome?;
        }
        Ok(())
    }

    /// Starts a job on all the references.
    pub(super) fn begin(&mut self, store: &Store<'_, N>) {
        let progress = &mut self.progress;
        (
            progress.piece,
            progress.rows,
            progress.unseen,
            progress.misses,
        ) = (1, store.labels().len() as u32, 0, 0);
    }

    /// A blank gauge that has been taught a whole store's worth more than it can keep knows more than its
    /// references do. It then no longer starts again, and takes one step for each new row.
    pub(super) const fn is_on_stream(&self, plan: &Plan<Values>) -> bool {
        self.progress.surplus as usize >= plan.examples
    }

    pub(super) fn forget(&mut self, store: &mut Store<'_, N>) {
        store.vacate();
        self.progress = Progress::default();
        match self.has_factory {
            true => self.own.copy_from(&self.factory),
            false => self.trainer.body.has_scaler = false,
        }
    }
}

/// The trainer only keeps the particles, and takes no step of its own.
pub const fn settings(plan: &Plan<Values>) -> Settings {
    const USUAL: Settings = Settings {
        start_sd: 1.0,
        ..Settings::for_values(32)
    };
    USUAL.with_seed(plan.seed)
}
