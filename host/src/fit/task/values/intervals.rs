//! Sets intervals by the errors on rows that were not trained on.

use mfld::Estimate;
use mfld::model::{Band, Domain};

use crate::evaluate::Errors;

/// What an output's errors say of its interval.
#[derive(Clone, Copy, Debug)]
pub struct Width {
    pub margin: f32,
    /// It has the growth.
    pub band: Band,
}

impl Width {
    /// That which a new error stays within nine times in ten, for an output with this `band`.
    pub fn fit<'a>(folds: impl IntoIterator<Item = &'a Errors>, mut band: Band) -> Self {
        let pair =
            |&(truth, estimate): &(f64, Estimate)| match (band.domain, f64::from(estimate.value)) {
                (Domain::LOGARITHMIC, value) => {
                    [0.0, libm::log(truth / value.max(f64::MIN_POSITIVE)) as f32]
                }
                (_, value) => [estimate.value, (truth - value) as f32],
            };
        let mut held = Vec::from_iter(folds.into_iter().flat_map(|fold| &fold.0).map(pair));
        Self {
            margin: band.fit(&mut held),
            band,
        }
    }

    /// Half the width at a `value`, or of its logarithm.
    pub fn at(&self, value: f32) -> f32 {
        self.margin + self.band.growth * value.abs()
    }

    /// That of a model of all rows, whose errors on those are `own`. The folds' models, whose width this is, had a
    /// fifth fewer. Half of the gap between the two kinds of error is owed to having few rows, and shrinks with more.
    pub fn of_whole(mut self, own: &Errors) -> Self {
        let usual = own.0.iter().map(|pair| pair.1.value.abs()).sum::<f32>() / own.0.len() as f32;
        let factor = 0.9 + 0.1 * (Self::fit([own], self.band).at(usual) / self.at(usual)).min(1.0);
        (self.margin, self.band.growth) = (self.margin * factor, self.band.growth * factor);
        self
    }
}

/// The distance from `value` to the next `f32`.
pub fn step_at(value: f32) -> f32 {
    value.abs().next_up() - value.abs()
}

/// All the folds' errors, each with the interval that the other folds give it.
pub fn pooled(folds: &[Errors], band: Band) -> Errors {
    let mut all = Errors::default();
    for (place, fold) in folds.iter().enumerate() {
        let width = Width::fit(folds[..place].iter().chain(&folds[place + 1..]), band);
        all.0
            .extend(fold.0.iter().map(|&(truth, Estimate { value, .. })| {
                let [low, high] =
                    [-width.at(value), width.at(value)].map(|half| match band.domain {
                        Domain::LOGARITHMIC => value * libm::expf(half),
                        _ => value + half,
                    });
                (truth, Estimate { value, low, high })
            }));
    }
    all
}
