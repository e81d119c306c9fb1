//! Scores sets of features on some recordings, holding out whole sources.

use std::sync::OnceLock;

use anyhow::Result;
use mfld::NumberKind;
use mfld::field::{Families, Family, Learner, Measure, Plan, WindowShape};
use mfld::model::Unit;
use nalgebra::DMatrix;
use rayon::prelude::*;

use super::nature;
use super::ridge::{self, Score};
use crate::dataset::Recordings;
use crate::dataset::{Rows, units, windowing};

/// More examples would only make the choice slower.
const MOST_EXAMPLES: usize = 1200;
const FOLDS: usize = 6;
/// A blank learner is tried with each of this many parts of the folds left out, and with at most this many inputs.
const PARTS: usize = 3;
const MOST_BLANK_INPUTS: usize = 400;
/// With fewer sources of a class, each one's offset could pass for the class's level.
const ENOUGH_SOURCES: usize = 4;

pub struct Validation<'a> {
    /// Whether the examples are windows of so few recordings that no fold can expose a sensor's offset.
    pub has_few_sources: bool,
    /// Whether they are sounds that rise out of quiet.
    pub has_words: bool,
    window: WindowShape,
    rate: Option<f32>,
    /// The rows whose mean is one sample of a frame.
    stride: usize,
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
            has_words: !is_cut && nature::words_window(set).is_some(),
            rate: set.rate,
            stride: 1,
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
        let halved = self.resized(self.sized_for / 2, self.stride);
        (halved.sized_for > 0 && halved.shape(Families::ALL) != self.shape(Families::ALL))
            .then_some(halved)
    }

    /// The same with frames at about 8 kHz, if they are at twice that or more.
    pub fn slowed(&self) -> Option<Self> {
        let stride = self.shape(Families::WORDS).stride();
        (stride > self.stride).then(|| self.resized(self.sized_for / stride, stride))
    }

    fn resized(&self, sized_for: usize, stride: usize) -> Self {
        Self {
            sized_for,
            stride,
            units: self.units.clone(),
            examples: self.examples.clone(),
            labels: self.labels.clone(),
            folds: self.folds.clone(),
            features: Default::default(),
            ..*self
        }
    }

    /// The examples' windows, with these features.
    pub fn shape(&self, families: Families) -> WindowShape {
        let bare = WindowShape::new(self.window.channels, self.sized_for);
        let shape = nature::sized(bare, families, self.rate);
        let mut shape = shape.with_stride(shape.stride().max(self.stride));
        shape.rows = self.window.rows;
        shape
    }

    /// Whether a family's features move with a channel's offset.
    pub fn sees_offsets(&self, family: Family) -> bool {
        self.shape(family.into())
            .inputs()
            .any(|input| input.measure == Measure::Level)
    }

    /// The share of examples that get a wrong class from a blank learner with every family that is safe.
    pub fn wrong_when_blank(&self) -> Result<f64> {
        let all = self
            .window
            .with_all_within::<f32>(MOST_BLANK_INPUTS, usize::MAX);
        let safe = all
            .families()
            .iter()
            .filter(|&family| !self.has_few_sources || !self.sees_offsets(family));
        let shape = match safe.fold(Families::NONE, Families::with) {
            Families::NONE => all,
            safe => all.with_features(safe),
        };
        let rows = Rows {
            readings: windowing::features::<f32>(shape, &self.units, &self.examples)?,
            labels: self.labels.clone(),
            inputs: shape.features(),
        };
        let classes = self
            .labels
            .iter()
            .max()
            .map_or(1, |&last| u16::from(last) + 1);
        let plan = Plan::for_windows(shape)
            .with_classes(classes)
            .with_examples(rows.count().max(classes.into()));
        let wrong_in = |part: usize| -> Result<usize> {
            let (mut memory, mut wrong) = (vec![0; plan.words::<f32>()], 0);
            let mut learner = Learner::<f32>::new(plan, &mut memory)?;
            let (held, kept): (Vec<_>, Vec<_>) =
                (self.folds.iter().enumerate()).partition(|fold| fold.0 % PARTS == part);
            for &row in kept.into_iter().flat_map(|fold| fold.1) {
                learner.teach(&rows.labels[row].to_string(), rows.row(row))?;
            }
            while learner.work()? > 0 {}
            for &row in held.into_iter().flat_map(|fold| fold.1) {
                let best = learner.predict(rows.row(row)).map(|answer| answer.best);
                wrong += usize::from(
                    best.ok().and_then(|best| learner.name(best))
                        != Some(&rows.labels[row].to_string()),
                );
            }
            Ok(wrong)
        };
        let wrong: Result<usize> = (0..PARTS).into_par_iter().map(wrong_in).sum();
        Ok(wrong? as f64 / rows.count() as f64)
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
