//! From data and a recipe to a trained model, on the PC or on a board.
//!
//! A [`Recipe`] says what the user wants, and an [`Input`] adds the data and settles the task. A [`Job`]
//! then does what every task needs: it checks the recipe, takes up a resumed model, holds rows out and
//! scores the result. A [`Task`] supplies the rest, and there are three: [`Classes`], [`Values`] and
//! [`Normal`].

mod features;
mod holdout;
mod input;
mod job;
mod novelty;
mod recipe;
mod run;
mod setup;
mod spread;
mod task;
pub mod transform;
mod weighting;
pub mod windows;

pub use features::Constraints;
pub use holdout::{Basis, Pool, Split, folds};
pub use input::Input;
pub use job::{Fitted, Job, test_examples};
pub use recipe::{Batch, Effort, Recipe};
pub use run::{Engine, History, Run, Stage};
pub use setup::Setup;
pub use task::{Classes, Normal, Purpose, Task, Values, with_task};
pub use weighting::ClassWeight;
