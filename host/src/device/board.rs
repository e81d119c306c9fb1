//! A session with a board.

use anyhow::{Context, Result, ensure};
use mfld::field::WindowShape;
use mfld::field::wire::{PIECE_BYTES, Reply, Request, Status, VERSION};
use mfld::{Number, NumberKind, Shape};
use serde::Serialize;

use super::link::Link;
use crate::output::{printable, progress};
use crate::recordings::Windowing;
use crate::units::{self, Unit};

/// More than any board holds.
const MAX_MODEL_BYTES: usize = 64 << 20;

pub struct Board {
    pub link: Link,
    /// As it was at the start of the session, with its fault moved to the next field.
    pub status: Status<'static>,
    /// Why the board could not load its checkpoint.
    pub fault: Option<String>,
}

#[derive(Serialize)]
pub struct Class {
    pub name: String,
    pub examples: u32,
}

impl Board {
    pub fn greet(mut link: Link) -> Result<Self> {
        let (status, fault) = link.ask(Request::Hello, |reply| match reply {
            Reply::Status(VERSION, status) if is_possible(&status) => Some((
                Status {
                    is_integer: status.is_integer,
                    channels: status.channels,
                    rows: status.rows,
                    particles: status.particles,
                    classes: status.classes,
                    max_classes: status.max_classes,
                    max_examples: status.max_examples,
                    work_left: status.work_left,
                    checkpoint: status.checkpoint,
                    is_unsaved: status.is_unsaved,
                    fault: "",
                },
                (!status.fault.is_empty()).then(|| printable(status.fault)),
            )),
            _ => None,
        })?;
        Ok(Self {
            link,
            status,
            fault,
        })
    }

    /// Refuses a board that could not load its checkpoint.
    pub fn sound(self) -> Result<Self> {
        let fault = self.fault.as_deref().unwrap_or_default();
        ensure!(
            fault.is_empty(),
            "the board cannot load its checkpoint: {fault}; `pull` saves a copy of it, and `erase --yes` drops it"
        );
        Ok(self)
    }

    pub fn number(&self) -> NumberKind {
        if self.status.is_integer {
            NumberKind::I16
        } else {
            NumberKind::F32
        }
    }

    pub fn classes(&mut self) -> Result<Vec<Class>> {
        let class = |index| {
            self.link
                .ask(Request::Class { index }, |reply| match reply {
                    Reply::Class { name, examples } => Some(Class {
                        name: name.to_owned(),
                        examples,
                    }),
                    _ => None,
                })
        };
        (0..=u8::MAX)
            .take(self.status.classes as usize)
            .map(class)
            .collect()
    }

    /// How the board reads recordings, without its examples.
    pub fn windowing(&mut self) -> Result<Windowing> {
        let bytes = self
            .link
            .fetch(MAX_MODEL_BYTES, |offset| Request::Channels { offset })?;
        let shape = WindowShape::new(self.status.channels as usize, self.status.rows as usize);
        Windowing::from_description(shape, &bytes).context("the board's model")
    }

    /// Streams an example's rows through the board's window.
    pub fn show(&mut self, example: &[f64], units: &[Unit]) -> Result<()> {
        let (rows, row_bytes, bytes) = match self.number() {
            NumberKind::F32 => encode::<f32>(example, units),
            NumberKind::I16 => encode::<i16>(example, units),
        };
        self.link.tell(Request::Window { rows })?;
        let mut pieces = bytes.chunks(PIECE_BYTES / row_bytes * row_bytes);
        pieces.try_for_each(|piece| self.link.tell(Request::Rows(piece)))
    }

    /// The board's model, which it first saves.
    pub fn pull(&mut self) -> Result<Vec<u8>> {
        if self.fault.is_none() {
            self.link.tell(Request::Save)?;
        }
        self.link
            .fetch(MAX_MODEL_BYTES, |offset| Request::Pull { offset })
    }

    pub fn push(&mut self, model: &[u8]) -> Result<()> {
        self.link.tell(Request::Stage {
            len: model.len().try_into()?,
        })?;
        let bar = progress("pushing", model.len() as u64);
        for piece in model.chunks(PIECE_BYTES) {
            self.link.tell(Request::Push(piece))?;
            bar.inc(piece.len() as u64);
        }
        self.link.tell(Request::Commit)
    }
}

fn is_possible(status: &Status<'_>) -> bool {
    let reading_bytes = if status.is_integer { 2 } else { 4 };
    (1..=PIECE_BYTES / reading_bytes).contains(&(status.channels as usize))
        && status.classes as usize <= Shape::MAX_CLASSES
}

/// An example's rows, the bytes in each, and all of its bytes.
fn encode<N: Number>(example: &[f64], units: &[Unit]) -> (u32, usize, Vec<u8>) {
    let readings: Vec<N> = units::readings(units, example)
        .into_iter()
        .map(N::to_le)
        .collect();
    let rows = (example.len() / units.len()) as u32;
    (
        rows,
        units.len() * size_of::<N>(),
        bytemuck::cast_slice(&readings).to_vec(),
    )
}
