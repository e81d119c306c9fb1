//! How many readings a recording has in a second.

use crate::error::{Parameter, Problem};
use anyhow::{Result, ensure};

/// A loop that prints its readings runs a little faster or slower from one recording to the next.
const TOLERANCE: f64 = 1.15;

#[derive(Clone, Copy, Debug)]
pub struct Rate {
    pub hertz: f64,
    /// Whether the file leaves the clock's unit open, so that this may be out by thousands.
    pub is_guess: bool,
}

impl Rate {
    /// One that a file states.
    pub fn known(hertz: f64) -> Option<Self> {
        ((hertz as f32).is_normal() && hertz > 0.0).then_some(Self {
            hertz,
            is_guess: false,
        })
    }

    /// Refuses `file`, whose rate this is, unless `owner` has the same.
    pub fn check(self, file: &str, hertz: f64, owner: &str) -> Result<()> {
        let ratio = (self.hertz / hertz).ln();
        let thousands = if self.is_guess {
            (ratio / 1e3_f64.ln()).round()
        } else {
            0.0
        };
        let shown = |hertz: f64| format!("{hertz:.2e}").parse::<f64>().unwrap_or(hertz);
        ensure!(
            (ratio - thousands * 1e3_f64.ln()).abs() <= TOLERANCE.ln(),
            Problem::new(format!(
                "{file} was sampled at {} Hz, and {owner} at {} Hz",
                shown(self.hertz),
                shown(hertz)
            ))
            .advise("record at one rate")
            .give(Parameter::Rate.is(shown(hertz)))
            .outcome("if the file is wrong about its own")
        );
        Ok(())
    }
}
