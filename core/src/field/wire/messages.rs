//! What the PC asks, and what a board answers. They are the same for every task.

use serde::{Deserialize, Serialize};

use super::frame::Message;
use crate::field::room::Room;
use crate::field::task::TaskKind;
use crate::model::Answer;
use crate::pipeline::Estimate;
use crate::signal::Event;

/// The version of the protocol. In every version, [`Request::Hello`] and [`Reply::Version`] come first.
pub const VERSION: u8 = 2;
/// The most bytes of readings or of a model in one message.
pub const PIECE_BYTES: usize = 192;
/// The most calls of [`Learner::work`](crate::field::Learner::work) that one request may ask for.
pub const MAX_CALLS: u8 = 64;
/// The zeros that the PC puts before a frame which it sends again. A board that was busy loses some of
/// them, and is listening by the time that the frame starts.
pub const WAKING_BYTES: usize = 256;

/// What the PC asks. Any request may be [`Refused`](Reply::Refused), and is otherwise
/// [`Done`](Reply::Done) unless it says more. Readings are little-endian.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each request describes its fields")]
pub enum Request<'a> {
    /// Starts a session, and undoes any teaching that the last one left unsaved. Gets the
    /// [`Version`](Reply::Version).
    Hello,
    /// Gets the [`Status`].
    Status,
    /// Is refused, with the reason, if the board could not load its checkpoint. It then takes only the two
    /// requests above, `Pull`, `Revert` and `Erase`.
    Check,
    /// Gets the [`Class`](Reply::Class) with this index.
    Class { index: u8 },
    /// Gets the [`Bytes`](Reply::Bytes) from `offset` on of the model's section on its channels, or on the
    /// units of its columns.
    Units { offset: u32 },
    /// The same for its section on streams.
    Listening { offset: u32 },
    /// Gets a byte for each input from this one on: its [level](crate::field::Monitor::levels) of drift in
    /// 16ths, rounded up. A board with no monitor has none.
    Drift { input: u32 },
    /// Gets what the [`Flash`] keeps.
    Flash,
    /// Starts an example that is a window of this many rows.
    Window { rows: u32 },
    /// Adds whole rows of readings to the window.
    Rows(&'a [u8]),
    /// Sends an example as it is: its readings from this input on, in order.
    Example { input: u32, readings: &'a [u8] },
    /// Teaches the finished example. Its label is a class's name, a gauge's true values as `f32`s, or nothing.
    Teach { label: &'a [u8] },
    /// Gets the [`Answer`](Reply::Answer) for the finished example, with a gauge's estimate of one output.
    Answer { output: u8 },
    /// Drops a class, or all that a gauge or a detector was taught.
    Forget { name: &'a str },
    /// Does up to this many pieces of work, and gets the [`WorkLeft`](Reply::WorkLeft).
    Work { calls: u8 },
    /// Writes a checkpoint, unless the newest one is up to date.
    Save,
    /// Takes back the last act, or with [`Slots::Two`](crate::field::Slots::Two) the last save.
    Revert,
    /// Forgets everything, in RAM and in flash.
    Erase,
    /// Gets the [`Bytes`](Reply::Bytes) of the newest checkpoint from `offset` on.
    Pull { offset: u32 },
    /// Starts to stage a model of `len` bytes.
    Stage { len: u32 },
    /// Stages its next bytes.
    Push(&'a [u8]),
    /// Checks the staged model, and only then makes it the board's own. Teaching that comes next in
    /// the session is part of the same act.
    Commit,
    /// Starts a stream, which lasts while only the next two requests come.
    Listen,
    /// Adds whole rows of readings to the stream, up to the end of an event. Gets [`Heard`](Reply::Heard).
    Hear(&'a [u8]),
    /// Ends whatever is going on in the stream. Gets [`Heard`](Reply::Heard), with no event once none is left.
    Finish,
    /// Makes what the board now knows its factory model.
    KeepAsFactory,
    /// Goes back to the factory model, and saves that. It is an act, which [`Revert`](Self::Revert) takes back.
    Reset,
    /// Gets the [`Confusion`](Reply::Confusion) of a learner whose work is done.
    Confusion,
}

/// What the board answers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each reply describes its fields")]
pub enum Reply<'a> {
    /// The [`VERSION`] that the board speaks.
    Version(u8),
    /// The request was not carried out, for this reason.
    Refused(&'a str),
    /// The session is over: the board has restarted, or has heard from another program.
    Restarted,
    /// The request was carried out.
    Done,
    /// What the board is and knows.
    Status(Status),
    /// A class's name, and its examples in the store.
    Class { name: &'a str, examples: u32 },
    /// What its flash keeps.
    Flash(Flash),
    /// The next piece, which is empty at the end.
    Bytes(&'a [u8]),
    /// What the learner makes of the example.
    Answer(Answer, Option<Estimate>),
    /// The pieces of work left.
    WorkLeft(u32),
    /// The rows that the stream took, and any event that ended with the last of them.
    Heard { rows: u32, event: Option<Event> },
    /// Two classes that it cannot tell apart, if its examples show any.
    Confusion(Option<[u8; 2]>),
}

/// What a board is and knows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Status {
    /// What it learns.
    pub task: TaskKind,
    /// Whether readings are `i16`, rather than `f32`.
    pub is_integer: bool,
    /// Numbers in an example.
    pub inputs: u32,
    /// Readings in a row of a window, or 0 if it takes plain rows.
    pub channels: u32,
    /// Rows in a window, or 0 if that is not known yet.
    pub rows: u32,
    /// The window's [code](crate::field::WindowShape::code).
    pub features: u32,
    /// The rows in a second, if its model's recordings showed it.
    pub rate: Option<f32>,
    /// What it has for models with other features.
    pub room: Option<Room>,
    /// Hidden units.
    pub particles: u32,
    /// Named classes now known.
    pub classes: u32,
    /// The most classes, or a gauge's outputs.
    pub max_classes: u32,
    /// Examples now kept.
    pub examples: u32,
    /// The most examples kept.
    pub max_examples: u32,
    /// The pieces of work left.
    pub work_left: u32,
    /// The newest checkpoint's number.
    pub checkpoint: Option<u32>,
    /// Whether the learner may differ from that checkpoint.
    pub is_unsaved: bool,
}

/// What a board's flash keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flash {
    /// Whether it is only RAM, so that its checkpoints end with its power.
    pub is_ram: bool,
    /// Whether it has a region for a factory model.
    pub has_factory_region: bool,
    /// Whether that holds one.
    pub has_factory_model: bool,
}

impl<'a> Message<'a> for Request<'a> {
    const MARK: u8 = b'?';
}

impl<'a> Message<'a> for Reply<'a> {
    const MARK: u8 = b'!';
}
