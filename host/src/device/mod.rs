//! Teaching a learner of any task: a board's over its serial port, or the same one here.

mod blank;
mod board;
mod features;
mod frontend;
mod gauge;
mod lesson;
mod link;
mod local;
mod online;
mod recorder;
mod recordings;

pub use blank::Blank;
pub use board::{Board, Class};
pub use frontend::Frontend;
pub use lesson::Lesson;
pub use local::{Guess, Sizing, calibrate, note_confusion, teach};
pub use online::{Start, Truths, keep_learning};
pub use recorder::{ClassFile, Recorder};
