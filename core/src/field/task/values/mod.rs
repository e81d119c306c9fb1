//! The task of estimating quantities.
//!
//! | File | Job |
//! |---|---|
//! | `gauge` | The calls that users make |
//! | `state` | The memory, and what teaching does to it |
//! | `work` | The order of the pieces of work |
//! | `solver` | The ridge regression on a block of references that each piece is built on |
//! | `outputs` | Each output's solution and interval on such a block |
//! | `start` | The pieces that solve from nothing, or from the factory's model |
//! | `refine` | The pieces that correct what is there: for many references, and for a stream |
//! | `calibration` | A factory model's offset and gain |
//! | `file` | Its sections of a file |

mod calibration;
mod file;
mod gauge;
mod outputs;
mod refine;
mod solver;
mod start;
mod state;
mod work;

pub use gauge::{Gauge, GaugePlan};
pub use state::Values;
