//! The particles, the one forward pass, and the heads that turn its scores into probabilities.

mod forward;
mod head;
mod settings;
mod shape;
pub mod strip;
mod targets;

pub use forward::{Batch, Network, fraction, log2_ceil};
pub use head::{Head, Loss};
pub use settings::{Sampling, Settings, StepSchedule};
pub(crate) use shape::Form;
pub use shape::{Neuron, Shape};
pub use strip::{Scheduler, Serial, Strip, Strips};
pub(crate) use targets::Targets;
