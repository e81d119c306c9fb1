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

mod cluster;
mod fit;
mod running;
mod store;
mod view;

pub(crate) use fit::Distances;
pub use running::RunningFit;
pub use store::NoveltyStore;
pub use view::NoveltyModel;
