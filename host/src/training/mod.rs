//! From `mfld train`'s options to a trained network. The firmware's launcher takes the same ones.

mod args;
mod dynamics;
mod holdout;
mod job;
mod report;
mod run;

pub use args::{Batch, NeuronArg, NumberArg, TrainArgs};
pub use dynamics::{BackendArg, Dynamics};
pub use holdout::{Split, folds, hold_out};
pub use job::Job;
pub use report::{Outcome, Report, Stage};
pub use run::{History, Interrupted, Run};
