//! A board's learner, run on the PC.
//!
//! Each task only chooses a plan and gives the examples. Loading, working and saving are the same for all.

use anyhow::{Context, Result, bail};
use mfld::Number;
use mfld::field::{FieldError, Learner, Plan, Task};
use mfld::model::Reader;

use super::lesson::Lesson;
use crate::boards::{self, Board};
use crate::dataset::Valued;
use crate::error::{Parameter, Problem};
use crate::model::ModelFile;
use crate::output::text::quoted;
use crate::runtime::memory::Memory;
use crate::runtime::watch::Watcher;

/// Beside a factory model's centres, a learner has room for this many of its own.
const SPARE_CENTERS: usize = 16;
/// The most calls of `work` that follow each example of a stream.
const ONLINE_CALLS: usize = 4;

/// The size of the learner, on which its bytes depend. What is `None` is the board's.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sizing {
    /// If none, the first board that serves such a model as it is, or else one with room for it.
    pub board: Option<&'static Board>,
    pub classes: Option<u16>,
    pub examples: Option<usize>,
    pub batch: Option<usize>,
    pub centers: Option<usize>,
}

impl Sizing {
    /// The plan of a learner that takes `model`, and has at least this many `classes`.
    pub fn plan(&self, model: &ModelFile, classes: usize) -> Result<Plan> {
        let shape = model.shape();
        let kept = model.stored_examples();
        // A learner's own file gives its classes and its batch, and must keep all its examples.
        let own = (shape.max_classes.filter(|_| model.has_network()))
            .map(|classes| (classes, shape.batch));
        let suits = |board: &&Board| {
            board.learner.is_some_and(|size| match own {
                Some(own) => own == (size.classes, size.batch) && kept <= size.examples,
                None => {
                    (board.has_fpu(), size.particles)
                        == (model.number == mfld::NumberKind::F32, shape.particles)
                        && classes <= size.classes.into()
                }
            })
        };
        let mut plan = plan_for(model);
        (plan.classes, plan.batch) = own.unwrap_or((plan.classes, plan.batch));
        (plan.classes, plan.examples) = (
            plan.classes.max(classes as u16),
            plan.examples.max(kept).max(classes),
        );
        let centers = model.centers();
        if centers > model.classes().len()
            || model
                .novelty
                .as_ref()
                .is_some_and(|novelty| novelty.is_squared)
        {
            plan.centers = (if own.is_some() {
                centers
            } else {
                centers + SPARE_CENTERS
            })
            .max(plan.classes.into());
        }
        if let Some(board) = self.board.or(boards::ALL.iter().find(suits)) {
            let size = board.learner.with_context(|| {
                Problem::new(format!("{} serves no learner", board.name))
                    .advise_with("give another", Parameter::Board)
            })?;
            (plan.classes, plan.examples, plan.batch) = (size.classes, size.examples, size.batch);
            plan.centers = if self.board.is_some() || plan.centers == 0 || centers <= size.centers {
                size.centers
            } else {
                plan.centers
            };
        }
        Ok(plan
            .with_centers(self.centers.unwrap_or(plan.centers))
            .with_classes(self.classes.unwrap_or(plan.classes))
            .with_examples(self.examples.unwrap_or(plan.examples))
            .with_batch(self.batch.unwrap_or(plan.batch)))
    }
}

/// The default plan for a model's inputs and particles.
pub(super) fn plan_for(model: &ModelFile) -> Plan {
    let plan = match &model.description.windowing {
        Some(windowing) => Plan::for_windows(windowing.shape),
        None => Plan::for_rows(model.shape().inputs),
    };
    match model.has_network() {
        true => plan.with_particles(model.shape().particles),
        false => plan,
    }
}

/// The centres of a detector that goes on from `model`.
pub(super) fn centers_for(model: &ModelFile) -> usize {
    plan_for(model).detecting().centers.max(model.centers())
}

/// What a board would hold after `model` was pushed to it, `lesson` taught, and all of it learned. The plan
/// is a classifier's, unless the model has no network, stays at one class, and no board is named.
pub fn teach<N: Number>(
    model: ModelFile,
    lesson: &Lesson,
    sizing: &Sizing,
    watcher: &dyn Watcher,
) -> Result<(ModelFile, Option<Plan>)> {
    let classes = lesson.data.classes().len();
    let plan = sizing.plan(&model, classes)?;
    let mut model = model.converted(N::KIND, lesson.description.clone())?;
    let rows = lesson.data.rows::<N>(&model.description)?;
    let examples = (0..rows.count()).map(|row| rows.row(row));
    if !model.has_network() && classes == 1 && sizing.board.is_none() {
        let plan = plan.with_centers(sizing.centers.unwrap_or(centers_for(&model)));
        // Each lesson is a state of its own, as after `Detector::begin_state`.
        if let Some(novelty) = model
            .novelty
            .as_mut()
            .filter(|own| own.radii.iter().any(|&radius| radius > 0.0))
        {
            novelty.edit::<N, _>(0, |store, fit| {
                store.end_lesson();
                fit.seen = 0;
            });
        }
        let taught = run(
            plan.detecting(),
            model.clone(),
            examples.map(|example| ((), example)),
            watcher,
        )?;
        // A detector drops the scaler and the examples, from which a second class could start a network.
        let model = ModelFile {
            novelty: taught.novelty,
            description: taught.description,
            ..model
        };
        return Ok((model, None));
    }
    lesson.check_room(plan.classes.into(), |problem| {
        problem.advise_with("give more", Parameter::Classes)
    })?;
    Ok((
        run(plan, model, lesson.names().zip(examples), watcher)?,
        Some(plan),
    ))
}

