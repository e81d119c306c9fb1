//! The size of an exported sensor, from a model or from the options that describe a blank one.

use anyhow::{Context, Result, ensure};
use mfld::field::{Families, Plan, Room, TaskKind, Timing, WindowShape};
use mfld::{Number, NumberKind};

use crate::command::options::{self, NUMBERS, one_of};
use crate::device::Sizing;
use crate::export::firmware::{Core, Design};
use crate::fit::windows;
use crate::model::ModelFile;

const TASKS: &[(&str, TaskKind, &str)] = &[
    ("classify", TaskKind::Classes, "Tell classes apart"),
    ("regress", TaskKind::Values, "Estimate quantities"),
    ("anomaly", TaskKind::Normal, "Know what is normal"),
];
/// The classes that an owner may add to a factory model's.
const MORE_CLASSES: usize = 2;
/// Particles, classes, examples and the batch: for most cores, and for a small one.
const SIZES: [(usize, u16, usize, usize); 2] = [(32, 8, 48, 16), (16, 6, 24, 8)];
/// A small core's blank sensor takes the families that fit this.
const SMALL_ROOM: Room = Room {
    inputs: 78,
    words: 132,
};

#[derive(clap::Args)]
#[command(next_help_heading = "A sensor that starts blank")]
pub struct Blank {
    /// What it learns [default: classify]
    #[arg(long, value_parser = one_of(TASKS), conflicts_with = "model")]
    task: Option<TaskKind>,
    /// The readings in a row
    #[arg(long, value_name = "C", conflicts_with = "model")]
    channels: Option<usize>,
    /// The rows in an example [default: each row is one]
    #[arg(long, value_name = "ROWS", conflicts_with = "model")]
    window: Option<usize>,
    /// The families of features, such as statistics,bands or words [default: statistics,bands,pairs, as far as they fit]
    #[arg(long, value_name = "LIST", value_parser = options::families, conflicts_with = "model")]
    features: Option<Families>,
    /// Its classes are lasting states, and not gestures
    #[arg(long, requires = "window", conflicts_with = "model")]
    states: bool,
    /// The number type [default: f32 if the core has an FPU, or else i16]
    #[arg(long, value_parser = one_of(NUMBERS), conflicts_with = "model")]
    number: Option<NumberKind>,
    /// Hidden units [default: 32, or 16 on a Cortex-M0]
    #[arg(long, value_name = "N", conflicts_with = "model")]
    particles: Option<usize>,
    /// The quantities that a gauge estimates [default: 1]
    #[arg(long, value_name = "K", conflicts_with_all = ["model", "classes"])]
    outputs: Option<u16>,
}

/// The room that any sensor has for its lessons.
#[derive(clap::Args)]
#[command(next_help_heading = "A sensor that learns")]
pub struct Store {
    /// The most classes [default: 2 more than the model's, or 8, or 6 on a Cortex-M0]
    #[arg(long, value_name = "K", requires = "core")]
    classes: Option<u16>,
    /// The most examples that it keeps [default: 48, or 24 on a Cortex-M0]
    #[arg(long, value_name = "E", requires = "core")]
    examples: Option<usize>,
}

impl Store {
    fn check(&self, task: TaskKind) -> Result<()> {
        ensure!(
            task == TaskKind::Classes || self.classes.is_none(),
            "only a classifier has classes; leave out --classes"
        );
        ensure!(
            task != TaskKind::Normal || self.examples.is_none(),
            "a detector keeps no example; leave out --examples"
        );
        Ok(())
    }

