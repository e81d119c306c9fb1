//! The core's shape, settings and plan, as structs in which any bits are valid.

use mfld::field;
use mfld::{Neuron, Sampling, StepSchedule};

use crate::families;
use mfld::c::{Result, Status};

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
    /// Rows that go through the network at once, or with `full_batch` the most rows. `mfld train` takes 16.
    pub batch: usize,
    /// Not 0 for the papers' neuron, which takes two classes.
    pub paper_neuron: u8,
    /// Not 0 to load an f32 model that has the `full` transform.
    pub mixing: u8,
    /// Training rows whose ease is remembered, which makes training several times faster. It may be 0.
    pub rows: usize,
}

impl From<Shape> for mfld::Shape {
    fn from(from: Shape) -> Self {
        let mut shape = Self::new(from.inputs, from.particles, from.classes).with_batch(from.batch);
        (shape.mixing, shape.rows) = (from.mixing != 0, from.rows);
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
    /// 0 keeps the step size, 1 shrinks it linearly to 0, and 2 does so in the second half of the steps.
    pub linear_schedule: u8,
    /// Not 0 to add the noise.
    pub noise: u8,
    /// Not 0 to take every row in each step.
    pub full_batch: u8,
    /// Not 0 to draw four batches a step and skip most of their easy rows.
    pub residual_sampling: u8,
    /// The share of each label that is spread over all classes: 0 to 0.5.
    pub smoothing: f32,
    /// If not 0, a run that has stopped improving after this many steps, or after a doubling of them, ends
    /// at twice that. It needs `residual_sampling`, and a `linear_schedule` of 2.
    pub patience: u32,
}

/// The settings that `mfld train` takes for a table of this many rows, but for a fixed number of steps.
/// To stop as it does, set `patience` to a quarter of `steps`, and then multiply `steps` by 4.
#[unsafe(no_mangle)]
pub extern "C" fn mfld_default_settings(rows: usize) -> Settings {
    let from = mfld::Settings::for_rows(rows);
    Settings {
        seed: from.seed,
        steps: 4 * from.patience,
        step_size: from.step_size,
        temperature: from.temperature,
        decay: from.decay,
        scale: from.scale,
        start_sd: from.start_sd,
        rounds: from.rounds,
        linear_schedule: from.schedule as u8,
        noise: from.noise.into(),
        full_batch: from.full_batch.into(),
        residual_sampling: from.sampling as u8,
        smoothing: from.smoothing,
        patience: 0,
    }
}

impl From<Settings> for mfld::Settings {
    fn from(from: Settings) -> Self {
        let mut settings = const { Self::uniform(1) };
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
            2 => StepSchedule::Late,
            _ => StepSchedule::Linear,
        };
        settings.noise = from.noise != 0;
        settings.full_batch = from.full_batch != 0;
        if from.residual_sampling != 0 {
            settings.sampling = Sampling::Residual;
        }
        (settings.smoothing, settings.patience) = (from.smoothing, from.patience);
        settings
    }
}

/// The size of a learner, which fixes its memory and the length of its checkpoints.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Plan {
    /// Numbers in an example: for windows, MFLD_FEATURES().
    pub inputs: usize,
    /// Readings in a row of a window, or 0 if examples are plain rows.
    pub channels: usize,
    /// Rows in a window, or 0 to take those of a loaded model. Families other than the statistics are
    /// sized by them, and with 0 suit only a model of 128 to 255 rows.
    pub window_rows: usize,
    /// Hidden units.
    pub particles: usize,
    /// The most classes, up to 256, or a gauge's outputs.
    pub classes: usize,
    /// The most examples kept, of all classes together.
    pub examples: usize,
    /// Examples that go through the network at once. A call does the work of at most four times as many.
    pub batch: usize,
    /// The steps that follow each change to the examples, or 0 to go on while the network improves.
    pub steps: u32,
    /// Chooses the starting particles, the batches and the noise.
    pub seed: u64,
    /// The families of a window's features, or 0 for MFLD_STATISTICS. A loaded model must have the same.
    pub families: u32,
    /// The most centres by which to tell strange input, or 0 for one a class. They take MFLD_CENTERS_BYTES()
    /// more memory. `mfld train` gives a model up to 32. For a detector, 0 stands for 32.
    pub centers: usize,
    /// A detector may call one in this many normal examples strange. 0 stands for 100.
    pub one_false_alarm_in: u16,
}

impl TryFrom<Plan> for field::Plan {
    type Error = Status;

    fn try_from(from: Plan) -> Result<Self> {
        let mut plan = Self::for_rows(from.inputs)
            .with_particles(from.particles)
            .with_classes(from.classes.try_into().unwrap_or(u16::MAX))
            .with_examples(from.examples)
            .with_batch(from.batch)
            .with_steps(from.steps)
            .with_seed(from.seed)
            .with_centers(from.centers);
        if from.one_false_alarm_in > 0 {
            plan = plan.with_one_false_alarm_in(from.one_false_alarm_in);
        }
        if from.channels != 0 || from.window_rows != 0 {
            plan.window = Some(families::shape(
                from.families,
                from.channels,
                from.window_rows,
            )?);
        }
        Ok(plan)
    }
}
