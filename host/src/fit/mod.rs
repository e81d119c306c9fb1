//! From data and a recipe to a trained model, on the PC or on a board.

mod blur;
mod calibration;
mod centers;
mod distil;
mod features;
mod finish;
mod holdout;
mod job;
mod kinship;
mod limits;
mod network;
mod regress;
mod resume;
mod run;
mod spread;
mod stages;
mod ties;
pub mod transform;
mod weighting;
pub mod windows;

pub use features::Wishes;
pub use holdout::{Split, folds};
pub use job::{Batch, Effort, Job, Recipe};
pub use regress::{Regressed, Regression};
pub use run::{History, Run};
pub use stages::{Engine, Fitted, Stage};
pub use ties::{Basis, Pool};
pub use weighting::ClassWeight;
