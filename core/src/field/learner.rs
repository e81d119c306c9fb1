//! A classifier that its owner teaches.

use core::fmt;

use super::classes::Class;
use super::rejection::Rejection;
use super::store::Store;
use super::{FieldError, Plan, WindowShape};
use crate::arena::take;
use crate::real::Real;
use crate::samples::check_readings;
use crate::{Dataset, Error, Number, Quantity, Samples, Settings, Trainer};

/// A classifier that is taught one example at a time, and keeps enough of them never to forget a class.
///
/// [`teach`](Self::teach) only stores an example. [`work`](Self::work) does the learning, a bounded
/// piece a call, and [`predict`](Self::predict) works between any two calls.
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
pub struct Learner<'a, N: Number> {
    pub(super) plan: Plan,
    pub(super) trainer: Trainer<'a, N>,
    pub(super) store: Store<'a, N>,
    pub(super) rejection: Rejection<'a, N>,
    /// The plan's, with the rows that a loaded model gave it.
    pub(super) window: Option<WindowShape>,
    /// The channels' names and units, which only a PC reads.
    pub(super) description: &'a mut [u8],
    pub(super) description_len: usize,
    /// If the examples have changed since training began, the next column to fit to them.
    pub(super) refit: Option<usize>,
}

/// What a [`Learner`] makes of an example.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Answer {
    /// The most probable class, however strange the example is.
    pub best: u8,
    /// Its probability, had every class been taught equally often.
    pub probability: f32,
    /// The example's distance from that class, where 1 is the limit of what is known. It is 0 while
    /// the examples are too few to set a limit.
    pub strangeness: f32,
}

impl Answer {
    /// The class, or `None` for "none of these".
    pub const fn class(&self) -> Option<u8> {
        // Floats that are not negative are ordered like their bits.
        if self.strangeness.to_bits() <= 1_f32.to_bits() {
            Some(self.best)
        } else {
            None
        }
    }
}

impl<'a, N: Number> Learner<'a, N> {
    /// A learner that knows nothing. `memory` needs [`Plan::words`] words, and may hold anything.
    pub fn new(plan: Plan, mut memory: &'a mut [u32]) -> Result<Self, FieldError> {
        plan.check::<N>()?;
        Quantity::ArenaWords.within(memory.len(), plan.words::<N>(), usize::MAX)?;
        let arena = take(&mut memory, plan.shape().arena_words::<N>() as u64);
        Ok(Self {
            plan,
            trainer: Trainer::new(plan.shape(), settings(&plan, plan.examples), arena)?,
            store: Store::new(&plan, &mut memory),
            rejection: Rejection::new(&plan, &mut memory),
            window: plan.window,
            description: take(&mut memory, plan.description_bytes() as u64),
            description_len: 0,
            refit: None,
        })
    }

    /// Stores an example of the class with this name, which may be new, and returns its index.
    ///
    /// A full store drops the oldest example of its largest class.
    pub fn teach(&mut self, name: &str, example: &[N]) -> Result<u8, FieldError> {
        check_readings(example, self.plan.inputs)?;
        let class = match self.store.find(name) {
            Some(class) => class,
            None => {
                let class = Class::named(name)?;
                self.store
                    .add_class(class)
                    .map_err(|_| FieldError::TooManyClasses)?;
                self.trainer.add_class()?
            }
        };
        let row = self.store.push(class);
        row.iter_mut()
            .zip(example)
            .for_each(|(to, from)| *to = *from);
        self.refit = Some(0);
        Ok(class)
    }

    /// Drops a class and its examples. The indices of later classes move down by one.
    pub fn forget(&mut self, name: &str) -> Result<(), FieldError> {
        let class = self.store.find(name).ok_or(FieldError::UnknownClass)?;
        self.trainer.remove_class(class)?;
        self.store.remove_class(class);
        self.rejection.remove_class(class);
        self.refit = (self.examples().rows() > 0).then_some(0);
        Ok(())
    }

