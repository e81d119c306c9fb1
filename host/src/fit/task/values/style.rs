//! The few ways of training that trials choose between.

use mfld::Settings;
use mfld::model::{Domain, Line};

use crate::fit::transform::Transform;
use crate::model::ModelFile;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    pub whitens: bool,
    /// Whether heavy tails are bent in. That suits a quantity that follows their logarithm, and no other.
    pub bends: bool,
    pub grain: Grain,
    /// Whether a line takes its part first. One that a few far rows have tilted does more harm than good.
    pub has_slopes: bool,
    /// Whether it learns the logarithm of each quantity that is positive.
    pub takes_logarithms: bool,
}

/// How fine a detail the network looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    /// For noisy rows, or columns that say nothing.
    Smooth,
    Usual,
    /// For a quantity that rises and falls many times, where the usual decay would leave a flat line.
    Fine,
}

impl Style {
    pub const USUAL: Self = Self {
        whitens: true,
        bends: true,
        has_slopes: true,
        takes_logarithms: false,
        grain: Grain::Usual,
    };

    /// That of a trained model, whose settings hold its grain already. One that does not say whether it was
    /// whitened is taken to have been, as most are.
    pub fn of(model: &ModelFile) -> Self {
        let may_whiten = Transform::Whiten.check(model.shape().inputs).is_ok();
        let mut line = model.line.clone();
        let has_slopes = line.inputs_mut().any(|terms| {
            terms[Line::terms_len(1, 0)..]
                .iter()
                .any(|&slope| slope != 0.0)
        });
        Self {
            has_slopes,
            takes_logarithms: line
                .bands
                .iter()
                .any(|band| band.domain == Domain::LOGARITHMIC),
            whitens: (model.task.as_ref()).map_or(may_whiten, |(record, _)| record.whitens),
            bends: model.weights.scalings.iter().any(|own| own.knee != 0.0),
            grain: Grain::Usual,
        }
    }

    pub fn transform(self) -> Transform {
        match self.whitens {
            true => Transform::Whiten,
            false => Transform::None,
        }
    }

    pub fn applied_to(self, mut settings: Settings) -> Settings {
        let (decay, start) = match self.grain {
            Grain::Smooth => (5.0, 1.0),
            Grain::Usual => (1.0, 1.0),
            Grain::Fine => (0.2, 2.0),
        };
        settings.decay *= decay;
        settings.start_sd *= start;
        settings
    }
}
