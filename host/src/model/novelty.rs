//! A file's novelty model as plain data, in types that hold those of `f32` and of `i16` exactly.
//!
//! All fitting is the core's: [`Novelty::edit`] lends it this data in its own form.

use anyhow::Result;
use mfld::Number;
use mfld::model::{Life, NoveltyModel, NoveltyStore, Reader, RunningFit, Tag};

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
    pub doubts: Vec<f64>,
    pub masses: Vec<u32>,
    /// These three are empty unless it has [room for links](Self::with_room_for_links).
    pub links: Vec<f64>,
    pub means: Vec<f32>,
    pub covariances: Vec<f32>,
    pub life: Life,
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
            doubts: Vec::new(),
            masses: Vec::new(),
            links: Vec::new(),
            means: Vec::new(),
            covariances: Vec::new(),
            life: Life::default(),
            is_squared: false,
            event_sensitivity: NoveltyModel::<f32>::USUAL_SENSITIVITY,
            merge_cost: 0.0,
            seen: 0,
            moments: vec![[0.0; 2]; inputs],
            histogram: vec![0; RunningFit::BINS],
        }
    }

    /// With room to link its inputs, if a learner would have it for a table of that many.
    pub fn with_room_for_links(mut self) -> Self {
        let linked = NoveltyStore::<f32>::linked(self.weights.len());
        let pairs = linked * (linked + 1) / 2;
        (self.links, self.covariances, self.means) =
            (vec![0.0; pairs], vec![0.0; pairs], vec![0.0; linked]);
        self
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
        let detects =
            reader.section(Tag::DOUBTS)?.is_some() || reader.section(Tag::RUNNING_FIT)?.is_some();
        if reader.window()?.is_none() && detects {
            novelty = novelty.with_room_for_links();
        }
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
        let (mut doubts, mut links) = (sums(&self.doubts), sums(&self.links));
        let mut means = Vec::from_iter(self.means.iter().map(|&mean| N::from_f32(mean, 0)));
        doubts.resize(len + more, Default::default());
        self.masses.resize(len + more, NoveltyStore::<N>::TRUSTED);
        let mut store = NoveltyStore {
            doubts: &mut doubts,
            masses: &mut self.masses,
            links: &mut links,
            means: &mut means,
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
            life: self.life,
            covariances: &mut self.covariances,
            moments: &mut self.moments,
            histogram: &mut self.histogram,
        };
        let result = call(&mut store, &mut fit);
        let len = store.len;
        self.event_sensitivity = store.event_sensitivity;
        (self.is_squared, self.merge_cost, self.seen) =
            (store.is_squared, store.merge_cost, fit.seen);
        self.life = fit.life;
        resize(&mut centers, &mut self.counts, len);
        doubts.truncate(len);
        self.masses.truncate(len);
        (self.doubts, self.links) = (plain(doubts), plain(links));
        self.means = means.iter().map(|mean| mean.to_f32(0)).collect();
        (self.centers, self.weights, self.radii) = (centers.cast(), plain(weights), plain(radii));
        result
    }
}

fn resize<N: Number>(centers: &mut Rows<N>, counts: &mut Vec<u8>, len: usize) {
    centers.readings.resize(len * centers.inputs, N::default());
    centers.labels.resize(len, 0);
    counts.resize(len, 0);
}
