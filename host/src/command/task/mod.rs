//! What `train`, `eval`, `predict` and `convert` say of each task.

mod classes;
mod normal;
mod presentation;
mod values;

pub use presentation::Presentation;
