//! From a sensor's rows to features and events. Nothing here knows of networks.
//!
//! A [`Window`] feeds each [`Family`] of features that its shape lists. A [`Stream`] finds the windows
//! that are worth a look in rows that never stop, and turns the answers to them into [`Event`]s.

mod block;
mod families;
mod frames;
mod input;
mod shape;
mod stream;
mod window;

pub use families::{Families, Family, Feature, MEL_EDGES};
pub use input::{Input, Measure};
pub use shape::WindowShape;
pub(crate) use stream::Listener;
pub use stream::{Cut, Event, Gate, Listening, Stream, StreamShape, Timing, Vote};
pub(crate) use window::Extractor;
pub use window::Window;