    pub fn design<'a>(
        &self,
        core: Core,
        rate: Option<f32>,
        model: &'a ModelFile,
    ) -> Result<Design<'a>> {
        let (known, (.., examples, batch)) =
            (model.classes().len(), SIZES[usize::from(core.is_small())]);
        let (task, classes) = match (model.is_regressor(), model.has_network()) {
            (true, _) => (TaskKind::Values, known),
            (false, true) => (
                TaskKind::Classes,
                (known + MORE_CLASSES).min(mfld::Shape::MAX_CLASSES),
            ),
            (false, false) => (TaskKind::Normal, 1),
        };
        self.check(task)?;
        let kept = model.stored_examples().max(model.stored_references());
        let sizing = Sizing {
            classes: Some(self.classes.unwrap_or(classes as u16)),
            examples: Some(self.examples.unwrap_or(examples.max(kept).max(3 * classes))),
            batch: Some(batch),
            centers: (task == TaskKind::Values).then_some(0),
            board: None,
        };
        let mut plan = sizing.plan(model, classes)?;
        plan.centers = if plan.centers == 0 {
            0
        } else {
            plan.centers.max(plan.classes.into())
        };
        let own = model
            .description
            .windowing
            .as_ref()
            .and_then(|own| own.rate);
        Ok(Design {
            core,
            task,
            plan,
            timing: None,
            rate: rate.or(own),
            factory: Some(model),
        })
    }
}

impl Blank {
    pub fn number(&self, core: Option<Core>) -> Option<NumberKind> {
        self.number.or(core.map(|core| {
            if core.has_fpu() {
                NumberKind::F32
            } else {
                NumberKind::I16
            }
        }))
    }

    pub fn design<N: Number>(
        &self,
        core: Core,
        rate: Option<f32>,
        store: &Store,
    ) -> Result<Design<'static>> {
        let task = self.task.unwrap_or(TaskKind::Classes);
        store.check(task)?;
        ensure!(
            task == TaskKind::Values || self.outputs.is_none(),
            "only a gauge has outputs; add --task regress, or leave out --outputs"
        );
        ensure!(
            task != TaskKind::Normal || self.particles.is_none(),
            "a detector has no network; leave out --particles"
        );
        let channels = self
            .channels
            .context("a blank sensor needs to know its rows; give --channels, or a MODEL")?;
        let (particles, classes, examples, batch) = SIZES[usize::from(core.is_small())];
        let examples = store.examples.unwrap_or(examples);
        let window = self.window::<N>(channels, rate, core.is_small().then_some(examples))?;
        let plan = (window.map_or(Plan::for_rows(channels), Plan::for_windows))
            .with_particles(self.particles.unwrap_or(particles))
            .with_classes(if task == TaskKind::Values {
                self.outputs.unwrap_or(1)
            } else {
                store.classes.unwrap_or(classes)
            })
            .with_examples(examples)
            .with_batch(batch);
        let timing = window
            .filter(|_| self.states)
            .map(|window| Timing::states(window.rows));
        Ok(Design {
            core,
            task,
            plan,
            timing,
            rate,
            factory: None,
        })
    }

    /// A small core keeps this many `examples`.
    fn window<N: Number>(
        &self,
        channels: usize,
        rate: Option<f32>,
        examples: Option<usize>,
    ) -> Result<Option<WindowShape>> {
        let has_words = self
            .features
            .is_some_and(|own| own.among(Families::WORDS) != Families::NONE);
        ensure!(
            !has_words || rate.is_some(),
            "the bands for words follow the microphone's rate; give --rate"
        );
        let Some(rows) = self
            .window
            .or(rate.filter(|_| has_words).map(|rate| rate.round() as usize))
        else {
            ensure!(
                self.features.is_none(),
                "features are those of a window; give --window"
            );
            return Ok(None);
        };
        ensure!(
            rows >= 4,
            "a window has at least 4 rows; for single rows, leave out --window"
        );
        let bare = WindowShape::new(channels, rows);
        let general = bare.with_features(Families::GENERAL);
        Ok(Some(match (self.features, examples) {
            (Some(families), _) => windows::sized(bare, families, rate),
            (None, Some(examples)) if SMALL_ROOM.check::<N>(general, examples).is_err() => bare,
            (None, _) => general,
        }))
    }
}
