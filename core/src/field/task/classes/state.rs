//! A classifier's network and priors, and how they follow the classes that come and go.

use crate::error::Error;
use crate::field::error::FieldError;
use crate::field::plan::{Classes, Plan};
use crate::field::store::Class;
use crate::field::task::contract::Common;
use crate::kernels::{Backend, Number};
use crate::math::{carve, close_gap, copy};
use crate::network::Settings;
use crate::pipeline::RunningFit;
use crate::train::Trainer;

pub struct Classifier<'a, N: Number> {
    pub(super) trainer: Trainer<'a, N>,
    /// Each class's examples when training last began. At 0, the network has not met it.
    pub(super) priors: &'a mut [u32],
    /// Whether it began as a factory model, whose scaler, calibration and limits it then keeps.
    pub(super) is_fine_tuning: bool,
    /// If the examples have changed since training began, the next column to fit to them.
    pub(super) refit: Option<usize>,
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
            refit: None,
        }
    }

    pub(super) fn clear(&mut self, plan: &Plan) -> Result<(), Error> {
        (self.is_fine_tuning, self.refit) = (false, None);
        self.trainer
            .start_afresh(plan.shape(), settings(plan, plan.examples))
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
            ..
        } = common;
        store.push(class);
        copy(example, store.newest());
        if self.is_fine_tuning {
            novelty.adapt(class, example);
        } else if store.classes().len() == 1 {
            // A lone class is what is normal. Once there are enough rows for a limit, or all that the store
            // holds, they start a fit that need keep none.
            let rows = match novelty.rows_in_one_pass() {
                0 => rows_to_start_one_pass(plan),
                _ => 1,
            };
            novelty.fit_in_one_pass(store.latest(rows), plan.false_alarms);
        }
        self.note_change(common.store.inputs());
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
        self.refit = None;
        if !store.labels().is_empty() {
            self.note_change(store.inputs());
        }
        Ok(())
    }

    /// Starts the work again. A factory's columns are not fitted again.
    pub(super) const fn note_change(&mut self, inputs: usize) {
        self.refit = Some(if self.is_fine_tuning { inputs } else { 0 });
    }
}

pub fn rows_to_start_one_pass(plan: &Plan) -> usize {
    RunningFit::FEWEST_ROWS.min(plan.examples)
}

/// Those for a blank learner with this many `rows`.
pub const fn settings(plan: &Plan, rows: usize) -> Settings {
    plan.scheduled(Settings::for_rows(rows))
}
