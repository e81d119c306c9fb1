//! `mfld device`: teaches, trains and questions a board that serves a learner of any task.

mod args;
mod gauge;
mod info;
mod run;

pub use args::Args;
pub use run::run;
