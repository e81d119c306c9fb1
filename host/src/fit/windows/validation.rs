//! Scores sets of features on some recordings, holding out whole sources.

use std::sync::OnceLock;

use anyhow::Result;
use mfld::NumberKind;
use mfld::field::{Families, Family, Measure, WindowShape};
use mfld::model::Unit;
use nalgebra::DMatrix;

use super::ridge::{self, Score};
use crate::dataset::Recordings;
use crate::dataset::{units, windowing};

/// More examples would only make the choice slower.
const MOST_EXAMPLES: usize = 1200;
const FOLDS: usize = 6;
/// With fewer sources of a class, each one's offset could pass for the class's level.
const ENOUGH_SOURCES: usize = 4;

pub struct Validation<'a> {
    /// Whether the examples are windows of so few recordings that no fold can expose a sensor's offset.
    pub has_few_sources: bool,
    window: WindowShape,
    /// The rows that frames and lags are sized for.
    sized_for: usize,
    units: Vec<Unit>,
    examples: Vec<&'a [f64]>,
    labels: Vec<u8>,
    folds: Vec<Vec<usize>>,
    /// Each family's standardised features, once they are needed.
    features: [OnceLock<DMatrix<f64>>; Family::ALL.len()],
}

impl<'a> Validation<'a> {
    /// The examples of `set`, which are neighbouring windows if it `is_cut`.
    pub fn new(set: &'a Recordings, is_cut: bool) -> Self {
        let mut classes = vec![Vec::new(); set.schema.classes.len()];
        for (example, &label) in set.labels.iter().enumerate() {
            classes[usize::from(label)].push(example);
        }
        classes.retain(|own| !own.is_empty());
        let shares_sources = 2 * set.groups.count() <= set.labels.len();
        let (mut chosen, mut folds, mut fewest) = (Vec::new(), vec![Vec::new(); FOLDS], usize::MAX);
        for own in &classes {
            let mut sources: Vec<u32> =
                own.iter().map(|&example| set.groups.ids[example]).collect();
            sources.sort_unstable();
            sources.dedup();
            fewest = fewest.min(sources.len());
            let count = own.len().min(MOST_EXAMPLES.div_ceil(classes.len()));
            for index in 0..count {
                let example = own[index * own.len() / count];
                let source = set.groups.ids[example];
                let fold = match sources.len() {
                    1 => is_cut.then_some(index * FOLDS / count),
                    _ if !shares_sources => None,
                    _ if set.groups.column.is_some() => Some(source as usize % FOLDS),
                    _ => Some(sources.partition_point(|&other| other < source) % FOLDS),
                };
                match fold {
                    Some(fold) => folds[fold].push(chosen.len()),
                    None => folds.push(vec![chosen.len()]),
                }
                chosen.push(example);
            }
        }
        folds.retain(|fold| !fold.is_empty());
        Self {
            has_few_sources: is_cut && fewest < ENOUGH_SOURCES,
            window: WindowShape::new(set.schema.columns.len(), set.typical_rows()),
            sized_for: set.typical_rows(),
            units: units::for_channels(NumberKind::F32, set),
            examples: chosen
                .iter()
                .map(|&example| &set.examples[example][..])
                .collect(),
            labels: chosen.iter().map(|&example| set.labels[example]).collect(),
            folds,
            features: Default::default(),
        }
    }

    pub fn classes(&self) -> usize {
        self.labels.chunk_by(|a, b| a == b).count()
    }

    /// The same with frames and lags of half the length, unless those would not change.
    pub fn halved(&self) -> Option<Self> {
        let halved = Self {
            sized_for: self.sized_for / 2,
            units: self.units.clone(),
            examples: self.examples.clone(),
            labels: self.labels.clone(),
            folds: self.folds.clone(),
            features: Default::default(),
            ..*self
        };
        (halved.sized_for > 0 && halved.shape(Families::ALL) != self.shape(Families::ALL))
            .then_some(halved)
    }

    /// The examples' windows, with these features.
    pub fn shape(&self, families: Families) -> WindowShape {
        let mut shape =
            WindowShape::new(self.window.channels, self.sized_for).with_features(families);
        shape.rows = self.window.rows;
        shape
    }

    /// Whether a family's features move with a channel's offset.
    pub fn sees_offsets(&self, family: Family) -> bool {
        self.shape(family.into())
            .inputs()
            .any(|input| input.measure == Measure::Level)
    }

    pub fn score(&self, families: Families) -> Result<Score> {
        let mut columns = Vec::new();
        for family in families.iter() {
            let (slot, shape) = (&self.features[family as usize], self.shape(family.into()));
            if slot.get().is_none() {
                let features = windowing::features::<f32>(shape, &self.units, &self.examples)?;
                let features =
                    DMatrix::from_row_slice(self.labels.len(), shape.features(), &features);
                _ = slot.set(ridge::standardised(features.cast()));
            }
            columns.extend(slot.wait().column_iter());
        }
        Ok(ridge::score(
            &DMatrix::from_columns(&columns),
            &self.labels,
            &self.folds,
        ))
    }
}
