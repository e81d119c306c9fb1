//! A blank device's learner, run on the PC: it is given the examples in their order, and then does its work.
//!
//! Nothing is tried or held out, so the model is the one that the device would have.

use anyhow::{Context, Result, bail, ensure};
use mfld::Number;
use mfld::field::{Families, MAX_CLASS_NAME_BYTES, Plan, Room};
use mfld::model::RunningFit;

use super::frontend::Frontend;
use super::local::{Guess, Pace, learned};
use crate::boards::Board;
use crate::dataset::{Data, Description, TaskKind, Valued};
use crate::error::{Parameter, Problem};
use crate::evaluate::note_distrusted;
use crate::model::ModelFile;
use crate::output::text::{counted, quoted};
use crate::runtime::watch::Watcher;

/// A gauge rehearses these as it follows a stream, and with fewer it follows their noise.
const ONLINE_REFERENCES: usize = 256;

/// The size of a blank learner. What is `None` is the board's, and with no board the usual or the data's.
#[derive(Clone, Copy, Debug, Default)]
pub struct Blank {
    pub board: Option<&'static Board>,
    pub particles: Option<usize>,
    pub examples: Option<usize>,
    /// If none, those that suit the recordings and fit.
    pub families: Option<Families>,
    /// Whether it answers each example and then learns it, in a store of a fixed size.
    pub is_online: bool,
}

impl Blank {
    /// What its model says of `data`.
    pub fn describe<N: Number>(&self, data: &Data, task: TaskKind) -> Result<Description> {
        let mut description = data.describe(N::KIND);
        if let Some(windowing) = description.windowing {
            let room = self
                .served()?
                .map(|(plan, room)| (room, self.examples.unwrap_or(plan.examples)));
            let frontend = Frontend {
                task,
                families: self.families,
                room,
            };
            let windowing = frontend.windowing::<N>(data, windowing)?;
            description = Description::of_recordings(description.schema.classes, windowing);
        } else {
            ensure!(
                self.families.is_none(),
                Problem::about(
                    Parameter::Features,
                    "is for recordings, and this is a table"
                )
                .advise("leave it out")
            );
        }
        Ok(match task {
            TaskKind::Regress => description.for_regressor(),
            _ => description,
        })
    }

    /// The board's default size, as a plan of no inputs, and its room.
    fn served(&self) -> Result<Option<(Plan, Room)>> {
        let Some(board) = self.board else {
            return Ok(None);
        };
        let size = board.learner.with_context(|| {
            Problem::new(format!("{} serves no learner", board.name))
                .advise_with("give another", Parameter::Board)
        })?;
        let plan = Plan::for_rows(0)
            .with_particles(size.particles)
            .with_classes(size.classes)
            .with_examples(size.examples)
            .with_batch(size.batch)
            .with_centers(size.centers);
        let room = Room {
            inputs: size.inputs,
            words: size.signal_words,
        };
        Ok(Some((plan, room)))
    }

    pub(super) fn plan(
        &self,
        task: TaskKind,
        description: &Description,
        rows: usize,
    ) -> Result<Plan> {
        let classes = description.schema.classes.len();
        let usual = Plan::for_rows(0);
        let kept = match (self.is_online, task) {
            (false, _) => rows,
            (true, TaskKind::Regress) => ONLINE_REFERENCES,
            (true, _) => usual.examples,
        };
        let roomy = usual.with_examples(kept.clamp(classes, Plan::MAX_EXAMPLES));
        let mut plan = match self.served()? {
            Some((plan, _)) => plan,
            None => roomy.with_classes(classes as u16),
        };
        plan.inputs = description.units.len();
        plan.window = description.windowing.as_ref().map(|own| own.shape);
        Ok(plan
            .with_particles(self.particles.unwrap_or(plan.particles))
            .with_examples(self.examples.unwrap_or(plan.examples)))
    }

    /// The model that it has once it has learned the `examples`, which `description` describes. If it is online, it also
    /// gives what it made of each example before it learned that.
    pub fn learn<N: Number>(
        &self,
        task: TaskKind,
        mut description: Description,
        examples: &Valued<N>,
        watcher: &dyn Watcher,
    ) -> Result<(ModelFile, Vec<Guess>)> {
        let mut guesses = Vec::new();
        let pace = match self.is_online {
            true => Pace::Online(Some(&mut guesses)),
            false => Pace::AtOnce,
        };
        let (rows, names) = (&examples.rows, &description.schema.classes);
        let (plan, each) = (
            self.plan(task, &description, rows.count())?,
            0..rows.count(),
        );
        let model = match task {
            TaskKind::Classify => {
                check_classes(names, &plan)?;
                let name = |row: usize| names[usize::from(rows.labels[row])].as_str();
                let examples = each.map(|row| (name(row), rows.row(row)));
                let model = learned(plan, None, examples, pace, watcher)?;
                // A learner numbers its classes as it meets them.
                description.schema.classes = model.classes().to_vec();
                model
            }
            TaskKind::Regress => {
                let examples = each.map(|row| (examples.row(row), rows.row(row)));
                learned(
                    plan.estimating(names.len() as u16),
                    None,
                    examples,
                    pace,
                    watcher,
                )?
            }
            TaskKind::Anomaly => {
                self.check_detector(names, rows.count())?;
                let examples = each.map(|row| ((), rows.row(row)));
                learned(plan.detecting(), None, examples, pace, watcher)?
            }
        };
        let model = ModelFile {
            description,
            ..model
        };
        if task == TaskKind::Anomaly {
            note_distrusted(&model, rows)?;
        }
        Ok((model, guesses))
    }

    fn check_detector(&self, names: &[String], rows: usize) -> Result<()> {
        let given = [
            (self.particles, Parameter::Particles),
            (self.examples, Parameter::Examples),
        ];
        if let Some((_, parameter)) = given.into_iter().find(|(count, _)| count.is_some()) {
            bail!(
                Problem::new("a detector has no network, and keeps no example")
                    .leave_out(parameter)
            );
        }
        ensure!(
            names.len() == 1,
            Problem::new(format!(
                "a blank detector has one class, and the data has {}",
                names.len()
            ))
            .advise("give it only the normal examples")
            .give(Parameter::Task.is(TaskKind::Classify.name()))
        );
        ensure!(
            rows >= RunningFit::FEWEST_ROWS,
            "a blank detector answers once it has seen {} examples, and the data has {}; add more",
            RunningFit::FEWEST_ROWS,
            counted(rows, "example")
        );
        Ok(())
    }
}

fn check_classes(names: &[String], plan: &Plan) -> Result<()> {
    if let Some(long) = names.iter().find(|name| name.len() > MAX_CLASS_NAME_BYTES) {
        bail!(
            "the class {} is over a learner's limit of {MAX_CLASS_NAME_BYTES} bytes; give it a shorter name",
            quoted(long)
        );
    }
    ensure!(
        names.len() <= plan.classes.into(),
        Problem::new(format!(
            "the data has {} classes, and the board has room for {}",
            names.len(),
            plan.classes
        ))
        .leave_out(Parameter::Board)
    );
    ensure!(
        names.len() <= plan.examples,
        Problem::new("a learner keeps an example of each class")
            .give(Parameter::Examples.is(names.len()))
    );
    Ok(())
}
