//! The stages around the network: units and the scaler before it, priors, strangeness and drift after.

mod drift;
mod fit;
mod moments;
mod novelty;
mod output;
mod priors;
mod ranks;
pub mod relevance;
mod scaler;
mod spread;
mod units;

pub use drift::Monitor;
pub use fit::fit_scaling;
pub(crate) use novelty::Distances;
pub use novelty::{NoveltyModel, NoveltyStore, RunningFit};
pub use output::{Estimate, Output, mean};
pub use priors::balance;
pub use scaler::Scaler;
pub use spread::Examples;
pub use units::{Unit, Value, is_finite};
