//! A learner that is given a stream in parts, and is kept as a model file between them.

use anyhow::Result;
use mfld::Number;
use mfld::field::Plan;

use super::blank::Blank;
use super::local::{Pace, Sizing, centers_for, learned, plan_for};
use crate::dataset::{Array, Data, TaskKind};
use crate::model::ModelFile;

/// Where a part of a stream finds the learner.
pub enum Start<'a> {
    /// Blank, with this many particles, for data like this.
    Blank(Box<Data>, Option<usize>),
    Model(&'a ModelFile),
}

/// What comes with each example of a part.
pub enum Truths<'a> {
    /// The names of all the classes that may come, and each example's place among those.
    Classes(&'a [String], &'a [usize]),
    /// Row after row.
    Values(&'a [f32]),
    /// Nothing, but for the share of false alarms.
    Normal(f64),
}

/// The model once it has answered and learned each example of `array` in turn, as `mfld learn --online` does.
pub fn keep_learning<N: Number>(
    start: Start<'_>,
    array: Array,
    truths: &Truths<'_>,
) -> Result<ModelFile> {
    let (task, classes) = match truths {
        Truths::Classes(names, _) => (TaskKind::Classify, names.len()),
        Truths::Values(_) => (TaskKind::Regress, 1),
        Truths::Normal(_) => (TaskKind::Anomaly, 1),
    };
    let (mut description, plan, model) = match start {
        Start::Model(model) if task == TaskKind::Regress => {
            let examples = Plan::for_rows(0).examples.max(model.stored_references());
            (
                model.description.clone(),
                plan_for(model).with_examples(examples),
                Some(model),
            )
        }
        // Room for more centres at each part would make the result depend on how the stream was parted.
        Start::Model(model) if task == TaskKind::Anomaly => (
            model.description.clone(),
            plan_for(model).with_centers(centers_for(model)),
            Some(model),
        ),
        Start::Model(model) => (
            model.description.clone(),
            Sizing::default().plan(model, classes)?,
            Some(model),
        ),
        Start::Blank(data, particles) => {
            let blank = Blank {
                particles,
                is_online: true,
                ..Blank::default()
            };
            let description = blank.describe::<N>(&data, task)?;
            let plan = blank.plan(task, &description, 0)?;
            (
                description,
                plan.with_classes(classes as u16)
                    .with_examples(plan.examples.max(classes)),
                None,
            )
        }
    };
    let rows = array.for_model(&description)?.rows::<N>(&description)?;
    let (examples, pace) = (rows.readings.chunks(rows.inputs), Pace::Online(None));
    let taught = match *truths {
        Truths::Classes(names, places) => {
            let taught = learned(
                plan,
                model,
                places
                    .iter()
                    .map(|&place| names[place].as_str())
                    .zip(examples),
                pace,
                &(),
            )?;
            description.schema.classes = taught.classes().to_vec();
            taught
        }
        Truths::Values(values) => {
            let outputs = description.schema.classes.len();
            anyhow::ensure!(
                values.len() == outputs * rows.count(),
                "y must have {outputs} values for each example"
            );
            learned(
                plan.estimating(outputs as u16),
                model,
                values.chunks(outputs).zip(examples),
                pace,
                &(),
            )?
        }
        Truths::Normal(share) => {
            let plan = plan
                .with_one_false_alarm_in((1.0 / share).round() as u16)
                .detecting();
            learned(
                plan,
                model,
                examples.map(|example| ((), example)),
                pace,
                &(),
            )?
        }
    };
    Ok(ModelFile {
        description,
        ..taught
    })
}
