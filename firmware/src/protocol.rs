//! What the launcher and an image say to each other.
//!
//! They share a scratch folder through semihosting. The launcher leaves a request there, and the
//! image leaves a reply, both in postcard's encoding. No text is parsed on the board.

use core::ffi::CStr;

use mfld::Number;
use mfld::field::{Event, GaugePlan, Plan, Room, WindowShape};
use serde::{Deserialize, Serialize};

/// The longest request or reply.
pub const MESSAGE_BYTES: usize = 64;

pub const REQUEST: &CStr = c"request";
pub const REPLY: &CStr = c"reply";
/// A model that gives the shape and the settings.
pub const START_MODEL: &CStr = c"start.mfld";
pub const TRAINED_MODEL: &CStr = c"trained.mfld";
/// Every row's readings, and then every row's label.
pub const TRAINING_ROWS: &CStr = c"training-rows";
/// Row after row: the readings, then the label.
pub const TEST_ROWS: &CStr = c"test-rows";
/// What the `answer` image writes.
pub const ANSWERS: &CStr = c"answers";
/// Pairs of `u32`: a step, and the mean loss since the pair before in thousandths of a nat.
pub const LOSSES: &CStr = c"losses";

/// How an image ended: QEMU's exit code. QEMU's own failures give 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    /// The image logged why it could not do what was asked.
    Failed = 2,
    Panic = 3,
    Fault = 4,
    StackOverflow = 5,
}

/// A back end's name.
pub type BackendName = heapless::String<16>;

/// A request to the `float` or `integer` image.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    /// Answered by a [`BackendName`] and the number of test rows that were right, and by files.
    Train(Training),
    /// Answered by [`Measured`].
    Bench(Workload),
    /// Takes steps between two marks in the instruction trace. Answered by a [`BackendName`].
    Profile(Workload),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Training {
    pub rows: usize,
    /// Whether the training rows lie at the end of the flash, rather than in their file.
    pub rows_in_flash: bool,
    /// The rows whose ease the trainer has room to remember.
    pub remembered_rows: usize,
    pub test_rows: usize,
    /// Whether to fit a scaler. It is part of a new model's cost, even if the PC then replaces it.
    pub fit: bool,
    /// Whether to take the start model's scaler and particles.
    pub load: bool,
    /// Whether to estimate the diagonal transform before training.
    pub diagonal: bool,
    /// Whether to use the scalar back end, rather than the best one.
    pub scalar: bool,
}

/// A request to the `relearn` image, which is answered by [`Relearnt`]. Both its files of rows are laid
/// out as [`TEST_ROWS`] is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Relearning {
    pub is_float: bool,
    pub inputs: usize,
    pub classes: u16,
    /// The examples that are learnt before the count starts.
    pub old_rows: usize,
    /// Those that are taught next.
    pub new_rows: usize,
    pub test_rows: usize,
    pub seed: u64,
}

impl Relearning {
    /// The default plan, with room for more classes if there are more.
    pub fn plan(&self) -> Plan {
        let plan = Plan::for_rows(self.inputs).with_seed(self.seed);
        plan.with_classes(plan.classes.max(self.classes))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Relearnt {
    /// The calls of `work` that were counted.
    pub calls: u32,
    /// The test rows whose nearest class was right.
    pub correct: usize,
}

/// A request to the `signal` image, which is answered by [`Followed`].
///
/// [`TEST_ROWS`] has each recording's number of rows as a `u32`, and then its readings. [`ANSWERS`] gets
/// the features of each window, and the [`event_bytes`] of each event.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Following {
    pub is_float: bool,
    pub recordings: usize,
    pub manner: Manner,
    /// The channels and [code](WindowShape::code) of windows that nothing classifies. If none, those of
    /// [`START_MODEL`], which does.
    pub window: Option<(usize, u32)>,
}

/// How a recording's rows are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Manner {
    /// As one window, a row at a time.
    Push,
    /// As one window, [`BLOCK_READINGS`](Self::BLOCK_READINGS) at a time.
    PushRows,
    /// As a stream. It needs a model.
    Stream,
}

impl Manner {
    pub const BLOCK_READINGS: usize = 256;
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Followed {
    /// The window or the stream, its memory, and the model's scratch.
    pub ram_bytes: usize,
    /// It includes the image's own reading and writing of files.
    pub stack_bytes: usize,
}

pub fn event_bytes(event: &Event) -> [u8; 32] {
    let fields = [
        event.start,
        event.end,
        event.class.into(),
        event.probability.to_bits().into(),
    ];
    bytemuck::cast(fields.map(u64::to_le_bytes))
}

/// Training steps on synthetic rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Workload {
    pub inputs: usize,
    pub particles: usize,
    pub classes: usize,
    pub batch: usize,
    pub steps: u32,
    /// Whether to use the scalar back end, rather than the best one.
    pub scalar: bool,
}

impl Workload {
    /// The shape that the documented figures use.
    pub const STANDARD: Self = Self {
        inputs: 32,
        particles: 64,
        classes: 2,
        batch: 16,
        steps: 16,
        scalar: false,
    };
    /// The most rows that a workload draws its batches from. Each takes a byte of RAM for its label.
    pub const MAX_ROWS: usize = 128;
    /// The most inputs. The readings are a fixed table in flash.
    pub const MAX_INPUTS: usize = 4096;

