//! The task of knowing what is normal. It has no network and stores no example: the novelty model is all
//! that there is, and each row is fitted as it is taught.

use super::contract::{Common, Extra, Task, TaskKind};
use crate::error::{Error, Quantity};
use crate::field::error::FieldError;
use crate::field::learner::Learner;
use crate::field::plan::Plan;
use crate::kernels::Number;
use crate::model::{Answer, Header, Model, Parser, Writer};
use crate::network::Settings;
use crate::pipeline::{Estimate, Output, RunningFit};

/// The [`Task`] of a [`Detector`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Normal;

/// A [`Learner`] that is shown only what is normal, and says how strange anything else is.
///
/// It learns in one pass, so it never has work left. It answers once it has seen 32 rows.
///
/// ```
/// use mfld::Arena;
/// use mfld::field::{Detector, DetectorPlan, Plan};
///
/// const PLAN: DetectorPlan = Plan::for_rows(2).with_centers(8).detecting();
/// let mut memory = Arena::<{ PLAN.words::<i16>() }>::new(); // In firmware, a zeroed static.
/// let mut detector = Detector::<i16>::new(PLAN, &mut memory)?;
/// for row in 0..200 {
///     detector.teach(&[500 + row * 7 % 23, 900 + row * 5 % 19])?;
/// }
/// assert!(detector.predict(&[510, 910])?.class().is_some());
/// assert!(detector.predict(&[510, 700])?.class().is_none());
/// # Ok::<(), mfld::field::FieldError>(())
/// ```
pub type Detector<'a, N> = Learner<'a, N, Normal>;

/// The size of a [`Detector`], which [`Plan::detecting`] gives.
pub type DetectorPlan = Plan<Normal>;

/// The centres of a detector whose plan names none.
const DEFAULT_CENTERS: usize = 32;
/// The name of a blank detector's one class.
const NAME: &str = "normal";

impl Plan {
    /// The plan of a detector, with 32 [`centers`](Self::centers) unless it has some. It has no use for
    /// particles, classes or examples.
    pub const fn detecting(mut self) -> DetectorPlan {
        (self.particles, self.classes, self.examples) = (0, 1, 0);
        if self.centers == 0 {
            self.centers = DEFAULT_CENTERS;
        }
        self.for_task()
    }
}

impl<N: Number> Detector<'_, N> {
    /// Learns that an example is normal.
    pub fn teach(&mut self, example: &[N]) -> Result<(), FieldError> {
        self.teach_as((), example).map(drop)
    }

    /// Its answer has no class for an anomaly.
    pub fn predict(&mut self, example: &[N]) -> Result<Answer, FieldError> {
        self.answer(example)
    }

    /// Whether it has the rows that its rate of false alarms needs, and the later half of them held nothing new.
    pub fn has_learned_enough(&self) -> bool {
        self.common
            .novelty
            .has_learned_enough(self.plan().false_alarms)
    }

    /// Makes the rows that follow a new normal state, beside those that it knows.
    ///
    /// Within one lesson, a state with under a twentieth of the rows is taken for a fault. So call this before you
    /// show it a short one. A model from the PC needs no such call.
    pub fn begin_state(&mut self) {
        self.common.novelty.end_lesson();
        self.count_act();
    }

    /// Forgets the states that it has not been shown since [`begin_state`](Self::begin_state), or since it was loaded from the PC.
    pub fn forget_old_states(&mut self) {
        self.common.novelty.store.forget_earlier_lessons();
        self.count_act();
    }
}

impl Task for Normal {
    const KIND: TaskKind = TaskKind::Normal;
    const HAS_NAMES: bool = true;
    const MEMORY: Extra = Extra::NONE;
    const FILE: Extra = Extra::NONE;
    type Label<'l> = ();
    type Answer<'s, N: Number> = Answer;
    type State<'a, N: Number> = ();

    fn summary<N: Number>(answer: &Answer, _: usize) -> (Answer, Option<Estimate>) {
        (*answer, None)
    }

    fn state<'a, N: Number>(_: &DetectorPlan, _: &mut &'a mut [u32]) -> Self::State<'a, N> {}

    fn clear<N: Number>((): &mut (), _: &mut Common<'_, N, Self>) -> Result<(), Error> {
        Ok(())
    }

    fn read_label<'l>(
        _: &'l [u8],
        _: &'l mut [f32; Output::MAX],
    ) -> Result<Self::Label<'l>, Error> {
        Ok(())
    }

    fn write_label<'l>(_: &DetectorPlan, (): Self::Label<'l>) -> Result<&'l [u8], Error> {
        Ok(&[])
    }

    fn teach<N: Number>(
        (): &mut (),
        common: &mut Common<'_, N, Self>,
        (): (),
        example: &[N],
    ) -> Result<u8, FieldError> {
        let Common {
            plan,
            store,
            novelty,
            frontend,
        } = common;
        if store.classes().is_empty() {
            store.add_class(NAME.as_bytes())?;
            novelty.store.add_class();
        }
        let is_later_lesson = novelty.store.len > 0 && novelty.rows_in_one_pass() == 0;
        match is_later_lesson {
            true => novelty.adapt(0, example),
            false => novelty.fit_in_one_pass(example, frontend.window, plan.false_alarms),
        }
        Ok(0)
    }

    fn forget<N: Number>(
        (): &mut (),
        common: &mut Common<'_, N, Self>,
        _: &str,
    ) -> Result<(), FieldError> {
        common.novelty.clear();
        Ok(())
    }

    fn work_left<N: Number>((): &(), _: &Common<'_, N, Self>) -> u32 {
        0
    }

    fn work<N: Number>((): &mut (), _: &mut Common<'_, N, Self>) -> Result<(), FieldError> {
        Ok(())
    }

    #[inline(always)]
    fn model<'s, N: Number>(
        (): &'s mut (),
        common: &Common<'_, N, Self>,
    ) -> Result<(Model<'s, N>, &'s mut [N]), Error> {
        let novelty = &common.novelty;
        let is_early = (1..RunningFit::FEWEST_ROWS).contains(&novelty.rows_in_one_pass());
        Error::Untrained.unless(novelty.store.len > 0 && !is_early)?;
        Ok((Model::without_network(common.store.inputs()), &mut []))
    }

    fn answer<'s, N: Number>(
        model: &Model<'s, N>,
        example: &[N],
        _: &'s mut [N],
    ) -> Result<Answer, Error> {
        model.detect(example)
    }

    fn write<N: Number>((): &(), common: &Common<'_, N, Self>, writer: &mut Writer<'_>) {
        let mut shape = common.plan.shape();
        (shape.inputs, shape.classes) = (common.store.inputs(), common.store.classes().len());
        writer.header_without_network(&shape, &const { Settings::for_rows(1) });
    }

    fn check<N: Number>(
        (): &(),
        common: &Common<'_, N, Self>,
        parser: &mut Parser<'_>,
        header: &Header,
    ) {
        parser.agree(Quantity::Task, !header.shape.regresses);
        parser.at_most(Quantity::Classes, header.shape.classes, 1);
        parser.check_stages::<N>();
        // Merged into one, a detector's centres would miss most faults.
        let centers = parser.center_count::<N>();
        parser.at_most(Quantity::Centers, centers.unwrap_or(0), common.plan.centers);
        parser.agree(
            Quantity::Task,
            centers.is_some() || header.shape.classes == 0,
        );
    }

    fn take_over<N: Number>(
        (): &mut (),
        common: &mut Common<'_, N, Self>,
        parser: &mut Parser<'_>,
        _: &Header,
    ) {
        common.novelty.take_over(parser, &mut []);
    }
}
