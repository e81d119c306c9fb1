//! How a classifier learns, a piece at a time.
//!
//! After any change it fits one column of the scaler and of the novelty model a call, and then trains on
//! the whole store from the particles as they are. One that began as a factory model skips the columns, and
//! is fine-tuned by a short schedule with no noise.

use super::state::{Classifier, settings};
use crate::field::error::FieldError;
use crate::field::plan::{Classes, Plan};
use crate::field::store::Store;
use crate::field::task::contract::Common;
use crate::kernels::Number;
use crate::math::first_mut;
use crate::network::{Form, Sampling, Serial, Settings, StepSchedule};
use crate::train::{Augmentation, Rehearsal};

/// The schedule that follows a lesson to a factory model.
const FINE_TUNING_STEPS: u32 = 200;

impl<N: Number> Classifier<'_, N> {
    pub(super) fn work(&mut self, common: &mut Common<'_, N, Classes>) -> Result<(), FieldError> {
        let Common {
            plan,
            store,
            novelty,
            ..
        } = common;
        if let Some(class) = store.classes().iter().position(|class| class.examples == 0) {
            return Err(FieldError::NoExamples(class as u8));
        }
        let samples = store.samples();
        let novelty = (novelty.rows_in_one_pass() == 0).then_some(&mut novelty.store);
        match self.refit {
            // Even under a loaded model's other settings, so that firmware needs no uniform step.
            None => {
                let rows = Rehearsal {
                    samples,
                    factory: store.factory,
                    augmentation: augmentation(plan),
                };
                self.trainer
                    .step_by_residual(Form::PLAIN, &rows, &mut Serial)?;
            }
            Some(column) if column < store.inputs() => {
                self.trainer.fit_column(&samples, column)?;
                if let Some(novelty) = novelty {
                    novelty.fit_column(store.readings(), store.labels(), column);
                }
                self.refit = Some(column + 1);
            }
            Some(_) if self.is_fine_tuning => self.start_fine_tuning(plan, store)?,
            Some(_) => {
                self.start_training(plan, store)?;
                if let Some(novelty) = novelty {
                    novelty.fit_radii(store.readings(), store.labels());
                }
            }
        }
        Ok(())
    }

    fn start_training(&mut self, plan: &Plan, store: &Store<'_, N>) -> Result<(), FieldError> {
        let (mut fewest, mut most) = (usize::MAX, 0);
        for (prior, class) in self.priors.iter_mut().zip(store.classes()) {
            *prior = class.examples;
            (fewest, most) = (fewest.min(*prior as usize), most.max(*prior as usize));
        }
        self.refit = None;
        let settings = settings(plan, store.labels().len()).weighing(fewest, most);
        Ok(self.trainer.restart(settings)?)
    }

    fn start_fine_tuning(&mut self, plan: &Plan, store: &Store<'_, N>) -> Result<(), FieldError> {
        let (settings, calibrated) = (*self.trainer.settings(), self.trainer.answer_scale());
        self.trainer.restart(fine_tuning(plan, settings))?;
        self.trainer.body.answer_scale = calibrated;
        // A new class counts as the commonest does.
        let priors = first_mut(self.priors, store.classes().len());
        let usual = priors.iter().fold(1, |most, &prior| prior.max(most));
        for prior in priors.iter_mut().filter(|prior| **prior == 0) {
            *prior = usual;
        }
        self.refit = None;
        Ok(())
    }

    pub(super) fn work_left(&self, common: &Common<'_, N, Classes>) -> u32 {
        let Common { plan, store, .. } = common;
        let (refits, steps) = match self.refit {
            Some(_) if self.is_fine_tuning => (1, plan.steps_or(FINE_TUNING_STEPS)),
            Some(column) => (
                (store.inputs() + 1).saturating_sub(column),
                // The steps of its settings, for far less work.
                plan.steps_or(Settings::PATIENCES * Settings::patience_for(store.labels().len())),
            ),
            None => (0, self.trainer.steps_left()),
        };
        // A single class needs no network: the limit around it is all that there is to learn.
        let steps = if store.classes().len() > 1 { steps } else { 0 };
        steps.saturating_add(refits as u32)
    }
}

/// The settings that fine-tune a factory model, from the `settings` that it has.
const fn fine_tuning(plan: &Plan, mut settings: Settings) -> Settings {
    (settings.sampling, settings.schedule) = (Sampling::Residual, StepSchedule::Linear);
    let most = augmentation(plan).step_size;
    // Floats that are not negative are ordered like their bits.
    if settings.step_size.to_bits() > most.to_bits() {
        settings.step_size = most;
    }
    (settings.temperature, settings.smoothing) = (0.0, 0.0);
    (settings.rounds, settings.full_batch) = (1, false);
    settings
        .with_seed(plan.seed)
        .with_steps(plan.steps_or(FINE_TUNING_STEPS))
}

const fn augmentation(plan: &Plan) -> Augmentation {
    match plan.window {
        Some(_) => Augmentation::RECORDINGS,
        None => Augmentation::CENTERS,
    }
}
