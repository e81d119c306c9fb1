//! Which rows test a model, and which it may learn from.

mod leakage;
mod pool;
mod split;

pub use leakage::unseen;
pub use pool::{Basis, Pool};
pub use split::{Split, folds};
