//! A file's novelty model as plain data, in types that hold those of `f32` and of `i16` exactly.
//!
//! All fitting is the core's: [`Novelty::edit`] lends it this data in its own form.

use anyhow::Result;
use mfld::Number;
use mfld::model::{NoveltyModel, NoveltyStore, Reader, RunningFit};

use crate::dataset::Rows;

/// The fields of a [`NoveltyStore`] and of a [`RunningFit`], with no bits after the point to think of.
#[derive(Clone, Debug, PartialEq)]
pub struct Novelty {
    /// Each centre, and its class.
    pub centers: Rows<f32>,
    pub counts: Vec<u8>,
    pub weights: Vec<f64>,
    pub discounts: Vec<u8>,
    pub radii: Vec<f64>,
    pub is_squared: bool,
    pub event_sensitivity: u16,
    pub merge_cost: f32,
    pub seen: u32,
    pub moments: Vec<[f32; 2]>,
    pub histogram: Vec<u16>,
}

impl Novelty {
    /// With no centres, so that no row is strange.
    pub fn none(inputs: usize, classes: usize) -> Self {
        Self {
            centers: Rows {
                readings: Vec::new(),
                labels: Vec::new(),
                inputs,
            },
            counts: Vec::new(),
            weights: vec![0.0; inputs],
            discounts: vec![0; inputs],
            radii: vec![0.0; classes],
            is_squared: false,
            event_sensitivity: NoveltyModel::<f32>::USUAL_SENSITIVITY,
            merge_cost: 0.0,
            seen: 0,
            moments: vec![[0.0; 2]; inputs],
            histogram: vec![0; RunningFit::BINS],
        }
    }

    /// The one that a learner would fit to `rows`.
    pub fn fit<N: Number>(rows: &Rows<N>, classes: usize) -> Self {
        let mut novelty = Self::none(rows.inputs, classes);
        novelty.edit(classes, |store, _| store.fit(&rows.examples(classes, None)));
        novelty
    }

    pub(super) fn read<N: Number>(
        reader: &mut Reader<'_>,
        inputs: usize,
        classes: usize,
    ) -> Result<Option<Self>> {
        let Some(centers) = reader.center_count::<N>()? else {
            return Ok(None);
        };
        let mut novelty = Self::none(inputs, classes);
        novelty.edit::<N, _>(centers, |store, fit| reader.novelty(store, fit))?;
        Ok(Some(novelty))
    }

    /// Lends it in the core's form.
    pub fn with<N: Number, T>(&self, call: impl FnOnce(NoveltyModel<'_, N>) -> T) -> T {
        self.clone().edit(0, |store, _| call(store.view()))
    }

    /// The same to change, with room for `more` centres.
    pub fn edit<N: Number, T>(
        &mut self,
        more: usize,
        call: impl FnOnce(&mut NoveltyStore<'_, N>, &mut RunningFit<'_>) -> T,
    ) -> T {
        let one = f64::from(N::FORMATS.distance).exp2();
        let sums = |plain: &[f64]| Vec::from_iter(plain.iter().map(|sum| N::sum(sum * one)));
        let plain = |sums: Vec<N::Sum>| sums.into_iter().map(|sum| sum.into() / one).collect();
        let (mut weights, mut radii) = (sums(&self.weights), sums(&self.radii));
        let (mut centers, len) = (self.centers.cast::<N>(), self.centers.count());
        resize(&mut centers, &mut self.counts, len + more);
        let mut store = NoveltyStore {
            inputs: centers.inputs,
            classes: radii.len(),
            len,
            merge_cost: self.merge_cost,
            counts: &mut self.counts,
            weights: &mut weights,
            discounts: &mut self.discounts,
            radii: &mut radii,
            centers: &mut centers.readings,
            owners: &mut centers.labels,
            is_squared: self.is_squared,
            sensitivity: NoveltyModel::<N>::USUAL_SENSITIVITY,
            event_sensitivity: self.event_sensitivity,
            background: None,
        };
        let mut fit = RunningFit {
            seen: self.seen,
            moments: &mut self.moments,
            histogram: &mut self.histogram,
        };
        let result = call(&mut store, &mut fit);
        let len = store.len;
        self.event_sensitivity = store.event_sensitivity;
        (self.is_squared, self.merge_cost, self.seen) =
            (store.is_squared, store.merge_cost, fit.seen);
        resize(&mut centers, &mut self.counts, len);
        (self.centers, self.weights, self.radii) = (centers.cast(), plain(weights), plain(radii));
        result
    }
}

fn resize<N: Number>(centers: &mut Rows<N>, counts: &mut Vec<u8>, len: usize) {
    centers.readings.resize(len * centers.inputs, N::default());
    centers.labels.resize(len, 0);
    counts.resize(len, 0);
}
