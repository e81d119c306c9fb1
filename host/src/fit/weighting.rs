//! How much each class counts.

use std::ops::RangeInclusive;

use anyhow::{Context, Result};

use crate::dataset::class_position;
use crate::error::{Parameter, Problem};
use crate::output::text::{listed, quoted};

/// By default a class gains weight once the commonest outnumbers it by this much, and at the square of
/// this it counts as much as that one.
const RARE: f64 = 3.0;
/// Fewer rows may be slips.
const FEWEST_ROWS: usize = 3;

/// One rule for the weights. Later ones prevail.
#[derive(Clone, Debug, PartialEq)]
pub enum ClassWeight {
    Auto,
    /// Every class counts alike, however many rows it has.
    Balanced,
    /// Every row counts alike.
    None,
    /// A row of this class counts this many times, and one of a class that has no weight yet counts once.
    Of(String, f32),
}

impl ClassWeight {
    /// The weights that a class may be given.
    pub const RANGE: RangeInclusive<f32> = 1e-4..=1e4;

    /// Changes each class's weight, where 0 leaves it to the default.
    pub(super) fn apply(
        &self,
        weights: &mut [f32],
        classes: &[String],
        counts: &[usize],
    ) -> Result<()> {
        let most = counts.iter().copied().max().unwrap_or(1);
        for (weight, &count) in weights.iter_mut().zip(counts) {
            *weight = match self {
                Self::Auto => 0.0,
                Self::Balanced => most as f32 / count.max(1) as f32,
                Self::Of(..) if *weight > 0.0 => *weight,
                Self::None | Self::Of(..) => 1.0,
            };
        }
        if let Self::Of(name, weight) = self {
            let class = class_position(classes, name).with_context(|| {
                let (name, classes) = (quoted(name), listed(classes));
                Problem::about(
                    Parameter::ClassWeight,
                    format!("names {name}, which is none of the classes ({classes})"),
                )
            })?;
            weights[class] = *weight;
        }
        Ok(())
    }
}

/// Each class's default weight.
pub fn defaults(counts: &[usize]) -> Vec<f64> {
    let most = counts.iter().copied().max().unwrap_or(1) as f64;
    let weight = |&count: &usize| {
        let rarity = if count < FEWEST_ROWS {
            1.0
        } else {
            most / count as f64
        };
        rarity.powf((rarity.log(RARE) - 1.0).clamp(0.0, 1.0))
    };
    counts.iter().map(weight).collect()
}

/// The largest weight over the least, rounded up, where `asked` has 0 for a default.
pub fn imbalance(asked: &[f32], counts: &[usize]) -> usize {
    let weights = asked
        .iter()
        .zip(defaults(counts))
        .map(|(&own, default)| if own > 0.0 { own.into() } else { default });
    (weights.clone().fold(0.0, f64::max) / weights.fold(f64::MAX, f64::min)).ceil() as usize
}
