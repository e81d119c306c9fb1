//! "None of these": the novelty model says how far a row lies from what was learned.
//!
//! Every task has the same model: weighted centres, each of one class, and a radius for each class. A
//! row's strangeness is its distance from the nearest centre of its class, over that class's radius.
//!
//! | File | Job |
//! |---|---|
//! | `view` | Measures a row. A model that only answers needs no other file |
//! | `store` | The memory of a model that can change |
//! | `fit` | Fits the weights, one centre a class, and the radii to stored examples |
//! | `cluster` | Keeps several centres a class as rows arrive |
//! | `running` | Fits the weights and the radius in the same pass, for rows that cannot all be stored |
//! | `doubt` | Distrusts a detector's centres that hold few rows and lie apart, as faults do |
//! | `links` | Finds the inputs that move together, so that a detector sees when they part |

mod cluster;
mod doubt;
mod fit;
mod links;
mod running;
mod store;
mod view;

pub(crate) use fit::Distances;
pub use running::{Life, RunningFit};
pub use store::NoveltyStore;
pub use view::NoveltyModel;
