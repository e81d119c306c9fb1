//! Whether a classifier can tell its classes apart, by the examples that it keeps.
//!
//! Where examples outnumber the inputs, wrong answers for them show it. With fewer, any labels at all can be
//! learned. Then two classes are alike if their means lie little farther apart than chance would put them.

use super::state::Classifier;
use crate::error::Error;
use crate::field::plan::Classes;
use crate::field::task::contract::Common;
use crate::kernels::Number;
use crate::math::{SoftFloat, Wide, pieces};
use crate::pipeline::Distances;

/// A class is confused with another that gets one in this many of its taught examples.
const WRONG_ONE_IN: usize = 3;
/// Inputs are weighed on the same examples, which favours those whose means differ by chance.
const BEYOND_CHANCE: SoftFloat = SoftFloat::from_f32(1.5);

impl<N: Number> Classifier<'_, N> {
    pub(super) fn confusion(
        &mut self,
        common: &Common<'_, N, Classes>,
    ) -> Result<Option<[u8; 2]>, Error> {
        let (store, is_blank) = (&common.store, !self.is_fine_tuning);
        let (examples, novelty) = (store.examples(None), common.novelty.store.view());
        let (model, scratch) = self.model(common)?;
        let classes = (0..=u8::MAX).zip(store.classes());
        for (class, _) in classes.clone() {
            // Boyer and Moore's vote finds the class that takes most of the wrong answers.
            let (mut rival, mut lead, mut wrong) = (class, 0, 0);
            let taught = examples
                .rows()
                .skip(store.factory)
                .filter(|row| row.1 == class);
            for (row, _) in taught.clone() {
                let best = model.classify(row, scratch)?.class();
                if best != class {
                    rival = if lead == 0 { best } else { rival };
                    lead += if best == rival { 1 } else { -1 };
                    wrong += 1;
                }
            }
            if wrong > 0 && WRONG_ONE_IN * wrong >= taught.count() {
                return Ok(Some([class.min(rival), class.max(rival)]));
            }
        }
        // The squared distance of a class's mean from where it would be with endless examples.
        let doubt = |class: u8, count: u32| {
            let distance = Distances::of(&novelty, &examples, class).mean();
            distance * distance / SoftFloat::from_count(count as usize + 1)
        };
        let means = classes.zip(pieces(novelty.centers, store.inputs()));
        for ((second, own), mean) in means.clone().filter(|_| is_blank) {
            for ((first, other), _) in means.clone().take(second.into()) {
                let has_few = ((own.examples + other.examples) as usize) < store.inputs();
                let chance = || (doubt(first, other.examples) + doubt(second, own.examples)).sqrt();
                if has_few && novelty.distance(first, mean).soft_float() < BEYOND_CHANCE * chance()
                {
                    return Ok(Some([first, second]));
                }
            }
        }
        Ok(None)
    }
}
