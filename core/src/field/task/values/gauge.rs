//! A learner of quantities: an example comes with its true values, and an answer is an estimate of each.

use super::state::{Progress, Regressor, Values};
use crate::error::{Error, Quantity};
use crate::field::error::FieldError;
use crate::field::learner::Learner;
use crate::field::plan::Plan;
use crate::field::task::contract::{Common, Extra, Task, TaskKind};
use crate::kernels::Number;
use crate::math::first;
use crate::model::{Answer, Estimates, Header, Model, Parser, Writer};
use crate::pipeline::{Band, Estimate, Output};

/// A [`Learner`] of quantities, which is given reference readings: rows whose true values are known.
///
/// With a factory model it keeps the network, and fits each output's offset, gain and slopes to the references.
/// With none it fits a line and a network to them. `teach` only stores one, and
/// [`work`](Learner::work) does the learning, a bounded piece a call.
///
/// ```
/// use mfld::Arena;
/// use mfld::field::{Gauge, GaugePlan, Plan};
///
/// const PLAN: GaugePlan = Plan::for_rows(1).with_particles(32).with_examples(16).estimating(1);
/// let mut memory = Arena::<{ PLAN.words::<i16>() }>::new(); // In firmware, a zeroed static.
/// let mut gauge = Gauge::<i16>::new(PLAN, &mut memory)?;
/// for (counts, degrees) in [(310, 5.0), (405, 15.0), (512, 25.0), (620, 35.0), (715, 45.0)] {
///     gauge.teach(&[counts], &[degrees])?;
/// }
/// while gauge.work()? > 0 {} // Feed the watchdog here.
/// let estimate = gauge.estimate(&[566])?.get(0);
/// assert!(estimate.is_some_and(|estimate| (estimate.value - 30.0).abs() < 1.0));
/// # Ok::<(), mfld::field::FieldError>(())
/// ```
pub type Gauge<'a, N> = Learner<'a, N, Values>;

/// The size of a [`Gauge`], which [`Plan::estimating`] gives.
pub type GaugePlan = Plan<Values>;

impl Plan {
    /// The plan of a gauge of this many `outputs`, which take the place of its classes. The examples are
    /// its references, and it has no use for centres.
    pub const fn estimating(self, outputs: u16) -> GaugePlan {
        self.with_classes(outputs).with_centers(0).for_task()
    }
}

impl<N: Number> Gauge<'_, N> {
    /// Stores a row of `readings` with its true `values`. A full store drops its oldest.
    pub fn teach(&mut self, readings: &[N], values: &[f32]) -> Result<(), FieldError> {
        self.teach_as(values, readings).map(drop)
    }

    /// Drops every reference, and so goes back to the factory model, or to knowing nothing.
    pub fn forget(&mut self) {
        _ = self.forget_as("");
    }

    /// Estimates the quantities of a row of readings, or of a window's features.
    ///
    /// It answers between any two calls of [`work`](Learner::work). With no factory model, it needs the first of them.
    pub fn estimate(&mut self, readings: &[N]) -> Result<Estimates<'_, N>, FieldError> {
        self.answer(readings)
    }

    /// The references that it holds.
    pub fn references(&self) -> usize {
        self.common.store.labels().len()
    }

    /// What each output now means.
    pub const fn outputs(&self) -> &[Output] {
        self.state.own.outputs
    }
}

impl Task for Values {
    const KIND: TaskKind = TaskKind::Values;
    const HAS_NAMES: bool = false;
    const MEMORY: Extra = Extra {
        per_class: 2 * (size_of::<Output>() + size_of::<Band>()),
        per_value: 2 * size_of::<f32>(),
        per_term: 2 * size_of::<f32>(),
        per_head: size_of::<f32>(),
        per_pair: 2 * size_of::<i32>(),
        fixed: 0,
    };
    const FILE: Extra = Extra {
        fixed: 2 * 8 + size_of::<Progress>(),
        per_value: size_of::<f32>(),
        per_pair: 0,
        ..Self::MEMORY
    };
    type Label<'l> = &'l [f32];
    type Answer<'s, N: Number> = Estimates<'s, N>;
    type State<'a, N: Number> = Regressor<'a, N>;

