//! The core's shape, settings and plan, as structs in which any bits are valid.

use mfld::field::{self, WindowShape};
use mfld::{Neuron, StepSchedule};

/// The size of a network and of its batches, which fixes the memory that it needs.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Shape {
    /// Readings in a row.
    pub inputs: usize,
    /// Hidden units. Memory and time are spent in whole strips of 16. `mfld train` takes 64.
    pub particles: usize,
    /// From 2 to 256.
    pub classes: usize,
    /// Rows in a step, or with `full_batch` the most rows. `mfld train` takes 16.
    pub batch: usize,
    /// Not 0 for the papers' neuron, which takes two classes.
    pub paper_neuron: u8,
    /// Not 0 to load an f32 model that has the `full` transform.
    pub mixing: u8,
}

impl From<Shape> for mfld::Shape {
    fn from(from: Shape) -> Self {
        let mut shape = Self::new(from.inputs, from.particles, from.classes).with_batch(from.batch);
        shape.mixing = from.mixing != 0;
        if from.paper_neuron != 0 {
            shape.neuron = Neuron::Paper;
        }
        shape
    }
}

/// The constants of the dynamics. Start from mfld_default_settings().
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Settings {
    /// Chooses the starting particles, the batches and the noise.
    pub seed: u64,
    /// The steps in the schedule.
    pub steps: u32,
    /// At the first step: above 0, and at most 256.
    pub step_size: f32,
    /// At the first step: 0 to 10,000.
    pub temperature: f32,
    /// The weight of the quadratic penalty: 0 to 1e6.
    pub decay: f32,
    /// The bound on a score: above 0, and at most 10,000 for f32 or 128 for i16.
    pub scale: f32,
    /// The standard deviation of the starting particles: 0 to 8.
    pub start_sd: f32,
    /// The steps are shared among this many rounds, and the temperature halves after each.
    pub rounds: u8,
    /// Not 0 to shrink the step size linearly to 0.
    pub linear_schedule: u8,
    /// Not 0 to add the noise.
    pub noise: u8,
    /// Not 0 to take every row in each step.
    pub full_batch: u8,
}

/// The settings that `mfld train` takes for a table of so many rows.
#[unsafe(no_mangle)]
pub extern "C" fn mfld_default_settings(rows: usize) -> Settings {
    let from = mfld::Settings::for_rows(rows);
    Settings {
        seed: from.seed,
        steps: from.steps,
        step_size: from.step_size,
        temperature: from.temperature,
        decay: from.decay,
        scale: from.scale,
        start_sd: from.start_sd,
        rounds: from.rounds,
        linear_schedule: (from.schedule == StepSchedule::Linear).into(),
        noise: from.noise.into(),
        full_batch: from.full_batch.into(),
    }
}

impl From<Settings> for mfld::Settings {
    fn from(from: Settings) -> Self {
        let mut settings = const { Self::for_rows(1) };
        settings.seed = from.seed;
        settings.steps = from.steps;
        settings.step_size = from.step_size;
        settings.temperature = from.temperature;
        settings.decay = from.decay;
        settings.scale = from.scale;
        settings.start_sd = from.start_sd;
        settings.rounds = from.rounds;
        settings.schedule = match from.linear_schedule {
            0 => StepSchedule::Constant,
            _ => StepSchedule::Linear,
        };
        settings.noise = from.noise != 0;
        settings.full_batch = from.full_batch != 0;
        settings
    }
}

/// The size of a learner, which fixes its memory and the length of its checkpoints.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Plan {
    /// Numbers in an example: for windows, `channels` x MFLD_FEATURES_PER_CHANNEL.
    pub inputs: usize,
    /// Readings in a row of a window, or 0 if examples are plain rows.
    pub channels: usize,
    /// Rows in a window, or 0 to take those of a loaded model.
    pub window_rows: usize,
    /// Hidden units.
    pub particles: usize,
    /// The most classes, up to 256.
    pub classes: usize,
    /// The most examples kept, of all classes together.
    pub examples: usize,
    /// Examples in a step, which sets the work of one call.
    pub batch: usize,
    /// The steps that follow each change to the examples, or 0 for the default.
    pub steps: u32,
    /// Chooses the starting particles, the batches and the noise.
    pub seed: u64,
}

impl From<Plan> for field::Plan {
    fn from(from: Plan) -> Self {
        let mut plan = Self::for_rows(from.inputs)
            .with_particles(from.particles)
            .with_classes(from.classes.try_into().unwrap_or(u16::MAX))
            .with_examples(from.examples)
            .with_batch(from.batch)
            .with_seed(from.seed);
        if from.channels != 0 || from.window_rows != 0 {
            plan.window = Some(WindowShape::new(from.channels, from.window_rows));
        }
        if from.steps != 0 {
            plan.steps = from.steps;
        }
        plan
    }
}
