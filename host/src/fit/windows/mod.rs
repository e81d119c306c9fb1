//! What the readings themselves say: where the examples lie, and which features tell them apart.

mod activity;
mod examples;
mod listening;
mod nature;
mod reading;
mod ridge;
mod validation;

pub use listening::fit_listening;
pub use nature::{are_states, sized, words_window};
pub use reading::{of_recordings, read};
pub use ridge::Score;
pub use validation::Validation;
