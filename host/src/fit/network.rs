//! One schedule of a job: its start, its steps, and the weights that they leave.

use anyhow::Result;
use mfld::{Number, NumberKind, Trainer};

use super::transform::{Transform, Whitening};
use super::{Engine, History, Job, Run, Stage, blur, spread};
use crate::dataset::Rows;
use crate::model::{ModelFile, Weights};
use crate::runtime::memory::Memory;

impl<N: Number> Job<'_, N> {
    /// Trains a network, from `start` or from nothing. An `i16` has no matrix, so its whitened network
    /// is trained in floats, on the PC.
    pub(super) fn network(
        &self,
        stage: &Stage<'_, N>,
        transform: Transform,
        start: Option<&ModelFile>,
        local: &Run<'_, N>,
        engine: Engine<'_, N>,
    ) -> Result<(ModelFile, History)> {
        let blurred = self.blurs.then(|| blur::blurred(stage.rows, self.seed()));
        let stage = &Stage {
            rows: blurred.as_ref().unwrap_or(stage.rows),
            ..*stage
        };
        let (rows, description) = (stage.rows, self.description.clone());
        let mut history = History::default();
        let is_detour = (transform, N::KIND) == (Transform::Whiten, NumberKind::I16);
        let start_weights = start.map(|model| &model.weights);
        let mut model = if is_detour {
            let (rows, run) = (rows.cast::<f32>(), local.titled(stage.title));
            self.with_trainer(&rows, transform, start_weights, |trainer| {
                run.train(trainer, &rows.samples()?)
                    .map(|got| history = got)
            })?
            .converted(N::KIND, description)?
        } else {
            self.with_trainer(rows, transform, start_weights, |trainer| {
                engine(trainer, stage).map(|got| history = got)
            })?
        };
        if let Some(old) = start.cloned() {
            // No rows are left to calibrate it afresh.
            let confidence = old.weights.answer_scale / old.weights.header.settings.scale;
            model.weights.answer_scale = model.weights.header.settings.scale * confidence;
            model = ModelFile {
                weights: model.weights,
                ..old
            };
        }
        Ok((model, history))
    }

    /// Hands a trainer that is ready for its next step on `rows` to `train`.
    pub(super) fn with_trainer<M: Number>(
        &self,
        rows: &Rows<M>,
        transform: Transform,
        start: Option<&Weights>,
        train: impl FnOnce(&mut Trainer<'_, M>) -> Result<()>,
    ) -> Result<ModelFile> {
        let (shape, settings) = (
            self.shape(rows.count(), transform),
            self.settings(rows.count()),
        );
        let mut memory = Memory::new::<M>(&shape)?;
        let mut trainer = Trainer::with_backend(shape, settings, memory.arena(), self.backend())?;
        match start.cloned() {
            None => {
                trainer.fit_scaler(&rows.samples()?)?;
                spread::widen(&mut trainer, rows)?;
                transform.apply(&mut trainer, rows)?;
            }
            Some(mut weights) => {
                if shape.mixing && weights.mixing.is_empty() {
                    trainer.rescale(|column, _| weights.scalings[column])?;
                    weights.unfold(Whitening::of(&mut trainer, rows)?.triangle);
                }
                weights.load_into(&mut trainer)?;
                // A board that has yet to learn its first examples has none.
                if !trainer.has_scaler() {
                    trainer.fit_scaler(&rows.samples()?)?;
                }
                if !self.continues {
                    spread::widen(&mut trainer, rows)?;
                    trainer.restart(settings)?;
                }
            }
        }
        train(&mut trainer)?;
        Ok(ModelFile::new(&trainer, self.description.clone()))
    }
}
