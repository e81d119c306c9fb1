//! A classifier's network and priors, and how they follow the classes that come and go.

use crate::error::Error;
use crate::field::error::FieldError;
use crate::field::plan::{Classes, Plan};
use crate::field::store::{BACKGROUND, Class};
use crate::field::task::contract::Common;
use crate::kernels::{Backend, Number};
use crate::math::{carve, close_gap, copy, first};
use crate::model::{Backlog, Model};
use crate::network::{Form, Settings};
use crate::pipeline::RunningFit;
use crate::train::Trainer;

pub struct Classifier<'a, N: Number> {
    pub(super) trainer: Trainer<'a, N>,
    /// Each class's examples when training last began. At 0, the network has not met it.
    pub(super) priors: &'a mut [u32],
    /// Whether it began as a factory model, whose scaler, calibration and limits it then keeps.
    pub(super) is_fine_tuning: bool,
    pub(super) stage: Stage,
    /// The examples that have come since its present work began.
    pub(super) unseen: u32,
    /// The examples of learned classes that a full store has taken, up to its size.
    pub(super) surplus: u32,
}

/// What the next piece of work does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The piece with this index of a start. For a factory model, that only parts classes which its scaler merges.
    Start(usize),
    /// Asks the network about some examples, from this `row` on. This many before it were `wrong`.
    Check { row: usize, wrong: usize },
    /// Takes any steps that are left.
    Train,
}

impl<'a, N: Number> Classifier<'a, N> {
    #[inline(always)]
    pub(super) fn new(plan: &Plan, memory: &mut &'a mut [u32]) -> Self {
        let (shape, settings) = (plan.shape(), settings(plan, plan.examples));
        Self {
            trainer: Trainer::scattered(
                shape,
                plan.most_inputs(),
                settings,
                memory,
                Backend::best(),
            ),
            priors: carve(memory, plan.classes.into()),
            is_fine_tuning: false,
            stage: Stage::Train,
            unseen: 0,
            surplus: 0,
        }
    }

    pub(super) fn clear(&mut self, plan: &Plan) -> Result<(), Error> {
        (self.is_fine_tuning, self.stage) = (false, Stage::Train);
        (self.unseen, self.surplus) = (0, 0);
        self.trainer
            .start_afresh(plan.shape(), settings(plan, plan.examples))
    }

    /// The network and its priors, and scratch for them.
    #[inline(always)]
    pub(super) fn model(
        &mut self,
        common: &Common<'_, N, Classes>,
    ) -> Result<(Model<'_, N>, &mut [N]), Error> {
        let priors = first(self.priors, common.store.classes().len());
        Error::Untrained.unless(priors.iter().any(|&prior| prior > 0))?;
        let (mut model, scratch) = self.trainer.body.model(Form::PLAIN)?;
        model.stages.priors = priors;
        Ok((model, scratch))
    }

    pub(super) fn teach(
        &mut self,
        common: &mut Common<'_, N, Classes>,
        name: &str,
        example: &[N],
    ) -> Result<u8, FieldError> {
        let class = match common.store.find(name) {
            Some(class) => class,
            None => self.add_class(common, name)?,
        };
        let Common {
            store,
            novelty,
            plan,
            frontend,
        } = common;
        let is_learned = self
            .priors
            .get(usize::from(class))
            .is_some_and(|&prior| prior > 0);
        if is_learned && store.is_full() && store.classes().len() > 1 {
            self.surplus = (self.surplus + 1).min(plan.examples as u32);
        }
        store.push(class);
        copy(example, store.newest());
        if self.is_on_stream(plan) {
            novelty.store.follow(class, example);
        } else if self.is_fine_tuning {
            novelty.adapt(class, example);
        } else if store.classes().len() == 1 {
            // A lone class is what is normal. Once there are enough rows for a limit, or all that the store
            // holds, they start a fit that need keep none.
            let rows = match novelty.rows_in_one_pass() {
                0 => rows_to_start_one_pass(plan),
                _ => 1,
            };
            novelty.fit_in_one_pass(store.latest(rows), frontend.window, plan.false_alarms);
        }
        novelty.store.background = store.find(BACKGROUND);
        novelty.store.shut_out_background();
        // Work that is under way goes on, or examples that never stop would never be learned.
        match self.stage {
            Stage::Start(0) => {}
            Stage::Train if !self.is_on_stream(plan) => self.begin(),
            stage => {
                self.unseen = (self.unseen + 1)
                    .min(plan.examples as u32)
                    .min(Backlog::MOST_UNSEEN);
                if stage == Stage::Train {
                    self.trainer.finish();
                }
            }
        }
        Ok(class)
    }

    fn add_class(
        &mut self,
        common: &mut Common<'_, N, Classes>,
        name: &str,
    ) -> Result<u8, FieldError> {
        Class::check_name(name.as_bytes())?;
        (common.store.add_class(name.as_bytes())).map_err(|_| FieldError::TooManyClasses)?;
        let class = self.trainer.add_class()?;
        if common.novelty.rows_in_one_pass() > 0 {
            common.novelty.clear();
        }
        common.novelty.store.add_class();
        if let Some(prior) = self.priors.get_mut(usize::from(class)) {
            *prior = 0;
        }
        self.surplus = 0;
        self.begin();
        Ok(class)
    }

    pub(super) fn forget(
        &mut self,
        common: &mut Common<'_, N, Classes>,
        name: &str,
    ) -> Result<(), FieldError> {
        let Common { store, novelty, .. } = common;
        let class = store.find(name).ok_or(FieldError::UnknownClass)?;
        self.trainer.remove_class(class)?;
        store.remove_class(class);
        novelty.remove_class(class);
        close_gap(self.priors, class.into(), 1);
        self.is_fine_tuning &= !store.classes().is_empty();
        novelty.store.background = store.find(BACKGROUND);
        (self.stage, self.unseen, self.surplus) = (Stage::Train, 0, 0);
        if !store.labels().is_empty() {
            self.begin();
        }
        Ok(())
    }

    /// Starts the work again, on all the examples.
    pub(super) const fn begin(&mut self) {
        (self.stage, self.unseen) = (Stage::Start(0), 0);
    }

    pub(super) const fn is_on_stream(&self, plan: &Plan) -> bool {
        self.surplus as usize >= plan.examples
    }
}

pub fn rows_to_start_one_pass(plan: &Plan) -> usize {
    RunningFit::FEWEST_ROWS.min(plan.examples)
}

/// Those for a blank learner with this many `rows`.
pub const fn settings(plan: &Plan, rows: usize) -> Settings {
    plan.scheduled(Settings::for_rows(rows))
}
