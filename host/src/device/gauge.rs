//! What a board does with a gauge's rows. A gauge keeps no names, so the PC takes them from the factory's
//! file, and sends it whole examples.

use anyhow::{Context, Result, ensure};
use mfld::field::wire::{PIECE_BYTES, Reply, Request};
use mfld::{Estimate, Number};

use super::board::Board;
use crate::dataset::{Rows, Valued};
use crate::error::{Parameter, Problem};
use crate::model::ModelFile;
use crate::runtime::watch::Watcher;

impl Board {
    /// Its model, with the names of the `factory` model that it must have come from.
    pub fn named_model(&mut self, factory: ModelFile) -> Result<ModelFile> {
        let own = ModelFile::from_bytes(&self.pull()?).context("the board's model")?;
        ensure!(
            own.weights.particles == factory.weights.particles,
            Problem::new("the board holds another network")
                .give(Parameter::Model)
                .outcome("the file that was pushed")
                .advise("`push` this one")
        );
        Ok(own.with_names_of(factory))
    }

    /// Gives it every reference, or none if it is broken off, and has it learn from them.
    pub fn calibrate<N: Number>(
        &mut self,
        lesson: &Valued<N>,
        watcher: &dyn Watcher,
    ) -> Result<()> {
        for row in 0..lesson.rows.count() {
            self.send(lesson.rows.row(row))?;
            self.link.tell(Request::Teach {
                label: bytemuck::cast_slice(lesson.row(row)),
            })?;
        }
        let left = self
            .link
            .ask(Request::Work { calls: 1 }, |reply| match reply {
                Reply::WorkLeft(left) => Some(left),
                _ => None,
            })?;
        self.link.work(left, u32::MAX, watcher)
    }

    /// Each row's estimates, and its strangeness.
    pub fn estimate<N: Number>(&mut self, rows: &Rows<N>) -> Result<Vec<(Vec<Estimate>, f32)>> {
        let one = |row: usize| {
            self.send(rows.row(row))?;
            let mut answer = (Vec::new(), 0.0);
            for output in 0..self.status.max_classes as u8 {
                let (summary, estimate) = self.answer(output)?;
                answer
                    .0
                    .push(estimate.context("the board gave no estimate")?);
                answer.1 = summary.strangeness;
            }
            Ok(answer)
        };
        (0..rows.count()).map(one).collect()
    }

    fn send<N: Number>(&mut self, row: &[N]) -> Result<()> {
        let most = PIECE_BYTES / size_of::<N>();
        let mut pieces = (0..).step_by(most).zip(row.chunks(most));
        pieces.try_for_each(|(input, piece)| {
            self.link.tell(Request::Example {
                input,
                readings: bytemuck::cast_slice(piece),
            })
        })
    }
}
