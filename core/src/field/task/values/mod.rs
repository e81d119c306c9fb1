//! The task of estimating quantities.

mod calibration;
mod file;
mod gauge;
mod state;
mod work;

pub use gauge::{Gauge, GaugePlan};
pub use state::Values;
