//! The tasks that a learner can have. Each says what an example is, how it is fitted, and what an answer
//! is. All the rest is written once, over the [`Task`] trait.

mod classes;
mod contract;
mod normal;
mod values;

pub(super) use contract::{Common, Extra};
pub use contract::{Task, TaskKind};
pub use normal::{Detector, DetectorPlan, Normal};
pub use values::{Gauge, GaugePlan, Values};
