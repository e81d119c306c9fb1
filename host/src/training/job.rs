//! A training job: its data read, and its shape and settings settled and checked.

use anyhow::{Context, Result, ensure};
use mfld::{Neuron, Number, Settings, Shape, Trainer};

use super::{Batch, TrainArgs};
use crate::convert::convert;
use crate::input::{self, Rows};
use crate::memory::Memory;
use crate::model::{Description, Model};
use crate::transform::Transform;

pub struct Job<'a, N> {
    pub args: &'a TrainArgs,
    pub description: Description,
    pub train: Rows<N>,
    pub test: Option<Rows<N>>,
    /// The model to go on from.
    pub resumed: Option<Model>,
}

impl<'a, N: Number> Job<'a, N> {
    /// Reads the data. Whatever is wrong with it or with the options is refused here.
    pub fn prepare(args: &'a TrainArgs, resumed: Option<Model>) -> Result<Self> {
        args.check_outputs()?;
        let (description, train) = match &resumed {
            None => input::read_training(&args.data, &args.input)?,
            Some(model) if model.number != N::KIND => {
                input::read_converted(&args.data, &args.input, &model.description)?
            }
            Some(Model { description, .. }) => (
                description.clone(),
                input::read_labelled(&args.data, &args.input, description)?,
            ),
        };
        let test = args
            .test
            .as_ref()
            .map(|path| input::read_labelled(path, &args.input, &description))
            .transpose()?;
        let job = Self {
            args,
            description,
            train,
            test,
            resumed,
        };
        job.check()?;
        Ok(job)
    }

    /// The shape for training on so many rows.
    pub fn shape(&self, rows: usize) -> Shape {
        let mut shape = match &self.resumed {
            Some(model) => model.header.shape,
            None => Shape::new(
                self.train.inputs,
                Shape::DEFAULT_PARTICLES,
                self.description.schema.classes.len(),
            ),
        };
        shape.particles = self.args.particles.unwrap_or(shape.particles);
        shape.neuron = self.args.neuron.map_or(shape.neuron, Neuron::from);
        shape.mixing |= self.transform().mixes();
        match self.args.batch {
            Some(Batch::Rows(batch)) => shape.with_batch(batch),
            _ if self.settings(rows).full_batch => shape.with_batch(rows),
            _ => shape,
        }
    }

    /// The settings for training on so many rows.
    pub fn settings(&self, rows: usize) -> Settings {
        let base = self
            .resumed
            .as_ref()
            .map_or(Settings::for_rows(rows), |model| model.header.settings);
        let mut settings = self.args.dynamics.applied_to(base);
        settings.full_batch = self
            .args
            .batch
            .map_or(settings.full_batch, |batch| batch == Batch::Full);
        settings
    }

    /// The network before its first step on `rows`, in `memory` of the right [`shape`](Self::shape).
    pub fn start<'m>(&self, rows: &Rows<N>, memory: &'m mut Memory) -> Result<Trainer<'m, N>> {
        let (shape, settings) = (self.shape(rows.count()), self.settings(rows.count()));
        let mut trainer =
            Trainer::with_backend(shape, settings, memory.arena(), self.args.backend.get())?;
        match &self.resumed {
            None => {
                trainer.fit_scaler(&rows.samples()?)?;
                self.transform().apply(&mut trainer, rows)?;
            }
            Some(model) if model.number == N::KIND => model.load_into(&mut trainer)?,
            Some(model) => convert(model, &self.description.units, &mut trainer)?,
        }
        if self.resumed.is_some() && !self.continues() {
            trainer.restart(settings)?;
        }
        Ok(trainer)
    }

    /// The transform to estimate, if the model is new.
    pub fn transform(&self) -> Transform {
        let is_table = self.description.windowing.is_none();
        self.args.transform.unwrap_or(if is_table {
            Transform::Auto
        } else {
            Transform::None
        })
    }

    /// Whether this job takes up a schedule where it was stopped. One that has not begun, as in a
    /// converted model, may still be replaced.
    pub fn continues(&self) -> bool {
        self.resumed
            .as_ref()
            .is_some_and(|Model { number, header, .. }| {
                let is_kept =
                    header.step > 0 || header.settings == self.settings(self.train.count());
                *number == N::KIND && header.step < header.settings.steps && is_kept
            })
    }

    fn check(&self) -> Result<()> {
        let (shape, settings) = (
            self.shape(self.train.count()),
            self.settings(self.train.count()),
        );
        if let Some(model @ Model { header, .. }) = &self.resumed {
            ensure!(
                (shape.particles, shape.neuron) == (header.shape.particles, header.shape.neuron),
                "a resumed model keeps its {} particles and its neuron; leave out --particles and --neuron",
                header.shape.particles
            );
            let kept = Transform::of_model(model)?;
            ensure!(
                self.args
                    .transform
                    .is_none_or(|asked| [kept, Transform::Auto].contains(&asked)),
                "a resumed model keeps its transform, {}; leave out --transform",
                kept.name()
            );
            let is_same_batch = settings.full_batch || shape.batch == header.shape.batch;
            ensure!(
                !self.continues() || (settings == header.settings && is_same_batch),
                "the model stopped at step {} of {} and goes on with its own settings; leave out the options that change them",
                header.step,
                header.settings.steps
            );
            let labels = &self.train.labels;
            ensure!(
                labels.iter().any(|label| Some(label) != labels.first()),
                "{}: there is only one class, and training on it would erase the others; add rows of each",
                self.args.data.display()
            );
        }
        self.transform().check(shape.inputs)?;
        Memory::check::<N>(&shape)?;
        settings
            .check::<N>()
            .context("these settings cannot be used")
    }
}
