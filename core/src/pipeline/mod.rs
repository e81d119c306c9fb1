//! The stages around the network: units and the scaler before it, priors, strangeness and drift after.

mod drift;
mod fit;
mod interval;
mod line;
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
pub use line::{Band, Domain, Line, Place, SPAN_TERMS};
pub(crate) use novelty::Distances;
pub use novelty::{Life, NoveltyModel, NoveltyStore, RunningFit};
pub use output::{Estimate, Output, mean};
pub use priors::balance;
pub use scaler::Scaler;
pub use spread::Examples;
pub use units::{Unit, Value, is_finite};
