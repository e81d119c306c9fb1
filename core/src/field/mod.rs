//! Learning in the field: from a sensor's readings to a model that survives power loss.
//!
//! A [`Sensor`] is all of it in one: feed it rows, tell it what is being taught, let it work, and take its events.
//! Its parts can also be used apart:
//!
//! - A [`Window`] turns a stream of readings into a row of features, of the [`Families`] in its shape.
//! - A [`Stream`] finds the windows in rows that never stop, and turns their answers into [`Event`]s.
//! - A [`Learner`] is taught such rows one at a time, and learns in bounded pieces. A [`Plan`] gives its
//!   size, and its [`Task`]: to tell [`Classes`] apart, to estimate [`Values`] as a [`Gauge`], or to know
//!   what is [`Normal`] as a [`Detector`].
//! - A [`Monitor`] says when input has drifted from what was learned.
//! - [`Checkpoints`] keep a learner on any NOR flash, through a power cut at any moment.
//! - A [`wire::Server`] lets a PC teach it over a serial line.
//!
//! `docs/field.md` has the measured figures, and specifies the bytes.

mod checkpoints;
mod error;
mod flash;
mod frontend;
mod learner;
mod listen;
mod memory;
mod novelty;
mod plan;
mod ram_flash;
mod room;
mod sensor;
mod storage;
mod store;
mod task;
pub mod wire;

#[cfg(feature = "async")]
pub use checkpoints::AsyncCheckpoints;
pub use checkpoints::{Checkpoints, Slots};
pub use error::FieldError;
pub use flash::Geometry;
pub use learner::Learner;
pub use plan::{Classes, Plan};
pub use ram_flash::RamFlash;
pub use room::Room;
pub use sensor::{Keeper, Report, Sensor, SensorPlan};
pub use store::{BACKGROUND, MAX_CLASS_NAME_BYTES};
pub use task::{Detector, DetectorPlan, Gauge, GaugePlan, Normal, Task, TaskKind, Values};

pub use crate::model::Answer;
pub use crate::pipeline::Monitor;
pub use crate::signal::{
    Cut, Event, Families, Family, Feature, Gate, Input, Listening, MEL_EDGES, Measure, Stream,
    StreamShape, Timing, Vote, Window, WindowShape,
};