/// A regressor with the references of `lesson` too, of which it keeps the newest `most`. Returns how many it has.
pub fn calibrate<N: Number>(
    model: ModelFile,
    lesson: &Valued<N>,
    most: Option<usize>,
) -> Result<(ModelFile, usize)> {
    let (shape, given) = (*model.shape(), lesson.rows.count());
    let all = (model.stored_references() + given).min(Plan::MAX_EXAMPLES);
    let plan = plan_for(&model).with_examples(most.unwrap_or(all));
    let references = (0..given).map(|row| (lesson.row(row), lesson.rows.row(row)));
    let model = run(
        plan.estimating(shape.classes as u16),
        model,
        references,
        &(),
    )?;
    let kept = model.stored_references();
    Ok((model, kept))
}

/// What a learner that starts from `model` has [`learned`], with the names that it had no room for.
fn run<'e, N: Number, T: Task>(
    plan: Plan<T>,
    model: ModelFile,
    examples: impl Iterator<Item = (T::Label<'e>, &'e [N])>,
    watcher: &dyn Watcher,
) -> Result<ModelFile> {
    Ok(learned(plan, Some(&model), examples, Pace::AtOnce, watcher)?.with_names_of(model))
}

/// What a learner made of an example that it had not yet been taught. It is all empty before its first answer.
#[derive(Clone, Debug, Default)]
pub struct Guess {
    /// The likeliest class, however strange the example was.
    pub class: Option<u8>,
    pub values: Vec<f32>,
}

/// When a learner does its work.
pub(super) enum Pace<'a> {
    /// After the last example.
    AtOnce,
    /// A little after each. It first guesses at each, if there is a place for that.
    Online(Option<&'a mut Vec<Guess>>),
}

fn guess<N: Number, T: Task>(learner: &mut Learner<'_, N, T>, example: &[N]) -> Guess {
    learner.answer(example).map_or(Guess::default(), |answer| {
        let estimates = (0..).map_while(|output| T::summary(&answer, output).1);
        Guess {
            class: Some(T::summary(&answer, 0).0.best),
            values: estimates.map(|estimate| estimate.value).collect(),
        }
    })
}

/// Says that a learner cannot tell two classes apart.
pub fn note_confusion([first, second]: [&str; 2]) {
    log::info!(
        "it cannot tell {} from {}; teach examples that differ more, or make them one class",
        quoted(first),
        quoted(second)
    );
}

/// What a learner of this `plan` saves once it has loaded any `start`, and learned the `examples`.
pub(super) fn learned<'e, N: Number, T: Task>(
    plan: Plan<T>,
    start: Option<&ModelFile>,
    examples: impl Iterator<Item = (T::Label<'e>, &'e [N])>,
    mut pace: Pace<'_>,
    watcher: &dyn Watcher,
) -> Result<ModelFile> {
    plan.check::<N>().context("no learner has this size")?;
    let mut memory = Memory::of_words(plan.words::<N>())?;
    let mut learner = Learner::<N, T>::new(plan, memory.arena())?;
    if let Some(model) = start {
        learner
            .load(&mut Reader::open(&mut &model.to_bytes()?[..])?)
            .context("a learner cannot take this model")?;
    }
    for (label, example) in examples {
        if let Pace::Online(Some(guesses)) = &mut pace {
            guesses.push(guess(&mut learner, example));
        }
        learner.teach_as(label, example)?;
        if let Pace::Online(_) = pace {
            (0..ONLINE_CALLS).try_for_each(|_| learner.work().map(drop))?;
        }
    }
    let total = learner.work_left();
    watcher.start("training", total.into());
    while learner.work_left() > 0 {
        match learner.work() {
            Err(FieldError::NoExamples(class)) => bail!(
                "the model keeps no example of {}, so teaching would erase it; add some to DATA",
                quoted(learner.name(class).unwrap_or_default())
            ),
            left => watcher.advance(total.saturating_sub(left?).into(), None),
        }
    }
    if matches!(pace, Pace::AtOnce)
        && let Some(pair) = learner.confusion()?
    {
        note_confusion(pair.map(|class| learner.name(class).unwrap_or_default()));
    }

    let mut bytes = Vec::new();
    learner.save(&mut |piece| {
        bytes.extend_from_slice(piece);
        Ok(())
    })?;
    ModelFile::from_bytes(&bytes)
}