    fn summary<N: Number>(answer: &Estimates<'_, N>, output: usize) -> (Answer, Option<Estimate>) {
        (
            Answer::of_one_class(answer.strangeness()),
            answer.get(output),
        )
    }

    #[inline(always)]
    fn state<'a, N: Number>(plan: &GaugePlan, memory: &mut &'a mut [u32]) -> Regressor<'a, N> {
        Regressor::new(plan, memory)
    }

    fn clear<N: Number>(
        state: &mut Regressor<'_, N>,
        common: &mut Common<'_, N, Self>,
    ) -> Result<(), Error> {
        state.clear(&common.plan)
    }

    fn read_label<'l>(
        bytes: &'l [u8],
        room: &'l mut [f32; Output::MAX],
    ) -> Result<&'l [f32], Error> {
        let (values, rest) = bytes.as_chunks();
        Error::Reading.unless(rest.is_empty())?;
        Quantity::Outputs.within(values.len(), 1, Output::MAX)?;
        for (to, &from) in room.iter_mut().zip(values) {
            *to = f32::from_le_bytes(from);
        }
        Ok(first(room, values.len()))
    }

    fn write_label<'l>(plan: &Plan<Self>, values: Self::Label<'l>) -> Result<&'l [u8], Error> {
        Quantity::Outputs.equal(values.len(), plan.classes.into())?;
        Error::Reading.unless(
            values
                .iter()
                .all(|&value| crate::math::Arithmetic::is_sound(value)),
        )?;
        Ok(bytemuck::must_cast_slice(values))
    }

    fn teach<N: Number>(
        state: &mut Regressor<'_, N>,
        common: &mut Common<'_, N, Self>,
        values: &[f32],
        example: &[N],
    ) -> Result<u8, FieldError> {
        state.teach(common, values, example)?;
        Ok(0)
    }

    fn forget<N: Number>(
        state: &mut Regressor<'_, N>,
        common: &mut Common<'_, N, Self>,
        _: &str,
    ) -> Result<(), FieldError> {
        state.forget(&mut common.store);
        Ok(())
    }

    fn work_left<N: Number>(state: &Regressor<'_, N>, common: &Common<'_, N, Self>) -> u32 {
        state.work_left(common)
    }

    fn work<N: Number>(
        state: &mut Regressor<'_, N>,
        common: &mut Common<'_, N, Self>,
    ) -> Result<(), FieldError> {
        Ok(state.work(common)?)
    }

    #[inline(always)]
    fn model<'s, N: Number>(
        state: &'s mut Regressor<'_, N>,
        _: &Common<'_, N, Self>,
    ) -> Result<(Model<'s, N>, &'s mut [N]), Error> {
        state.model(false)
    }

    fn answer<'s, N: Number>(
        model: &Model<'s, N>,
        example: &[N],
        scratch: &'s mut [N],
    ) -> Result<Estimates<'s, N>, Error> {
        model.estimate_readings(example, scratch)
    }

    fn write<N: Number>(
        state: &Regressor<'_, N>,
        common: &Common<'_, N, Self>,
        writer: &mut Writer<'_>,
    ) {
        state.write(common, writer);
    }

    fn check<N: Number>(
        state: &Regressor<'_, N>,
        common: &Common<'_, N, Self>,
        parser: &mut Parser<'_>,
        header: &Header,
    ) {
        state.check(common, parser, header);
    }

    fn take_over<N: Number>(
        state: &mut Regressor<'_, N>,
        common: &mut Common<'_, N, Self>,
        parser: &mut Parser<'_>,
        header: &Header,
    ) {
        state.take_over(common, parser, header);
    }
}
