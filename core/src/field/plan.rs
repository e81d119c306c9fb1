//! A plan: the size and the task of a learner, as a constant that firmware builds up.

use core::marker::PhantomData;

use super::room::Room;
use crate::kernels::Number;
use crate::math::words;
use crate::network::{Settings, Shape};
use crate::pipeline::Unit;
use crate::signal::{Listening, WindowShape};

/// Room for what the PC says of a channel: its name and unit.
const DESCRIPTION_BYTES: usize = 72;

/// The [`Task`](super::Task) of a classifier, which is the default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Classes;

/// The size of a [`Learner`](super::Learner), which fixes its memory and the length of its checkpoints.
///
/// It is a classifier's, unless it ends in [`estimating`](Self::estimating) or [`detecting`](Self::detecting).
///
/// ```
/// use mfld::field::{Plan, WindowShape};
///
/// const PLAN: Plan = Plan::for_windows(WindowShape::new(6, 119))
///     .with_particles(16)
///     .with_classes(4)
///     .with_examples(32);
/// const _: () = assert!(4 * PLAN.words::<i16>() < 16 * 1024);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Plan<T = Classes> {
    /// Numbers in an example.
    pub inputs: usize,
    /// The windows that examples come from, if they do. With 0 rows, a model of any length loads.
    pub window: Option<WindowShape>,
    /// If any, a model with other features loads too, where it fits. The default is none.
    pub room: Option<Room>,
    /// Hidden units. The default is 64.
    pub particles: usize,
    /// The most classes, or a gauge's outputs. The default is 8.
    pub classes: u16,
    /// The most examples kept, of all classes together. The default is 64.
    pub examples: usize,
    /// Examples that go through the network at once. A call does the work of at most four times as
    /// many, and soon of far fewer. The default is 16.
    pub batch: usize,
    /// The steps that follow each change to the examples. The default, 0, goes on while the network improves.
    pub steps: u32,
    /// Chooses the starting particles, the batches and the noise.
    pub seed: u64,
    /// The most centres by which to tell strange input. With the default, 0, each class has one.
    /// Otherwise it takes a factory model's if they fit, and fits a lone class as a detector does.
    pub centers: usize,
    /// Of 65,536 normal examples, how many a detector may call strange. The default is one in 100.
    pub false_alarms: u16,
    task: PhantomData<T>,
}

impl Plan {
    /// The most examples that a plan may keep.
    pub const MAX_EXAMPLES: usize = 1 << 16;

    /// A learner of rows with `inputs` readings each.
    pub const fn for_rows(inputs: usize) -> Self {
        Self {
            inputs,
            window: None,
            room: None,
            particles: Shape::DEFAULT_PARTICLES,
            classes: 8,
            examples: 64,
            batch: Shape::DEFAULT_BATCH,
            steps: 0,
            seed: 0,
            centers: 0,
            false_alarms: 655,
            task: PhantomData,
        }
    }

    /// A learner of the features that a [`Window`](super::Window) of this shape gives.
    pub const fn for_windows(window: WindowShape) -> Self {
        Self {
            window: Some(window),
            ..Self::for_rows(window.features())
        }
    }

    /// Sets [`room`](Self::room).
    pub const fn with_room(self, room: Room) -> Self {
        Self {
            room: Some(room),
            ..self
        }
    }

    /// Sets [`particles`](Self::particles).
    pub const fn with_particles(self, particles: usize) -> Self {
        Self { particles, ..self }
    }

    /// Sets [`classes`](Self::classes).
    pub const fn with_classes(self, classes: u16) -> Self {
        Self { classes, ..self }
    }

    /// Sets [`examples`](Self::examples).
    pub const fn with_examples(self, examples: usize) -> Self {
        Self { examples, ..self }
    }

    /// Sets [`batch`](Self::batch).
    pub const fn with_batch(self, batch: usize) -> Self {
        Self { batch, ..self }
    }

    /// Sets [`steps`](Self::steps).
    pub const fn with_steps(self, steps: u32) -> Self {
        Self { steps, ..self }
    }

    /// Sets [`seed`](Self::seed).
    pub const fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets [`centers`](Self::centers).
    pub const fn with_centers(self, centers: usize) -> Self {
        Self { centers, ..self }
    }

    /// Sets [`false_alarms`](Self::false_alarms) to one in this many normal `examples`.
    pub const fn with_one_false_alarm_in(self, examples: u16) -> Self {
        let false_alarms = match u16::MAX.checked_div(examples) {
            Some(share) => share,
            None => u16::MAX,
        };
        Self {
            false_alarms,
            ..self
        }
    }

    /// The same size, for another task.
    pub(super) const fn for_task<T>(self) -> Plan<T> {
        Plan {
            inputs: self.inputs,
            window: self.window,
            room: self.room,
            particles: self.particles,
            classes: self.classes,
            examples: self.examples,
            batch: self.batch,
            steps: self.steps,
            seed: self.seed,
            centers: self.centers,
            false_alarms: self.false_alarms,
            task: PhantomData,
        }
    }
}

impl<T> Plan<T> {
    pub(super) const fn most_inputs(&self) -> usize {
        match self.room {
            Some(room) => room.inputs,
            None => self.inputs,
        }
    }

    /// The readings in a row from the sensor.
    pub const fn columns(&self) -> usize {
        match self.window {
            Some(window) => window.channels,
            None => self.inputs,
        }
    }

    /// The longer of an example and such a row.
    pub(super) const fn widest_row(&self) -> usize {
        if self.columns() > self.most_inputs() {
            self.columns()
        } else {
            self.most_inputs()
        }
    }

    /// The examples' readings, and any room beside them.
    #[inline(always)]
    pub(super) const fn store_words<N: Number>(&self) -> u64 {
        match self.room {
            Some(room) => room.all_words::<N>(self.examples),
            None => words::<N>(self.examples as u64 * self.inputs as u64),
        }
    }

    /// A timing, and a threshold for each channel.
    pub(super) const fn listening_words(&self) -> usize {
        match self.window {
            Some(window) => Listening::TIMING_WORDS + window.channels,
            None => 0,
        }
    }

    /// A task's `settings`, with the plan's seed and any number of steps.
    pub(super) const fn scheduled(&self, settings: Settings) -> Settings {
        match self.steps {
            0 => settings.with_seed(self.seed),
            steps => settings.with_seed(self.seed).with_steps(steps),
        }
    }

    pub(super) const fn steps_or(&self, default: u32) -> u32 {
        if self.steps == 0 { default } else { self.steps }
    }

    pub(super) const fn description_bytes(&self) -> usize {
        match self.window {
            Some(window) => window.channels * DESCRIPTION_BYTES,
            None => self.inputs * size_of::<Unit>(),
        }
    }
}
