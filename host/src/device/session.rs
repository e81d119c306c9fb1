//! The start of a session, which shows what a board serves.

use anyhow::{Result, bail};
use mfld::field::wire::{GaugeStatus, PIECE_BYTES, Reply, Request, Status, VERSION};
use mfld::{Output, Shape};

use super::link::Link;
use super::{Board, GaugeBoard};
use crate::output::text::printable;

pub enum Session {
    Learner(Board),
    Gauge(GaugeBoard),
}

enum Greeting {
    Learner(Status),
    Gauge(GaugeStatus),
}

impl Session {
    pub fn open(port: &str, baud: u32) -> Result<Self> {
        let mut link = Link::open(port, baud)?;
        let words = |fault: &str| (!fault.is_empty()).then(|| printable(fault));
        let (status, fault) = link.ask(Request::Hello, |reply| match reply {
            Reply::Status(VERSION, status, fault) if is_possible(&status) => {
                Some((Greeting::Learner(status), words(fault)))
            }
            Reply::Gauge(VERSION, status, fault) if usize::from(status.outputs) <= Output::MAX => {
                Some((Greeting::Gauge(status), words(fault)))
            }
            _ => None,
        })?;
        Ok(match status {
            Greeting::Learner(status) => Self::Learner(Board {
                link,
                status,
                fault,
            }),
            Greeting::Gauge(status) => Self::Gauge(GaugeBoard {
                link,
                status,
                fault,
            }),
        })
    }
}

pub(super) fn refuse_fault(fault: Option<&str>) -> Result<()> {
    match fault {
        Some(fault) => bail!(
            "the board cannot load its checkpoint: {fault}; `pull` saves a copy of it, and `erase --yes` drops it"
        ),
        None => Ok(()),
    }
}

fn is_possible(status: &Status) -> bool {
    let reading_bytes = if status.is_integer { 2 } else { 4 };
    (1..=PIECE_BYTES / reading_bytes).contains(&(status.channels as usize))
        && status.classes as usize <= Shape::MAX_CLASSES
}
