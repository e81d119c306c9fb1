//! From `mfld train`'s options to a trained network. The firmware's launcher takes the same ones.

mod args;
mod dynamics;
mod holdout;
mod job;
mod run;

pub use args::{Batch, NeuronArg, NumberArg, TrainArgs};
pub use dynamics::{BackendArg, Dynamics};
pub use holdout::{Split, folds, hold_out};
pub use job::Job;
pub use run::{History, Interrupted, Run};