    pub const fn shape(&self) -> mfld::Shape {
        mfld::Shape::new(self.inputs, self.particles, self.classes).with_batch(self.batch)
    }

    pub const fn samples(&self) -> u64 {
        self.steps as u64 * self.batch as u64
    }

    /// The nearest workload that fits in `ram_bytes`. It halves the batch down to 16, then the
    /// particles down to one strip, and then the batch again.
    pub fn shrunk_to<N: mfld::Number>(mut self, ram_bytes: usize) -> Option<Self> {
        while self
            .shape()
            .arena_bytes::<N>()
            .saturating_add(Self::MAX_ROWS)
            > ram_bytes
        {
            match (self.batch, self.particles) {
                (17.., _) | (2.., ..=16) => self.batch = self.batch.div_ceil(2),
                (_, 17..) => self.particles = self.particles.div_ceil(2),
                _ => return None,
            }
        }
        Some(self)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Measured {
    pub backend: BackendName,
    /// The cycle counter's advance over all the steps.
    pub cycles: u64,
    /// Its advance over [`CALIBRATION_INSTRUCTIONS`](Self::CALIBRATION_INSTRUCTIONS).
    pub calibration_cycles: u64,
    /// The arena and the `Trainer` value.
    pub arena_bytes: usize,
    /// The deepest stack of fitting the scaler, a step and a prediction.
    pub stack_bytes: usize,
}

impl Measured {
    /// QEMU's clock can advance by the instruction, but each machine and release has its own rate.
    pub const CALIBRATION_INSTRUCTIONS: u32 = 20_000_000;
}

/// The `conformance` image's reply: the back ends that passed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Conformed {
    /// Only on a board with an FPU.
    pub f32_backend: Option<BackendName>,
    pub i16_backend: BackendName,
}

/// The size of a served learner. The launcher may change a board's default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    pub channels: usize,
    pub particles: usize,
    pub classes: u16,
    pub examples: usize,
    pub batch: usize,
    pub centers: usize,
    pub room: Room,
}

impl Size {
    pub const fn plan<N: Number>(&self) -> Plan {
        Plan::for_windows(self.room.blank_window::<N>(self.channels, self.examples))
            .with_room(self.room)
            .with_centers(self.centers)
            .with_particles(self.particles)
            .with_classes(self.classes)
            .with_examples(self.examples)
            .with_batch(self.batch)
    }
}

/// The size of a served gauge, which is all that the launcher asks of its image.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct GaugeSize {
    pub inputs: usize,
    /// Its channels and its [code](WindowShape::code).
    pub window: Option<(usize, u32)>,
    pub particles: usize,
    pub outputs: u16,
    pub references: usize,
}

impl GaugeSize {
    pub fn plan(&self) -> GaugePlan {
        let window = self
            .window
            .and_then(|(channels, code)| WindowShape::new(channels, 0).with_code(code));
        (window.map_or(Plan::for_rows(self.inputs), Plan::for_windows))
            .with_particles(self.particles)
            .with_examples(self.references)
            // A factory model is calibrated without a step.
            .with_batch(1)
            .estimating(self.outputs)
    }
}

/// What the launcher asks of a serving image.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Job {
    Serve(Size),
    /// Answered by [`Ceilings`].
    Measure(Size),
}

/// A call whose cost is measured.
#[derive(Clone, Copy, Debug)]
pub enum Call {
    Push,
    Teach,
    Work,
    Predict,
    Forget,
    Save,
    Load,
}

/// The dearest instance of each [`Call`], with a full store of every class.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ceilings {
    /// The cycle counter's advance, in the order of [`Call`].
    pub cycles: [u64; 7],
    /// Its advance over [`CALIBRATION_INSTRUCTIONS`](Measured::CALIBRATION_INSTRUCTIONS).
    pub calibration_cycles: u64,
    /// The learner's and the server's memory, and the values that hold it.
    pub ram_bytes: usize,
    /// The deepest stack of any of the calls.
    pub stack_bytes: usize,
}

/// A learner's call that the `calls` image marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LearnerCall {
    /// `Model::classify`.
    Classify,
    /// A classifier's `predict`.
    Predict,
    /// Its `teach`.
    Teach,
    /// Its `work`, from a full store until it rests.
    Learn,
    /// A gauge's `work`, likewise.
    Calibrate,
    /// Its `estimate`.
    Estimate,
    /// A detector's `teach`, past its first thousand rows.
    Observe,
    /// Its `predict`.
    Detect,
    /// Its `watch`, which is that and the monitor of drift.
    Watch,
}

/// The request to the `calls` image. The reply is how many calls it marked.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Calling {
    pub call: LearnerCall,
    pub is_float: bool,
    pub inputs: usize,
    pub classes: u16,
    pub particles: usize,
}

impl Calling {
    /// The examples, references or centres that a learner keeps.
    pub const KEPT: usize = 32;
}

/// What the `jobs` image found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JobsOutcome {
    /// Among 100 normal rows.
    pub false_alarms: u32,
    /// Among 100 rows with an offset in every input.
    pub alarms: u32,
    /// After those rows.
    pub drifted_inputs: usize,
    /// The answer for a row of the class that was taught.
    pub taught_class: u8,
    pub detector_bytes: usize,
    pub learner_bytes: usize,
}
