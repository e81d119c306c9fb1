//! A model's stages, in types that hold those of `f32` and of `i16` exactly.

use anyhow::{Context, Result};
use mfld::model::{Backlog, Band, Header, Line};
use mfld::{Number, Scaling, Settings, Trainer};

/// All that a trainer holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    pub header: Header,
    /// The R that answers take.
    pub answer_scale: f32,
    /// Empty if the scaler has not been fitted.
    pub scalings: Vec<Scaling>,
    pub mixing: Vec<f32>,
    /// Each particle's coordinates in turn.
    pub particles: Vec<f32>,
    /// What residual sampling remembers of the rows, while the schedule is unfinished.
    pub ease: Vec<u8>,
}

impl Weights {
    pub fn of<N: Number>(trainer: &Trainer<'_, N>) -> Self {
        let header = trainer.header();
        let particle = |particle| (0..).map_while(move |index| trainer.coordinate(particle, index));
        Self {
            header,
            answer_scale: trainer.answer_scale(),
            scalings: trainer
                .scalings()
                .filter(|_| trainer.has_scaler())
                .collect(),
            mixing: trainer
                .mixing()
                .iter()
                .map(|entry| entry.to_f32(0))
                .collect(),
            particles: (0..header.shape.particles).flat_map(particle).collect(),
            ease: if trainer.is_finished() {
                Vec::new()
            } else {
                trainer.ease().to_vec()
            },
        }
    }

    /// Gives them to a new trainer of their shape, with any batch.
    pub fn load_into<N: Number>(&self, trainer: &mut Trainer<'_, N>) -> Result<()> {
        if !self.scalings.is_empty() {
            let rescaled = trainer.rescale(|column, _| self.scalings[column]);
            rescaled
                .with_context(|| format!("the model's scaler does not fit {}", N::KIND.name()))?;
        }
        trainer.set_mixing(
            &self
                .mixing
                .iter()
                .map(|&entry| N::from_f32(entry, 0))
                .collect::<Vec<N>>(),
        )?;
        let coordinates = self.header.shape.coordinates();
        for (place, &value) in self.particles.iter().enumerate() {
            trainer.set_coordinate(place / coordinates, place % coordinates, value)?;
        }
        trainer.go_on_from(&self.header)?;
        for (to, from) in trainer.ease_mut().iter_mut().zip(&self.ease) {
            *to = *from;
        }
        Ok(trainer.set_answer_scale(self.answer_scale)?)
    }

    /// Gives it more classes, with heads of zeros. Its answers among the old ones stay.
    pub fn grow_to(&mut self, classes: usize) {
        let (old, shape) = (self.header.shape, &mut self.header.shape);
        shape.classes = classes;
        shape.max_classes = shape.max_classes.map(|most| most.max(classes as u16));
        let mut particles = Vec::new();
        for particle in self.particles.chunks(old.coordinates()) {
            let (weights, heads) = particle.split_at(old.inputs + 1);
            let mut particle = weights.to_vec();
            // Two classes shared one score, which is the second's.
            particle.extend((heads.len() < old.classes && classes > old.classes).then_some(0.0));
            particle.extend(heads);
            particle.resize(shape.coordinates(), 0.0);
            particles.append(&mut particle);
        }
        self.particles = particles;
    }

    /// The settings to go on with. A run that stopped early does not cut the next one short.
    pub fn next_settings(&self) -> Settings {
        let mut settings = self.header.settings;
        if self.is_finished() {
            settings.steps = settings
                .steps
                .max(settings.patience.saturating_mul(Settings::PATIENCES));
        }
        settings
    }

    pub fn is_finished(&self) -> bool {
        self.header.step >= self.header.settings.steps
    }
}

/// A regressor's [`Line`]. It is empty if the model has none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OwnedLine {
    pub bands: Vec<Band>,
    pub terms: Vec<f32>,
}

impl OwnedLine {
    pub fn view(&self) -> Line<'_> {
        Line {
            bands: &self.bands,
            terms: &self.terms,
        }
    }

    /// Each input's middle, gain and slopes.
    pub fn inputs_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        self.terms.chunks_mut(Line::terms_len(1, self.bands.len()))
    }
}

/// What a learner adds to a model.
#[derive(Clone, Debug, PartialEq)]
pub struct Progress {
    pub backlog: Backlog,
    /// Each class's examples when its training began.
    pub priors: Vec<u32>,
}
