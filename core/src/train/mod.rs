//! Stores of samples, and the trainer that takes steps on them.

mod descent;
mod phases;
mod predict;
mod rehearsal;
mod residual;
mod samples;
mod scaling;
mod separate;
mod signs;
mod soft;
mod start;
mod step;
mod trainer;
pub mod transform;
mod trend;
mod uniform;
mod values;

pub(crate) use rehearsal::{Augmentation, Rehearsal};
pub use samples::{Dataset, Gather, SampleBuffer, Samples};
pub use signs::{SignBuffer, SignSamples};
pub use soft::SoftSamples;
pub use trainer::Trainer;
pub use values::ValueSamples;
