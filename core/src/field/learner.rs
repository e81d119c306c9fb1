//! The one learner, for every task.
//!
//! Teaching only stores an example. The learning is done in bounded pieces, by calls of `work` between which
//! firmware feeds its watchdog and may ask for answers. The task decides what those pieces are.

use core::fmt;

use super::error::FieldError;
use super::frontend::Frontend;
use super::novelty::Novelty;
use super::plan::{Classes, Plan};
use super::store::{Class, Store};
use super::task::{Common, Task};
use crate::error::Error;
use crate::kernels::Number;
use crate::math::{check_readings, zeroed};
use crate::model::{Answer, Model, Units};
use crate::pipeline::{Monitor, NoveltyModel};
use crate::signal::{Event, Families, Listening, WindowShape};
use crate::train::Samples;

/// A model that is taught one example at a time, in fixed memory.
///
/// By default it is a classifier, which keeps enough examples never to forget a class. With another
/// [`Task`] it is a [`Gauge`](super::Gauge) or a [`Detector`](super::Detector). Each has a `teach` of its own
/// form. [`work`](Self::work) does the learning, a bounded piece a call, and it answers between any two calls.
///
/// ```
/// use mfld::Arena;
/// use mfld::field::{Learner, Plan};
///
/// const PLAN: Plan = Plan::for_rows(2).with_particles(16).with_steps(300);
/// let mut memory = Arena::<{ PLAN.words::<i16>() }>::new(); // In firmware, a zeroed static.
/// let mut learner = Learner::<i16>::new(PLAN, &mut memory)?;
/// for (name, level) in [("idle", 100), ("running", 900)] {
///     for wobble in [-20, -5, 10, 25] {
///         learner.teach(name, &[level + wobble, level - wobble])?;
///     }
///     while learner.work()? > 0 {} // Feed the watchdog here.
/// }
/// let answer = learner.predict(&[890, 905])?;
/// assert_eq!(answer.class().and_then(|class| learner.name(class)), Some("running"));
/// assert_eq!(learner.predict(&[900, 100])?.class(), None);
/// # Ok::<(), mfld::field::FieldError>(())
/// ```
pub struct Learner<'a, N: Number, T: Task = Classes> {
    pub(super) state: T::State<'a, N>,
    pub(super) common: Common<'a, N, T>,
    /// [`Plan::model_bytes`].
    pub(super) model_bytes: usize,
    /// Counts every change but learning, so that checkpoints can tell its owner's acts apart.
    pub(super) acts: u32,
    /// [`families`](Self::families), until the model next changes.
    pub(super) families: Option<Families>,
}

impl<'a, N: Number, T: Task> Learner<'a, N, T> {
    /// A learner that knows nothing. `memory` needs [`Plan::words`] words, and may hold anything.
    // Inlined, so that a constant plan is checked and measured while compiling.
    #[inline(always)]
    pub fn new(plan: Plan<T>, memory: &'a mut [u32]) -> Result<Self, FieldError> {
        plan.check_inline::<N>()?;
        let memory = &mut zeroed(memory, plan.checked_words::<N>())?;
        Ok(Self {
            state: T::state(&plan, memory),
            common: Common {
                plan,
                store: Store::new(&plan, plan.names(), memory),
                novelty: Novelty::new(plan.novelty_size(), plan.inputs, memory),
                frontend: Frontend::new::<N>(&plan, memory),
            },
            model_bytes: plan.checked_model_bytes::<N>(),
            acts: 0,
            families: None,
        })
    }

    /// Takes an example with its label, and returns the index of its class. It is `teach` for code that is
    /// generic over the task.
    #[inline(never)]
    pub fn teach_as(&mut self, label: T::Label<'_>, example: &[N]) -> Result<u8, FieldError> {
        check_readings(example, self.inputs())?;
        let class = T::teach(&mut self.state, &mut self.common, label, example)?;
        self.count_act();
        Ok(class)
    }

    /// Drops the class with this name. A task whose labels have no names drops all that it was taught.
    pub fn forget_as(&mut self, name: &str) -> Result<(), FieldError> {
        T::forget(&mut self.state, &mut self.common, name)?;
        self.count_act();
        Ok(())
    }

    /// Forgets everything, a factory model too, and becomes a new learner.
    pub fn clear(&mut self) -> Result<(), Error> {
        let common = &mut self.common;
        common.store.clear(common.plan.inputs);
        common.frontend.clear(&common.plan);
        common.novelty.reset(common.plan.inputs);
        self.count_act();
        T::clear(&mut self.state, &mut self.common)
    }

    pub(super) const fn count_act(&mut self) {
        (self.acts, self.families) = (self.acts.wrapping_add(1), None);
    }

