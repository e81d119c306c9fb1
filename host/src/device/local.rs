//! A board's learner, run on the PC.

use anyhow::{Context, Result, bail};
use mfld::Number;
use mfld::field::{FieldError, Learner, Plan};
use mfld::model::Reader;

use super::Lesson;
use crate::boards::{self, Board};
use crate::model::ModelFile;
use crate::output::text::quoted;
use crate::runtime::memory::Memory;
use crate::runtime::watch::Watcher;

/// Beside a factory model's centres, a learner has room for so many of its own.
const SPARE_CENTERS: usize = 16;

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
    fn plan(&self, model: &ModelFile, classes: usize) -> Result<Plan> {
        let shape = model.shape();
        let kept = model.stored_examples();
        // A learner's own file gives its classes and its batch, and must keep all its examples.
        let own = shape.max_classes.map(|classes| (classes, shape.batch));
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
        let mut plan = match &model.description.windowing {
            Some(windowing) => Plan::for_windows(windowing.shape),
            None => Plan::for_rows(shape.inputs),
        };
        (plan.classes, plan.batch) = own.unwrap_or((plan.classes, plan.batch));
        (plan.classes, plan.examples) = (
            plan.classes.max(classes as u16),
            plan.examples.max(kept).max(classes),
        );
        let centers = model.near.as_ref().map_or(0, |near| near.centers.count());
        if centers > 0 {
            plan.centers = (if own.is_some() {
                centers
            } else {
                centers + SPARE_CENTERS
            })
            .max(plan.classes.into());
        }
        if let Some(board) = self.board.or(boards::ALL.iter().find(suits)) {
            let size = board.learner.with_context(|| {
                format!("{} serves no learner; give another --board", board.name)
            })?;
            (plan.classes, plan.examples, plan.batch) = (size.classes, size.examples, size.batch);
            plan.centers = if self.board.is_some() || centers <= size.centers {
                size.centers
            } else {
                plan.centers
            };
        }
        Ok(plan
            .with_particles(shape.particles)
            .with_centers(self.centers.unwrap_or(plan.centers))
            .with_classes(self.classes.unwrap_or(plan.classes))
            .with_examples(self.examples.unwrap_or(plan.examples))
            .with_batch(self.batch.unwrap_or(plan.batch)))
    }
}

/// What a board would hold after `model` was pushed to it, `lesson` taught, and all of it learned.
pub fn teach<N: Number>(
    model: ModelFile,
    lesson: &Lesson,
    sizing: &Sizing,
    watcher: &dyn Watcher,
) -> Result<(ModelFile, Plan)> {
    let plan = sizing.plan(&model, lesson.data.classes().len())?;
    lesson.check_room(plan.classes.into(), "give more --classes")?;
    plan.check::<N>().context("no learner has this size")?;
    let model = model.converted(N::KIND, lesson.description.clone())?;
    let mut memory = Memory::of_words(plan.words::<N>())?;
    let mut learner = Learner::<N>::new(plan, memory.arena())?;
    learner
        .load(&mut Reader::open(&mut &model.to_bytes()?[..])?)
        .context("a learner cannot take this model")?;

    let rows = lesson.data.rows(&model.description)?;
    for (row, name) in lesson.names().enumerate() {
        learner.teach(name, rows.row(row))?;
    }
    let total = learner.work_left();
    watcher.start("training", total.into());
    while learner.work_left() > 0 {
        match learner.work() {
            Err(FieldError::NoExamples(class)) => bail!(
                "the model keeps no example of {}, so teaching would erase it; add some to DATA",
                quoted(&model.classes()[usize::from(class)])
            ),
            left => watcher.advance((total - left?).into(), None),
        }
    }

    let mut bytes = Vec::new();
    learner.save(&mut |piece| {
        bytes.extend_from_slice(piece);
        Ok(())
    })?;
    // A learner has no room for a table's names, or for sections that it does not know.
    let (taught, mut description) = (ModelFile::from_bytes(&bytes)?, model.description);
    description.schema.classes = taught.classes().to_vec();
    Ok((
        ModelFile {
            description,
            foreign: model.foreign,
            ..taught
        },
        plan,
    ))
}
