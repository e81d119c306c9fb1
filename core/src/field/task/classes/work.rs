//! How a classifier learns, a piece at a time.
//!
//! A blank one starts afresh from its examples. One that began as a factory model keeps
//! its network. It then checks what it was taught, and runs the dynamics unless that is already right.
//!
//! A learner that has been taught a whole store's worth more than it can keep is on a stream. Its network then
//! knows more than its examples do, so it never starts again, and takes one step for each new row.

use super::state::{Classifier, Stage, settings};
use crate::field::error::FieldError;
use crate::field::plan::{Classes, Plan};
use crate::field::store::Store;
use crate::field::task::contract::Common;
use crate::kernels::Number;
use crate::math::{divide, first_mut, pieces};
use crate::network::{Form, Sampling, Serial, Settings, StepSchedule};
use crate::train::{Augmentation, Rehearsal};

/// The schedule that follows a lesson to a factory model.
const FINE_TUNING_STEPS: u32 = 200;
/// A start that gets at most one in this many examples wrong is only touched up, by this many short steps.
const FEW_WRONG: usize = 8;
const TOUCHING_STEPS: u32 = 8;
const TOUCHING_STEP_SIZE: f32 = 0.05;
/// A step on a stream is on the new row and three stored ones.
const STREAM_ROWS: usize = 4;