    /// Does one bounded piece of the learning, such as a column's scaling or a step of training. Returns
    /// [`work_left`](Self::work_left), and does nothing once that is 0.
    #[inline(never)]
    pub fn work(&mut self) -> Result<u32, FieldError> {
        if self.work_left() > 0 {
            self.families = None;
            T::work(&mut self.state, &mut self.common)?;
        }
        Ok(self.work_left())
    }

    /// The most calls of [`work`](Self::work) that it takes to learn what has been taught. It drops
    /// by many at once when the network stops improving.
    #[inline(never)]
    pub fn work_left(&self) -> u32 {
        T::work_left(&self.state, &self.common)
    }

    /// Its answer for an example: a row of readings, or a window's features. It is `predict` or `estimate`
    /// for code that is generic over the task.
    pub fn answer(&mut self, example: &[N]) -> Result<T::Answer<'_, N>, FieldError> {
        let mut found = self.model_and_scratch(false);
        let (model, scratch) = found.as_mut().map_err(|error| *error)?;
        Ok(T::answer(model, example, core::mem::take(scratch))?)
    }

    /// Answers for an example, and shows it to a `monitor` of drift.
    pub fn watch(
        &mut self,
        monitor: &mut Monitor<'_>,
        example: &[N],
    ) -> Result<T::Answer<'_, N>, FieldError> {
        let mut found = self.model_and_scratch(false);
        let (model, scratch) = found.as_mut().map_err(|error| *error)?;
        if model.classes() == 1 {
            model.stages.known.narrow_to(example);
        }
        let answer = T::answer(model, example, core::mem::take(scratch))?;
        let (Answer { best, .. }, _) = T::summary(&answer, 0);
        monitor.observe(&model.known, best, example)?;
        Ok(answer)
    }

    /// Two classes that it cannot tell apart, if its examples show any. Ask once the work is done. It costs
    /// about an answer for each example.
    pub fn confusion(&mut self) -> Result<Option<[u8; 2]>, FieldError> {
        Ok(T::confusion(&mut self.state, &self.common)?)
    }

    /// Multiplies every strangeness by `factor`, from 1/16 to 16. Above 1 it says "none of these" more
    /// readily. This is the firmware's setting: it stays when a model is loaded, and is not saved.
    pub fn set_sensitivity(&mut self, factor: f32) -> Result<(), FieldError> {
        self.common.novelty.store.sensitivity = NoveltyModel::<N>::checked_sensitivity(factor)?;
        Ok(())
    }

    /// The model as it stands, which also takes values in the units of a factory's training files.
    pub fn model(&mut self) -> Result<Model<'_, N>, FieldError> {
        Ok(self.model_and_scratch(true)?.0)
    }

    /// A model that only answers need not say how it `listens`.
    #[inline(always)]
    pub(super) fn model_and_scratch(
        &mut self,
        listens: bool,
    ) -> Result<(Model<'_, N>, &mut [N]), Error> {
        let mut found = T::model(&mut self.state, &self.common);
        // In place, since a model is too large to copy on every answer.
        if let Ok((Model { stages, .. }, _)) = &mut found {
            let frontend = &self.common.frontend;
            (stages.units, stages.window) = (frontend.units(), frontend.window);
            stages.known = self.common.novelty.store.view();
            if listens {
                stages.listening = Listening::of(frontend.listening());
            }
        }
        found
    }

    /// What turns a sensor's values into the readings that a loaded model was trained on.
    pub fn units(&self) -> Units<'_> {
        self.common.frontend.units()
    }

    /// The numbers in an example: the plan's, or those of a model that its [`Room`](super::Room) let in.
    pub const fn inputs(&self) -> usize {
        self.common.store.inputs()
    }

    /// The number of named classes. A gauge has none.
    pub fn classes(&self) -> usize {
        self.common.store.classes().len()
    }

    /// The name of a class, or of an alarm's.
    pub fn name(&self, class: u8) -> Option<&str> {
        let is_alarm = class == Event::ANOMALY && self.common.novelty.store.is_squared;
        let name = self
            .common
            .store
            .classes()
            .get(usize::from(class))
            .map(Class::name);
        name.or(is_alarm.then_some(Event::ANOMALY_NAME))
    }

    /// The stored examples, oldest first.
    pub fn examples(&self) -> Samples<'_, N> {
        self.common.store.samples()
    }

    /// The rows in a second of the recordings that a loaded model was trained on, if they showed it.
    pub const fn rate(&self) -> Option<f32> {
        self.common.frontend.rate()
    }

    /// The plan that it was made with.
    pub const fn plan(&self) -> &Plan<T> {
        &self.common.plan
    }

    /// The windows that it learns from: the plan's, or a loaded model's.
    pub const fn window(&self) -> Option<WindowShape> {
        self.common.frontend.window
    }
}

impl<N: Number, T: Task> fmt::Debug for Learner<'_, N, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Learner")
            .field("plan", self.plan())
            .field("classes", &self.classes())
            .field("work_left", &self.work_left())
            .finish_non_exhaustive()
    }
}