    /// Fits one column to the examples, or takes one step of training. Returns
    /// [`work_left`](Self::work_left), and does nothing once that is 0.
    pub fn work(&mut self) -> Result<u32, FieldError> {
        if self.work_left() == 0 {
            return Ok(0);
        }
        if let Some(class) = self
            .store
            .classes()
            .iter()
            .position(|class| class.examples == 0)
        {
            return Err(FieldError::NoExamples(class as u8));
        }
        let samples = self.store.samples();
        match self.refit {
            None => _ = self.trainer.step(&samples)?,
            Some(column) if column < self.plan.inputs => {
                self.trainer.fit_column(&samples, column)?;
                if let Some(scaling) = self.trainer.scalings().nth(column) {
                    self.rejection.measure(&self.store, column, &scaling);
                }
                self.refit = Some(column + 1);
            }
            Some(_) => {
                self.trainer.restart(settings(&self.plan, samples.rows()))?;
                self.rejection.settle(&self.store);
                for class in self.store.classes_mut() {
                    class.prior = class.examples;
                }
                self.refit = None;
            }
        }
        Ok(self.work_left())
    }

    /// The calls of [`work`](Self::work) that it takes to learn what has been taught.
    pub fn work_left(&self) -> u32 {
        let (refits, steps) = match self.refit {
            Some(column) => (
                (self.plan.inputs + 1).saturating_sub(column),
                self.plan.steps,
            ),
            None => (
                0,
                self.trainer
                    .settings()
                    .steps
                    .saturating_sub(self.trainer.steps_taken()),
            ),
        };
        // A single class needs no network: the limit around it is all that there is to learn.
        let steps = if self.classes() > 1 { steps } else { 0 };
        steps.saturating_add(refits as u32)
    }

    /// Classifies an example.
    pub fn predict(&mut self, example: &[N]) -> Result<Answer, FieldError> {
        let classes = self.store.classes();
        if classes.iter().all(|class| class.prior == 0) {
            return Err(FieldError::Untrained);
        }
        let prediction = self.trainer.predict(example)?;
        let (mut best, mut total) = (None, Real::ZERO);
        for ((index, class), probability) in
            (0..=u8::MAX).zip(classes).zip(prediction.probabilities())
        {
            let balanced = probability.to_real() / Real::from_count(class.prior as usize);
            total = total + balanced;
            if class.prior > 0 && best.is_none_or(|(_, top)| balanced > top) {
                best = Some((index, balanced));
            }
        }
        let (best, top) = best.ok_or(FieldError::Untrained)?;
        let inputs = self.trainer.scale(example)?;
        Ok(Answer {
            best,
            probability: (top / total).to_f32(),
            strangeness: self.rejection.strangeness(best, inputs).to_f32(),
        })
    }

    /// Forgets everything, and becomes a new learner.
    pub fn clear(&mut self) -> Result<(), Error> {
        for class in (0..self.classes()).rev() {
            self.trainer.remove_class(class as u8)?;
        }
        let standard = crate::scaler::standard_limit(self.plan.inputs).to_f32();
        self.trainer.rescale(|_, _| crate::Scaling {
            center: 0.0,
            gain: 0.0,
            limit: standard,
            knee: 0.0,
        })?;
        self.trainer
            .restart(settings(&self.plan, self.plan.examples))?;
        self.trainer.scatter();
        self.store.clear();
        (self.window, self.description_len, self.refit) = (self.plan.window, 0, None);
        Ok(())
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.store.classes().len()
    }

    /// The name of a class.
    pub fn name(&self, class: u8) -> Option<&str> {
        self.store
            .classes()
            .get(usize::from(class))
            .map(Class::name)
    }

    /// The stored examples, oldest first.
    pub fn examples(&self) -> Samples<'_, N> {
        self.store.samples()
    }

    /// The plan that it was made with.
    pub const fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The windows that it learns from, with their rows if the plan or a loaded model gave them.
    pub const fn window(&self) -> Option<WindowShape> {
        self.window
    }
}

const fn settings(plan: &Plan, rows: usize) -> Settings {
    Settings::for_rows(rows)
        .with_steps(plan.steps)
        .with_seed(plan.seed)
}

impl<N: Number> fmt::Debug for Learner<'_, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Learner")
            .field("plan", &self.plan)
            .field("classes", &self.classes())
            .field("work_left", &self.work_left())
            .finish_non_exhaustive()
    }
}