impl<N: Number> Classifier<'_, N> {
    pub(super) fn work(&mut self, common: &mut Common<'_, N, Classes>) -> Result<(), FieldError> {
        let classes = common.store.classes();
        if let Some(class) = classes.iter().position(|class| class.examples == 0) {
            return Err(FieldError::NoExamples(class as u8));
        }
        match self.stage {
            Stage::Start(piece) => self.start(common, piece)?,
            Stage::Check { row, wrong } => self.check_rows(common, row, wrong)?,
            Stage::Train if self.trainer.is_finished() => self.follow_stream(common)?,
            Stage::Train => {
                self.step(common, None)?;
                if self.is_corrected(common)? {
                    self.trainer.finish();
                }
            }
        }
        if self.stage == Stage::Train && self.unseen > 0 && !self.is_on_stream(&common.plan) {
            self.begin();
        }
        Ok(())
    }

    fn start(
        &mut self,
        common: &mut Common<'_, N, Classes>,
        piece: usize,
    ) -> Result<(), FieldError> {
        let count = self.start_pieces(common);
        let Common {
            store,
            novelty,
            frontend,
            ..
        } = common;
        let examples = store.examples(frontend.window);
        if self.is_fine_tuning {
            let known = novelty.store.view();
            let mean = |class: u8| {
                let centers = pieces(known.centers, examples.inputs)
                    .zip(known.owners)
                    .zip(&*novelty.store.counts);
                let own = centers.filter(|((_, owner), _)| **owner == class);
                own.max_by_key(|center| center.1)
                    .map(|((center, _), _)| center)
            };
            for other in (0..=u8::MAX).take(piece) {
                if let Some((own, others)) = mean(piece as u8).zip(mean(other)) {
                    self.trainer.separate([piece as u8, other], [own, others]);
                }
            }
        } else if novelty.rows_in_one_pass() > 0 {
            // A second class would start from the scaler.
            self.trainer.fit_column(&store.samples(), piece)?;
        } else {
            self.trainer.start(&examples, &mut novelty.store, piece)?;
        }
        self.stage = Stage::Start(piece + 1);
        if piece + 1 >= count {
            self.count_priors(store);
            self.trainer.finish();
            self.stage = match store.classes().len() {
                1 => Stage::Train,
                _ => Stage::Check { row: 0, wrong: 0 },
            };
        }
        Ok(())
    }

    fn start_pieces(&self, common: &Common<'_, N, Classes>) -> usize {
        let Common { store, novelty, .. } = common;
        match self.is_fine_tuning {
            true => store.classes().len(),
            false if novelty.rows_in_one_pass() > 0 => store.inputs(),
            false => store.examples(None).pieces(),
        }
    }

    /// Whether steps follow a lesson though its examples are right.
    const fn always_trains(&self, plan: &Plan) -> bool {
        self.is_fine_tuning || plan.steps > 0
    }

    fn count_priors(&mut self, store: &Store<'_, N>) {
        let priors = first_mut(self.priors, store.classes().len());
        // To a factory model, a new class counts as the commonest does.
        let usual = priors.iter().fold(1, |most, &prior| prior.max(most));
        for (prior, class) in priors.iter_mut().zip(store.classes()) {
            *prior = match *prior {
                _ if !self.is_fine_tuning => class.examples,
                0 => usual,
                own => own,
            };
        }
    }

    /// Of this `count` of examples from `row` on, how many get a wrong class, and how many of those a strange one.
    #[inline(never)]
    fn mistakes(
        &mut self,
        common: &Common<'_, N, Classes>,
        row: usize,
        count: usize,
    ) -> Result<(usize, usize), FieldError> {
        let ((model, scratch), known) = (self.model(common)?, common.novelty.store.view());
        let (mut wrong, mut strange) = (0, 0);
        for (readings, label) in common.store.examples(None).rows().skip(row).take(count) {
            let best = model.classify(readings, scratch)?.class();
            if best != label {
                wrong += 1;
                strange += usize::from(
                    known
                        .radii
                        .get(usize::from(best))
                        .is_some_and(|&radius| known.distance(best, readings) > radius),
                );
            }
        }
        Ok((wrong, strange))
    }

    /// Whether a lesson that only corrects a table's factory model has done so. A few centres cannot hold all that
    /// the factory knew, so it moves no farther than it must. Some rows lie where the classes overlap, and to
    /// get each right would cost many others.
    fn is_corrected(&mut self, common: &Common<'_, N, Classes>) -> Result<bool, FieldError> {
        let Common { plan, store, .. } = common;
        let (factory, taught) = store
            .labels()
            .split_at_checked(store.factory)
            .unwrap_or_default();
        if plan.window.is_some()
            || plan.steps > 0
            || !taught
                .iter()
                .all(|class| factory.iter().any(|own| own == class))
        {
            return Ok(false);
        }
        let (wrong, strange) = self.mistakes(common, factory.len(), taught.len())?;
        Ok(strange == 0 && 2 * wrong < taught.len())
    }

    /// Asks the network about a batch of examples from this `row` on, and after the last sets it to train if any
    /// were `wrong`.
    fn check_rows(
        &mut self,
        common: &Common<'_, N, Classes>,
        row: usize,
        mut wrong: usize,
    ) -> Result<(), FieldError> {
        let Common { plan, store, .. } = common;
        let rows = store.labels().len();
        wrong += match self.always_trains(plan) {
            true => rows,
            false => match self.mistakes(common, row, plan.batch)? {
                (wrong, 0) => wrong,
                // A row that is far from the class that it got lies in no overlap, but in a new place of its own.
                _ => rows,
            },
        };
        let is_near = FEW_WRONG * wrong <= rows;
        if is_near && row + plan.batch < rows {
            self.stage = Stage::Check {
                row: row + plan.batch,
                wrong,
            };
            return Ok(());
        }
        self.stage = Stage::Train;
        if wrong == 0 || self.is_corrected(common)? {
            return Ok(());
        }
        if self.is_fine_tuning || is_near {
            let (mut settings, calibrated) = (
                fine_tuning(plan, *self.trainer.settings()),
                self.trainer.answer_scale(),
            );
            if is_near {
                (settings.steps, settings.step_size) = (TOUCHING_STEPS, TOUCHING_STEP_SIZE);
            }
            self.trainer.restart(settings)?;
            self.trainer.body.answer_scale = calibrated;
        } else {
            let counts = store.classes().iter().map(|class| class.examples as usize);
            let (fewest, most) = counts.fold((usize::MAX, 0), |(fewest, most), count| {
                (count.min(fewest), count.max(most))
            });
            self.trainer
                .restart(settings(plan, store.labels().len()).weighing(fewest, most))?;
            // Copies of a rule that fails hold the dynamics back, and can keep them at chance.
            self.trainer.scatter();
        }
        Ok(())
    }

    fn follow_stream(&mut self, common: &Common<'_, N, Classes>) -> Result<(), FieldError> {
        let Common { plan, store, .. } = common;
        let has_copies = self.trainer.settings().schedule != StepSchedule::Constant;
        self.trainer
            .restart(const { Settings::for_stream() }.with_seed(plan.seed))?;
        if has_copies && !self.is_fine_tuning {
            self.trainer.shake();
        }
        self.count_priors(store);
        let newest = store.labels().len().saturating_sub(self.unseen as usize);
        self.unseen = self.unseen.saturating_sub(1);
        self.step(common, Some(newest))
    }

    /// Takes a step on all the examples, or on the `newest` and a few others.
    fn step(
        &mut self,
        common: &Common<'_, N, Classes>,
        newest: Option<usize>,
    ) -> Result<(), FieldError> {
        let rows = Rehearsal {
            samples: common.store.samples(),
            factory: common.store.factory,
            augmentation: augmentation(&common.plan),
        };
        // Even under a loaded model's other settings, so that firmware needs no uniform step.
        let few = newest.map(|row| (row, STREAM_ROWS));
        self.trainer
            .step_by_residual(Form::PLAIN, &rows, few, &mut Serial)?;
        Ok(())
    }

    pub(super) fn work_left(&self, common: &Common<'_, N, Classes>) -> u32 {
        let Common { plan, store, .. } = common;
        let (rows, count) = (store.labels().len(), self.start_pieces(common));
        // A single class needs no network: the limit around it is all that there is to learn.
        let has_network = u32::from(store.classes().len() > 1);
        let steps = plan.steps_or(match self.is_fine_tuning {
            true => FINE_TUNING_STEPS,
            false => Settings::PATIENCES * Settings::patience_for(rows),
        });
        let checks = |row: usize| match self.always_trains(plan) {
            true => 1,
            false => 1 + divide(rows.saturating_sub(row + 1) as u32, plan.batch as u32),
        };
        let from_check = |row: usize| has_network * steps.saturating_add(checks(row));
        let from_start =
            |piece: usize| from_check(0).saturating_add(count.saturating_sub(piece).max(1) as u32);
        let present = match self.stage {
            Stage::Start(piece) => from_start(piece),
            Stage::Check { row, .. } => from_check(row),
            Stage::Train => has_network * self.trainer.steps_left(),
        };
        present.saturating_add(match self.unseen {
            1.. if !self.is_on_stream(plan) => from_start(0),
            unseen => unseen,
        })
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
