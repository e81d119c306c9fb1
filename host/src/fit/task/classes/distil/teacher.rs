//! The two halves of a teacher, which err in different places: wide networks, and a kernel machine.

use anyhow::{Result, ensure};
use mfld::{Backend, Trainer};

use super::kernel::Ridge;
use crate::dataset::Rows;
use crate::fit::run::Run;
use crate::model::Weights;
use crate::runtime::memory::Memory;

pub const STOPPED: &str =
    "stopped; nothing was saved, since a run at high effort cannot be resumed";
/// The rows that the kernel machine answers at once.
const BLOCK_ROWS: usize = 256;

/// Each answer is a probability for each class of each row.
pub struct Staff {
    networks: Vec<Weights>,
    rows: Rows<f32>,
    classes: usize,
    backend: Backend<f32>,
}

impl Staff {
    /// For `networks` that were trained on `rows`.
    pub fn new(networks: Vec<Weights>, rows: &Rows<f32>, backend: Backend<f32>) -> Self {
        let classes = networks[0].header.shape.classes;
        Self {
            networks,
            rows: Ridge::thinned(rows),
            classes,
            backend,
        }
    }

    pub fn by_networks(&self, rows: &Rows<f32>, run: &Run<'_, f32>) -> Result<Vec<f32>> {
        let answers = run.each(
            self.networks.iter().collect(),
            |weights, _: &Run<'_, f32>| {
                let (shape, mut answers) = (weights.header.shape, Vec::new());
                let mut memory = Memory::new::<f32>(&shape)?;
                let mut trainer = Trainer::with_backend(
                    shape,
                    weights.header.settings,
                    memory.arena(),
                    self.backend,
                )?;
                weights.load_into(&mut trainer)?;
                trainer.predict_all(&rows.samples()?, |_, prediction| {
                    answers.extend(
                        (0..=u8::MAX)
                            .take(self.classes)
                            .map(|class| prediction.probability(class)),
                    );
                })?;
                Ok(answers)
            },
        )?;
        let mean =
            |at: usize| answers.iter().map(|each| each[at]).sum::<f32>() / answers.len() as f32;
        Ok((0..rows.count() * self.classes).map(mean).collect())
    }

    pub fn by_kernel(&self, rows: &Rows<f32>, run: &Run<'_, f32>) -> Result<Vec<f32>> {
        let ridge = Ridge::fit(&self.rows, self.classes)?;
        let blocks = rows.readings.chunks(BLOCK_ROWS * rows.inputs).collect();
        let answers = run.each(blocks, |block, run: &Run<'_, f32>| {
            ensure!(!run.watcher.should_stop(), STOPPED);
            Ok(ridge.probabilities(block))
        })?;
        Ok(answers.concat())
    }
}
