//! What `inspect` and `device info` show of a model's windows.

use std::fmt;

use serde::Serialize;

use super::Windowing;
use crate::output::printable;
use crate::units::Unit;

/// All that a board must know to feed the model. It prints as lines of text, or as JSON.
#[derive(Serialize)]
pub struct Summary<'a> {
    rows: usize,
    cut: bool,
    channels: Vec<Channel<'a>>,
}

#[derive(Serialize)]
struct Channel<'a> {
    name: &'a str,
    unit: Unit,
}

impl Windowing {
    pub fn summary(&self) -> Summary<'_> {
        let channels = self.channels.iter().zip(&self.units);
        Summary {
            rows: self.rows,
            cut: self.is_cut,
            channels: channels
                .map(|(channel, &unit)| Channel {
                    name: &channel.name,
                    unit,
                })
                .collect(),
        }
    }
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let marked = if self.cut {
            ""
        } else {
            ", between blank lines"
        };
        writeln!(f, "window      {} rows{marked}", self.rows)?;
        for (place, Channel { name, unit }) in self.channels.iter().enumerate() {
            write!(f, "channel {:<3} {}", place + 1, printable(name))?;
            if *unit != Unit::IDENTITY {
                write!(f, ": reading = (value - {}) / {}", unit.origin, unit.step)?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
