//! A session with a board that serves a gauge. A gauge keeps no names, so the PC takes them from the factory's file.

use anyhow::{Context, Result, ensure};
use mfld::field::wire::{GaugeStatus, PIECE_BYTES, Reply, Request};
use mfld::{Estimate, Number, NumberKind};

use super::link::Link;
use super::session::refuse_fault;
use crate::dataset::{Rows, Valued};
use crate::model::ModelFile;
use crate::runtime::watch::Watcher;

pub struct GaugeBoard {
    pub(super) link: Link,
    /// As it was at the start of the session.
    pub status: GaugeStatus,
    /// Why the board could not load its checkpoint.
    pub fault: Option<String>,
}

impl GaugeBoard {
    pub fn number(&self) -> NumberKind {
        if self.status.is_integer {
            NumberKind::I16
        } else {
            NumberKind::F32
        }
    }

    pub fn push(&mut self, model: &ModelFile, watcher: &dyn Watcher) -> Result<()> {
        refuse_fault(self.fault.as_deref())?;
        ensure!(
            model.is_regressor(),
            "it is no regressor, and the board serves a gauge"
        );
        self.link.push(&model.to_bytes()?, watcher)
    }

    /// The bytes of its model, which it first saves.
    pub fn pull(&mut self) -> Result<Vec<u8>> {
        self.link.pull(self.fault.is_none())
    }

    /// Its model, with the names of the `factory` model that it must have come from.
    pub fn model(&mut self, factory: ModelFile) -> Result<ModelFile> {
        refuse_fault(self.fault.as_deref())?;
        let own = ModelFile::from_bytes(&self.pull()?).context("the board's model")?;
        ensure!(
            own.weights.particles == factory.weights.particles,
            "the board holds another network; give --model the file that was pushed, or `push` this one"
        );
        Ok(ModelFile {
            description: factory.description,
            foreign: factory.foreign,
            ..own
        })
    }

    /// Gives it every reference, or none if it is broken off, and has it learn from them.
    pub fn teach<N: Number>(&mut self, lesson: &Valued<N>, watcher: &dyn Watcher) -> Result<()> {
        for row in 0..lesson.rows.count() {
            self.show(lesson.rows.row(row))?;
            self.link
                .tell(Request::Reference(bytemuck::cast_slice(lesson.row(row))))?;
        }
        let left = self
            .link
            .ask(Request::Work { calls: 1 }, |reply| match reply {
                Reply::WorkLeft(left) => Some(left),
                _ => None,
            })?;
        self.link.work(left, u32::MAX, watcher)
    }

    /// Has it do the work that is left, with a checkpoint every so many pieces.
    pub fn train(&mut self, save_every: u32, watcher: &dyn Watcher) -> Result<()> {
        self.link.work(self.status.work_left, save_every, watcher)
    }

    /// Each row's estimates, and its strangeness.
    pub fn estimate<N: Number>(&mut self, rows: &Rows<N>) -> Result<Vec<(Vec<Estimate>, f32)>> {
        let one = |row: usize| {
            self.show(rows.row(row))?;
            let mut answer = (Vec::new(), 0.0);
            for output in 0..self.status.outputs as u8 {
                let [value, low, high, strangeness] =
                    self.link
                        .ask(Request::Estimate { output }, |reply| match reply {
                            Reply::Estimate(numbers) => Some(numbers),
                            _ => None,
                        })?;
                answer.0.push(Estimate { value, low, high });
                answer.1 = strangeness;
            }
            Ok(answer)
        };
        (0..rows.count()).map(one).collect()
    }

    fn show<N: Number>(&mut self, row: &[N]) -> Result<()> {
        let most = PIECE_BYTES / size_of::<N>();
        let mut pieces = (0..).step_by(most).zip(row.chunks(most));
        pieces.try_for_each(|(input, piece)| {
            self.link.tell(Request::Row {
                input,
                readings: bytemuck::cast_slice(piece),
            })
        })
    }

    /// Drops its references.
    pub fn reset(&mut self) -> Result<()> {
        self.link.tell(Request::Reset)
    }

    pub fn undo(&mut self) -> Result<()> {
        self.link.tell(Request::Revert)
    }

    pub fn erase(&mut self) -> Result<()> {
        self.link.tell(Request::Erase)
    }
}
